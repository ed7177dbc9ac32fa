"""CART's thresholds, in the data's units, give each row the side that scikit-learn gives it."""

import numpy as np
import pytest
from support import ROOT

import arfflin
from arfflin import Dataset


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1000, 1.6e12), (1e100, -1e101)])
def test_rows_at_and_beside_each_threshold(scale, offset):
    random = np.random.default_rng(1)
    X, y = random.integers(-40, 40, (200, 1)) * scale + offset, random.normal(size=200)
    learner = arfflin.learner("CART")
    model, estimator = learner.fit(Dataset.from_numpy(X, y)), learner.build(False).fit(X, y)
    cuts = model.tree.threshold[~model.tree.is_leaf]
    new = np.r_[cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)][:, None]
    predicted = model.predict(Dataset.from_numpy(new, np.zeros(len(new))))
    assert np.array_equal(predicted, estimator.predict(new))


@pytest.mark.parametrize(
    "release", ["release-0.1.0/models/cart-numeric", "release-0.2.0/models/cart-forest"]
)
def test_an_older_file_has_a_tree_that_agrees_with_its_text(release):
    model = arfflin.load_model(ROOT / "tests" / "stored" / f"{release}.json")
    *drawn, cut = model.tree_view().text().splitlines()[0].split()
    *printed, number = model.text().splitlines()[4].split()[1:]
    assert (drawn, float(cut)) == (printed, float(number))
