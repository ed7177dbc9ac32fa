"""Finding the columns that `-p` names, which may be ones that the learner never saw."""

from collections.abc import Sequence

from arfflin.data.attribute import find_columns
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts
from arfflin.evaluation.result import Result


def listed_columns(wanted: str, numbered: Sequence[str], file: Dataset, result: Result) -> Dataset:
    """Return the `wanted` columns of `file`, with a row for each prediction of `result`.

    Numbers and ranges count the training columns, `numbered`. A name may be any in `file`.
    """
    found = set(match_texts(numbered, file.names))
    others = [name for index, name in enumerate(file.names) if index not in found]
    names = [*numbered, *others]
    indices: set[int] = set()
    for part in [wanted] if wanted in names else map(str.strip, wanted.split(",")):
        is_other = not part.isdigit() and match_texts([part], others) != [None]
        indices.update(find_columns(names if is_other else numbered, part, file.source))
    chosen = [names[i] for i in sorted(indices) if names[i] != result.model.schema.target.name]
    # The file has every predictor, so only an ignored column can be absent from a test file.
    columns = [
        file.index(name) if index is None else index
        for name, index in zip(chosen, match_texts(chosen, file.names), strict=True)
    ]
    rows = result.main.data.origin.rows
    assert rows is not None
    return file.select(columns).take(rows)
