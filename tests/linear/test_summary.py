import numpy as np
import pytest

import arfflin
from arfflin import Dataset
from arfflin.linear import factor


@pytest.mark.parametrize("closeness", [1, 0.2, 1e-3, 1e-7])
def test_the_faster_factor_never_costs_digits(monkeypatch, closeness):
    x, other, noise = np.random.default_rng(0).normal(size=(3, 5000))
    data = Dataset.from_numpy(np.column_stack([x, x + closeness * other]), x + noise)
    learner = arfflin.learner("LinearRegression -S 1 -C -R 0")
    found = learner.fit(data).slopes
    monkeypatch.setattr(factor, "TALL", len(data))
    assert found == pytest.approx(learner.fit(data).slopes, rel=1e-11)
