"""Row weights far above 1 must not stall a solver."""

from dataclasses import replace

import numpy as np
import pytest

import arfflin


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SMO", "SMOreg"])
def test_support_vector_machines_fit_overlapping_rows_of_huge_weight(name):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = 2 * X[:, 0] + random.normal(size=200)
    data = arfflin.Dataset.from_numpy(X, y if name == "SMOreg" else (y > 0) * 1.0)
    model = arfflin.learner(name).fit(replace(data, weights=np.full(200, 1e9)))
    predicted = model.predict(data).reshape(200, -1)[:, -1]
    assert np.corrcoef(predicted, X[:, 0])[0, 1] > 0.75
