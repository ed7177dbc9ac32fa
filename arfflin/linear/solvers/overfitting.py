"""Telling from the training rows alone whether a tuned ridge is clearly better than least squares.

Both are judged on plain indicators, so that no order of the labels by the class can flatter least
squares. The estimate is leave-one-out where the summary has the rows, inner folds where those have
many labels, and generalised cross-validation from the factor alone on tall data.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.linear.designs.design import Design, Outline
from arfflin.linear.designs.problem import Problem
from arfflin.linear.designs.terms import Terms
from arfflin.linear.solvers.choice import Solver, pick_solver, problem_of
from arfflin.linear.solvers.least_squares import Solution, without_covariance
from arfflin.linear.solvers.spectrum import Spectrum, fit_ridge
from arfflin.linear.solvers.tuning import Choice
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.scaling import column_norms

CLEARLY = 0.9
"""A ridge is clearly better if its mean squared error is below this share of the other's."""
MIN_ROWS = 30
"""Fewer rows cannot show that, and are mostly exercises whose answer is least squares."""
TUNED_CLASSES = 3
"""Of many classes, so many of the commonest choose the ridge for all."""
CHEAP_WIDTH = 1_000
"""A dense ridge of more columns is not tuned on the chance that it is better."""
PENALISED = "the ridge was tuned on the same rows"


@dataclass(frozen=True)
class TunedRidges:
    """The ridge regression of each of some responses, which share their columns."""

    summaries: Sequence[AnySummary]
    problems: Sequence[Problem]
    choices: dict[int, Choice]
    """The tuned ridge of some responses, by their index."""

    @classmethod
    def of(cls, summaries: Sequence[AnySummary]) -> "TunedRidges":
        """Tune a ridge for `summaries`, which differ only in the class that is their response."""
        problems = [problem_of(summaries[0], all_classes=len(summaries) > 1)]
        problems += [problems[0].for_class(summary.label) for summary in summaries[1:]]
        commonest = np.argsort([-problem.response_mean for problem in problems], kind="stable")
        tuned = commonest[:TUNED_CLASSES].tolist()
        return cls(summaries, problems, {i: fit_ridge(problems[i], None) for i in tuned})

    @property
    def method(self) -> str:
        """The name of the estimate of the errors."""
        return next((choice.path.method for choice in self.choices.values() if choice.path), "")

    @property
    def error(self) -> float:
        """The estimated root mean squared error of the first, or infinity if nothing varies."""
        path = self.choices[0].path
        return float(path.errors.min()) if path else np.inf

    def share(self, attributes: Integers | None = None) -> float:
        """Return their squared error as a share of that of least squares, which is 1 if perfect.

        With `attributes`, least squares gets only the columns of the attributes at those indices.
        """
        own = other = 0.0
        for index, choice in self.choices.items():
            if (path := choice.path) is None:
                continue
            problem, rival = self.problems[index], path.errors[-1]
            if attributes is not None:
                columns = np.flatnonzero(np.isin(self._owners(problem), attributes))
                smaller = fit_ridge(problem.take(columns), None).path
                rival = smaller.errors[-1] if smaller else path.errors[0]
            floor = 1e-7 * path.errors[0]  # Below that, both fit perfectly.
            own += (max(path.errors.min(), floor) / problem.unit) ** 2
            other += (max(rival, floor) / problem.unit) ** 2
        return float(own / other) if other else 1.0

    def _owners(self, problem: Problem) -> Integers:
        predictors = problem.columns.predictors
        return predictors + (predictors >= self.summaries[0].layout.target_index)

    def solutions(self) -> tuple[float, list[tuple[Outline, Solution]]]:
        """Return one ridge for all the responses, and the design and the solution of each."""
        ridge = sorted(choice.value for choice in self.choices.values())[len(self.choices) // 2]
        found = []
        for index, (summary, problem) in enumerate(zip(self.summaries, self.problems, strict=True)):
            choice = self.choices.get(index)
            choice = choice if choice and choice.value == ridge else fit_ridge(problem, ridge)
            found.append(self._solution(summary, problem, choice.slopes))
        return ridge, found

    def _solution(
        self, summary: AnySummary, problem: Problem, scaled: np.ndarray
    ) -> tuple[Outline, Solution]:
        columns, owners = problem.columns, self._owners(problem)
        terms = Terms(
            summary.layout.attributes, owners, columns.labels, np.ones_like(owners),
            columns.means, columns.deviations,
        )  # fmt: skip
        none = np.zeros(len(owners), dtype=bool)
        design = Outline(summary, terms, none, none, problem.response_mean, False)
        slopes = scaled * problem.unit / problem.scales
        intercept = problem.response_mean - float(columns.means @ slopes)
        residuals = problem.response - problem.matrix @ scaled
        errors = residuals * problem.unit, problem.response * problem.unit
        indices = np.arange(len(owners))
        return design, without_covariance(design, indices, slopes, intercept, errors, PENALISED)


def better_ridges(summaries: Sequence[AnySummary], share: float = CLEARLY) -> TunedRidges | None:
    """Return tuned ridges if their error is below this `share` of that of least squares."""
    if not _might_gain(summaries, share):
        return None
    ridges = TunedRidges.of(summaries)
    return ridges if ridges.share() < share else None


def _might_gain(summaries: Sequence[AnySummary], share: float) -> bool:
    """Tell, without tuning a ridge, whether its error could be below this `share`."""
    is_few = summaries[0].weighted_rows < MIN_ROWS
    return not (is_few or min(map(_least_share, summaries[:TUNED_CLASSES])) >= share)


def ridge_in_place_of(
    design: Outline, selected: Solution, tuned: TunedRidges | None
) -> TunedRidges | None:
    """Return a tuned ridge if it is clearly better than a model that was `selected` from `design`.

    Selection can cause overfitting, by leaving to rare labels what other attributes would explain
    in new rows too. It can also cure some, by dropping whole attributes. A ridge that is already
    `tuned` must be one that did not beat least squares.
    """
    summary, margin = design.summary, np.sqrt(CLEARLY)
    own = selected.inference.residual_norm / np.sqrt(summary.weight)
    least = np.hypot(own, _error_of_lone_labels(design, selected))
    is_cheap = tuned or summary.layout.plain.width <= CHEAP_WIDTH
    ridges = tuned
    if summary.weighted_rows >= MIN_ROWS and is_cheap and own < margin * least:
        ridges = ridges or TunedRidges.of([summary])
        if ridges.error < margin * least:
            return ridges
    if tuned or not _might_gain([summary], CLEARLY):
        return None
    ridges, kept = ridges or TunedRidges.of([summary]), design.table.owners[selected.columns]
    return ridges if ridges.share() < CLEARLY and ridges.share(kept) < CLEARLY else None


def _error_of_lone_labels(design: Outline, selected: Solution) -> float:
    """Return the root mean squared error that comes of labels with one row, once that is left out.

    Such a label is then new, and gets about the mean effect in place of its own.
    """
    table, rows, misses = design.table, design.summary.weighted_rows, [np.zeros(1)]
    for owner, effects in table.take(selected.columns).label_effects(selected.coefficients):
        if (order := table.orders.get(owner)) is not None:
            shares = -np.diff(np.r_[1, table.means[table.owners == owner], 0])
            is_lone = np.abs(shares * rows - 1) < 0.5
            misses.append(effects[order][is_lone] - effects[-1])
    return float(column_norms(np.concatenate(misses)) / np.sqrt(rows))


def might_switch(summaries: Sequence[AnySummary]) -> bool:
    """Tell whether a ridge could be clearly better once any one row is left out."""
    margin = 0.05 + 5 / max(summaries[0].weighted_rows, 1)
    return better_ridges(summaries, CLEARLY + margin) is not None


def _least_share(summary: AnySummary) -> float:
    """Return a quick bound on `TunedRidges.share`, which rules out most data.

    No ridge's error on left-out rows is below that of least squares on its own training rows.
    """
    rows, layout = summary.weighted_rows, summary.layout
    if pick_solver(summary) is Solver.SPARSE or not layout.keeps_few(rows):
        return max(1 - 1.5 * layout.plain.width / rows, 0)
    design = Design.of(summary, ordered_labels=True)
    few_rows = design.summary.few_rows
    assert few_rows is not None
    scales = np.where(design.is_constant, 1, design.deviations)
    spectrum = Spectrum.of(design.matrix[1:] / scales)
    matrix, response = design.project(few_rows)
    left = spectrum.to_axes((matrix / scales).T).T / np.sqrt(spectrum.values)
    response = response / (np.abs(response).max() or 1)
    residuals = response - left @ (response @ left)
    free = 1 - few_rows[:, 0] ** 2 / summary.weight - np.einsum("ij,ij->i", left, left)
    if free.min() < 1e-6:
        return 0.0
    return float(residuals @ residuals / (np.square(residuals / free).sum() or np.inf))
