"""The model of `M5P`, and its text."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Floats,
    Integers,
    Model,
    Term,
    Tree,
    TreeView,
    format_number,
    format_shortest,
)
from arfflin.linear.designs.terms import term_matrix


class _TextView(TreeView):
    """Weka aligns the two thresholds of a split in the text."""

    def branch_texts(self, node: int) -> list[str]:
        return [text.replace("> ", ">  ") for text in super().branch_texts(node)]


class _DotView(TreeView):
    """Weka's graph has no space before a threshold."""

    def branch_texts(self, node: int) -> list[str]:
        return [text.replace(" ", "") for text in super().branch_texts(node)]


class _View(TreeView):
    def dot(self, after_split: str = "") -> str:
        """Return the graph in Weka's wording."""
        view = _DotView(self.tree, self.leaf_text, self.name, self.format_threshold)
        return view.dot(after_split)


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
        return self.apply(data)[1]

    def apply(self, data: Dataset) -> tuple[Integers, Floats]:
        """Return each row's leaf and its value there, both of shape (rows,)."""
        columns = term_matrix(self.terms, data)
        leaves: Integers = np.zeros(len(data), dtype=np.intp)
        if len(self.tree) > 1:
            table = Dataset("", self.attributes, columns, data.weights, None)
            leaves = self.tree.route(table).nodes
        equations = self.tree.value[leaves]
        slopes = equations[:, 1:]
        return leaves, equations[:, 0] + (slopes * columns[:, : slopes.shape[1]]).sum(axis=1)

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        """The terms, as the numeric attributes that the tree sees."""
        return tuple(Attribute(term.name) for term in self.terms)

    @cached_property
    def numbers(self) -> dict[int, int]:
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
            return f"{name}{self.numbers[node]} ({self.coverage(node)})"

        return kind(self.tree, leaf_text, "M5Tree", self.format_short)

    def tree_view(self) -> TreeView:
        """Return the tree, whose leaves name their equations."""
        return self._view(_View, "LM ")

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
        return {"leaves": [self.leaf_details(node) for node in self.numbers]}

    def leaf_details(self, node: int) -> dict[str, Any]:
        """Return what `details` has for one leaf."""
        return {
            "conditions": self.conditions(node, format_shortest),
            "rows": int(self.tree.weight[node]),
            "coefficients": self.coefficients(node),
            "intercept": float(self.tree.value[node, 0]),
        }

    def conditions(self, node: int, format_threshold: Callable[[float], str]) -> list[str]:
        """Return the conditions on the way from the root to `node`."""
        view, texts = TreeView(self.tree, str, format_threshold=format_threshold), []
        while (parent := int(self.tree.parent[node])) >= 0:
            branch = view.branch_texts(parent)[self.tree.children(parent).index(node)]
            texts.append(f"{view.split_text(parent)} {branch}")
            node = parent
        return texts[::-1]

    @property
    def title(self) -> str:
        """The start of the text, such as "M5 pruned model"."""
        kind = "model" if self.has_slopes else "regression"
        return f"M5 {'pruned' if self.is_pruned else 'unpruned'} {kind}"

    def __str__(self) -> str:
        smoothed = "(using smoothed linear models)\n" if self.is_smoothed else ""
        tree = self._view(_TextView, "LM").text(" : ", " : ")
        tree = "\n" + tree if len(self.tree) > 1 else tree.removeprefix(" : ")
        parts = [f"LM num: {n}\n{self.equation(node)}" for node, n in self.numbers.items()]
        return "\n\n".join(
            [f"{self.title} tree:\n{smoothed}{tree}", *parts, f"Number of Rules : {len(parts)}"]
        )
