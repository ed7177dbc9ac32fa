"""M5's tree (Wang and Witten, 1997): grown, given its regressions, pruned and smoothed."""

from dataclasses import dataclass, replace

import numpy as np

from arfflin import Attribute, Floats, Integers, Mask, Tree, record_departure
from arfflin.learners.trees.m5.growth import TOLERANCE, Growth, grow
from arfflin.learners.trees.m5.regressions import (
    Regressions,
    node_means,
    node_regressions,
    tested_below,
)
from arfflin.numerics.scaling import binary_unit, ratio

SMOOTHING = 15
"""A parent's model counts for so many rows, when it is mixed into a child's."""
NEGLIGIBLE_ERROR = 1e-5
"""A model with less than this share of the class's standard deviation needs no subtree."""
SMALL_RANGE = 1e-3
SMALL_NUMBERS = "very small numbers were told apart, though they differ by less than 1e-6"
SLOPES_IN_PLACE = "each slope stays with its attribute; Weka moves those that follow the class"


@dataclass(frozen=True)
class NumericRows:
    """The training rows, as numbers without gaps.

    Attributes:
        attributes, values: The p predictors, and their cells, of shape (p, rows).
        y, weights: The class and the weights, which are above 0, of shape (rows,).
        before_class: How many of the predictors come before the class.
    """

    attributes: tuple[Attribute, ...]
    values: Floats
    y: Floats
    weights: Floats
    before_class: int

    def take(self, rows: Mask) -> "NumericRows":
        """Return the chosen `rows`."""
        values = self.values.compress(rows, axis=1)
        return replace(self, values=values, y=self.y[rows], weights=self.weights[rows])


@dataclass(frozen=True)
class Recipe:
    """The options of `M5P` that shape a tree."""

    prunes: bool
    smooths: bool
    has_slopes: bool
    least_rows: float
    as_weka: bool


@dataclass(frozen=True)
class Fitted:
    """A tree whose `value` is each node's intercept and its slopes for the columns `used`.

    `errors` (nodes,) are the root mean squared errors before smoothing, and `deviation` is the
    standard deviation of the class.
    """

    tree: Tree
    used: Integers
    errors: Floats
    deviation: float


def fit_tree(data: NumericRows, recipe: Recipe) -> Fitted:
    """Return the tree of `data`."""
    unit = binary_unit(data.y, smallest=2.0**-200 if recipe.as_weka else 2.0**-20)
    if unit < 1 and not recipe.as_weka:
        record_departure(SMALL_NUMBERS)
    columns, y, weights = data.values, data.y / unit, data.weights / data.weights.max()
    is_even, tolerances = (weights == 1).all(), _tolerances(columns, recipe.as_weka)
    growth = grow(columns, y, None if is_even else weights, recipe.least_rows, tolerances)
    used = np.flatnonzero(np.bincount(growth.feature + 1)[1:] * recipe.has_slopes)
    if len(used):
        models = node_regressions(
            growth, columns, used, y, weights / weights.mean(), recipe.as_weka
        )
        if len(used) == len(columns):
            _misplace_slopes(models, growth, replace(data, y=y), recipe.as_weka)
    else:
        models = node_means(growth, y, weights)
    deviation = float(np.sqrt(node_means(growth, y, weights).errors[0] / weights.sum()))
    is_split = _pruned(growth, models, deviation) if recipe.prunes else growth.feature >= 0
    parent = np.full(len(is_split), -1)
    for nodes in growth.levels:
        is_split[nodes] &= (parent[nodes] >= 0) | (nodes == 0)
        nodes = nodes[is_split[nodes]]
        parent[growth.left[nodes]] = parent[growth.right[nodes]] = nodes
    kept = np.r_[0, np.flatnonzero(parent >= 0)]
    parent, equations = np.r_[-1, kept.searchsorted(parent[kept[1:]])], models.equations[kept]
    if recipe.smooths:
        equations = _smoothed(equations, parent, growth.size[kept])
    is_needed = np.r_[True, equations[:, 1:].any(axis=0)]
    tree = Tree.of(
        data.attributes,
        parent=parent,
        feature=np.where(is_split, growth.feature, -1)[kept],
        threshold=growth.threshold[kept],
        weight=growth.size[kept],
        value=equations[:, is_needed] * unit,
    )
    errors = np.sqrt(models.errors / models.weights)[kept]
    return Fitted(tree, used[is_needed[1:]], errors * unit, deviation * unit)


def _tolerances(columns: Floats, as_weka: bool) -> Floats:
    """Return the gap that each column needs for a threshold. Weka's would hide tiny columns."""
    halves = columns.max(axis=1) / 2 - columns.min(axis=1) / 2
    is_small = (halves > 0) & (halves < SMALL_RANGE / 2) & (not as_weka)
    if is_small.any():
        record_departure(SMALL_NUMBERS)
    return np.where(is_small, TOLERANCE * halves + np.spacing(0), TOLERANCE)


def _misplace_slopes(models: Regressions, growth: Growth, data: NumericRows, as_weka: bool) -> None:
    """Repeat a fault of Weka's in `models`, or else only record that it would have mattered.

    Where a subtree tests every column, each slope after the class goes to the next column.
    """
    first = 1 + data.before_class
    is_hit = tested_below(growth, np.arange(len(data.values))).all(axis=1)
    nodes = np.flatnonzero(is_hit & models.equations[:, first:].any(axis=1))
    if len(nodes) and not as_weka:
        record_departure(SLOPES_IN_PLACE)
        return
    weights = data.weights / data.weights.mean()
    for node in nodes.tolist():
        equation = models.equations[node]
        equation[first:] = np.r_[0, equation[first:-1]]
        rows = growth.rows[growth.start[node] : growth.start[node] + growth.size[node]]
        residuals = data.y[rows] - equation[0] - equation[1:] @ data.values[:, rows]
        models.errors[node] = weights[rows] @ residuals**2


def _pruned(growth: Growth, models: Regressions, deviation: float) -> Mask:
    """Return whether each node's subtree is expected to beat its own model, of shape (nodes,)."""
    errors, parameters = models.errors.copy(), 1 + np.count_nonzero(models.equations[:, 1:], axis=1)
    is_split = np.zeros(len(errors), dtype=bool)

    def expected(nodes: Integers, squares: Floats, count: Integers) -> Floats:
        rows = growth.size[nodes]
        penalty = np.where(rows > count, ratio(rows + 2 * count, rows - count), 10)
        return np.asarray(np.sqrt(squares / models.weights[nodes]) * penalty)

    for nodes in reversed(growth.levels):
        left, right = growth.left[nodes], growth.right[nodes]
        squares, count = errors[left] + errors[right], parameters[left] + parameters[right] + 1
        own = expected(nodes, errors[nodes], parameters[nodes])
        stays = (own > expected(nodes, squares, count)) & (own >= NEGLIGIBLE_ERROR * deviation)
        nodes = nodes[stays]
        is_split[nodes], errors[nodes], parameters[nodes] = True, squares[stays], count[stays]
    return is_split


def _smoothed(equations: Floats, parent: Integers, sizes: Integers) -> Floats:
    """Return `equations` (nodes, 1 + p), each mixed with those on its way to the root in turn."""
    smoothed = equations.copy()
    nodes = np.arange(1, len(parent))
    below: Integers = nodes
    while len(nodes):
        rows, above = sizes[below, None], parent[below]
        smoothed[nodes] = (smoothed[nodes] * rows + SMOOTHING * equations[above]) / (
            rows + SMOOTHING
        )
        nodes, below = nodes[above > 0], above[above > 0]
    return smoothed
