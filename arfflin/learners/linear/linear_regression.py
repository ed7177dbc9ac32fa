"""Weka's LinearRegression."""

from typing import Any

import numpy as np

from arfflin import (
    AS_WEKA_HINT,
    Dataset,
    Floats,
    MapBlocks,
    SummaryFit,
    SummaryLearner,
    format_number,
    option,
    record_departure,
    register,
)
from arfflin.learners.linear.models.linear_model import (
    MANY_LABELS,
    OVERFITS,
    Dropped,
    LinearModel,
    ridge_fields,
    solution_fields,
    wide_fields,
)
from arfflin.learners.linear.options import TestOptions, decimals_option
from arfflin.linear.designs.design import Design
from arfflin.linear.designs.sparse import SparseDesign
from arfflin.linear.elimination.grouped import ordered_design
from arfflin.linear.elimination.rules import (
    AnyDesign,
    Elimination,
    Method,
    dropping_collinear_hurts,
    select,
)
from arfflin.linear.left_out import leave_one_out
from arfflin.linear.solvers.choice import Solver, condensed, pick_solver
from arfflin.linear.solvers.overfitting import (
    CLEARLY,
    TunedRidges,
    might_switch,
    ridge_in_place_of,
)
from arfflin.linear.solvers.wide import solve_standardised
from arfflin.linear.statistics.inference import SELECTED, SHRUNK
from arfflin.linear.summaries.layout import MAX_WIDTH, Form
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.scaling import ratio

COLLINEAR = "collinear with other attributes (standardised coefficient above 1.5); -C keeps it"
UNHELPFUL = "{} selection found that it adds too little (Akaike criterion); -S 1 keeps it"
KEPT_COLLINEAR = "collinear attributes were kept, as with -C, since dropping them clearly hurts"
WEKA_RIDGE = 1e-8
MAX_DENSE_SELECTION = 500
NOTHING_TO_EXPLAIN = "the class is constant in the training rows, so there is nothing to explain"


class WekaLinearModel(LinearModel):
    """A linear model that prints as in Weka. It adds this to the fields of `LinearModel`.

    Attributes:
        additional_stats: Whether its text has the table of `-additional-stats`.
    """

    additional_stats: bool = False

    @property
    def shows_significance(self) -> bool:
        """Whether to show our table, as where Weka's could not say what its errors are."""
        if self.asked is not None or not self.additional_stats:
            return self.asked is not None
        inference = self.significance().inference
        return bool(inference.withheld) or inference.errors.kind != "classical"

    def details(self) -> dict[str, Any]:
        """Return the equation for JSON, with the coefficient table if it was asked for."""
        return self.inference_details() if self.additional_stats else super().details()


class LinearRegressionModel(WekaLinearModel):
    """Weka's linear regression. It adds this to the fields of `WekaLinearModel`.

    Attributes:
        kept_collinear: Whether Weka's rule for dropping collinear columns was set aside.
    """

    kept_collinear: bool = False

    def notes(self) -> list[str]:
        """Return a linear model's notes, after one on collinear attributes that were kept."""
        kept = [f"{KEPT_COLLINEAR}; {AS_WEKA_HINT}"] if self.kept_collinear else []
        return [*kept, *super().notes()]

    def __str__(self) -> str:
        text = f"\nLinear Regression Model\n\n{self.equation()}"
        if self.additional_stats and not self.shows_significance and self.chosen_ridge is None:
            return f"{text}\n\n{regression_analysis(self, self.decimals, self.decimals)}".rstrip(
                "\n"
            )
        return self.with_table(text)


def regression_analysis(model: LinearModel, estimate_decimals: int, decimals: int) -> str:
    """Return the text of Weka's `-additional-stats` for `model`.

    The coefficients get `estimate_decimals` decimals, and the other statistics get `decimals`.
    """
    tests, digits = model.significance(), (estimate_decimals, decimals, decimals)
    inference, names = tests.inference, [*model.coefficients, "const"]
    estimates = [*model.slopes, model.intercept]
    errors = tests.estimates.standard_errors / tests.estimates.units
    width = max(11, 3 + max(map(len, model.coefficients), default=0))
    rows = [
        name.ljust(width) + "   ".join(map(_format_defined, statistics, digits, [12] * 3))
        for name, *statistics in zip(
            names, estimates, errors, ratio(estimates, errors), strict=True
        )
    ]
    return "\n".join(
        [
            "Regression Analysis:\n",
            "Variable".ljust(width) + "  Coefficient     SE of Coef        t-Stat",
            *rows,
            f"\nDegrees of freedom = {inference.residual_df}",
            f"R^2 value = {_format_defined(inference.r2, decimals)}",
            f"Adjusted R^2 = {_format_defined(inference.adjusted_r2, 5)}",
            f"F-statistic = {_format_defined(inference.f_statistic, decimals)}\n",
        ]
    )


def _format_defined(value: float, decimals: int, width: int = 0) -> str:
    is_defined = abs(value) < float("inf")
    return format_number(value, decimals, width) if is_defined else "undefined".rjust(width)


@register
class LinearRegression(TestOptions, SummaryLearner):
    """Weka's linear regression, which selects attributes by the Akaike criterion."""

    weka_name = "weka.classifiers.functions.LinearRegression"
    targets = {"numeric"}
    drops_incomplete = "with formula"

    selection: int = option(
        "-S",
        "The attribute selection method: 0 is M5, 1 is none, and 2 is greedy.",
        default=0,
        minimum=0,
        maximum=2,
    )
    keep_collinear: bool = option("-C", "Do not drop collinear attributes.", default=False)
    ridge: float | None = option(
        "-R",
        "The ridge penalty, on standardised attributes. Default: 1e-8, or tuned where least "
        "squares would overfit.",
        default=None,
        minimum=0,
        weka_default=WEKA_RIDGE,
    )
    additional_stats: bool = option(
        "-additional-stats",
        "Print standard errors, t statistics, R^2 and the F statistic.",
        default=False,
    )
    decimals: int = decimals_option()

    def fit_summary(self, summary: AnySummary) -> LinearRegressionModel:
        """Return the model of the rows that `summary` describes, after attribute selection."""
        fields = self._fields(summary)
        return LinearRegressionModel(
            **fields, decimals=self.decimals, additional_stats=self.additional_stats
        )

    def _fields(self, summary: AnySummary) -> dict[str, Any]:
        solver = pick_solver(summary, self._may_choose_ridge)
        if solver.chooses_ridge and summary.layout.plain.is_mostly_labels:
            return ridge_fields(TunedRidges.of([summary]), OVERFITS)[0]
        if solver.chooses_ridge:
            # Labels that were ordered by the class would let each left-out row into its own model.
            return wide_fields([summary], solver)[0]
        if solver is Solver.SPARSE and self._is_plain_ridge and _stays_sparse(summary):
            [sparse] = SparseDesign.of([summary])
            solution = solve_standardised(sparse, self._ridge)
            fields = solution_fields(sparse, solution, [SHRUNK])
            return fields | {"dropped": Dropped(sparse, solution.columns)}
        # Selection among the labels of held rows is slow, so the ridge gets the first word.
        tuned = TunedRidges.of([summary]) if self._may_switch and solver is Solver.SPARSE else None
        if tuned and tuned.share() < CLEARLY:
            return ridge_fields(tuned, OVERFITS)[0]
        if (design := self._design(summary)) is None:
            return ridge_fields(tuned or TunedRidges.of([summary]), MANY_LABELS)[0]
        chosen, kept_collinear = self._select(design)
        if self._may_switch and (tuned := ridge_in_place_of(design, chosen.solution, tuned)):
            return ridge_fields(tuned, OVERFITS)[0]
        if kept_collinear:
            record_departure(KEPT_COLLINEAR)
        return self._selected_fields(design, chosen) | {"kept_collinear": kept_collinear}

    def _design(self, summary: AnySummary) -> AnyDesign | None:
        """Return the design to select from, or None if a ridge is to spare us too many labels."""
        layout = summary.layout.plain
        may_decline = self._may_switch and layout.has_many_labels
        is_wide = layout.width > MAX_DENSE_SELECTION
        if may_decline and is_wide and not layout.has_one_large_attribute:
            return None
        summary = condensed(summary) if may_decline else summary
        is_grouped = pick_solver(summary) is Solver.GROUPED and self.selection != Method.GREEDY
        if is_grouped and (grouped := ordered_design(summary, self._ridge)):
            return grouped
        if may_decline and is_wide:
            return None
        return Design.of(summary, ordered_labels=True)

    @property
    def _may_choose_ridge(self) -> bool:
        return self.ridge is None and not self.as_weka

    @property
    def _may_switch(self) -> bool:
        """Whether a tuned ridge may take the place of least squares, which no flag asked for."""
        asks_for_it = self.selection == Method.NONE or self.additional_stats or self.asked_tests
        return self._may_choose_ridge and not asks_for_it

    @property
    def _ridge(self) -> float:
        return WEKA_RIDGE if self.ridge is None else self.ridge

    @property
    def _is_plain_ridge(self) -> bool:
        """Whether a ridge was set, and no column is to be dropped."""
        is_ridged = (self.ridge or 0) > WEKA_RIDGE
        return is_ridged and self.selection == Method.NONE and self.keep_collinear

    def _select(self, design: AnyDesign) -> tuple[Elimination, bool]:
        """Return what selection keeps, and whether it set the rule on collinear columns aside."""
        method, ridge = Method(self.selection), self._ridge
        chosen = select(design, ridge, method, drop_collinear=not self.keep_collinear)
        if not self.as_weka and dropping_collinear_hurts(design, chosen, ridge):
            return select(design, ridge, method, drop_collinear=False), True
        return chosen, False

    def _selected_fields(self, design: AnyDesign, chosen: Elimination) -> dict[str, Any]:
        unhelpful = UNHELPFUL.format("greedy" if self.selection == Method.GREEDY else "M5")
        if design.response_is_constant:
            unhelpful = NOTHING_TO_EXPLAIN
        reasons = {COLLINEAR: chosen.collinear, unhelpful: chosen.unhelpful}
        dropped = Dropped(design, chosen.solution.columns, reasons)
        fields = solution_fields(design, chosen.solution, self._caveats(design, chosen))
        return fields | {"dropped": dropped}

    def _caveats(self, design: AnyDesign, chosen: Elimination) -> list[str]:
        is_ordered = any(len(order) > 2 for order in design.table.orders.values())
        applies = {
            SELECTED: self.selection != Method.NONE or len(chosen.collinear) > 0,
            SHRUNK: (self.ridge or 0) > WEKA_RIDGE,
            "labels were put in order by the class": is_ordered,
        }
        return [caveat for caveat, holds in applies.items() if holds]

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary, followed by any tests."""
        forms = Form.GROUPED
        if self._is_plain_ridge:
            forms |= Form.SPARSE
        elif self._may_choose_ridge:
            forms |= Form.SPARSE_IF_WIDE
        if self._may_switch:
            forms |= Form.LABELS | Form.TESTABLE
        return SummaryFit(
            self.fit_summary, refine=self._refine, forms=forms, leave_one_out=self._leave_one_out
        )

    def _refine(self, model: LinearModel, map_blocks: MapBlocks) -> LinearModel:
        return model.with_tests(self, map_blocks)

    def _leave_one_out(self, data: Dataset) -> Floats:
        if self._may_switch:
            summary = self.summary_fit().summary_of(data)
            if might_switch([summary]) or "chosen_ridge" in self._fields(summary):
                return np.full(len(data), np.nan)
        method, ridge = Method(self.selection), self._ridge
        drops, may_keep = not self.keep_collinear, not self.as_weka
        return leave_one_out.selected(data, ridge, method, drops, may_keep)


def _stays_sparse(summary: AnySummary) -> bool:
    """Tell whether to keep sparse rows so. Weka's ordered labels would make them dense."""
    layout = summary.layout
    is_ordered = layout.is_nominal & (layout.widths > 2)
    is_ordered[layout.target_index] = False
    return layout.width > MAX_WIDTH or not is_ordered.any()
