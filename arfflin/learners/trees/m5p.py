"""Weka's M5P: the model trees of Quinlan, and of Wang and Witten."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Floats,
    Learner,
    Model,
    Term,
    Tree,
    TreeView,
    format_number,
    option,
    register,
    require_room,
)
from arfflin.learners.trees.m5_tree import Fitted, Recipe, fit_tree
from arfflin.linear.label_order import order_by_mean
from arfflin.linear.numerics import root_mean_square
from arfflin.linear.terms import NUMBER, Terms, term_matrix


class _TextView(TreeView):
    """Weka aligns the two thresholds of a split in the text."""

    def branch_texts(self, node: int) -> list[str]:
        return [text.replace("> ", ">  ") for text in super().branch_texts(node)]


class ModelTree(Model):
    """A tree with a linear equation in each leaf.

    Attributes:
        target: The name of the class.
        terms: The columns that the tree tests or the equations use.
        tree: Its `feature` indexes the terms. Its `value` is an intercept, and then a slope for
            each term or for none. Its `weight` counts rows.
        errors: Each node's root mean squared error before smoothing, of shape (nodes,).
        deviation: The standard deviation of the class.
        is_pruned, is_smoothed, has_slopes: How it was made.
        decimals: The number of decimals in the model's text.
    """

    target: str
    terms: tuple[Term, ...]
    tree: Tree
    errors: Floats
    deviation: float
    is_pruned: bool
    is_smoothed: bool
    has_slopes: bool
    decimals: int

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from stored fields, and check that they fit each other."""
        model = cls(**fields)
        tree, width = model.tree, len(model.terms)
        shapes = (len(tree), 1 + width * model.has_slopes), (len(tree),)
        if (tree.value.shape, model.errors.shape) != shapes or tree.feature.max() >= width:
            raise ValueError("the tree does not fit its terms")
        return model

    def predict(self, data: Dataset) -> Floats:
        """Return the value of each row in its leaf's equation, of shape (rows,)."""
        columns = term_matrix(self.terms, data)
        equations = self.tree.value[leaves_of(self.tree, self.terms, columns)]
        slopes = equations[:, 1:]
        return equations[:, 0] + (slopes * columns[:, : slopes.shape[1]]).sum(axis=1)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        """The number of each leaf's equation, by the leaf's node."""
        leaves = (node for node, _ in self.tree.walk() if self.tree.is_leaf[node])
        return {node: number for number, node in enumerate(leaves, 1)}

    def format_short(self, value: float) -> str:
        """Return a threshold or an error, which has a decimal less than a coefficient."""
        return format_number(value, max(self.decimals - 1, 0))

    def coverage(self, node: int) -> str:
        """Return a node's count of rows, and its error as a share of the class's deviation."""
        rows = f"{self.tree.weight[node]:.0f}"
        if not self.deviation:
            return rows
        return f"{rows}/{self.format_short(100 * self.errors[node] / self.deviation)}%"

    def _view(self, kind: type[TreeView], name: str) -> TreeView:
        def leaf_text(node: int) -> str:
            return f"{name}{self._numbers[node]} ({self.coverage(node)})"

        return kind(self.tree, leaf_text, "M5Tree", self.format_short)

    def tree_view(self) -> TreeView:
        """Return the tree, whose leaves name their equations."""
        return self._view(_GraphView, "LM ")

    def coefficients(self, node: int) -> dict[str, float]:
        """Return the slopes of a node's equation that are not 0, by the names of their terms."""
        slopes = self.tree.value[node, 1:]
        return {self.terms[i].name: float(slopes[i]) for i in slopes.nonzero()[0].tolist()}

    def equation(self, node: int) -> str:
        """Return a node's equation as text."""
        parts = [(slope, f" * {name} ") for name, slope in self.coefficients(node).items()]
        lines = [f"{self.target} = "]
        for value, end in [*parts, (self.tree.value[node, 0], "")]:
            sign = "- " if value < 0 else "+ "
            sign = sign.strip("+ ") if end and len(lines) == 1 else sign
            lines.append(f"\t{sign}{format_number(abs(value), self.decimals)}{end}")
        return "\n".join(lines)

    def details(self) -> dict[str, Any]:
        """Return for JSON each leaf's conditions, count of rows and equation."""
        view, tree, paths = TreeView(self.tree, str), self.tree, {0: list[str]()}
        for node, condition in sorted(view.conditions().items()):
            parent = int(tree.parent[node])
            paths[node] = [*paths[parent], f"{view.split_text(parent)} {condition}"]
        leaves = [
            {
                "conditions": paths[node],
                "rows": int(tree.weight[node]),
                "coefficients": self.coefficients(node),
                "intercept": float(tree.value[node, 0]),
            }
            for node in self._numbers
        ]
        return {"leaves": leaves}

    @property
    def title(self) -> str:
        """The start of the text, such as "M5 pruned model"."""
        kind = "model" if self.has_slopes else "regression"
        return f"M5 {'pruned' if self.is_pruned else 'unpruned'} {kind}"

    def __str__(self) -> str:
        smoothed = "(using smoothed linear models)\n" if self.is_smoothed else ""
        tree = self._view(_TextView, "LM").text(" : ", " : ")
        tree = "\n" + tree if len(self.tree) > 1 else tree.removeprefix(" : ")
        parts = [f"LM num: {n}\n{self.equation(node)}" for node, n in self._numbers.items()]
        return "\n\n".join(
            [f"{self.title} tree:\n{smoothed}{tree}", *parts, f"Number of Rules : {len(parts)}"]
        )


class _GraphView(TreeView):
    """Weka's graph has no space before a threshold, nor after the name of a split."""

    def branch_texts(self, node: int) -> list[str]:
        return [text.replace(" ", "") for text in super().branch_texts(node)]

    def dot(self, after_split: str = "") -> str:
        return super().dot(after_split)


def leaves_of(tree: Tree, terms: Sequence[Term], columns: Floats) -> np.ndarray:
    """Return the leaf of each row of `columns`, which has the shape (rows, terms)."""
    if len(tree) == 1:
        return np.zeros(len(columns), dtype=np.intp)
    attributes = tuple(Attribute(term.name) for term in terms)
    return tree.route(Dataset("", attributes, columns, np.ones(len(columns)), None)).nodes


def ordered_terms(data: Dataset) -> Terms:
    """Return each number, and for k labels in the order of their mean class, k - 1 indicators."""
    require_room(data, [attribute for attribute in data.predictors if attribute.is_nominal])
    keys, orders = [], {}
    for index, attribute in zip(data.predictor_places, data.predictors, strict=True):
        if not attribute.is_nominal:
            keys.append((index, NUMBER))
        elif (count := len(attribute.labels)) > 1:
            codes = data.column(index).astype(np.intp)
            sums = (np.bincount(codes, w, count) for w in (data.weights * data.y, data.weights))
            orders[index] = order_by_mean(*sums)
            keys += [(index, position) for position in range(1, count)]
    owners, labels = np.array(keys, dtype=np.intp).reshape(-1, 2).T
    zeros = np.zeros(len(keys))  # Missing values are filled before, so no mean is ever used.
    return Terms(data.attributes, owners, labels, np.ones_like(owners), zeros, zeros, orders)


class M5Base(Learner):
    """The options of Weka's M5 learners, and the tree that they give."""

    targets = {"numeric"}
    handles = {"nominal", "weights"}
    unsupported_flags = {"-kuenzel-et-al-split-selection": "splits that are chosen by regressions"}

    unpruned: bool = option("-N", "Do not prune.", default=False)
    unsmoothed: bool = option("-U", "Do not mix in the equations above a leaf.", default=False)
    regression_tree: bool = option("-R", "Give each leaf a number, not an equation.", default=False)
    min_rows: float = option("-M", "The fewest rows that may be split.", default=4.0, minimum=0)
    decimals: int = option(
        "-num-decimal-places", "Decimals in the model's text.", default=4, minimum=0, maximum=340
    )

    def model_tree(self, data: Dataset, terms: Terms, columns: Floats) -> ModelTree:
        """Return the tree of `data`, in which the `terms` have the values `columns` (p, rows)."""
        recipe = Recipe(
            prunes=not self.unpruned,
            smooths=not self.unsmoothed,
            has_slopes=not self.regression_tree,
            least_rows=self.min_rows,
            as_weka=self.as_weka,
        )
        attributes = [Attribute(name) for name in terms.names]
        fitted = fit_tree(attributes, columns, data.y, data.weights, recipe)
        tree, needed = _on_needed_columns(fitted, recipe.has_slopes)
        shifted = data.y - data.y[0]
        return ModelTree(
            target=data.target.name,
            terms=tuple(terms.take(needed)),
            tree=tree,
            errors=fitted.errors,
            deviation=root_mean_square(shifted - shifted.mean(), np.ones(len(data))),
            is_pruned=recipe.prunes,
            is_smoothed=recipe.smooths,
            has_slopes=recipe.has_slopes,
            decimals=self.decimals,
        )


def _on_needed_columns(fitted: Fitted, has_slopes: bool) -> tuple[Tree, np.ndarray]:
    """Return the tree with only the columns that it tests or has slopes for, and their indices."""
    tree = fitted.tree
    needed = np.flatnonzero(np.bincount(np.r_[tree.columns, fitted.used]))
    value = np.zeros((len(tree), 1 + len(needed) * has_slopes))
    value[:, np.r_[0, 1 + needed.searchsorted(fitted.used)]] = tree.value
    feature = np.where(tree.is_leaf, -1, needed.searchsorted(tree.feature))
    return tree.changed(feature=feature, value=value), needed


@register
class M5P(M5Base):
    """A tree with a linear regression in each leaf."""

    weka_name = "weka.classifiers.trees.M5P"
    ignored_flags = {"-L": 0}

    def fit(self, data: Dataset) -> ModelTree:
        """Return the model tree of the rows of `data` that have weight."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        terms = ordered_terms(data)
        return self.model_tree(data, terms, term_matrix(terms, data).T)
