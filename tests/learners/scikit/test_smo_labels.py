"""The support vector machines solve the indicators of many labels as a sparse matrix."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arfflin
from arfflin import Attribute, Dataset
from arfflin.data.attribute import Kind
from arfflin.learners.scikit import smo


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["SMO", "SMO -K RBFKernel", "SMO -K Puk", "SMOreg"])
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_sparse_indicators_give_the_machine_of_dense_ones(spec, seed):
    random = np.random.default_rng(seed)
    codes, x = np.arange(300) % 150, random.normal(size=300)
    y, target = random.normal(size=150)[codes] + x, Attribute("y")
    if spec != "SMOreg":
        y, target = y > 0, Attribute("y", Kind.NOMINAL, ("low", "high"))
    shop = Attribute("shop", Kind.NOMINAL, tuple(f"s{code}" for code in range(150)))
    data = Dataset.from_columns([shop, Attribute("x"), target], [codes, x, y])
    found = arfflin.learner(spec).fit(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(smo, "SPARSE_WIDTH", 1000)
        expected = arfflin.learner(spec).fit(data)
    assert found.predict(data) == pytest.approx(expected.predict(data), abs=1e-6)
