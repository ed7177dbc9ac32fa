"""The lasso and the elastic net of a sparse matrix, by methods that only multiply vectors by it.

Accelerated proximal gradient steps (FISTA; Beck and Teboulle, 2009) find the signs of the slopes,
and conjugate gradients then solve for those signs, since correlated columns slow them far less.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.linear.designs.centred import Centred

TOLERANCE = 1e-10
"""The optimality conditions hold to this fraction of the greatest possible gradient."""
DAMPING = 1e-11
"""A step is damped by this fraction of each variance, so that dependent columns can be solved."""
ROUGHLY = 0.02
"""On the way along a path, they need only hold to this fraction of the L1 penalty."""
STEPS_A_ROUND = 15
ROUGH_ROUNDS, MAX_ROUNDS = 10, 5_000
COMMON = 0.05
"""A column with cells in this share of the rows meets most other columns in some row."""
MAX_COMMON = 200
NO_CONVERGENCE = "the lasso did not converge; give a larger penalty, or use Ridge"


def violations(slopes: Floats, pull: Floats, l1: float) -> Floats:
    """Return how far each of `slopes` is from its optimum, where the smooth loss has that `pull`.

    The pull is minus the gradient. All three arrays have the shape (columns,).
    """
    return np.where(slopes, np.abs(pull - l1 * np.sign(slopes)), np.abs(pull) - l1)


class ProximalGradient:
    """A solver of ½·mean squared error + l1·Σ|β| + ½·l2·Σβ², which starts from its last answer.

    Attributes:
        slopes: That answer, of shape (columns,).
    """

    def __init__(self, matrix: Centred, response: Floats, weight: float) -> None:
        """Take the centred, weighted `matrix` (k, columns) and `response` (k,) of some `weight`."""
        self._weight = weight
        variances = np.square(matrix.norms()) / weight
        self._slack = TOLERANCE * np.sqrt(variances * (response @ response) / weight)
        self._variances = np.where(variances > 0, variances, 1)
        self._covariances = matrix.T @ response / weight
        self._multiply = _normal_product(matrix)
        counts = np.diff(matrix.stored.indptr)
        fullest = np.argsort(-counts, kind="stable")[:MAX_COMMON]
        self._common = fullest[counts[fullest] > COMMON * len(response)]
        self._curvature = 1.0
        self.slopes: Floats = np.zeros(matrix.shape[1])

    @property
    def largest_penalty(self) -> float:
        """The least l1 under which every slope is 0."""
        sizes = np.abs(self._covariances)
        return float(sizes[sizes > self._slack].max(initial=0))

    def solve(self, l1: float, l2: float) -> Floats:
        """Return the slopes, of shape (columns,)."""
        if not self._converge(l1, l2, self._slack, MAX_ROUNDS):
            raise DataError(NO_CONVERGENCE)
        return self.slopes

    def approach(self, l1: float, l2: float) -> Floats:
        """Return slopes (columns,) that are near enough to be tested, or to start from."""
        self._converge(l1, l2, self._slack + ROUGHLY * l1, ROUGH_ROUNDS)
        return self.slopes

    def _hessian_times(self, vector: Floats, l2: float) -> Floats:
        return self._multiply(vector) / self._weight + l2 * vector

    def _converge(self, l1: float, l2: float, slack: Floats, rounds: int) -> bool:
        """Move the slopes for at most some `rounds`, and tell whether they came within `slack`."""
        for done in range(rounds):
            # Later rounds are longer, as a hard problem needs the momentum that each one loses.
            steps = STEPS_A_ROUND * (1 + done // 4)
            pull = self._find_signs(l1, l2, slack, steps)
            if (violations(self.slopes, pull, l1) <= slack).all():
                return True
            self._follow_signs(pull - l1 * np.sign(self.slopes), l2, slack, 4 * steps)
        return False

    def _find_signs(self, l1: float, l2: float, slack: Floats, steps: int) -> Floats:
        """Take at most so many `steps` of FISTA, and return the pull (columns,) where they end."""
        diagonal = self._variances + l2
        pull = self._covariances - self._hessian_times(self.slopes, l2)
        ahead, pull_ahead, run = self.slopes, pull, 0
        for _ in range(steps):
            if (violations(self.slopes, pull, l1) <= slack).all():
                break
            stiffness = self._curvature * diagonal
            target = stiffness * ahead + pull_ahead
            moved = (target - np.clip(target, -l1, l1)) / stiffness
            moved_pull = self._covariances - self._hessian_times(moved, l2)
            step = moved - ahead
            if step @ (pull_ahead - moved_pull) > 1.01 * (step @ (stiffness * step)):
                self._curvature *= 1.5  # The step was too long to be sure of a lower loss.
                continue
            change = moved - self.slopes
            run = run + 1 if (stiffness * step) @ change > 0 else 0
            momentum = run / (run + 3)
            ahead = moved + momentum * change
            pull_ahead = moved_pull + momentum * (moved_pull - pull)
            self.slopes, pull = moved, moved_pull
        return pull

    def _follow_signs(self, pull: Floats, l2: float, slack: Floats, steps: int) -> None:
        """Take conjugate gradient `steps` along the net `pull`. A slope that reaches 0 stays so."""
        direction, previous = np.zeros_like(pull), np.inf
        precondition = self._preconditioner(l2)
        for _ in range(steps):
            if (np.abs(pull) <= slack / 2)[self.slopes != 0].all():
                return
            descent = precondition(pull)
            size = float(pull @ descent)
            direction, previous = descent + size / previous * direction, size
            image = self._hessian_times(direction, l2)
            shrinking = np.flatnonzero(direction * self.slopes < 0)
            reaches = -self.slopes[shrinking] / direction[shrinking]
            bend = direction @ image
            length = min(reaches.min(initial=np.inf), size / bend if bend > 0 else np.inf)
            if length == np.inf:
                return
            self.slopes, pull = self.slopes + length * direction, pull - length * image
            if len(stopped := shrinking[reaches <= length]):
                self.slopes[stopped] = 0
                precondition, previous = self._preconditioner(l2), np.inf

    def _preconditioner(self, l2: float) -> Callable[[Floats], Floats]:
        """Return the product by a rough inverse of the Hessian of the slopes that are not 0.

        It is exact among the common columns, since those may be all but copies of each other.
        """
        diagonal = (self.slopes != 0) / (self._variances + l2)
        is_active = self.slopes[self._common] != 0
        common = self._common[is_active]
        damping = np.diag(l2 + DAMPING * self._variances[common])
        inverse = np.linalg.inv(self._common_hessian[np.ix_(is_active, is_active)] + damping)

        def precondition(pull: Floats) -> Floats:
            descent = diagonal * pull
            descent[common] = inverse @ pull[common]
            return descent

        return precondition

    @cached_property
    def _common_hessian(self) -> Floats:
        """The covariances of the common columns, of shape (common, common)."""
        columns = np.arange(len(self.slopes))
        rows = [self._hessian_times(1.0 * (columns == at), 0)[self._common] for at in self._common]
        return np.reshape(rows, (len(rows), len(rows)))


def _normal_product(matrix: Centred) -> Callable[[Floats], Floats]:
    """Return the product by XᵀX, which is formed if it seems to have fewer cells than X and Xᵀ."""
    (rows, columns), counts = matrix.shape, np.diff(matrix.stored.indptr)
    is_common = counts > COMMON * rows
    rare = np.bincount(matrix.stored.indices[np.repeat(~is_common, counts)])
    cells = min(rare @ (rare - 1), columns**2) + 2 * columns * is_common.sum()
    if cells < 2 * counts.sum():
        return matrix.cross_products().__matmul__
    transpose = matrix.T
    return lambda vector: transpose @ (matrix @ vector)
