"""The model that every linear regression shares: an intercept plus weighted terms."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from arfflin import (
    AS_WEKA_HINT,
    Dataset,
    Floats,
    Integers,
    LinearView,
    MapBlocks,
    Model,
    format_equation,
    format_number,
    quote_list,
    record_departure,
)
from arfflin.learners.linear.models.short_notes import dropped_notes
from arfflin.learners.linear.options import TestOptions
from arfflin.linear.designs.design import Design, Outline
from arfflin.linear.designs.sparse import SparseDesign
from arfflin.linear.designs.terms import Term, linear_values
from arfflin.linear.solvers.choice import Solver
from arfflin.linear.solvers.least_squares import Solution
from arfflin.linear.solvers.overfitting import TunedRidges
from arfflin.linear.solvers.wide import EXACT_ROWS, LEAVE_ONE_OUT, solve_wide
from arfflin.linear.statistics.errors import StandardErrors
from arfflin.linear.statistics.estimates import Estimates, day_units
from arfflin.linear.statistics.inference import FILLED, SHRUNK, Inference, Products
from arfflin.linear.statistics.sandwich import BUDGET, with_sandwich
from arfflin.linear.statistics.significance import AskedTests, Significance
from arfflin.linear.statistics.significance_text import significance_text
from arfflin.linear.summaries.counts import COUNTS
from arfflin.linear.summaries.summary import AnySummary

CONSTANT = "constant in the training rows, so no flag keeps it"
DEPENDENT = "it follows from the columns before it, so the data cannot tell them apart"
WIDE = "there are more columns than rows, so a ridge was chosen by leave-one-out"
MANY_SPARSE = "there are too many columns for least squares, so a ridge was chosen from the rows"
TUNED = "the model is a tuned ridge regression"
OVERFITS = "least squares would overfit these rows"
MANY_LABELS = "there are too many labels to select among"
UNASKED_BUDGET = 2e9
"""Errors that nobody has asked to see yet get no more multiplications than this."""
NEGLIGIBLE = 1e-9
"""A term that contributes less than this share of the largest one really is 0."""


class LinearModel(Model):
    """A linear regression.

    Attributes:
        target: The name of the class.
        terms: The columns of the design matrix that are in the model.
        slopes: Their coefficients, of shape (terms,).
        intercept: The constant term.
        inference: The covariance of the coefficients, and the sums of squares.
        dropped: By name, why each term that is not in the model was left out.
        decimals: The number of decimals in the model's text.
        confidence: The level of the coefficients' intervals.
        chosen_ridge: The ridge on standardised columns, if it was chosen from the data.
        chosen_by: The method that chose it.
        on_counts: Whether the columns were scaled as counts instead.
        ridge_reason: Why the model is that of `Ridge`, if it is.
        asked: The tests that an option asked for, if any did.
    """

    target: str
    terms: Sequence[Term]
    slopes: Floats
    intercept: float
    inference: Inference
    dropped: Mapping[str, str]
    decimals: int = 4
    confidence: float = 0.95
    chosen_ridge: float | None = None
    chosen_by: str = LEAVE_ONE_OUT
    on_counts: bool = False
    ridge_reason: str = ""
    asked: AskedTests | None = None

    @property
    def coefficients(self) -> dict[str, float]:
        """The slopes, by the names of their terms."""
        return dict(zip((term.name for term in self.terms), self.slopes.tolist(), strict=True))

    def to_stored(self) -> dict[str, Any]:
        """Return the fields, with the terms and the names of the dropped ones spelled out."""
        return super().to_stored() | {"terms": tuple(self.terms), "dropped": dict(self.dropped)}

    def view(self, data: Dataset) -> LinearView:
        """Return the equation together with the prepared rows `data`."""
        return LinearView(
            data,
            self.terms,
            self.slopes,
            self.intercept,
            self.inference,
            self.confidence,
            self.shows_significance,
        )

    def predict(self, data: Dataset) -> Floats:
        """Return the fitted values for `data`, of shape (rows,)."""
        return linear_values(self.terms, self.slopes, data) + self.intercept

    def significance(self, confidence: float | None = None) -> Significance:
        """Return the coefficient table and the F test, with intervals at level `confidence`."""
        level = self.confidence if confidence is None else confidence
        values = np.r_[self.slopes, self.intercept]
        estimates = Estimates(terms=self.terms, coefficients=values, inference=self.inference)
        return Significance(
            estimates.after(self.training_history), level, self.asked or AskedTests()
        )

    @property
    def shows_significance(self) -> bool:
        """Whether the model's text and JSON include the coefficient table."""
        return self.asked is not None

    def with_tests(self, options: TestOptions, map_blocks: MapBlocks) -> Self:
        """Return a copy with the errors and tests that the learner's `options` ask for.

        Weights, and any errors but the classical, take a pass of `map_blocks` over the rows.
        """
        model, inference = self.changed(asked=options.asked_tests), self.inference
        inference = inference.changed(errors=inference.errors.chosen(options.error_kind))
        if np.isnan(inference.log_weight):
            inference = inference.changed(log_weight=sum(map_blocks(_log_weight)))
        budget = BUDGET if model.shows_significance else UNASKED_BUDGET
        inference = with_sandwich(inference, self.terms, self._working, map_blocks, budget)
        model = model.changed(inference=inference)
        model.significance().hypotheses  # noqa: B018  A wrong name is refused now.
        return model

    def _working(self, rows: Dataset) -> tuple[Floats, Floats]:
        return rows.weights, rows.y - self.predict(rows)

    def details(self) -> dict[str, Any]:
        """Return the equation for JSON, with the coefficient table if that is shown."""
        return self.inference_details() if self.shows_significance else self.equation_details()

    def inference_details(self) -> dict[str, Any]:
        """Return the equation and the coefficient table for JSON."""
        return self.equation_details() | {"inference": self.significance().as_dict()}

    def equation_details(self) -> dict[str, Any]:
        """Return the coefficients, the dropped terms and any chosen ridge for JSON."""
        return {
            "coefficients": self.coefficients,
            "intercept": self.intercept,
            "dropped": dict(self.dropped),
            **({} if self.chosen_ridge is None else {"chosen_ridge": self.chosen_ridge}),
        }

    def with_table(self, text: str) -> str:
        """Return `text` followed by any chosen ridge, or by the coefficient table if shown."""
        if self.chosen_ridge is not None:
            return f"{text}\n\n{self.ridge_text()}"
        if self.shows_significance and (reason := self.inference.not_computed):
            return f"{text}\n\nThere are no standard errors, because {reason}."
        table = [significance_text(self.significance())] if self.shows_significance else []
        return "\n\n".join([text, *table])

    def ridge_text(self) -> str:
        """Return the line that reports the chosen ridge."""
        columns = "counts" if self.on_counts else "standardised columns"
        columns = "standardised numbers" if self.ridge_reason else columns
        return f"Ridge on {columns}, chosen by {self.chosen_by}: {self.chosen_ridge:g}"

    def notes(self) -> list[str]:
        """Return notes on a chosen ridge, dropped terms and coefficients that print as 0."""
        if self.ridge_reason:
            return [
                f"{self.ridge_reason}, so {TUNED}; -R 1e-8 keeps least squares, and {AS_WEKA_HINT}"
            ]
        why = _ridge_reason(self.chosen_by, self.on_counts)
        wide = [] if self.chosen_ridge is None else [f"{why}; -R sets one, and {AS_WEKA_HINT}"]
        return [*wide, *self.dropped_notes(), *self.rounding_notes()]

    def dropped_notes(self) -> list[str]:
        """Return one note for each reason why terms were dropped."""
        return dropped_notes(self.dropped, self.coefficients)

    def rounding_notes(self) -> list[str]:
        """Return a note if a coefficient that matters is printed as 0."""
        slopes, deviations = self._printed_slopes()
        contributions = np.abs(list(slopes.values())) * deviations
        least = NEGLIGIBLE * contributions.max(initial=0)
        hidden = {
            name: slope
            for (name, slope), contribution in zip(slopes.items(), contributions, strict=True)
            if contribution > least and not float(format_number(slope, self.decimals))
        }
        if not hidden:
            return []
        decimals = 3 - int(np.floor(np.log10(min(map(abs, hidden.values())))))
        values = ", ".join(f"{slope:.4g}" for slope in list(hidden.values())[:8])
        subject = "coefficient of {} prints" if len(hidden) == 1 else "coefficients of {} print"
        return [
            f"the {subject.format(quote_list(list(hidden)))} as 0 only through rounding "
            f"({values}); "
            f"-num-decimal-places {decimals} shows more"
        ]

    def complement(self) -> Self:
        """Return the model of 1 minus the response."""
        return self.changed(slopes=-self.slopes, intercept=1 - self.intercept)

    def equation(self, response: str = "", copies: int = 1) -> str:
        """Return the equation as text, with `response` or else the class on its left."""
        slopes, deviations = self._printed_slopes()
        left = response or self.target
        return format_equation(left, slopes, self.intercept, self.decimals, deviations, copies)

    def _printed_slopes(self) -> tuple[dict[str, float], list[float]]:
        """Return the slopes by name as the equation has them, and their terms' deviations."""
        return self.coefficients, [term.deviation for term in self.terms]


def per_day(
    terms: Sequence[Term], slopes: Floats, products: Products
) -> tuple[dict[str, float], list[float]]:
    """Return `slopes` (terms,) by name, with dates counted in days, and the terms' deviations."""
    units = day_units(terms, products)
    names = [t.name + " (days)" * (unit > 1) for t, unit in zip(terms, units.tolist(), strict=True)]
    deviations = [term.deviation for term in terms] / units
    return dict(zip(names, (slopes * units).tolist(), strict=True)), deviations.tolist()


def _log_weight(block: Dataset) -> float:
    weights = block.weights[~np.isnan(block.y)]
    return float(np.log(weights[weights > 0]).sum())


def solution_fields(design: Outline, solution: Solution, caveats: Sequence[str]) -> dict[str, Any]:
    """Return the fields of a `LinearModel` that follow from the `solution` of `design`.

    `caveats` are the reasons why its tests are only approximate.
    """
    terms = design.table.take(solution.columns)
    filled = [FILLED] if design.is_filled[solution.columns].any() else []
    offsets = np.abs(solution.coefficients) @ np.abs(design.means[solution.columns])
    noise = float(2**-52 * (offsets + abs(design.response_mean)) * design.summary.weight**0.5)
    role, column, products = design.summary.layout.context
    inference = solution.inference.changed(
        caveats=(*caveats, *filled),
        noise_norm=noise,
        errors=StandardErrors(role=role, column=column),
        products=dict(products),
        log_weight=np.nan if design.summary.may_be_weighted else 0.0,
    )
    return {
        "target": design.summary.layout.target.title,
        "terms": terms,
        "slopes": solution.coefficients,
        "intercept": float(solution.intercept),
        "inference": inference,
    }


def _ridge_reason(method: str, on_counts: bool) -> str:
    return COUNTS if on_counts else WIDE if method == LEAVE_ONE_OUT else MANY_SPARSE


def wide_fields(
    summaries: Sequence[AnySummary], solver: Solver, has_intercept: bool = True
) -> list[dict[str, Any]]:
    """Return a `LinearModel`'s fields for each summary, under one ridge that the rows choose."""
    designs: list[Design] | list[SparseDesign]
    as_counts = solver is Solver.COUNTS
    if solver is not Solver.WIDE:
        designs = SparseDesign.of(summaries, has_intercept, summaries[0].weighted_rows > EXACT_ROWS)
    else:
        designs = [Design.of(summary, has_intercept=has_intercept) for summary in summaries]
    ridge, method, solutions = solve_wide(designs, has_intercept, as_counts)
    record_departure(_ridge_reason(method, as_counts))
    dropped = Dropped(designs[0], solutions[0].columns)
    shared = {
        "dropped": dropped,
        "chosen_ridge": ridge,
        "chosen_by": method,
        "on_counts": as_counts,
    }
    pairs = zip(designs, solutions, strict=True)
    return [solution_fields(design, solution, [SHRUNK]) | shared for design, solution in pairs]


def ridge_fields(ridges: TunedRidges, reason: str) -> list[dict[str, Any]]:
    """Return a `LinearModel`'s fields for each of `ridges`, which are taken for this `reason`."""
    record_departure(TUNED)
    ridge, solved = ridges.solutions()
    shared = {"chosen_ridge": ridge, "chosen_by": ridges.method, "ridge_reason": reason}
    return [solution_fields(*pair, [SHRUNK]) | shared | {"dropped": {}} for pair in solved]


class Dropped(Mapping[str, str]):
    """Why each term of a design is not in a model, by name. It is spelled out when first read."""

    def __init__(
        self, design: Outline, kept: Integers, reasons: Mapping[str, Integers] = {}
    ) -> None:
        """`reasons` has the indices of the terms that were dropped though they vary."""
        is_constant = design.is_constant.copy()
        is_constant[kept] = False
        self._terms, self._target = design.table, design.summary.layout.target_index
        self._reasons = {CONSTANT: np.flatnonzero(is_constant), **reasons}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        names, attributes = self._terms.names, enumerate(self._terms.attributes)
        # Nominal attributes with too few labels to give a term are constant too.
        single = [
            a.name
            for i, a in attributes
            if a.is_nominal and len(a.labels) < 2 and i != self._target
        ]
        found = {
            reason: [names[index] for index in indices.tolist()]
            for reason, indices in self._reasons.items()
        }
        found[CONSTANT] += single
        return {name: reason for reason, own in found.items() for name in own}

    def __getitem__(self, name: str) -> str:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return repr(self._by_name)
