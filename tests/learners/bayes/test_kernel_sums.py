"""NaiveBayes -K's sums over kernels, held to a loop that takes one kernel at a time."""

from statistics import NormalDist

import numpy as np
import pytest

from arfflin import Dataset
from arfflin.learners.bayes.kernels import Kernels


def plain_mass(value, centres, weights, deviation, precision):
    """Add the kernels above `value`, then those below, each until the rest cannot add 1%."""
    normal, found, left = NormalDist(value, deviation), 0.0, weights.sum()
    places = np.arange(len(centres))
    for side in places[centres >= value], places[centres < value][::-1]:
        for centre, weight in zip(centres[side], weights[side], strict=True):
            mass = normal.cdf(centre + precision / 2) - normal.cdf(centre - precision / 2)
            found, left = found + mass * weight, left - weight
            if mass * left < 0.01 * found:
                break
    return found / weights.sum()


@pytest.mark.parametrize("rows", [1, 40, 700])
def test_any_number_of_rows_gets_the_plain_sums(rows):
    random, precision = np.random.default_rng(rows), 2.0**-8
    X, y = random.normal(size=(150, 1)), random.choice(["a", "b"], 150, p=[0.9, 0.1])
    data = Dataset.from_numpy(X, y, weights=random.uniform(0.5, 2, 150))
    kernels = Kernels.learn(data, 0, precision)
    values = random.choice(np.arange(-900, 900), rows, replace=False) * precision
    classes = zip(kernels.centres, kernels.weights, kernels.deviations, strict=True)
    wanted = [[plain_mass(value, *each, precision) for value in values] for each in classes]
    assert kernels.probabilities(values) == pytest.approx(np.array(wanted), rel=1e-9, abs=1e-15)
