"""The batch of small problems follows the rules that a single `LinearRegression` does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arfflin
from arfflin import Dataset
from arfflin.linear.elimination.batch import Problems, Rules, select_each
from arfflin.linear.elimination.rules import Method

ROWS, WIDTH, FITS = 30, 6, 4


def problem(random, is_weighted):
    """Return rows with weak columns, and at times collinear, repeated or constant ones."""
    X = random.normal(size=(ROWS, WIDTH))
    X[:, 1] = X[:, 0] + random.choice([0.05, 0.2, 3]) * X[:, 1]
    X[:, 2] = [X[:, 2], 2 * X[:, 3], 7][random.integers(3)]
    y = X @ random.normal(scale=0.3, size=WIDTH) + random.normal(size=ROWS)
    y += random.choice([0, 4, 12]) * (X[:, 1] - X[:, 0])
    weights = random.choice([0, 0.5, 1, 3], ROWS) if is_weighted else np.ones(ROWS)
    return X, y, weights


@pytest.mark.slow
@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    rules=st.builds(
        Rules, st.sampled_from([1e-8, 0.0, 0.3]), st.sampled_from(Method), st.booleans()
    ),
    is_weighted=st.booleans(),
    may_keep=st.booleans(),
)
def test_each_equation_is_linear_regressions(seed, rules, is_weighted, may_keep):
    random = np.random.default_rng(seed)
    samples = [problem(random, is_weighted) for _ in range(FITS)]
    tables = np.array([np.column_stack([np.ones(ROWS), X, y]) for X, y, _ in samples])
    weights = np.array([each for _, _, each in samples])
    problems = Problems(
        factors=tables * np.sqrt(weights)[:, :, None],
        unweighted=tables if is_weighted else None,
        rows=np.full(FITS, ROWS),
        weighted_rows=np.count_nonzero(weights, axis=1),
    )
    equations, _, has_kept = select_each(problems, rules, may_keep)
    learner = arfflin.learner(
        f"LinearRegression -R {rules.ridge} -S {rules.method.value}",
        keep_collinear=not rules.drop_collinear,
        as_weka=not may_keep,
    )
    for (X, y, own), equation, kept in zip(samples, equations, has_kept, strict=True):
        data = Dataset.from_numpy(X, y, weights=own)
        model = learner.fit(data)
        assert equation[0] + X @ equation[1:] == pytest.approx(model.predict(data), abs=1e-5)
        assert kept == model.kept_collinear
