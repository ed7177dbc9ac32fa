"""Weka's M5Rules: the rule sets of Holmes, Hall and Frank (1999), from model trees."""

from typing import Any, Self

import numpy as np

from arfflin import Dataset, Floats, Model, Tree, register
from arfflin.learners.trees.m5.model import ModelTree
from arfflin.learners.trees.m5p import M5Base, prepared


class ModelRules(Model):
    """A list of rules, of which the first that covers a row predicts it.

    Attributes:
        trees: For each rule, its path through a tree. The last is a lone leaf, which covers all.
        leaves: The node at the end of each path.
    """

    trees: tuple[ModelTree, ...]
    leaves: tuple[int, ...]

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from stored fields, and check that some rule covers every row."""
        model = cls(**fields)
        if not all(leaf in tree.numbers for tree, leaf in model._rules):
            raise ValueError("a rule does not end in a leaf")
        if not model.trees or len(model.trees[-1].tree) > 1:
            raise ValueError("the last rule has a condition")
        return model

    @property
    def _rules(self) -> list[tuple[ModelTree, int]]:
        return list(zip(self.trees, self.leaves, strict=True))

    def predict(self, data: Dataset) -> Floats:
        """Return the value of each row in its rule's equation, of shape (rows,)."""
        predicted, rows = np.zeros(len(data)), np.arange(len(data))
        for tree, leaf in self._rules:
            reached, predicted[rows] = tree.apply(data.take(rows))
            if not len(rows := rows[reached != leaf]):
                break
        return predicted

    def details(self) -> dict[str, Any]:
        """Return for JSON each rule's conditions, count of rows and equation."""
        return {"rules": [tree.leaf_details(leaf) for tree, leaf in self._rules]}

    def __str__(self) -> str:
        first = self.trees[0]
        smoothed = "\n(using smoothed linear models) " if first.is_smoothed else ""
        parts = [f"{first.title} rules {smoothed}:\nNumber of Rules : {len(self.trees)}\n\n"]
        for number, (tree, leaf) in enumerate(self._rules, 1):
            tests = "".join(f"\t{text}\n" for text in tree.conditions(leaf, tree.format_short))
            start = f"Rule: {number}\nIF\n{tests}THEN\n" if tests else f"Rule: {number}\n"
            parts.append(f"{start}\n{tree.equation(leaf)} [{tree.coverage(leaf)}]\n\n")
        return "".join(parts)


def _path_to(model: ModelTree, leaf: int) -> tuple[ModelTree, int]:
    """Return `model` with all that branches off the way to `leaf` cut back, and the leaf there."""
    tree, node = model.tree, leaf
    is_above = np.zeros(len(tree), dtype=bool)
    while (node := tree.parent[node]) >= 0:
        is_above[node] = True
    kept = np.r_[0, 1 + np.flatnonzero(is_above[tree.parent[1:]])]
    path = Tree.of(
        model.attributes,
        parent=np.r_[-1, kept.searchsorted(tree.parent[kept[1:]])],
        feature=np.where(is_above, tree.feature, -1)[kept],
        threshold=tree.threshold[kept],
        weight=tree.weight[kept],
        value=tree.value[kept],
    )
    return model.changed(tree=path, errors=model.errors[kept]), int(kept.searchsorted(leaf))


@register
class M5Rules(M5Base):
    """A list of rules with linear models, each taken from the largest leaf of an M5 tree."""

    weka_name = "weka.classifiers.rules.M5Rules"

    def fit(self, data: Dataset) -> ModelRules:
        """Return the rules for the rows of `data` that have weight."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        terms, columns = prepared(data)
        rules = []
        while len(data):
            model = self.model_tree(data.target.name, terms, columns)
            largest = max(model.numbers, key=model.tree.weight.__getitem__)
            rules.append(rule := _path_to(model, largest))
            is_left = rule[0].apply(data)[0] != rule[1]
            data, columns = data.take(is_left), columns.take(is_left)
        trees, leaves = zip(*rules, strict=True)
        return ModelRules(trees=trees, leaves=leaves)
