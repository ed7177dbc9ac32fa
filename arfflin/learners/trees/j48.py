"""Weka's J48, which is release 8 of C4.5 (Quinlan, 1993 and 1996)."""

from typing import Any

from arfflin import Dataset, Floats, Model, Tree, TreeView, UsageError, option, register
from arfflin.learners.trees.c45.learner import C45Learner, leaf_text, threshold_format
from arfflin.learners.trees.c45.nodes import Nodes
from arfflin.learners.trees.c45.pruning import Pruner, collapse, prune_on_held_out


class _J48View(TreeView):
    def escaped(self, text: str) -> str:
        return super().escaped(text).replace("'", "\\'").replace("%", "\\%")


class J48Model(Model):
    """A decision tree whose values are the probabilities of the classes.

    Attributes:
        labels: The class labels.
        counts: The training weight of each class at each node, of shape (nodes, classes).
        in_full: Whether thresholds are printed with all their digits.
    """

    tree: Tree
    labels: tuple[str, ...]
    counts: Floats
    is_pruned: bool
    in_full: bool

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes)."""
        return self.tree.predict(data)

    def tree_view(self) -> TreeView:
        """Return the tree in Weka's words."""
        return _J48View(self.tree, self._leaf_text, "J48Tree", threshold_format(self.in_full))

    def _leaf_text(self, node: int) -> str:
        return leaf_text(self.labels, self.counts[node], self.tree.value[node])

    def details(self) -> dict[str, Any]:
        """Return the tree's size, and its nodes in the printed order, for JSON."""
        tree, view = self.tree, self.tree_view()
        numbers = {node: number for number, (node, _) in enumerate(tree.walk())}
        conditions = view.conditions()
        nodes = [
            {
                "parent": numbers.get(int(tree.parent[node])),
                "condition": conditions.get(node),
                "attribute": None if tree.is_leaf[node] else view.split_text(node),
                "counts": self.counts[node].tolist(),
            }
            for node in numbers
        ]
        return {"leaves": int(tree.is_leaf.sum()), "size": len(tree), "nodes": nodes}

    def __str__(self) -> str:
        title = f"J48 {'pruned' if self.is_pruned else 'unpruned'} tree\n{'-' * 18}\n"
        lines = ("\n" if len(self.tree) > 1 else "") + self.tree_view().text()
        leaves = f"Number of Leaves  : \t{self.tree.is_leaf.sum()}"
        return f"{title}{lines}\n\n{leaves}\n\nSize of the tree : \t{len(self.tree)}\n"


@register
class J48(C45Learner):
    """Quinlan's C4.5 decision tree, with pruning."""

    weka_name = "weka.classifiers.trees.J48"
    ignored_flags = {"-L": 0}
    # Rows without a class still offer their values as thresholds.
    handles = C45Learner.handles | {"unlabelled"}

    laplace: bool = option(
        "-A", "Apply Laplace smoothing to the predicted probabilities.", default=False
    )
    raising: bool = option(
        "-S",
        "Do not use subtree raising, which replaces a subtree by its largest branch.",
        default=True,
    )
    collapse: bool = option(
        "-O", "Do not collapse subtrees that fail to reduce the training error.", default=True
    )

    def validate(self) -> None:
        """Also refuse -S where nothing is pruned."""
        super().validate()
        if self.unpruned and not self.raising:
            raise UsageError("-S has no effect with -U; leave it out")

    def fit(self, data: Dataset) -> J48Model:
        """Return the tree of `data`."""
        growing, held_out = self._roots(data)
        nodes = Nodes(self._splitter(data), growing)
        nodes.grow(growing)
        if self.reduced_error:
            prune_on_held_out(nodes, held_out)
        else:
            if self.collapse:
                collapse(nodes)
            if not self.unpruned:
                Pruner(nodes, self.confidence, self.raising).prune(growing)
        tree, counts = nodes.finish(self.laplace)
        return J48Model(
            tree=tree,
            labels=data.target.labels,
            counts=counts,
            is_pruned=not self.unpruned,
            in_full=self._prints_in_full(nodes.splitter),
        )
