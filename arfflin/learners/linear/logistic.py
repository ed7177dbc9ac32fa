"""Weka's Logistic, with the ridge of le Cessie and van Houwelingen (1992)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Indicators,
    Learner,
    UsageError,
    is_final_fit,
    option,
    quote,
    record_departure,
    register,
)
from arfflin.learners.linear.models.coding import Coding
from arfflin.learners.linear.models.likelihood_tests import Optimum
from arfflin.learners.linear.models.logistic_model import (
    DROPPED,
    OVERFITS,
    REFERENCES,
    SEPARABLE,
    LogisticModel,
)
from arfflin.learners.linear.models.standard_design import (
    column_counts,
    has_many_labels,
    select_columns,
    standard_design,
    varying_columns,
)
from arfflin.learners.linear.options import TestOptions, decimals_option
from arfflin.linear.logistic.ridge_choice import Trial, better_ridge, choose_ridge
from arfflin.linear.logistic.separation import (
    lacks_a_class,
    limiting_probabilities,
    separated_fraction,
)
from arfflin.linear.logistic.softmax import MAX_NEWTON_PARAMETERS, MAX_STEPS, Softmax
from arfflin.linear.logistic.stalled_search import stalling_point
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.families import Binomial
from arfflin.linear.statistics.significance import DEFAULT_CONFIDENCE, AskedTests
from arfflin.linear.summaries.counts import COUNTS, are_counts, count_scales

MOSTLY_DISTINCT = 0.99
WEKA_RIDGE = 1e-8
STEPS_TO_SEPARATE = 40
TUNED_TOLERANCE = 1e-9
"""Nested labels make the last digits dear, and these mean nothing under a tuned ridge."""
MAX_TESTED_PARAMETERS = 10_000
UNASKED_PARAMETERS = 100
"""A model of no more coefficients gets tests for JSON and pages, even if its text shows none."""
MAX_PARAMETERS = 20_000_000
"""The search holds about 30 numbers for each, so this many take 5 GB."""
SEPARATED_FRACTION = 0.25
"""Two classes count as separable if this fraction of their rows is. A rare, pure label is not."""


@dataclass(frozen=True)
class _Optimum:
    """The `coefficients` (classes - 1, columns) under `ridge` times `penalties` (columns,).

    `cause` says why the ridge was chosen, if it was. `is_separable` is as in the model.
    """

    coefficients: np.ndarray
    ridge: float
    penalties: np.ndarray
    cause: str = ""
    is_separable: bool = False

    @classmethod
    def chosen(cls, unit: Softmax, trial: Trial, cause: str) -> "_Optimum":
        """Return the optimum on all rows of `unit` under the ridge of `trial`."""
        record_departure(cause)
        problem = unit.with_ridge(trial.ridge)
        if cause == OVERFITS and problem.is_large:
            coefficients = problem.search(trial.coefficients, 4 * MAX_STEPS, TUNED_TOLERANCE)
        else:
            coefficients = problem.solve(start=trial.coefficients)
        return cls(coefficients, trial.ridge, unit.penalties, cause)


@register
class Logistic(TestOptions, Learner):
    """Multinomial logistic regression with a ridge penalty. --odds-ratios adds intervals.

    With --positive it models the odds of that class against all the others, and gives intervals.
    """

    weka_name = "weka.classifiers.functions.Logistic"
    targets = {"nominal"}
    drops_incomplete = "with formula"
    handles = {"nominal", "weights"}
    ignored_flags = {"-C": 0}

    standardise: bool = option(
        "-S", "Do not standardise the attributes before the ridge penalty is applied.", default=True
    )
    ridge: float | None = option(
        "-R",
        "The ridge penalty on squared coefficients. Default: 1e-8, or chosen from the data if the "
        "classes are separable or the fit would overfit.",
        default=None,
        minimum=0,
        weka_default=WEKA_RIDGE,
    )
    max_iterations: int = option(
        "-M", "The maximum number of iterations. -1 means no limit.", default=-1, minimum=-1
    )
    standard_errors: bool = option(
        "-additional-stats --odds-ratios",
        "Print standard errors, z statistics, p-values, and odds ratios with confidence intervals.",
        default=False,
    )
    reference_class: Any = option(
        "",
        "Compare every other class with this one. This implies --odds-ratios. Default: the last "
        "class.",
        default=None,
        metavar="LABEL",
    )
    confidence: float | None = option(
        "",
        "The confidence level of the odds ratios' intervals. This implies --odds-ratios. Default: "
        "0.95.",
        default=None,
        minimum=0.01,
        maximum=0.999999,
    )
    decimals: int = decimals_option()

    def require(self, data: Dataset) -> None:
        """Refuse a positive or reference class that is not one of the class's labels."""
        self._order(data)

    def _order(self, data: Dataset) -> list[int]:
        """Return the labels' indices, with the positive class first and the reference last."""
        target, first, last = data.target, None, None
        if self.reference_class is not None:
            last = target.label_index(self.reference_class, "--reference-class")
        if self.positive is not None:
            first = target.label_index(self.positive, "--positive")
        elif len(target.labels) == 2 and last is None:
            first = target.positive_index
        if first is not None and first == last:
            raise UsageError("--positive and --reference-class name the same class; leave one out")
        return sorted(range(len(data.target.labels)), key=lambda i: (i == last) - (i == first))

    def fit(self, data: Dataset) -> LogisticModel:
        """Return the model that maximises the penalised likelihood of `data`."""
        order = self._order(data)
        if self.positive is None and self.reference_class is None:
            if order == sorted(order):
                return self._fit(data)
            label = quote(data.target.labels[order[0]])
            record_departure(f"the odds are of the positive class {label}, not of the first label")
        labels, classes = [data.target.labels[i] for i in order], np.argsort(order)[data.y]
        if self.reference_class is not None or len(labels) <= 2:
            return self._fit(_with_classes(data, labels, classes)).changed(order=tuple(order))
        # Every class still needs a probability, so a second model shares out that of the rest.
        model = self._fit(_with_classes(data, [labels[0], f"not {labels[0]}"], classes > 0))
        is_rest, rest = (classes > 0) & (data.weights > 0), None
        if is_rest.any():
            unasked = {"errors": None, "robust": False, "anova": False, "hypothesis": ()}
            plain = self.with_options(
                positive=None, confidence=None, standard_errors=False, **unasked
            )
            rest = plain._fit(_with_classes(data.take(is_rest), labels[1:], classes[is_rest] - 1))
        return model.changed(order=tuple(order), rest=rest)

    @property
    def _asks_for_tests(self) -> bool:
        return bool(self.standard_errors or self.confidence or self.asked_tests)

    @property
    def _may_choose_ridge(self) -> bool:
        return self.ridge is None and not self.as_weka

    def _shows_tests(self, data: Dataset, parameters: int) -> bool:
        """Tell whether to print tests. A chosen class or a formula does so where that is cheap."""
        is_chosen = any(x is not None for x in (self.positive, self.reference_class, data.terms))
        return self._asks_for_tests or (is_chosen and parameters <= MAX_NEWTON_PARAMETERS)

    def _fit(self, data: Dataset) -> LogisticModel:
        """Return the model of `data` in which the last class is the reference."""
        useful = _useful_columns(data)
        kept = select_columns(data, [*useful, data.class_index])
        self._require_room(kept)
        indicators = Indicators(names=tuple(a.name for a in kept.predictors if a.is_nominal))
        prepared = kept if has_many_labels(kept) else indicators.apply(kept)
        unit, centre, scale = self._problem(prepared)
        if self._may_choose_ridge and are_counts(prepared):
            best = self._on_counts(unit, centre, scale)
        else:
            best = self._optimum(unit, kept, scale)
        problem = replace(unit, penalties=best.ridge * best.penalties)
        coding, coefficients = Coding.of(kept, unit.design, centre, scale), best.coefficients
        if not (self.as_weka or problem.is_large) and best.ridge <= WEKA_RIDGE and not best.cause:
            coding = coding.without_dependent(unit.design, unit.weights)
        if coding.is_dependent.any():
            record_departure(DROPPED)
            problem, coefficients = problem.on_columns(coding.in_design), np.zeros(problem.shape)
            coefficients[:, coding.in_design] = problem.solve(self._max_steps)
        columns = coding.in_design if coding.is_dependent.any() else np.arange(unit.shape[1])
        is_shown, estimates = self._shows_tests(kept, coefficients.size), None
        if (
            is_final_fit()
            and (is_shown or coefficients.size <= UNASKED_PARAMETERS)
            and unit.shape[0]
        ):
            best = replace(best, coefficients=coefficients[:, columns])
            estimates = self._estimates(problem, best, kept, coding, columns)
        slopes, intercepts = coefficients[:, 1:] / scale, coefficients[:, 0].copy()
        references = () if self.as_weka else tuple(np.flatnonzero(coding.is_reference).tolist())
        if references:
            record_departure(REFERENCES)
            slopes, intercepts = coding.against_references(slopes, intercepts)
        return LogisticModel(
            labels=data.target.labels,
            kept=(*useful, data.class_index),
            indicators=indicators,
            names=tuple(indicators.names_for(kept)),
            centre=centre,
            scale=scale,
            slopes=slopes,
            centred_intercepts=intercepts,
            ridge=best.ridge,
            is_ridge_chosen=bool(best.cause),
            on_counts=best.cause == COUNTS,
            overfits=best.cause == OVERFITS,
            decimals=self.decimals,
            dropped=tuple(
                data.names[index] for index in sorted(set(data.predictor_places) - set(useful))
            ),
            is_separable=best.is_separable,
            stopped_early=self.max_iterations >= 0
            and not problem.is_optimum(coefficients[:, columns]),
            references=references,
            dependent=tuple(np.flatnonzero(coding.is_dependent).tolist()),
            estimates=estimates,
            asked=self.asked_tests or AskedTests() if is_shown else None,
            confidence=self.confidence or DEFAULT_CONFIDENCE,
        )

    def _estimates(
        self, problem: Softmax, best: _Optimum, data: Dataset, coding: Coding, columns: np.ndarray
    ) -> Estimates:
        """Return the tests of `best`, which solves `problem` on these `columns` of the design.

        Rows that are separated perfectly carry no information, so a rare label with one class
        leaves the other terms their errors.
        """

        def refit(kept: np.ndarray) -> float:
            smaller = problem.on_columns(columns.searchsorted(kept))
            return smaller.deviance(smaller.solve())

        at = limiting_probabilities if best.is_separable else Softmax.probabilities
        return Optimum(
            family=Binomial(),
            data=data,
            coding=coding,
            columns=columns,
            coefficients=best.coefficients,
            information=problem.information(at(problem, best.coefficients)),
            penalty=problem.penalty_hessian() if best.ridge > WEKA_RIDGE else 0.0,
            deviance=problem.deviance(best.coefficients),
            refit=refit,
        ).estimates(self)

    @property
    def _max_steps(self) -> int | None:
        return None if self.max_iterations < 0 else self.max_iterations

    def _require_room(self, data: Dataset) -> None:
        """Refuse more coefficients than fit in memory, naming the column that brings most."""
        counts = column_counts(data)
        parameters = (len(data.target.labels) - 1) * (int(counts.sum()) + 1)
        limit = MAX_TESTED_PARAMETERS if self._asks_for_tests else MAX_PARAMETERS
        if parameters <= limit:
            return
        purpose = "standard errors" if self._asks_for_tests else "memory"
        remedies, name = ["--odds-ratios"] if self._asks_for_tests else [], None
        if counts.max() > 1:
            name = data.predictors[int(counts.argmax())].name
            remedies.append(f"its {counts.max():,} labels with --ignore {quote(name)}")
        cause = f"{parameters:,} coefficients are too many for {purpose}; the limit is {limit:,}"
        remedy = ", or ".join(remedies) or "some attributes or classes"
        raise DataError(f"{cause}, so leave out {remedy}", data.source, attribute=name)

    def _on_counts(self, unit: Softmax, centre: np.ndarray, scale: np.ndarray) -> _Optimum:
        """Return the optimum for counts, as of words, which always get a chosen ridge."""
        if self.standardise:
            means = centre + scale * (unit.weights @ unit.design)[1:] / unit.weights.sum()
            unit = replace(unit, penalties=np.r_[0, (count_scales(means, scale) / scale) ** 2])
        return _in_row_span(unit, lambda part: _Optimum.chosen(part, choose_ridge(part), COUNTS))

    def _optimum(self, unit: Softmax, data: Dataset, scale: np.ndarray) -> _Optimum:
        """Return the optimum of the plain fit, or under a chosen ridge where that would overfit.

        `unit` is the problem of `data` under a ridge of 1, whose columns were divided by `scale`.
        """
        if not self._may_choose_ridge or self._asks_for_tests or self.max_iterations >= 0:
            return _in_row_span(unit, self._plain)
        counts = column_counts(data)
        is_label = np.repeat(counts > 1, counts)
        # Standardising makes the rarest labels the cheapest to learn by rote. Here each costs as
        # much as one that half of the rows have, whose deviation is 0.5.
        even = np.r_[0, np.where(is_label, 0.5 / scale, 1) ** 2]
        guarded = replace(unit, penalties=even) if self.standardise else unit
        if has_many_labels(data) and lacks_a_class(unit, np.r_[False, is_label]):
            return _Optimum.chosen(guarded, choose_ridge(guarded), OVERFITS)
        plain = _in_row_span(unit, self._plain)
        if plain.cause or self._shows_tests(data, plain.coefficients.size):
            return plain
        trial = better_ridge(guarded, unit.with_ridge(WEKA_RIDGE), plain.coefficients)
        return _Optimum.chosen(guarded, trial, OVERFITS) if trial else plain

    def _plain(self, unit: Softmax) -> _Optimum:
        """Return the optimum under -R or Weka's ridge, or a chosen one for separable classes."""
        ridge = WEKA_RIDGE if self.ridge is None else self.ridge
        coefficients, fraction = self._solve(unit.with_ridge(ridge), self._may_choose_ridge)
        if self._may_choose_ridge and fraction >= SEPARATED_FRACTION:
            trial = choose_ridge(unit, 1 / float(np.median(unit.penalties[1:])))
            return _Optimum.chosen(unit, trial, SEPARABLE)
        return _Optimum(coefficients, ridge, unit.penalties, is_separable=fraction > 0)

    def _solve(self, problem: Softmax, may_choose: bool) -> tuple[np.ndarray, float]:
        """Return the coefficients, and the fraction of rows that they separate perfectly."""
        steps, start = self._max_steps, None
        if may_choose and problem.is_large and steps is None:
            # Where a ridge will be chosen, the long way to the optimum without one is wasted.
            start = problem.solve(STEPS_TO_SEPARATE)
            if (fraction := separated_fraction(problem, start)) >= SEPARATED_FRACTION:
                return start, fraction
        coefficients = problem.solve(steps, start)
        fraction = separated_fraction(problem, coefficients)
        if self.as_weka and fraction > 0 and steps is None and not problem.is_large:
            return stalling_point(problem), fraction
        return coefficients, fraction

    def _problem(self, data: Dataset) -> tuple[Softmax, np.ndarray, np.ndarray]:
        """Return the likelihood under a ridge of 1, and the centre and scale (columns,).

        It is solved on standardised columns even under -S, which only changes the penalty.
        """
        count = len(data.target.labels)
        parameters = (count - 1) * len(data.attributes)
        needs_hessian = parameters <= MAX_NEWTON_PARAMETERS or self._shows_tests(data, parameters)
        design, centre, scale = standard_design(data, data.is_sparse and not needs_hessian)
        penalties = np.r_[0, np.ones_like(scale) if self.standardise else scale**-2.0]
        return (
            Softmax(design, data.y, count, data.weights, penalties, data.dependence),
            centre,
            scale,
        )


def _in_row_span(problem: Softmax, solve: Callable[[Softmax], _Optimum]) -> _Optimum:
    """Return `solve(problem)`, which for a wide problem works on a basis of its rows.

    Under equal penalties the best slopes are a combination of the rows, so the optimum is the same.
    """
    (rows, width), penalties = problem.design.shape, problem.penalties
    if problem.is_large or problem.is_sparse or width < 1.5 * rows + 1 or np.ptp(penalties[1:]):
        return solve(problem)
    basis, triangle = np.linalg.qr(problem.design[:, 1:].T)
    design = np.c_[np.ones(rows), triangle.T]
    best = solve(replace(problem, design=design, penalties=penalties[: rows + 1]))
    coefficients = np.c_[best.coefficients[:, 0], best.coefficients[:, 1:] @ basis.T]
    return replace(best, coefficients=coefficients, penalties=penalties)


def _with_classes(data: Dataset, labels: list[str], classes: np.ndarray) -> Dataset:
    """Return `data` with other class `labels`, and their indices `classes`, of shape (rows,)."""
    target = replace(data.target, labels=tuple(labels))
    return data.with_columns({data.class_index: [(target, classes.astype(float))]})


def _useful_columns(data: Dataset) -> list[int]:
    """Return the predictors that vary, without those that have a new label in each row."""
    varies, most = varying_columns(data).tolist(), MOSTLY_DISTINCT * len(data)
    return [
        index
        for index in data.predictor_places
        if varies[index]
        and (
            len(data.attributes[index].labels) <= most or len(np.unique(data.column(index))) <= most
        )
    ]
