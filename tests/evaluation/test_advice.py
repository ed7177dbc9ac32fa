"""The note on columns that look like identifiers."""

import numpy as np
import pytest

from arfflin import load
from arfflin.evaluation.advice import SAMPLE_ROWS, identifier_notes


@pytest.mark.parametrize(("name", "prefix"), [("town", "L"), ("customer_id", "")])
@pytest.mark.parametrize(("rows_each", "is_noted"), [(1, True), (3, False)])
def test_all_rows_decide_whether_a_column_differs_from_row_to_row(
    tmp_path, name, prefix, rows_each, is_noted
):
    cells = [f"{prefix}{number}" for number in range(SAMPLE_ROWS + 100)]
    kind = "{" + ",".join(cells) + "}" if prefix else "numeric"
    header = f"@relation r\n@attribute {name} {kind}\n@attribute y numeric\n@data\n"
    path = tmp_path / "panel.arff"
    path.write_text(header + "".join(f"{cell},0.5\n" for cell in np.tile(cells, rows_each)))
    notes = identifier_notes(load(path))
    assert [f"'{name}' looks like an identifier" in note for note in notes] == [True] * is_noted
