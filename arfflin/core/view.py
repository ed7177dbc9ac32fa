"""What a model can say about its form, so that reports need not know its class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import quote, quote_list
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.terms import Term, linear_values, term_matrix
from arfflin.linear.solvers.tuning import TuningPath
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.families import Binomial, Family
from arfflin.linear.statistics.inference import Inference
from arfflin.numerics.distributions import critical_t
from arfflin.numerics.scaling import ratio

INTERVAL_ENDS = "confidence_lower", "confidence_upper", "prediction_lower", "prediction_upper"


@dataclass(frozen=True)
class LinearView:
    """A linear equation, together with some rows as that equation sees them."""

    data: Dataset
    """The rows after the model's filters and preparation. The terms refer to their columns."""
    terms: Sequence[Term]
    slopes: Floats
    """One for each term."""
    intercept: float
    inference: Inference | None = None
    """The covariance of the coefficients, if the model knows it."""
    confidence: float = 0.95
    """The level at which the coefficients' intervals are to be shown."""
    shows_significance: bool = False
    """Whether the model's own text has the coefficient table."""
    fills_missing: bool = True
    """Whether the equation also fitted, and predicts, the rows that lack one of its attributes."""
    inverses: tuple[Callable[[Floats], Floats], ...] = ()
    """If the equation is of a function of the class, what undoes that, in turn."""
    is_filled: Mask | None = None
    """Which rows of `data` have a guess in place of a value, of shape (rows,)."""
    path: TuningPath | None = None
    """The values that were tried for a penalty or a number of components, if the model chose."""
    offset: Term | None = None
    """A column that is added to the equation as it stands."""

    @classmethod
    def of(
        cls, estimates: Estimates, data: Dataset, confidence: float, is_shown: bool = True
    ) -> "LinearView":
        """Return the view of the one equation of `estimates`."""
        values, inference = estimates.coefficients.ravel(), estimates.inference
        terms, intercept = estimates.terms, float(values[-1])
        return cls(data, terms, values[:-1], intercept, inference, confidence, is_shown)

    @property
    def family(self) -> Family | None:
        """If the equation is a generalised linear model's, what turns its value into a mean."""
        return self.inference.family if self.inference else None

    @property
    def coefficients(self) -> dict[str, float]:
        """The slopes, by the names of their terms."""
        return dict(zip((term.name for term in self.terms), self.slopes.tolist(), strict=True))

    def with_guesses(self, rows: Mask) -> "LinearView":
        """Return the view without intervals for some more `rows`; see `Transform.stands_in`."""
        return replace(self, is_filled=rows if self.is_filled is None else rows | self.is_filled)

    def predict(self, data: Dataset) -> Floats:
        """Return the equation's value for rows that are prepared like `self.data`."""
        offset = self.offset.values(data) if self.offset else 0
        return linear_values(self.terms, self.slopes, data) + (self.intercept + offset)

    def is_incomplete(self, data: Dataset) -> Mask:
        """Return, for each row, whether it lacks an attribute that the equation uses."""
        return np.asarray(np.isnan(data.matrix([t.attribute for t in self.terms])).any(axis=1))

    def intervals(self, level: float) -> dict[str, Floats]:
        """Return the ends of each row's confidence and prediction interval, of shape (rows,).

        A probability has only a confidence interval.
        """
        blocks = [self._intervals(block, level) for _, block in self.data.blocks()]
        ends = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        if self.is_filled is not None:
            ends = {name: np.where(self.is_filled, np.nan, end) for name, end in ends.items()}
        return self._in_class_units(ends) if self.inverses else ends

    def _in_class_units(self, ends: dict[str, Floats]) -> dict[str, Floats]:
        """Undo the function of the class. It may fall, and as 1/y does, pass through infinity."""

        def undo(values: Floats) -> Floats:
            return reduce(lambda result, inverse: inverse(result), self.inverses, values)

        fitted, restored = self.predict(self.data), {}
        fitted = undo(self.family.mean(fitted) if self.family else fitted)
        for kind in ("confidence", "prediction")[: len(ends) // 2]:
            low, high = np.sort([undo(ends[f"{kind}_lower"]), undo(ends[f"{kind}_upper"])], axis=0)
            is_above, is_below = fitted > high, fitted < low
            restored[f"{kind}_lower"] = np.select([is_above, is_below], [high, -np.inf], low)
            restored[f"{kind}_upper"] = np.select([is_above, is_below], [np.inf, low], high)
        return restored

    def _intervals(self, data: Dataset, level: float) -> dict[str, Floats]:
        inference, fitted = self.inference, self.predict(data)
        assert inference is not None
        of_mean = inference.fitted_standard_errors(term_matrix(self.terms, data))
        weights = data.weights if data.is_weighted else inference.weight / inference.rows
        # A filled value adds an error that these formulas know nothing of.
        of_mean[self.is_incomplete(data)] = np.nan
        margin = critical_t(level, inference.test_df) * of_mean
        ends = [fitted - margin, fitted + margin]
        if family := self.family:
            ends = [family.mean(end) for end in ends]
            spread = ratio(inference.scale**2, weights)
            ends += family.prediction_interval(level, fitted, of_mean, spread)
        else:
            noise = ratio(inference.residual_deviation, np.sqrt(weights))
            margin = np.hypot(margin, critical_t(level, inference.residual_df) * noise)
            ends += [fitted - margin, fitted + margin]
        return dict(zip(INTERVAL_ENDS, ends, strict=False))

    def interval_notes(self) -> list[str]:
        """Return what the user should know about these rows' intervals."""
        assert self.inference is not None
        if reason := self.inference.why_undefined:
            return [f"the intervals are undefined because {reason}"]
        notes = []
        if dependent := [self.terms[index].name for index in self.inference.dependent_columns]:
            why = "each follows from the columns before it"
            notes.append(f"the intervals are those without {quote_list(dependent)}: {why}")
        if caveats := "; ".join(self.inference.all_caveats):
            caveats = caveats.replace("makes p too small", "makes them too narrow")
            notes.append(f"the intervals are approximate: {caveats}")
        if self.inference.errors.kind != "classical":
            notes.append(f"the intervals use errors that are {self.inference.errors}")
        if isinstance(self.family, Binomial):
            notes.append(f"the intervals are for the probability of {quote(self.data.target.name)}")
        elif not self.data.is_weighted and self.inference.weight != self.inference.rows:
            notes.append(
                "the model was fitted with weights, so these prediction intervals are for a row of "
                "the mean weight; --weight-column gives each row its own"
            )
        used = sorted({term.attribute for term in self.terms})
        if incomplete := [self.data.names[i] for i in used if self.data.has_missing[i]]:
            notes.append(
                f"the rows that lack a value of {quote_list(incomplete)} have no intervals"
            )
        if self.is_filled is not None and (self.is_filled & ~self.is_incomplete(self.data)).any():
            rows = "the rows in which a value was filled in, or lies beyond the knots of a spline"
            notes.append(f"{rows}, have no intervals")
        return notes
