"""Weka's Logistic."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import (
    AS_WEKA_HINT,
    Dataset,
    Indicators,
    Learner,
    Model,
    format_number,
    full_precision,
    option,
    quote_list,
    record_departure,
    register,
)
from arfflin.learners.helpers.wald_tests import WaldTests, wald_tests
from arfflin.linear.numerics import weighted_deviation
from arfflin.linear.separation import choose_ridge, separated_fraction
from arfflin.linear.softmax import Softmax, log_probabilities

MOSTLY_DISTINCT = 0.99
WEKA_RIDGE = 1e-8
SEPARATED_FRACTION = 0.25
"""Two classes count as separable if this fraction of their rows is. A rare, pure label is not."""
SEPARABLE = "some classes are separable, so a ridge was chosen from the training rows"


class LogisticModel(
    Model, stored_fields={"centred_intercepts": "heights", "stopped_early": "is_cut_short"}
):
    """A multinomial logistic regression, with the last class as the reference.

    Attributes:
        labels: The class labels.
        kept: The indices of the predictors that are used, and then that of the class.
        indicators: The one-hot encoding of the nominal predictors.
        names: The names of the columns after that encoding.
        centre: The columns' training means, of shape (columns,).
        slopes: The coefficients, of shape (classes - 1, columns).
        centred_intercepts: The log odds at `centre`, of shape (classes - 1,).
        ridge: The penalty on squared coefficients.
        decimals: The number of decimals in the model's text.
        dropped: The names of the predictors that were left out.
        is_separable: Whether perfect separation leaves some coefficients unbounded.
        stopped_early: Whether -M stopped the fit before it converged.
        tests: The Wald tests, if they were asked for.
        is_ridge_chosen: Whether the ridge was chosen from the data.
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
    tests: WaldTests | None = None
    is_ridge_chosen: bool = False

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the class probabilities for `data`, of shape (rows, classes)."""
        columns = self.indicators.apply(data.select(self.kept)).X
        return np.exp(
            log_probabilities((columns - self.centre) @ self.slopes.T + self.centred_intercepts)
        )

    @property
    def intercepts(self) -> np.ndarray:
        """The log odds where every column is 0, of shape (classes - 1,)."""
        return np.asarray(self.centred_intercepts - self.slopes @ self.centre)

    def notes(self) -> list[str]:
        """Return notes on dropped attributes, convergence and separable classes."""
        reason = "constant, or with a new label in each row"
        notes = [f"dropped {quote_list(self.dropped)}: {reason}"] if self.dropped else []
        if self.stopped_early:
            notes.append("-M stopped the fit before it reached the optimum")
        if self.is_ridge_chosen:
            notes.append(f"{SEPARABLE}; -R sets one, and {AS_WEKA_HINT}")
        if self.is_separable:
            notes.append(
                "some rows can be separated perfectly, so some coefficients are unbounded and "
                "only the ridge sets their size; -R 0.1, say, gives steadier ones"
            )
        return notes

    def details(self) -> dict[str, Any]:
        """Return each class's coefficients for JSON, with any chosen ridge and tests."""
        classes = {
            label: {
                "coefficients": dict(zip(self.names, slopes, strict=True)),
                "intercept": intercept,
            }
            for label, slopes, intercept in zip(
                self.labels, self.slopes.tolist(), self.intercepts.tolist(), strict=False
            )
        }
        tests = {"inference": self.tests.as_dict()} if self.tests else {}
        only = classes[self.labels[0]] if len(classes) == 1 else {}
        ridge = {"chosen_ridge": self.ridge} if self.is_ridge_chosen else {}
        return only | {"classes": classes, "reference_class": self.labels[-1]} | ridge | tests

    def __str__(self) -> str:
        with np.errstate(over="ignore"):
            odds = np.exp(self.slopes.T)
        coefficients = np.vstack([self.slopes.T, self.intercepts])
        width = self._column_width(np.r_[self.slopes.ravel(), odds.ravel()])
        parts = [
            f"Logistic Regression with ridge parameter of {full_precision(self.ridge)}\n"
            + self._table("Coefficients...", [*self.names, "Intercept"], coefficients, width),
            self._table("Odds Ratios...", list(self.names), odds, width),
        ]
        return "\n\n\n".join([*parts, *([str(self.tests)] if self.tests else [])]) + "\n"

    def _cell(self, value: float) -> str:
        return full_precision(value) if value > 1e10 else format_number(value, self.decimals)

    def _column_width(self, values: np.ndarray) -> int:
        widest = max((len(self._cell(value).strip()) for value in values), default=0)
        return max([widest, 5, *map(len, self.labels[:-1])]) + 2

    def _table(self, title: str, names: list[str], values: np.ndarray, width: int) -> str:
        first = max([9, *map(len, self.names)]) + 2
        heading = "Variable".ljust(first) + "".join(
            label.rjust(width) for label in self.labels[:-1]
        )
        rows = [
            name.ljust(first) + "".join(f" {self._cell(value)}".rjust(width) for value in row)
            for name, row in zip(names, values, strict=True)
        ]
        return "\n".join([title, "Class".rjust(first + width), heading, "=" * len(heading), *rows])


@register
class Logistic(Learner):
    """Multinomial logistic regression with a ridge. The last class is the reference."""

    weka_name = "weka.classifiers.functions.Logistic"
    targets = {"nominal"}
    handles = {"nominal", "weights"}
    ignored_flags = {"-C": 0}

    standardise: bool = option("-S", "Apply the ridge to the attributes as they are.", default=True)
    ridge: float | None = option(
        "-R",
        "The penalty on squared coefficients. Default: 1e-8, or for separable classes, chosen "
        "from the data.",
        default=None,
        minimum=0,
        weka_default=WEKA_RIDGE,
    )
    max_iterations: int = option("-M", "The most steps; -1 for no limit.", default=-1, minimum=-1)
    standard_errors: bool = option(
        "-additional-stats", "Print standard errors, z and p.", default=False
    )
    decimals: int = option(
        "-num-decimal-places", "Decimals in the model's text.", default=4, minimum=0, maximum=340
    )

    def fit(self, data: Dataset) -> LogisticModel:
        """Return the model that maximises the penalised likelihood of `data`."""
        useful = [index for index in data.predictor_places if _is_useful(data, index)]
        kept = data.select([*useful, data.class_index])
        indicators = Indicators(names=tuple(a.name for a in kept.predictors if a.is_nominal))
        prepared = indicators.apply(kept)
        problem, centre, scale = self._problem(prepared)
        ridge, unit_penalties = WEKA_RIDGE if self.ridge is None else self.ridge, problem.penalties
        problem = replace(problem, penalties=ridge * unit_penalties)
        coefficients = problem.solve(None if self.max_iterations < 0 else self.max_iterations)
        fraction = separated_fraction(problem, coefficients)
        if (
            is_ridge_chosen := fraction >= SEPARATED_FRACTION
            and self.ridge is None
            and not self.as_weka
        ):
            record_departure(SEPARABLE)
            ridge, coefficients = choose_ridge(problem, unit_penalties)
            problem = replace(problem, penalties=ridge * unit_penalties)
        is_separable = fraction > 0 and not is_ridge_chosen
        names = tuple(attribute.name for attribute in prepared.predictors)
        tests = None
        if self.standard_errors:
            tests = wald_tests(
                problem, coefficients, centre, scale, kept, names, ridge, is_separable
            )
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
            decimals=self.decimals,
            dropped=tuple(
                data.names[index] for index in sorted(set(data.predictor_places) - set(useful))
            ),
            is_separable=is_separable,
            stopped_early=self.max_iterations >= 0 and not problem.is_optimum(coefficients),
            tests=tests,
        )

    def _problem(self, data: Dataset) -> tuple[Softmax, np.ndarray, np.ndarray]:
        """Return the likelihood under a ridge of 1, and the centre and scale (columns,).

        It is solved on standardised columns even under -S, which only changes the penalty.
        """
        total = data.weights.sum()
        centre = data.weights @ data.X / total
        centred = (data.X - centre) * (np.ptp(data.X, axis=0) > 0)
        deviations = weighted_deviation(centred, data.weights)
        scale = np.where(deviations > 0, deviations, 1)
        penalties = np.r_[0, np.ones_like(scale) if self.standardise else scale**-2.0]
        design = np.column_stack([np.ones(len(data)), centred / scale])
        return (
            Softmax(design, data.y, len(data.target.labels), data.weights, penalties),
            centre,
            scale,
        )


def _is_useful(data: Dataset, index: int) -> bool:
    column = data.column(index)
    if not data.attributes[index].is_nominal:
        return bool(np.ptp(column) > 0)
    return 1 < len(np.unique(column)) <= MOSTLY_DISTINCT * len(data)
