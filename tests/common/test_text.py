import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arfflin.common.text import format_number, full_precision, round_numbers
from arfflin.report import characters


@pytest.mark.parametrize(
    ("value", "decimals", "width", "text"),
    [
        (0.93, 4, 12, "      0.93  "),
        (-56.07504, 4, 12, "    -56.075 "),
        (0.125, 2, 0, "0.13"),
        (-1e-9, 4, 0, "-0"),
        (1e21, 4, 12, "1000000000000000000000"),
        (100.0, 0, 5, "  100"),
    ],
)
def test_numbers_as_weka_prints_them(value, decimals, width, text):
    assert format_number(value, decimals, width) == text


@pytest.mark.parametrize(("value", "text"), [(971, "971.0"), (1e-8, "1.0E-8"), (12e6, "1.2E7")])
def test_full_precision_is_javas(value, text):
    assert full_precision(value) == text


@given(
    st.lists(st.floats() | st.integers(-9999, 9999).map(lambda n: n / 200), min_size=1),
    st.integers(0, 25),
    st.sampled_from([0, 10, 12]),
)
def test_a_column_is_formatted_as_its_cells_are(values, decimals, width):
    expected = [format_number(value, decimals, width) for value in values]
    cells = characters.numbers(np.array(values), decimals, width)
    lines = characters.joined([cells, "\n"], len(values)).splitlines()
    assert lines == ["?".rjust(width) if "NaN" in text else text for text in expected]
    rounded = round_numbers(np.array(values), decimals)
    assert list(map(repr, rounded.tolist())) == [repr(float(text)) for text in expected]
