"""The model of CART, which is scikit-learn's tree as a `Tree` in the units of the data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats, Integers, require_array
from arfflin.common.text import format_shortest, format_statistic
from arfflin.core.training import training_of
from arfflin.core.tree import Tree
from arfflin.core.tree_view import TreeView
from arfflin.data.dataset import Dataset
from arfflin.data.transform import apply_all
from arfflin.scikit_models.conditioning import Conditioning
from arfflin.scikit_models.described_model import DescribedModel
from arfflin.storage.cart_arrays import cart_fields

MAX_PRINTED_DEPTH = 8


@dataclass(frozen=True, kw_only=True)
class _CartView(TreeView):
    """Rounding has moved each threshold a little, so `cut` gives the number to show for a split."""

    cut: Callable[[int], float]

    def branch_texts(self, node: int) -> list[str]:
        cut = self.cut(node)
        signs = ("<=", ">") if cut <= self.tree.threshold[node] else ("<", ">=")
        return [f"{sign} {format_shortest(cut)}" for sign in signs]


class CartModel(DescribedModel):
    """One tree with binary splits."""

    tree: Tree
    """Its features index the predictors, and its weights count rows, or are 0 if unknown."""
    margins: Floats
    """How far single precision may have moved each threshold, of shape (nodes,)."""

    @classmethod
    def of(cls, estimator: Any, conditioning: Conditioning, **fields: Any) -> Self:
        """Copy the tree out of a fitted pipeline of a scaler and a decision tree."""
        scaler, nodes = estimator[0], estimator[-1].tree_
        arrays = {
            "feature": nodes.feature,
            "threshold": nodes.threshold,
            "children": np.column_stack([nodes.children_left, nodes.children_right]),
            "value": conditioning.outputs(nodes.value[:, 0]),
        }
        rows = nodes.n_node_samples.astype(float)
        own = cart_fields(arrays, rows, scaler.mean_, scaler.scale_, lambda _, tree: Tree(**tree))
        tree, margins = own["tree"], own["margins"]
        if conditioning.knots:
            low, threshold, high = (
                conditioning.thresholds(tree.feature, tree.threshold + side * margins)
                for side in (-1, 0, 1)
            )
            tree = tree.changed(threshold=threshold)
            margins = np.minimum(threshold - low, high - threshold)
        return cls(**fields, tree=tree, margins=margins)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from stored fields, and check them, since a file may hold anything."""
        model = cls(**fields)
        require_array(model.margins, "f", len(model.tree))
        require_array(model.tree.value, "f", None, max(len(model.class_indices()), 1))
        return model

    def predict(self, data: Dataset) -> Floats:
        """Return numbers of shape (rows,), or probabilities of shape (rows, labels)."""
        self._require_fitting(data)
        predicted = self.tree.predict(Dataset("", data.predictors, data.X, data.weights, None))
        if not self.classes:
            return predicted[:, 0]
        probabilities = np.zeros((len(data), len(data.target.labels)))
        probabilities[:, self.classes] = predicted
        return probabilities

    def _require_fitting(self, data: Dataset) -> None:
        self.require_fitting(data, self.tree.feature.max() < len(data.predictors))

    def tree_view(self) -> TreeView | None:
        """Return the tree, with the names that the training columns have after preparation."""
        if (training := training_of(self)) is None:
            return None
        attributes, target = training.schema.attributes, training.schema.target_index
        header = Dataset("", attributes, np.zeros((0, len(attributes))), np.zeros(0), target)
        header = apply_all(training.preparation, header)

        def leaf_text(node: int) -> str:
            rows = self.tree.weight[node]
            return self._prediction(header, node, 5) + (f" ({rows:.0f})" if rows else "")

        return self._view(header, leaf_text, self._shortest_cut)

    def _view(
        self, data: Dataset, leaf_text: Callable[[int], str], cut: Callable[[int], float]
    ) -> TreeView:
        self._require_fitting(data)
        named = tuple(data.predictors[index] for index in self.tree.columns.tolist())
        return _CartView(self.tree.changed(attributes=named), leaf_text, "CART", cut=cut)

    def _prediction(self, data: Dataset, node: int, digits: int) -> str:
        values = self.tree.value[node]
        if self.classes:
            return data.target.labels[self.classes[values.argmax()]]
        return format_statistic(values[0], digits)

    def _shortest_cut(self, node: int) -> float:
        """Return the number with the fewest digits that is within a threshold's margin."""
        exact = float(self.tree.threshold[node])
        rounded = (0.0, *(float(f"{exact:.{digits}g}") for digits in range(1, 18)))
        return next((cut for cut in rounded if abs(cut - exact) <= self.margins[node]), exact)

    def outline(self, data: Dataset) -> str:
        """Return the top of the tree as text. Each threshold is a midpoint in the rows `data`."""
        tree, X, cuts = self.tree, data.X, dict[int, float]()
        kind = "class" if self.classes else "value"
        view = self._view(
            data, lambda n: f"{kind}: {self._prediction(data, n, 8)}", cuts.__getitem__
        )

        def lines(node: int, rows: Integers, depth: int) -> Iterator[str]:
            indent = "|   " * depth + "|--- "
            if tree.is_leaf[node]:
                yield indent + view.leaf_text(node)
            elif depth > MAX_PRINTED_DEPTH:
                yield f"{indent}a further branch, of {len(rows):,} rows"
            else:
                values = X[rows, tree.feature[node]]
                is_left = values <= tree.threshold[node]
                cuts[node] = _midpoint(values[is_left].max(), values[~is_left].min())
                branches = tree.children(node), view.branch_texts(node), (is_left, ~is_left)
                for child, text, is_own in zip(*branches, strict=True):
                    sign, number = text.split()
                    yield f"{indent}{view.split_text(node)} {sign:2} {number}"
                    yield from lines(child, rows[is_own], depth + 1)

        return "\n".join(lines(0, np.arange(len(X)), 0))


def _midpoint(low: float, high: float) -> float:
    """Return the midpoint without the noise in its last bits, as 0.15 for 0.1 and 0.2."""
    exact = low / 2 + high / 2
    tidy = round(float(exact), 14 - int(np.floor(np.log10(max(abs(low), abs(high))))))
    return tidy if low < tidy < high else exact
