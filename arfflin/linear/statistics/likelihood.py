"""The covariance and goodness of fit of a model that maximises a likelihood."""

import math
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.statistics.families import FAMILIES, Binomial, Family
from arfflin.linear.statistics.inference import SHRUNK, Inference, is_estimable

FLAT = 1e-12
"""The likelihood is flat where its curvature is below this share of the greatest."""


class LikelihoodInference(Inference):
    """The inference of a logistic or another generalised linear model.

    W holds the working weights, and the residuals are Pearson's. With several equations,
    `cov_factor` has the rows of each in turn. This adds to the fields of `Inference`.

    Attributes:
        family_name: The distribution of the class.
        deviances: The deviance of the model, and that of the intercept alone.
        maximum: The log-likelihood.
    """

    family_name: str
    deviances: tuple[float, float]
    maximum: float

    @property
    def family(self) -> Family:
        """The distribution of the class, with its link."""
        return FAMILIES[self.family_name]

    @property
    def deviance(self) -> float:
        """Twice the log-likelihood that the model loses against a perfect fit."""
        return self.deviances[0]

    @property
    def null_deviance(self) -> float:
        """The deviance of the intercept alone."""
        return self.deviances[1]

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood at the estimates."""
        return self.maximum

    @property
    def parameters(self) -> int:
        """The number of parameters that AIC and BIC charge for."""
        return self.rank + self.family.has_dispersion

    @property
    def model_df(self) -> int:
        """The number of slopes in all equations."""
        return self.rank - len(self.cov_factor) // (1 + len(self.centre))

    @property
    def dispersion(self) -> float:
        """Pearson's estimate of the factor on the variance, which labels do not have."""
        return math.nan if self.family_name == Binomial.name else self.residual_deviation**2

    @property
    def _estimates_scale(self) -> bool:
        is_counts = self.family_name != Binomial.name and self.errors.kind != "classical"
        return self.family.has_dispersion or is_counts

    @property
    def scale(self) -> float:
        """The root of the dispersion, which is 1 for labels, and for counts if classical."""
        return self.residual_deviation if self._estimates_scale else 1.0

    @property
    def is_perfect(self) -> bool:
        """Whether there is a dispersion to estimate, and no residuals to estimate it from."""
        return self._estimates_scale and super().is_perfect

    @property
    def test_df(self) -> float:
        """The degrees of freedom of t, which are infinite where R has z."""
        has_t = self.family.has_dispersion or self.errors.kind in ("cluster", "quasi")
        return super().test_df if has_t else math.inf

    @property
    def tests_by_likelihood(self) -> bool:
        """Whether terms are tested by the likelihood ratio. A sandwich or ridge rules that out."""
        return self.robust_cov_factor is None and SHRUNK not in self.caveats

    @property
    def dependent_columns(self) -> list[int]:
        """None of the terms, since dependent ones were dropped before the fit."""
        return []

    def fitted_standard_errors(self, terms: Floats) -> Floats:
        """Return the errors (rows,) of the linear predictor, or NaN where that is unbounded."""
        is_bounded = is_estimable(self.centred(terms) @ self.cov_factor, self.rank)
        return np.where(is_bounded, super().fitted_standard_errors(terms), np.nan)


def covariance_factor(information: Floats, penalty: Floats | float, contrasts: Floats) -> Floats:
    """Return `Inference.cov_factor` of `contrasts` (k, parameters) of some parameters.

    `information` and the Hessian of any `penalty` have the shape (parameters, parameters). The
    columns beyond the first k are the directions in which the likelihood is flat.
    """
    values, vectors = np.linalg.eigh(information)
    flat = vectors[:, values <= FLAT * values.max()] / np.sqrt(1e-8 * values.max() or 1)
    if np.any(penalty):
        values, vectors = np.linalg.eigh(information + penalty)
    is_curved = values > FLAT * values.max()
    factor = contrasts @ (vectors[:, is_curved] / np.sqrt(values[is_curved]))
    square: Any = np.linalg.qr(np.pad(factor, ((0, 0), (0, len(factor)))).T, mode="r")
    return np.hstack([square.T, contrasts @ flat])
