"""Weka's Logistic, with the ridge of le Cessie and van Houwelingen (1992)."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Indicators,
    Learner,
    UsageError,
    option,
    quote,
    record_departure,
    register,
)
from arfflin.learners.linear.models.logistic_model import SEPARABLE, LogisticModel, select_columns
from arfflin.learners.linear.models.standard_design import standard_design, varying_columns
from arfflin.learners.linear.models.wald_tests import DEFAULT_CONFIDENCE, wald_tests
from arfflin.learners.linear.options import decimals_option
from arfflin.linear.logistic.separation import choose_ridge, separated_fraction
from arfflin.linear.logistic.softmax import MAX_NEWTON_PARAMETERS, Softmax
from arfflin.linear.summaries.counts import COUNTS, are_counts, count_scales

MOSTLY_DISTINCT = 0.99
WEKA_RIDGE = 1e-8
STEPS_TO_SEPARATE = 40
MAX_TESTED_PARAMETERS = 10_000
SEPARATED_FRACTION = 0.25
"""Two classes count as separable if this fraction of their rows is. A rare, pure label is not."""


@register
class Logistic(Learner):
    """Multinomial logistic regression with a ridge penalty. --odds-ratios adds intervals.

    With --positive it models the odds of that class against all the others, and gives intervals.
    """

    weka_name = "weka.classifiers.functions.Logistic"
    targets = {"nominal"}
    handles = {"nominal", "weights"}
    ignored_flags = {"-C": 0}

    standardise: bool = option(
        "-S", "Do not standardise the attributes before the ridge penalty is applied.", default=True
    )
    ridge: float | None = option(
        "-R",
        "The ridge penalty on squared coefficients. Default: 1e-8, or chosen from the data if the "
        "classes are separable or the attributes are word counts.",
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
            plain = self.with_options(positive=None, confidence=None, standard_errors=False)
            rest = plain._fit(_with_classes(data.take(is_rest), labels[1:], classes[is_rest] - 1))
        return model.changed(order=tuple(order), rest=rest)

    def _wants_tests(self, parameters: int) -> bool:
        """Tell whether to test the coefficients. Choosing a class does so where that is cheap."""
        is_chosen = self.positive is not None or self.reference_class is not None
        is_asked = self.standard_errors or self.confidence is not None
        return is_asked or (is_chosen and parameters <= MAX_NEWTON_PARAMETERS)

    def _fit(self, data: Dataset) -> LogisticModel:
        """Return the model of `data` in which the last class is the reference."""
        useful = _useful_columns(data)
        kept = select_columns(data, [*useful, data.class_index])
        indicators = Indicators(names=tuple(a.name for a in kept.predictors if a.is_nominal))
        prepared = indicators.apply(kept)
        problem, centre, scale = self._problem(prepared)
        on_counts = self.ridge is None and not self.as_weka and are_counts(prepared)
        if on_counts and self.standardise:
            means = (prepared.weights @ prepared.values)[:-1] / prepared.weights.sum()
            problem = replace(
                problem, penalties=np.r_[0, (count_scales(means, scale) / scale) ** 2]
            )
        narrow, basis = _in_row_span(problem)
        coefficients, ridge, fraction, is_ridge_chosen = self._optimum(narrow, on_counts)
        if basis is not None:
            coefficients = np.c_[coefficients[:, 0], coefficients[:, 1:] @ basis.T]
        problem = replace(problem, penalties=ridge * problem.penalties)
        is_separable = fraction > 0 and not is_ridge_chosen
        names = tuple(attribute.name for attribute in prepared.predictors)
        tests = None
        if self._wants_tests(coefficients.size):
            tests = wald_tests(
                problem, coefficients, centre, scale, kept, names, ridge, is_separable
            ).changed(confidence=self.confidence or DEFAULT_CONFIDENCE)
        return LogisticModel(
            labels=data.target.labels,
            kept=(*useful, data.class_index),
            indicators=indicators,
            names=names,
            centre=centre,
            slopes=coefficients[:, 1:] / scale,
            centred_intercepts=coefficients[:, 0].copy(),
            ridge=ridge,
            is_ridge_chosen=is_ridge_chosen,
            on_counts=on_counts,
            decimals=self.decimals,
            dropped=tuple(
                data.names[index] for index in sorted(set(data.predictor_places) - set(useful))
            ),
            is_separable=is_separable,
            stopped_early=self.max_iterations >= 0 and not problem.is_optimum(coefficients),
            tests=tests,
        )

    def _optimum(self, unit: Softmax, on_counts: bool) -> tuple[np.ndarray, float, float, bool]:
        """Return the coefficients, the ridge, the separated fraction, and if the ridge was chosen.

        `unit` is the problem under a ridge of 1. Counts, as of words, always get a chosen ridge.
        """
        if on_counts:
            record_departure(COUNTS)
            ridge, coefficients = choose_ridge(unit, unit.penalties, 1.0)
            return coefficients, ridge, 0.0, True
        ridge = WEKA_RIDGE if self.ridge is None else self.ridge
        problem = replace(unit, penalties=ridge * unit.penalties)
        may_choose = self.ridge is None and not self.as_weka
        coefficients, fraction = self._solve(problem, may_choose)
        if is_chosen := may_choose and fraction >= SEPARATED_FRACTION:
            record_departure(SEPARABLE)
            ridge, coefficients = choose_ridge(problem, unit.penalties)
        return coefficients, ridge, fraction, is_chosen

    def _solve(self, problem: Softmax, may_choose: bool) -> tuple[np.ndarray, float]:
        """Return the coefficients, and the fraction of rows that they separate perfectly."""
        steps, start = None if self.max_iterations < 0 else self.max_iterations, None
        if may_choose and problem.is_large and steps is None:
            # Where a ridge will be chosen, the long way to the optimum without one is wasted.
            start = problem.solve(STEPS_TO_SEPARATE)
            if (fraction := separated_fraction(problem, start)) >= SEPARATED_FRACTION:
                return start, fraction
        coefficients = problem.solve(steps, start)
        return coefficients, separated_fraction(problem, coefficients)

    def _problem(self, data: Dataset) -> tuple[Softmax, np.ndarray, np.ndarray]:
        """Return the likelihood under a ridge of 1, and the centre and scale (columns,).

        It is solved on standardised columns even under -S, which only changes the penalty.
        """
        count = len(data.target.labels)
        parameters = (count - 1) * len(data.attributes)
        if self._wants_tests(parameters) and parameters > MAX_TESTED_PARAMETERS:
            cause = f"{parameters:,} coefficients are too many for standard errors"
            remedy = f"the limit is {MAX_TESTED_PARAMETERS:,}, so leave out --odds-ratios"
            raise DataError(f"{cause}; {remedy}", data.source)
        needs_hessian = parameters <= MAX_NEWTON_PARAMETERS or self._wants_tests(parameters)
        design, centre, scale = standard_design(data, data.is_sparse and not needs_hessian)
        penalties = np.r_[0, np.ones_like(scale) if self.standardise else scale**-2.0]
        return Softmax(design, data.y, count, data.weights, penalties), centre, scale


def _in_row_span(problem: Softmax) -> tuple[Softmax, np.ndarray | None]:
    """Return a wide problem on a basis (columns, rows) of its rows, and any other as it is.

    Under equal penalties the best slopes are a combination of the rows, so the optimum is the same.
    """
    rows, width = problem.design.shape
    if problem.is_large or width < 1.5 * rows + 1 or np.ptp(problem.penalties[1:]):
        return problem, None
    basis, triangle = np.linalg.qr(problem.design[:, 1:].T)
    design = np.c_[np.ones(rows), triangle.T]
    return replace(problem, design=design, penalties=problem.penalties[: rows + 1]), basis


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
