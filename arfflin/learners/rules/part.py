"""Weka's PART, after Frank and Witten (1998)."""

from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Integers, Model, Record, Tree, TreeView, UsageError, register
from arfflin.learners.rules.partial_tree import PartialTree
from arfflin.learners.trees.c45.bins import Parts
from arfflin.learners.trees.c45.learner import C45Learner, leaf_class, leaf_text, threshold_format
from arfflin.learners.trees.c45.numerics import TOLERANCE


class Rule(Record):
    """The way to one leaf of a tree, whose other branches end at once.

    Attributes:
        leaf: That leaf's index in `tree`.
        counts: The training weight of each class there, of shape (classes,).
    """

    tree: Tree
    leaf: int
    counts: Floats

    def coverage(self, data: Dataset, rows: Integers) -> Floats:
        """Return how much of each of `rows` the rule covers: a part, if it lacks a tested value."""
        return self.tree.reach(data, self.leaf, rows)

    def conditions(self, view: TreeView) -> list[str]:
        """Return the text of each test, from the root down, in the words of the tree's `view`."""
        return [
            f"{view.split_text(node)} {view.branch_texts(node)[branch]}"
            for node, branch, _ in self.tree.path(self.leaf)
        ]


class PartModel(Model):
    """A decision list: the first rule that covers a row predicts it.

    Attributes:
        labels: The class labels.
        in_full: Whether thresholds are printed with all their digits.
    """

    rules: tuple[Rule, ...]
    labels: tuple[str, ...]
    in_full: bool

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes)."""
        predicted = np.zeros((len(data), len(self.labels)))
        rows, remaining = np.arange(len(data)), np.ones(len(data))
        for rule in self.rules:
            shares = rule.coverage(data, rows)
            if len(covered := (shares > TOLERANCE).nonzero()[0]):
                votes = shares[covered, None] * rule.tree.value[rule.leaf]
                predicted[rows[covered]] += remaining[covered, None] * votes
                remaining[covered] *= 1 - shares[covered]
                rows, remaining = rows[remaining > TOLERANCE], remaining[remaining > TOLERANCE]
        return predicted

    def _view(self, tree: Tree) -> TreeView:
        return TreeView(tree, str, format_threshold=threshold_format(self.in_full))

    def _label(self, index: int) -> int:
        rule = self.rules[index]
        return leaf_class(rule.counts, rule.tree.value[rule.leaf])

    def details(self) -> dict[str, Any]:
        """Return each rule's conditions, class and class weights for JSON."""
        rules = [
            {
                "conditions": rule.conditions(self._view(rule.tree)),
                "label": self.labels[self._label(index)],
                "counts": rule.counts.tolist(),
            }
            for index, rule in enumerate(self.rules)
        ]
        return {"rules": rules}

    def __str__(self) -> str:
        texts = [
            " AND\n".join(rule.conditions(self._view(rule.tree)))
            + f": {leaf_text(self.labels, rule.counts, rule.tree.value[rule.leaf])}"
            for rule in self.rules
        ]
        title, count = f"PART decision list\n{'-' * 18}", f"Number of Rules  : \t{len(texts)}\n"
        return "\n\n".join([title, *texts, count])


@register
class PART(C45Learner):
    """A list of rules, each taken from the largest leaf of a partial C4.5 tree."""

    weka_name = "weka.classifiers.rules.PART"

    def validate(self) -> None:
        """Also refuse -M 0, with which rows that lack values are cut into ever smaller parts."""
        super().validate()
        if not self.leaf_size:
            raise UsageError("leaf_size (-M) must be at least 1 for PART")

    def fit(self, data: Dataset) -> PartModel:
        """Make a rule and set aside what it covers, until no row of `data` is left."""
        splitter, (growing, held_out), rules = self._splitter(data), self._roots(data), []
        while len(growing.rows):
            partial = PartialTree(self, splitter, growing, held_out)
            tree, leaf, counts = partial.rule()
            rules.append(rule := Rule(tree=tree, leaf=leaf, counts=counts))
            growing, held_out = _uncovered(rule, data, growing), _uncovered(rule, data, held_out)
        return PartModel(
            rules=tuple(rules), labels=data.target.labels, in_full=self._prints_in_full(splitter)
        )


def _uncovered(rule: Rule, data: Dataset, parts: Parts) -> Parts:
    if not len(parts.rows):
        return parts
    rest = 1 - rule.coverage(data, parts.rows)
    return parts._replace(weights=parts.weights * rest).take(rest > TOLERANCE)
