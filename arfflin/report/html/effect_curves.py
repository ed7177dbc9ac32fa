"""A model's predictions along the columns of each curved term or interaction.

They come from `predict` and `intervals` of raw rows, so they serve any learner.
"""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError, DataError, UsageError, capture_notes
from arfflin.core.component import nested
from arfflin.core.formulas import outermost_formulas, plan_for
from arfflin.data.dataset import Dataset
from arfflin.evaluation.result import Result
from arfflin.formula.expressions import Expression, non_missing
from arfflin.formula.terms import Plan
from arfflin.formula.variables import Factor, Variable

GRID_POINTS = 200
MAX_TICKS, MAX_LINES = 20, 6
"""The most labels along the axis, and the most lines in one plot."""


@dataclass(frozen=True)
class Line:
    """The predictions along one column.

    Attributes:
        setting: By their indices, the values of the columns that tell it from the other lines.
        grid: The values of the column, of shape (points,).
        predicted: Numbers of shape (points,), or probabilities of shape (points, classes).
        band: The ends of the 95% confidence interval, of shape (2, points), or NaN for none.
    """

    setting: dict[int, float]
    grid: Floats
    predicted: Floats
    band: Floats


@dataclass(frozen=True)
class EffectCurves:
    """The curves of the model of `result`."""

    result: Result

    @cached_property
    def _plans(self) -> list[Plan]:
        plans = []
        for text in outermost_formulas(self.result.learner):
            with suppress(ArfflinError):  # It may name the columns that a filter makes.
                plans.append(plan_for(text, self.result.data))
        return plans

    @cached_property
    def subjects(self) -> list[tuple[int, ...]]:
        """The indices of each plot's columns: the one along the axis, then those of the lines."""
        data, found = self.result.data, []
        for plan in self._plans:
            for variables in ([plan.variables[index] for index in term] for term in plan.terms):
                columns = list(dict.fromkeys(i for v in variables for i in v.source.indices))
                is_curved = not (_is_straight(variables[0]) or all(map(self.is_discrete, columns)))
                if len(variables) > 1 or is_curved:
                    found.append(columns[:3])
        degrees = [part.option_values().get("degree") for part in nested(self.result.learner)]
        if any(isinstance(degree, int) and degree > 1 for degree in degrees):
            found += [[index] for index in data.used_places if not self.is_discrete(index)]
        distinct = {frozenset(columns): columns for columns in found}.values()
        return [tuple(sorted(columns, key=self.is_discrete)) for columns in distinct]

    def is_discrete(self, index: int) -> bool:
        """Tell whether a column has nothing between its values, as labels have not."""
        if index not in self._discrete:
            values = self._values(index)
            self._discrete[index] = not self.result.data.attributes[index].is_number or bool(
                len(values) and np.isin(values, [values.min(), values.max()]).all()
            )
        return self._discrete[index]

    @cached_property
    def _discrete(self) -> dict[int, bool]:
        variables = (variable for plan in self._plans for variable in plan.variables)
        factors = (v.source for v in variables if isinstance(v, Factor) and v.source.is_column)
        return {source.indices[0]: True for source in factors}

    def _values(self, index: int) -> Floats:
        data = self.result.data
        return non_missing(data.column(index)[data.weights > 0])

    def _levels(self, index: int, count: int) -> Floats:
        """Return up to `count` values of a column: its commonest labels, or up to 3 quantiles."""
        if not len(values := self._values(index)):
            return np.array([np.nan])
        if self.is_discrete(index):
            labels, sizes = np.unique(values, return_counts=True)
            return np.sort(labels[np.argsort(-sizes, kind="stable")[:count]])
        shares = {1: [0.5], 2: [0.1, 0.9]}.get(count, [0.1, 0.5, 0.9])
        # These are values that occur, so the formula is defined at them.
        levels = np.unique(np.quantile(values, shares, method="inverted_cdf"))
        return levels if len(levels) > 1 or count == 1 else np.unique([values.min(), values.max()])

    @cached_property
    def _typical(self) -> dict[int, float]:
        used = set(self.result.data.used_places).union(*(plan.used for plan in self._plans))
        return {index: self._levels(index, 1)[0] for index in used}

    def lines(self, along: int, *others: int) -> list[Line]:
        """Return the lines along one column, for a few values of the `others`."""
        counts = [MAX_LINES] if len(others) == 1 else [MAX_LINES // 2, 2]
        lines = []
        for values in itertools.product(*map(self._levels, others, counts)):
            setting = dict(zip(others, values, strict=True))
            for grid in self._grids(along):
                with suppress(DataError), capture_notes():  # log(a - b) is not defined everywhere.
                    lines.append(self._line(along, grid, setting))
                    break
        return lines

    def _grids(self, index: int) -> list[Floats]:
        """Return the values to draw a column at, and then any to fall back on."""
        if self.is_discrete(index) or not len(values := self._values(index)):
            return [self._levels(index, MAX_TICKS)]
        seen = np.quantile(values, np.linspace(0, 1, GRID_POINTS), method="inverted_cdf")
        return [np.union1d(seen, np.linspace(seen[0], seen[-1], GRID_POINTS)), np.unique(seen)]

    def _line(self, along: int, grid: Floats, setting: dict[int, float]) -> Line:
        model, rows = self.result.model, self._rows(setting, along, grid)
        predicted, band = model.predict(rows), np.full((2, len(grid)), np.nan)
        with suppress(UsageError):
            ends = model.intervals(rows)
            band = np.array([ends["confidence_lower"], ends["confidence_upper"]])
        return Line(setting, grid, predicted, band)

    def _rows(self, setting: dict[int, float], along: int, grid: Floats) -> Dataset:
        data = self.result.data
        cells = {i: np.full(len(grid), value) for i, value in (self._typical | setting).items()}
        copies = data.take(np.full(len(grid), data.weights.argmax()))
        return copies.select(range(len(data.attributes)), cells | {along: grid})


def _is_straight(variable: Variable) -> bool:
    return type(variable) is Variable and _is_linear(variable.source)


def _is_linear(expression: Expression) -> bool:
    varying = [operand for operand in expression.operands if operand.indices]
    is_multiple = (expression.operator == "*" and len(varying) < 2) or (
        expression.operator == "/" and not expression.operands[1].indices
    )
    keeps_lines = is_multiple or expression.operator in ("column", "scale", "+", "-")
    return keeps_lines and all(map(_is_linear, varying))
