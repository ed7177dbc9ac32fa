"""Model files and journals hold the hashes of datasets, so these must never change."""

import numpy as np
import pytest

from arfflin import Attribute, Dataset, Kind


@pytest.mark.parametrize(
    ("rows", "columns", "start"),
    [
        (0, 3, "bc8c76df3931"),
        (5, 3, "b816148a0728"),
        (100, 700, "92a8455623c8"),
        (70_000, 4, "4da2d272694b"),
    ],
)
def test_hashes_are_those_of_earlier_versions(rows, columns, start):
    values = (np.arange(rows * columns) % 1009 / 7).reshape(columns, rows)
    attributes = [Attribute(f"x{n}") for n in range(columns - 2)]
    attributes += [Attribute("when", Kind.DATE), Attribute("it's", Kind.NOMINAL, ("a", "é"))]
    values[-1] = np.arange(rows) % 2
    data = Dataset.from_columns(attributes, values, weights=1 + np.arange(rows) % 3)
    assert data.fingerprint.startswith(start)
