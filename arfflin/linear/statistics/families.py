"""The distributions of a generalised linear model's class (Nelder and Wedderburn, 1972).

Every array has the shape (rows,). The linear predictor is called `eta`, as in R.
"""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from arfflin.common.arrays import Floats

MAX_EXPONENT = 700.0
"""The exponential of more is beyond a double."""
TINY = 2.0**-52


class Family(ABC):
    """A distribution, with the link between its mean and the linear predictor."""

    name: ClassVar[str]
    scale: ClassVar[str]
    """What the linear predictor is, with a place for the name of the class."""
    has_dispersion: ClassVar[bool] = False
    """Whether the variance has a factor of its own, which counts as a parameter."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """Return the inverse of the link."""

    @abstractmethod
    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Return the weights and the residuals of the least-squares fit that is alike at `eta`."""

    @abstractmethod
    def deviances(self, y: Floats, eta: Floats) -> Floats:
        """Return twice the log-likelihood that each row loses against a perfect fit."""

    @abstractmethod
    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        """Return the log-likelihood of a fit that has this `deviance`, as R's `logLik` does."""

    def prediction_interval(
        self, level: float, eta: Floats, error: Floats, dispersion: Floats
    ) -> list[Floats]:
        """Return the ends for a new row, whose `eta` has a standard `error`. Labels have none."""
        return []


class Binomial(Family):
    """A class of 0 and 1, with the logit link."""

    name, scale = "binomial", "the log odds of {}"

    def mean(self, eta: Floats) -> Floats:
        return 1 / (1 + np.exp(-eta.clip(-MAX_EXPONENT, MAX_EXPONENT)))

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean, rest = self.mean(eta), self.mean(-eta)
        variance = np.maximum(mean * rest, TINY)
        return variance, np.where(y > 0, rest, -mean) / variance

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * np.logaddexp(0, np.where(y > 0, -eta, eta))

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        return -deviance / 2


class LogLink(Family):
    """A family whose mean is the exponential of the linear predictor."""

    scale = "the logarithm of the mean of {}"
    power: ClassVar[int]
    """The variance is in proportion to this power of the mean."""

    def mean(self, eta: Floats) -> Floats:
        return np.exp(eta.clip(-MAX_EXPONENT, MAX_EXPONENT))

    @abstractmethod
    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Return the first and the second derivative in `eta` of half of `deviances`."""

    @abstractmethod
    def _quantiles(self, probability: float, mean: Floats, variance: Floats) -> Floats:
        """Return a quantile of a new row that has these moments."""

    @np.errstate(all="ignore")
    def prediction_interval(
        self, level: float, eta: Floats, error: Floats, dispersion: Floats
    ) -> list[Floats]:
        """The variance is that of a row about its mean, plus that of the estimated mean."""
        mean = self.mean(eta)
        variance = dispersion * mean**self.power + np.square(mean * error)
        return [
            self._quantiles(tail, mean, variance) for tail in ((1 - level) / 2, (1 + level) / 2)
        ]


class Poisson(LogLink):
    """Counts, whose variance is their mean."""

    name, power = "poisson", 1

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(eta)
        return mean, y / mean - 1

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(eta)
        return mean - y, mean

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * (y * (np.log(y + (y == 0)) - eta - 1) + self.mean(eta))

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        if (y % 1).any():
            return math.nan  # Only whole numbers have a probability.
        counts, indices = np.unique(y, return_inverse=True)
        best = [k * math.log(k or 1) - k - math.lgamma(k + 1) for k in counts.tolist()]
        return float(weights @ np.array(best)[indices]) - deviance / 2

    def _quantiles(self, probability: float, mean: Floats, variance: Floats) -> Floats:
        """Return those of the negative binomial, which allows a variance above the mean."""
        from scipy.stats import nbinom

        share = np.minimum(mean / variance, 1 - 1e-9)
        return np.asarray(nbinom.ppf(probability, mean * share / (1 - share), share))


class Gamma(LogLink):
    """Positive amounts, whose deviation is in proportion to their mean."""

    name, power, has_dispersion = "gamma", 2, True

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        return np.ones_like(y), y / self.mean(eta) - 1

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        ratios = y / self.mean(eta)
        return 1 - ratios, ratios

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * (y / self.mean(eta) - 1 - np.log(y) + eta)

    def log_likelihood(self, y: Floats, weights: Floats, deviance: float) -> float:
        if deviance <= 0:
            return math.nan
        total = float(weights.sum())
        shape = total / deviance
        each = shape * math.log(shape) - shape - math.lgamma(shape) - 0.5
        return total * each - float(weights @ np.log(y))

    def _quantiles(self, probability: float, mean: Floats, variance: Floats) -> Floats:
        from scipy.special import gammaincinv

        return np.asarray(gammaincinv(mean**2 / variance, probability) * variance / mean)


LOG_LINKS: dict[str, LogLink] = {family.name: family for family in (Poisson(), Gamma())}
FAMILIES: dict[str, Family] = {Binomial.name: Binomial(), **LOG_LINKS}
