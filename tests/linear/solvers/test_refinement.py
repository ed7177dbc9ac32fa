"""Ill-conditioned fits against the exact solution in rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import random_data

import arfflin
from arfflin import Dataset
from arfflin.linear.solvers import refinement
from arfflin.numerics.double_double import Pair


def exact_polynomial(x, y, weights, degree):
    rows = [[Fraction(value) ** power for power in range(degree + 1)] for value in x]
    X, w = np.array(rows), np.array(list(map(Fraction, weights)))
    system = np.column_stack([X.T * w @ X, X.T * w @ np.array(list(map(Fraction, y)))])
    for pivot in range(degree + 1):
        system[pivot] = system[pivot] / system[pivot, pivot]
        for other in set(range(degree + 1)) - {pivot}:
            system[other] = system[other] - system[pivot] * system[other, pivot]
    return system[:, -1].astype(float)


@pytest.mark.slow
@pytest.mark.parametrize("folds", [None, 2])
@pytest.mark.parametrize(("low", "high", "degree"), [(-9, -3, 10), (1000, 1100, 4), (0, 20, 5)])
def test_polynomials_get_thirteen_digits(low, high, degree, folds):
    random = np.random.default_rng(degree)
    x, weights = random.uniform(low, high, 60), random.integers(1, 4, 60) / 2
    y = np.sin(x) + random.normal(size=60)
    data = Dataset.from_numpy(x[:, None], y, weights=weights)
    learner = arfflin.learner("LeastSquares", degree=degree)
    model = arfflin.evaluate(learner, data, folds=folds, cross_validate=bool(folds)).model
    expected = exact_polynomial(x, y, weights, degree)
    assert [model.intercept, *model.slopes] == pytest.approx(expected, rel=1e-13, abs=0)


def test_a_dependent_column_goes_even_beside_ill_conditioned_ones():
    x = np.linspace(-9, -3, 80)
    data = Dataset.from_numpy(np.column_stack([x, 2 * x + 1]), np.cos(x))
    model = arfflin.learner("LeastSquares", degree=10).fit(data)
    assert list(model.coefficients) == ["x1", *(f"x1^{power}" for power in range(2, 11))]


def test_a_large_well_conditioned_problem_is_not_refined(monkeypatch):
    monkeypatch.setattr(refinement, "refined", lambda *_: pytest.fail("refined"))
    assert arfflin.learner("LeastSquares").fit(random_data(0, rows=30_000)).inference.r2 > 0.7


SIZES = st.floats(1e-30, 1e30) | st.floats(-1e30, -1e-30)


@given(SIZES, SIZES)
def test_sums_and_products_of_floats_are_exact(a, b):
    for pair, exact in (
        (Pair(a) + Pair(b), Fraction(a) + Fraction(b)),
        (Pair(a) * Pair(b), Fraction(a) * Fraction(b)),
    ):
        assert Fraction(pair.high) + Fraction(pair.low) == exact
