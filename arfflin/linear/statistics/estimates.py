"""Coefficients with their covariance, and the tests and intervals that follow from those.

One implementation serves least squares, logistic and other generalised linear models.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import UsageError
from arfflin.common.records import Record
from arfflin.data.history import History
from arfflin.linear.designs.terms import Term
from arfflin.linear.statistics.hypotheses import restrictions
from arfflin.linear.statistics.inference import Inference, Products, is_estimable
from arfflin.numerics.distributions import chi_squared_tail, critical_t, f_tail, t_p_values
from arfflin.numerics.scaling import column_norms, ratio

INTERCEPT = "(intercept)"
MILLISECONDS_A_DAY = 86_400_000.0


@dataclass(frozen=True)
class Estimate:
    """One row of a coefficient table.

    Attributes:
        estimate: The coefficient.
        standard_error: Its standard error.
        t, p: The statistic and two-sided p-value of the test that it is 0.
        lower, upper: The ends of its confidence interval.
    """

    estimate: float
    standard_error: float
    t: float
    p: float
    lower: float
    upper: float

    @property
    def ratios(self) -> tuple[float, ...]:
        """The exponentials of the estimate and of the interval's ends, as for odds ratios.

        Without an error they are NaN, since the data has not decided the coefficient's size.
        """
        with np.errstate(over="ignore"):
            values = np.exp([self.estimate + 0 * self.standard_error, self.lower, self.upper])
        return tuple(values.tolist())


@dataclass(frozen=True)
class JointTest:
    """A test of several coefficients at once. Its statistic and p are NaN if it is undefined.

    Attributes:
        test: "F", "Wald chi-squared" or "likelihood ratio".
        df: The number of restrictions.
        statistic, p: The value of the statistic, and the probability of a greater one.
    """

    test: str
    df: int
    statistic: float
    p: float


def estimate_rows(values: Floats, errors: Floats, df: float, confidence: float) -> list[Estimate]:
    """Return the rows for `values` with their standard `errors`, both of shape (rows,)."""
    t, margins = ratio(values, errors), errors * critical_t(confidence, df)
    columns = values, errors, t, t_p_values(t, df), values - margins, values + margins
    return [Estimate(*row) for row in np.transpose(columns).tolist()]


def _variables(terms: Sequence[Term], products: Products) -> list[tuple[str, ...]]:
    columns = (term.column or term.name for term in terms)
    return [products.get(column, (column,)) for column in columns]


def day_units(terms: Sequence[Term], products: Products) -> Floats:
    """Return the factors (terms,) that make the slope of any date one for a day."""
    dates = {term.column for term in terms if term.is_date}
    counts = [len(dates.intersection(variables)) for variables in _variables(terms, products)]
    return np.float_power(MILLISECONDS_A_DAY, np.multiply(counts, [term.power for term in terms]))


class Estimates(Record):
    """The coefficients of one equation, or of one for each class, which all have the same terms.

    Below, an equation has k coefficients: its slopes and last its intercept. The slope of a date
    is for one day.

    Attributes:
        terms: The columns of the design matrix.
        coefficients: Those of the fitted model, of shape (k,) or (equations, k).
        inference: Their covariance.
        labels: For a logistic regression, the class of each equation and last the reference class.
    """

    terms: Sequence[Term]
    coefficients: Floats
    inference: Inference
    labels: tuple[str, ...] = ()

    def after(self, history: History) -> "Estimates":
        """Return them with the caveats that follow from what was done to the training rows."""
        return self.changed(inference=self.inference.after(history))

    @cached_property
    def names(self) -> list[str]:
        """The names of the k coefficients."""
        return [*(term.name for term in self.terms), INTERCEPT]

    @cached_property
    def variables(self) -> list[tuple[str, ...]]:
        """For each term, the names of the variables that it is a product of."""
        return _variables(self.terms, self.inference.products)

    @cached_property
    def groups(self) -> dict[tuple[str, ...], list[int]]:
        """The indices of the terms of each product of variables, such as a factor's labels."""
        groups: dict[tuple[str, ...], list[int]] = {}
        for index, variables in enumerate(self.variables):
            groups.setdefault(variables, []).append(index)
        return groups

    @cached_property
    def units(self) -> Floats:
        """What each of the k coefficients is multiplied by, to be for a day where it has a date."""
        return np.r_[day_units(self.terms, self.inference.products), 1]

    @cached_property
    def values(self) -> Floats:
        """All the coefficients, equation after equation, of shape (equations · k,)."""
        return np.ravel(self.coefficients * self.units)

    @cached_property
    def _factors(self) -> list[Floats]:
        """`cov_factor`, `error_cov_factor` and `absorbed` for `values`, with equations · k rows."""
        inference = self.inference
        units = np.resize(self.units, len(self.values))[:, None]
        absorbed = np.zeros(len(units)) if inference.absorbed is None else inference.absorbed
        factors = inference.cov_factor, inference.error_cov_factor, absorbed[:, None]
        return [inference.per_coefficient(factor) * units for factor in factors]

    def _defined(self, plain: Floats, chosen: Floats, absorbed: Floats) -> Floats:
        """Return the rows of the `chosen` factor, or NaN where the others rule an error out."""
        rank = self.inference.rank
        is_absorbed = np.abs(absorbed[:, 0]) > 1e-6 * column_norms(plain[:, :rank].T)
        return np.where((is_estimable(plain, rank) & ~is_absorbed)[:, None], chosen, np.nan)

    @cached_property
    def _factor(self) -> Floats:
        """A factor of the covariance of `values`, with NaN in the rows that have none."""
        return self._defined(*self._factors)

    @cached_property
    def standard_errors(self) -> Floats:
        """The standard error of each of `values`, or NaN if it has none."""
        return column_norms(self._factor.T)

    @property
    def covariance(self) -> Floats:
        """The covariance of `values`, of shape (equations · k, equations · k)."""
        return self._factor @ self._factor.T

    def rows(self, confidence: float) -> list[Estimate]:
        """Return the test and the interval of each of `values`."""
        return estimate_rows(self.values, self.standard_errors, self.inference.test_df, confidence)

    def _combined_factor(self, matrix: Floats) -> Floats:
        """Return a factor of the covariance of `matrix` @ `values`, NaN where it is undefined."""
        return self._defined(*(matrix @ factor for factor in self._factors))

    def combined_rows(self, matrix: Floats, confidence: float) -> list[Estimate]:
        """Return the test and the interval of each row of `matrix` @ `values`."""
        errors = column_norms(self._combined_factor(matrix).T)
        return estimate_rows(matrix @ self.values, errors, self.inference.test_df, confidence)

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """The coefficients that a name stands for. R writes a label straight after its factor."""
        own = {term.name: [index] for index, term in enumerate(self.terms)}
        as_in_r = {name.replace("=", ""): found for name, found in own.items()}
        groups = {":".join(variables): found for variables, found in self.groups.items()}
        names = (INTERCEPT, "(Intercept)", "intercept") if self.inference.has_intercept else ()
        return {name: [len(self.terms)] for name in names} | as_in_r | groups | own

    def hypothesis(self, text: str) -> JointTest:
        """Return the Wald test of equations such as "a = 2 * b, c = 0", in every class at once."""
        rows = _independent(restrictions(text, self._by_name, len(self.names)), text)
        return self.test_restrictions(rows[:, :-1], -rows[:, -1])

    def test_restrictions(self, matrix: Floats, targets: Floats | float = 0.0) -> JointTest:
        """Return the Wald test that `matrix` (n, k) times each equation gives `targets` (n,)."""
        matrix = np.kron(np.eye(len(self.values) // len(self.names)), matrix)
        gaps = matrix @ self.values - np.resize(targets, len(matrix))
        return self._wald(_wald_form(gaps, self._combined_factor(matrix)), len(matrix))

    def _places(self, terms: Iterable[int]) -> Integers:
        """Return the indices among `values` of the slopes of some `terms`, in every equation."""
        starts = np.arange(0, len(self.values), len(self.names))
        return np.add.outer(starts, np.fromiter(terms, np.intp)).ravel()

    def _form(self, terms: Iterable[int]) -> float:
        places = self._places(terms)
        return _wald_form(self.values[places], self._factor[places])

    def test_terms(self, terms: Sequence[int], given: Sequence[int] = ()) -> JointTest:
        """Return the Wald test that `terms` add nothing to the model without the terms `given`."""
        gain = self._form([*terms, *given]) - self._form(given)
        return self._wald(gain, len(self._places(terms)))

    def _wald(self, statistic: float, df: int) -> JointTest:
        if self.inference.family is None:
            f = statistic / df if df else math.nan
            return JointTest("F", df, f, f_tail(f, df, self.inference.test_df))
        return self._chi_squared("Wald chi-squared", statistic, df)

    def _chi_squared(self, test: str, statistic: float, df: int) -> JointTest:
        if not df or self.inference.why_undefined:
            return JointTest(test, df, math.nan, math.nan)
        statistic = max(statistic, 0.0)
        if self.inference.errors.kind == "cluster":
            p = f_tail(statistic / df, df, self.inference.test_df)
            return JointTest(test, df, statistic, p)
        return JointTest(test, df, statistic, chi_squared_tail(statistic, df))

    def likelihood_ratio(self, gain: float, df: int) -> JointTest:
        """Return the test of a `gain` in deviance over a smaller model, with `df` fewer terms."""
        return self._chi_squared("likelihood ratio", ratio(gain, self.inference.scale**2), df)

    def overall_test(self) -> JointTest:
        """Return the test that every slope is 0."""
        inference, df = self.inference, self.inference.model_df
        if inference.robust_cov_factor is not None:
            return self.test_terms(range(len(self.terms)))
        if inference.family:
            return self.likelihood_ratio(inference.null_deviance - inference.deviance, df)
        return self._wald(inference.f_statistic * df, df)

    def _margins(self) -> Iterable[tuple[str, list[int], list[int]]]:
        """Yield each group's name and terms, and the terms of the interactions that contain it."""
        crossed = {frozenset(key): found for key, found in self.groups.items() if len(key) > 1}
        for variables, own in self.groups.items():
            above = [i for key, found in crossed.items() if key > set(variables) for i in found]
            yield ":".join(variables), own, above

    def anova(self) -> dict[str, JointTest]:
        """Return the type II test of each variable and interaction, as car's `Anova` does.

        Each is tested after all the others, but for the interactions that contain it.
        """
        gains = self.inference.deviance_gains
        if not self.inference.tests_by_likelihood:
            return {name: self.test_terms(own, above) for name, own, above in self._margins()}
        if gains is None:
            raise UsageError("these tests need the training rows; fit the model with --anova")
        return {
            name: self.likelihood_ratio(gains[name], len(self._places(own)))
            for name, own, _ in self._margins()
        }

    def deviance_gains(self, without: Callable[[frozenset[int]], float]) -> Mapping[str, float]:
        """Return what `anova` needs, given the deviance of a fit `without` some of the terms."""
        known = {frozenset[int](): self.inference.deviance}
        margins = [(name, frozenset(own), frozenset(up)) for name, own, up in self._margins()]
        for left_out in {each for _, own, above in margins for each in (above, own | above)}:
            known[left_out] = without(left_out) if left_out else known[left_out]
        return {name: known[own | above] - known[above] for name, own, above in margins}


def _independent(rows: Floats, text: str) -> Floats:
    """Return the restrictions `rows` without those that repeat others, which must agree."""
    kept: list[int] = []
    for index in range(len(rows)):
        if np.linalg.matrix_rank(rows[[*kept, index], :-1]) > len(kept):
            kept.append(index)
    if np.linalg.matrix_rank(rows) > len(kept):
        raise UsageError(f"--hypothesis {text!r} contradicts itself; leave an equation out")
    return rows[kept]


def _wald_form(gaps: Floats, factor: Floats) -> float:
    """Return gᵀ(F·Fᵀ)⁻¹g for `gaps` (k,) and `factor` (k, n), or NaN if that has no inverse."""
    scale = column_norms(factor.T)
    if not (np.isfinite(scale).all() and scale.all()):
        return math.nan
    whitened, _, rank, _ = np.linalg.lstsq(factor / scale[:, None], gaps / scale, rcond=1e-11)
    return float(whitened @ whitened) if rank == len(gaps) else math.nan
