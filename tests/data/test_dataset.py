from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from support import contents, random_data

from arfflin import Dataset
from arfflin.data import joining

CELLS = st.lists(st.sampled_from([0.0, 1.0, -1.0, 2.0, np.nan]), min_size=6, max_size=6)


@given(CELLS, CELLS)
def test_a_fingerprint_changes_with_any_cell_but_not_with_the_storage(first, second):
    one, other = (Dataset.from_numpy(np.reshape(cells, (3, 2))) for cells in (first, second))
    assert (one.fingerprint == other.fingerprint) == (contents(one) == contents(other))
    assert replace(one, values=sparse.csc_array(one.values)).fingerprint == one.fingerprint


@pytest.mark.parametrize("expected_rows", [0, 35, 60, 500])
def test_parts_are_joined_whatever_was_expected(monkeypatch, expected_rows):
    monkeypatch.setattr(joining, "BLOCK_CELLS", 10)
    data = random_data(1, weighted=True)
    joined = joining.collect((data.take(slice(n, n + 10)) for n in range(0, 60, 10)), expected_rows)
    assert contents(joined) == contents(data)
    assert contents(joined.take([-1, 3])) == contents(data.take([59, 3]))
    with pytest.raises(IndexError):
        joined.take([60])
