import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arfflin
from arfflin import Attribute, Dataset
from arfflin.data.attribute import Kind
from arfflin.linear.summaries import factor
from arfflin.linear.summaries.forms import summarise
from arfflin.linear.summaries.layout import Layout


@pytest.mark.parametrize("closeness", [1, 0.2, 1e-3, 1e-7])
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6))
def test_the_faster_factor_never_costs_digits(closeness, seed):
    x, other, noise = np.random.default_rng(seed).normal(size=(3, 5000))
    data = Dataset.from_numpy(np.column_stack([x, x + closeness * other]), x + noise)
    learner = arfflin.learner("LinearRegression -S 1 -C -R 0")
    found = learner.fit(data).slopes
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(factor, "TALL", len(data))
        assert found == pytest.approx(learner.fit(data).slopes, rel=1e-11)


@settings(max_examples=5)
@given(seed=st.integers(0, 10**6))
def test_tall_rows_with_labels_and_gaps_give_the_factor_of_qr(monkeypatch, seed):
    random = np.random.default_rng(seed)
    columns = np.vstack([random.integers(3, size=(3, 4000)), random.normal(size=(2, 4000))])
    columns[1:4][random.random((3, 4000)) < 0.1] = np.nan
    labelled = [Attribute(name, Kind.NOMINAL, tuple("pqrs")) for name in "abc"]
    attributes, weights = [*labelled, Attribute("x"), Attribute("y")], random.integers(3, size=4000)
    data = Dataset.from_columns(attributes, columns, weights=weights)
    with monkeypatch.context() as patch:
        patch.setattr(factor, "WELL_CONDITIONED", 0)
        expected = summarise(data, Layout.of(data)).factor
    found = summarise(data, Layout.of(data)).factor
    assert not np.array_equal(found, expected)
    assert found.T @ found == pytest.approx(expected.T @ expected, abs=1e-8)
    assert not np.tril(found, -1).any()
