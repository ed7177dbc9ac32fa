"""The least-squares estimator as courses teach it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from arfflin import (
    Dataset,
    Floats,
    MapBlocks,
    SummaryFit,
    SummaryLearner,
    UsageError,
    option,
    register,
)
from arfflin.learners.linear.models.linear_model import (
    DEPENDENT,
    Dropped,
    LinearModel,
    per_day,
    solution_fields,
    wide_fields,
)
from arfflin.learners.linear.options import TestOptions, confidence_option, decimals_option
from arfflin.linear.designs.design import Design, Outline
from arfflin.linear.designs.sparse import SparseDesign
from arfflin.linear.left_out import leave_one_out
from arfflin.linear.solvers import refinement
from arfflin.linear.solvers.choice import Solver, pick_solver
from arfflin.linear.solvers.grouped import GroupedDesign
from arfflin.linear.solvers.least_squares import Penalty, Solution, solve
from arfflin.linear.solvers.wide import MANY_LABELS_HELD, has_few_rows, solve_through_rows
from arfflin.linear.statistics.inference import SHRUNK
from arfflin.linear.summaries.held import SparseRows
from arfflin.linear.summaries.layout import Form
from arfflin.linear.summaries.summary import AnySummary

COVARIANCE_BUDGET = 4e10
"""So many multiplications take a few seconds."""


class LeastSquaresModel(LinearModel):
    """A linear model whose text has the coefficient table, unless a ridge was chosen."""

    @property
    def shows_significance(self) -> bool:
        """Whether to show the coefficient table, which a chosen ridge rules out."""
        return self.chosen_ridge is None

    def refined(self, map_blocks: MapBlocks) -> "LeastSquaresModel":
        """Return the model after iterative refinement over the training rows, if it needs any."""
        parameters = np.r_[self.intercept, self.slopes]
        if not refinement.needs_refinement(self.terms, parameters, self.inference):
            return self
        better, inference = refinement.refined(self.terms, parameters, self.inference, map_blocks)
        return self.changed(intercept=float(better[0]), slopes=better[1:], inference=inference)

    def _printed_slopes(self) -> tuple[dict[str, float], list[float]]:
        return per_day(self.terms, self.slopes, self.inference.products)

    def __str__(self) -> str:
        return self.with_table(f"Least Squares Model\n\n{self.equation()}")


class LeastSquaresOptions(SummaryLearner):
    """The options and the fitting that the regression and the classifier share."""

    ridge: float | None = option(
        "-R",
        "The ridge penalty on squared coefficients. Default: 0, or chosen by leave-one-out if "
        "there are more columns than rows.",
        default=None,
        minimum=0,
        weka_default=0.0,
    )
    intercept: bool = option(
        "", "Fit no intercept, so that the model passes through the origin.", default=True
    )
    penalize_intercept: bool = option(
        "", "Apply the ridge penalty to the intercept too.", default=False
    )
    degree: int = option(
        "",
        "Add the powers of each numeric attribute up to this degree.",
        default=1,
        minimum=1,
        maximum=50,
    )
    decimals: int = decimals_option()

    def validate(self) -> None:
        """Refuse a penalty on an intercept that is not there."""
        if self.penalize_intercept and not self.intercept:
            raise UsageError("--no-intercept leaves no intercept for --penalize-intercept")

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary that holds powers up to `degree`."""
        forms = Form.SPARSE | Form.LABELS if self.ridge else Form.NONE
        # Columns that are neither centred nor penalised may be too alike for an iterative solver.
        forms |= Form.GROUPED | Form.LABELS if self.intercept and not self.ridge else Form.NONE
        forms |= Form.SPARSE_IF_WIDE if self._may_choose_ridge else Form.NONE
        if self._may_choose_ridge and "nominal" in self.targets:
            forms |= Form.SPARSE_IF_COUNTS
        return SummaryFit(
            self.fit_summary, self.degree, forms=forms, leave_one_out=self.leave_one_out
        )

    def leave_one_out(self, data: Dataset) -> Floats:
        """Return each row's prediction from all the others, or NaN where it needs a refit."""
        penalty = Penalty(self.ridge or 0, self.intercept, self.penalize_intercept)
        return leave_one_out.least_squares(data, penalty, self.degree)

    @property
    def _may_choose_ridge(self) -> bool:
        return self.ridge is None and not self.as_weka

    def regressions(self, summaries: Sequence[AnySummary]) -> list[LeastSquaresModel]:
        """Fit one model to each of `summaries`, which differ only in their response."""
        classifies = "nominal" in self.targets
        solver = pick_solver(summaries[0], self._may_choose_ridge, self.intercept, classifies)
        if solver.chooses_ridge:
            each = wide_fields(summaries, solver, self.intercept)
            return [LeastSquaresModel(**fields, decimals=self.decimals) for fields in each]
        return list(starmap(self._regression, self._solve(summaries, solver)))

    def _solve(
        self, summaries: Sequence[AnySummary], solver: Solver
    ) -> Iterable[tuple[Outline, Solution]]:
        """Return the design and the solution of each of `summaries`, by `solver` if it can."""
        penalty = Penalty(self.ridge or 0, self.intercept, self.penalize_intercept)
        if solver is Solver.SPARSE:
            sparse = SparseDesign.of(summaries, self.intercept)
            return zip(sparse, solve_through_rows(sparse, penalty), strict=True)
        if solver is Solver.GROUPED and self.intercept and not self.ridge:
            grouped = [design for design in map(GroupedDesign.of, summaries) if design]
            solved = [(design, found) for design in grouped if (found := design.least_squares())]
            if len(solved) == len(summaries):
                return solved
        plain = summaries[0].plain()
        summaries = [
            plain.for_label(s.label) if plain is not summaries[0] else s for s in summaries
        ]
        designs = [Design.of(summary, has_intercept=self.intercept) for summary in summaries]
        if self.ridge and has_few_rows(designs[0].matrix):
            return zip(designs, solve_through_rows(designs, penalty), strict=True)
        return [(design, solve(design, penalty)) for design in designs]

    def _regression(self, design: Outline, solution: Solution) -> LeastSquaresModel:
        is_dependent = ~design.is_constant
        is_dependent[solution.columns] = is_dependent[design.stand_in_references] = False
        reasons = {f"{DEPENDENT}; -R keeps it": np.flatnonzero(is_dependent)}
        return LeastSquaresModel(
            **solution_fields(design, solution, [SHRUNK] if self.ridge else []),
            dropped=Dropped(design, solution.columns, reasons),
            decimals=self.decimals,
        )


@register
class LeastSquares(TestOptions, LeastSquaresOptions):
    """Ordinary least squares, without attribute selection or rescaling."""

    targets = {"numeric"}
    drops_incomplete = "always"

    confidence: float = confidence_option()

    def fit_summary(self, summary: AnySummary) -> LeastSquaresModel:
        """Return the least-squares model of the rows that `summary` describes."""
        return self.regressions([summary])[0].changed(confidence=self.confidence)

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary, followed by refinement and any tests."""
        return replace(super().summary_fit(), refine=self._refine)

    def _refine(self, model: LeastSquaresModel, map_blocks: MapBlocks) -> LeastSquaresModel:
        if model.inference.not_computed == MANY_LABELS_HELD and model.chosen_ridge is None:
            # The folds' models do without a covariance, but this one gets it if that is affordable.
            held = SparseRows.merged(list(map_blocks(SparseRows.of_labels)))
            budget = np.inf if self.asked_tests else COVARIANCE_BUDGET
            if held.factoring_cost(is_grouped=self.intercept and not self.ridge) < budget:
                model = self.fit_summary(held.by_label())
        if not (self.ridge or model.chosen_ridge or model.inference.not_computed):
            model = model.refined(map_blocks)
        return model.with_tests(self, map_blocks)
