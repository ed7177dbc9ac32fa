"""Detecting separation in logistic regression.

Complete and partial separation are as Albert and Anderson (1984) define them.
"""

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.linear.logistic.softmax import Softmax


def separated_fraction(problem: Softmax, coefficients: Floats) -> float:
    """Return the largest fraction of two classes' rows that the fit separates perfectly.

    `coefficients`, of shape (classes - 1, columns), are the optimum under a negligible ridge. The
    fraction is 1 under complete separation, small where a rare label has one class only, and 0
    where the likelihood has a finite maximum.
    """
    sizes = np.bincount(problem.classes, problem.weights, problem.class_count)
    if np.count_nonzero(sizes) < 2 or (problem.is_large and problem.has_firm_ridge):
        return 0.0
    # A sample's Hessian is near enough to show that no margin comes close to diverging.
    if problem.sample and np.abs(_push(problem.sample, coefficients)).sum() < 1e-7:
        return 0.0
    unbounded = _unbounded_margins(problem, coefficients)
    if not unbounded.any():
        return 0.0
    weights = [np.bincount(problem.classes, problem.weights * c, len(sizes)) for c in unbounded.T]
    separated, present = np.array(weights), np.ix_(sizes > 0, sizes > 0)
    return float(((separated + separated.T)[present] / np.add.outer(sizes, sizes)[present]).max())


def limiting_probabilities(problem: Softmax, coefficients: Floats) -> Floats:
    """Return the probabilities (rows, classes) once the unbounded coefficients are infinite."""
    probabilities = problem.probabilities(coefficients)
    probabilities[_unbounded_margins(problem, coefficients)] = 0
    totals = probabilities.sum(axis=1, keepdims=True)
    return np.divide(probabilities, totals, out=probabilities, where=totals > 0)


def _unbounded_margins(problem: Softmax, coefficients: Floats) -> Mask:
    """Return whether each row's margin over each class diverges, of shape (rows, classes).

    Such a margin grows under a tiny push toward larger slopes, since the likelihood is flat there.
    """
    if problem.is_large:  # Without a Hessian, a huge margin is the only sign.
        return _margins(problem, coefficients) > np.log(1e7)
    return _margins(problem, _push(problem, coefficients)) > 0.01


def _push(problem: Softmax, coefficients: Floats) -> Floats:
    """Return how far a tiny push toward larger slopes moves the coefficients, in their shape."""
    perturbation = 2e-8 * problem.weights.mean() * coefficients * (np.arange(problem.shape[1]) > 0)
    step = problem.solve_damped(problem.hessian(coefficients.ravel()), perturbation.ravel())
    return step.reshape(problem.shape)


def _margins(problem: Softmax, coefficients: Floats) -> Floats:
    """Return the score of each row's own class minus that of each class, as (rows, classes)."""
    scores = np.vstack([problem.scores(coefficients).T, np.zeros(len(problem.classes))])
    return np.asarray(scores[problem.classes, np.arange(len(problem.classes))] - scores).T


def lacks_a_class(problem: Softmax, columns: Mask) -> bool:
    """Tell whether the rows of some label lack a class, so that its coefficients are unbounded.

    `columns` (columns,) marks the indicators in the design, which must be sparse.
    """
    from scipy import sparse

    rows = np.arange(len(problem.classes) + 1)
    weights = sparse.csr_array((problem.weights, problem.classes, rows))
    totals = (problem.design[:, columns].T @ weights).toarray()
    return not totals[np.ix_(totals.any(axis=1), totals.any(axis=0))].all()
