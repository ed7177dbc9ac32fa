"""The model of a logistic regression, which prints as in Weka."""

from typing import Any

import numpy as np

from arfflin import (
    AS_WEKA_HINT,
    Attribute,
    Dataset,
    Indicators,
    LinearView,
    Model,
    UsageError,
    format_number,
    full_precision,
    quote_list,
)
from arfflin.learners.linear.models.linear_model import DEPENDENT
from arfflin.learners.linear.models.odds_ratios import OddsRatios, Table
from arfflin.learners.linear.models.short_notes import dropped_notes
from arfflin.learners.linear.models.standard_design import (
    column_counts,
    select_columns,
    single_columns,
)
from arfflin.linear.logistic.softmax import log_probabilities
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.significance import DEFAULT_CONFIDENCE, AskedTests, Significance
from arfflin.linear.summaries.counts import COUNTS

SEPARABLE = "some classes are separable, so a ridge was chosen from the training rows"
OVERFITS = "the plain fit would overfit, so a ridge was chosen from the training rows"
DROPPED = "columns that follow from others were dropped"
REFERENCES = "each label's coefficient compares it with a reference label"
MAX_DENSE_BLOCK = 100_000
"""Sparse rows with more cells than this are not made dense to be centred."""


class LogisticModel(
    Model, stored_fields={"centred_intercepts": "heights", "stopped_early": "is_cut_short"}
):
    """A multinomial logistic regression, with the last of `labels` as the reference.

    Attributes:
        labels: The classes that are compared. The last may stand for several.
        kept: The indices of the predictors that are used, and then that of the class.
        indicators: The one-hot encoding of the nominal predictors.
        names: The names of the columns after that encoding.
        centre: The columns' training means, or 0 for sparse ones, of shape (columns,).
        slopes: The coefficients, of shape (classes - 1, columns).
        centred_intercepts: The log odds at `centre`, of shape (classes - 1,).
        ridge: The penalty on squared coefficients.
        decimals: The number of decimals in the model's text.
        dropped: The names of the predictors that were left out.
        is_separable: Whether perfect separation leaves some coefficients unbounded.
        stopped_early: Whether -M stopped the fit before it converged.
        tests: The tables of a model from a file that holds no `estimates`, if it has any.
        is_ridge_chosen: Whether the ridge was chosen from the data.
        order: The indices of the class's own labels in the order of `labels`, if one was chosen.
        rest: Where the reference stands for several classes, the model that tells those apart.
        on_counts: Whether the ridge was chosen because the columns are sparse counts.
        overfits: Whether it was chosen because the fit without one would overfit.
        scale: The columns' training deviations, of shape (columns,), which rank them in the text.
        references, dependent: The indices of the columns that are no terms, and have the slope 0:
            reference labels, and columns that follow from those before them.
        estimates: The coefficients with their covariance, if that was computed.
        asked: The tests that the text is to show, or None if it is to show none.
        confidence: The level of their intervals.
    """

    labels: tuple[str, ...]
    kept: tuple[int, ...]
    indicators: Indicators
    names: tuple[str, ...]
    centre: np.ndarray
    slopes: np.ndarray
    centred_intercepts: np.ndarray
    ridge: float
    decimals: int
    dropped: tuple[str, ...]
    is_separable: bool
    stopped_early: bool
    tests: OddsRatios | None = None
    is_ridge_chosen: bool = False
    order: tuple[int, ...] = ()
    rest: Model | None = None
    on_counts: bool = False
    overfits: bool = False
    scale: np.ndarray | None = None
    references: tuple[int, ...] = ()
    dependent: tuple[int, ...] = ()
    estimates: Estimates | None = None
    asked: AskedTests | None = None
    confidence: float = DEFAULT_CONFIDENCE

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the class probabilities for `data`, of shape (rows, classes)."""
        probabilities = np.exp(log_probabilities(self._scores(select_columns(data, self.kept))))
        if not self.order:
            return probabilities
        count = len(self.order) - len(self.slopes)
        shares = self.rest.predict(data) if self.rest else np.full(count, 1 / count)
        ordered = np.c_[probabilities[:, :-1], probabilities[:, -1:] * shares]
        return ordered[:, np.argsort(self.order)]

    def _scores(self, data: Dataset) -> np.ndarray:
        """Return the log odds (rows, classes - 1). A label's coefficients are looked up."""
        counts = column_counts(data)
        starts, singles = np.cumsum(counts) - counts, single_columns(data, counts)
        slopes, centre = self.slopes[:, starts[counts == 1]], self.centre[starts[counts == 1]]
        if data.is_sparse and len(centre) * len(data) > MAX_DENSE_BLOCK:
            scores = singles.values[:, :-1] @ slopes.T - slopes @ centre
        else:
            scores = (singles.X - centre) @ slopes.T
        for index in np.flatnonzero(counts > 1).tolist():
            labels = slice(starts[index], starts[index] + counts[index])
            effects = self.slopes.T[labels] - self.slopes[:, labels] @ self.centre[labels]
            scores += effects[data.column(index).astype(np.intp)]
        return np.asarray(scores + self.centred_intercepts)

    def view(self, data: Dataset) -> LinearView | None:
        """Return the equation of the log odds, if there is just one, with the class as 1 or 0."""
        if self.estimates is None or len(self.slopes) > 1:
            return None
        data, first = select_columns(data, self.kept), self.order[0] if self.order else 0
        target = Attribute(f"{data.target.title}={self.labels[0]}")
        indicator = np.where(data.y < 0, np.nan, data.y == first)
        data = data.with_columns({data.class_index: [(target, indicator)]})
        return LinearView.of(self.estimates, data, self.confidence, self.asked is not None)

    def significance(self, confidence: float | None = None) -> Significance | None:
        """Return the coefficient table and the tests, with intervals at level `confidence`."""
        if self.estimates is None:
            return None
        estimates, asked = self.estimates.after(self.training_history), self.asked or AskedTests()
        return Significance(estimates, confidence or self.confidence, asked)

    def _tables(self, tests: Significance | None) -> OddsRatios | None:
        return OddsRatios.of(tests, self.labels) if tests else self.tests

    def odds_ratios(self, confidence: float | None = None) -> Table:
        """Return `odds_ratio`, and its interval's `lower` and `upper` end, by class and by term."""
        if (tables := self._tables(self.significance())) is None:
            raise UsageError("this model has no intervals; fit Logistic with standard_errors=True")
        return tables.odds_ratios(confidence)

    @property
    def _terms(self) -> list[int]:
        """The indices of the columns that have a coefficient of their own."""
        return np.delete(np.arange(len(self.names)), self.references + self.dependent).tolist()

    @property
    def intercepts(self) -> np.ndarray:
        """The log odds where every column is 0, of shape (classes - 1,)."""
        return np.asarray(self.centred_intercepts - self.slopes @ self.centre)

    def notes(self) -> list[str]:
        """Return notes on dropped attributes, convergence and separable classes."""
        reason = "constant, or with a new label in each row"
        notes = [f"dropped {quote_list(self.dropped)}: {reason}"] if self.dropped else []
        if dependent := [self.names[index] for index in self.dependent]:
            reasons = dict.fromkeys(dependent, f"{DEPENDENT}; {AS_WEKA_HINT}")
            notes += dropped_notes(reasons, (self.names[index] for index in self._terms))
        if self.stopped_early:
            notes.append("-M stopped the fit before it reached the optimum")
        if self.is_ridge_chosen:
            cause = COUNTS if self.on_counts else OVERFITS if self.overfits else SEPARABLE
            doubt = ", though Weka's figures can still differ" * (cause == SEPARABLE)
            notes.append(f"{cause}; -R sets one, and {AS_WEKA_HINT}{doubt}")
        if self.is_separable:
            notes.append(
                "some rows can be separated perfectly, so some coefficients are unbounded and "
                "can differ from Weka's; -R 0.1, say, gives steadier ones"
            )
        if self.rest:
            departures = [n for n in self.rest.notes() if AS_WEKA_HINT in n and n not in notes]
            notes += [f"among the other classes, {note}" for note in departures]
        return notes

    def details(self) -> dict[str, Any]:
        """Return each class's coefficients for JSON, with any chosen ridge and tests."""
        names = [self.names[index] for index in self._terms]
        classes = {
            label: {
                "coefficients": dict(zip(names, slopes, strict=True)),
                "intercept": intercept,
            }
            for label, slopes, intercept in zip(
                self.labels,
                self.slopes[:, self._terms].tolist(),
                self.intercepts.tolist(),
                strict=False,
            )
        }
        tables = self._tables(found := self.significance())
        tests = (
            {"inference": tables.as_dict() | (found.statistics() if found else {})}
            if tables
            else {}
        )
        only = classes[self.labels[0]] if len(classes) == 1 else {}
        ridge = {"chosen_ridge": self.ridge} if self.is_ridge_chosen else {}
        reference = None if len(self.order) > len(self.labels) else self.labels[-1]
        only = only | {"positive_class": self.labels[0]} if only else {}
        compared = {"reference_class": reference, "reference_labels": self._reference_names}
        return only | {"classes": classes} | compared | ridge | tests

    @property
    def _reference_names(self) -> list[str]:
        return [self.names[index] for index in self.references]

    def __str__(self) -> str:
        sizes = np.abs(self.slopes).max(axis=0, initial=0)
        effects = sizes if self.scale is None else sizes * self.scale
        terms, copies = self._terms, max(len(self.slopes), 2)
        shown, remark = largest_terms([self.names[i] for i in terms], effects[terms], copies)
        names, slopes = list(shown.values()), self.slopes.T[terms][list(shown)]
        with np.errstate(over="ignore"):
            odds = np.exp(slopes)
        coefficients = np.vstack([slopes, self.intercepts])
        cells, odds_cells = self._cells(coefficients), self._cells(odds)
        widest = max((len(cell) for row in [*cells[:-1], *odds_cells] for cell in row), default=0)
        width = max([widest, 5, *map(len, self.labels[:-1])]) + 2
        parts = [
            f"Logistic Regression with ridge parameter of {full_precision(self.ridge)}\n"
            + self._table("Coefficients...", [*names, "Intercept"], cells, width),
        ]
        tests = self.significance() if self.asked else None
        tables = self._tables(tests)
        if not (self.order and tables):
            parts.append(self._table("Odds Ratios...", names, odds_cells, width))
        parts += [remark] if remark else []
        if self.references:
            parts.append(f"Reference labels: {quote_list(self._reference_names, 50)}")
        return "\n\n\n".join([*parts, *([tables.text(tests)] if tables else [])]) + "\n"

    def _cells(self, values: np.ndarray) -> list[list[str]]:
        """Return the text of each of `values`, which have the shape (terms, classes - 1)."""
        return [list(map(self._cell, row)) for row in values.tolist()]

    def _cell(self, value: float) -> str:
        return full_precision(value) if value > 1e10 else format_number(value, self.decimals)

    def _table(self, title: str, names: list[str], values: list[list[str]], width: int) -> str:
        first = max([9, *map(len, names)]) + 2
        heading = "Variable".ljust(first) + "".join(
            label.rjust(width) for label in self.labels[:-1]
        )
        rows = [
            name.ljust(first) + "".join(f" {cell}".rjust(width) for cell in row)
            for name, row in zip(names, values, strict=True)
        ]
        return "\n".join([title, "Class".rjust(first + width), heading, "=" * len(heading), *rows])
