"""Rounding to Weka's six decimals where that loses nothing."""

import numpy as np
import pytest

from arfflin import Attribute, Dataset
from arfflin.common.errors import capture_notes
from arfflin.formats.decimals import safely_rounded


@pytest.mark.parametrize(
    ("given", "filtered", "expected", "is_noted"),
    [
        ([1, 2, np.nan], [1 / 3, 2, np.nan], [0.333333, 2, np.nan], False),
        ([0.1234567, np.nan], [0.1234567, 2 / 3], [0.1234567, 0.666667], True),
        ([1, 2], [1.25e-5, 2.5e-7], [1.25e-5, 2.5e-7], True),
        ([1, 2], [1e-5, np.inf], [1e-5, np.inf], False),
    ],
)
def test_only_computed_numbers_are_rounded(given, filtered, expected, is_noted):
    before, after = (Dataset.from_columns([Attribute("x")], [x]) for x in (given, filtered))
    with capture_notes() as notes:
        found = safely_rounded(after, before)
    np.testing.assert_array_equal(found.column(0), expected)
    assert bool(notes) == is_noted
