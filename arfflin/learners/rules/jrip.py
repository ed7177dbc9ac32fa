"""Weka's JRip, which is RIPPER (Cohen, 1995)."""

from functools import partial

import numpy as np

from arfflin import (
    CrossValidation,
    Dataset,
    Integers,
    JavaRandom,
    Learner,
    Tree,
    TreeView,
    format_number,
    full_precision,
    option,
    random_for_rows,
    register,
)
from arfflin.learners.rules.part import PartModel, Rule
from arfflin.learners.rules.ripper.growing import AT_LEAST, EQUAL, Conditions, Grower, simplified
from arfflin.learners.rules.ripper.lengths import Lengths
from arfflin.learners.rules.ripper.rule_set import Division, RuleSets
from arfflin.learners.trees.c45.bins import RankedValues
from arfflin.numerics.sorting import quicksort_order


class _View(TreeView):
    def branch_texts(self, node: int) -> list[str]:
        texts = super().branch_texts(node)
        if not self.tree.attribute(node).is_nominal:
            texts[1] = (
                f">= {self.format_threshold(np.nextafter(self.tree.threshold[node], np.inf))}"
            )
        return texts


class JRipModel(PartModel):
    """A decision list in which a missing value fails a test.

    Attributes:
        target: The name of the class.
        classes: The label that each rule was made for, of shape (rules,).
    """

    target: str
    classes: Integers

    def _view(self, tree: Tree) -> TreeView:
        shown = full_precision if self.in_full else partial(format_number, decimals=6)
        return _View(tree, str, format_threshold=shown)

    def _label(self, index: int) -> int:
        return int(self.classes[index])

    def __str__(self) -> str:
        lines = []
        for index, rule in enumerate(self.rules):
            tests = " and ".join(f"({text})" for text in rule.conditions(self._view(rule.tree)))
            label, weight = self._label(index), rule.counts.sum()
            counts = "/".join(map(full_precision, [weight, weight - rule.counts[label]]))
            lines.append(f"{tests} => {self.target}={self.labels[label]} ({counts})\n")
        return f"JRIP rules:\n{'=' * 11}\n\n{''.join(lines)}\nNumber of Rules : {len(lines)}\n"


@register
class JRip(Learner):
    """Cohen's RIPPER: short rules for each class in turn, from the rarest on."""

    weka_name = "weka.classifiers.rules.JRip"
    targets = {"nominal"}
    handles = {"nominal", "missing", "weights"}
    ignored_flags = {"-D": 0}
    exemptions = {"units": "as in Weka, the text of a row goes into the seed of its random folds"}

    pruning_folds: int = option(
        "-F", "The number of folds, of which one is held out for pruning.", default=3, minimum=2
    )
    least_weight: float = option(
        "-N", "The least weight of its own class that a rule covers.", default=2.0, minimum=0
    )
    optimisations: int = option("-O", "How often the rules are revised.", default=2, minimum=0)
    seed: int = option("-S", "The random seed.", default=1)
    checks_errors: bool = option(
        "-E", "Do not stop at a rule that is wrong half the time.", default=True
    )
    unpruned: bool = option("-P", "Neither prune nor revise the rules.", default=False)

    def fit(self, data: Dataset) -> JRipModel:
        """Return rules for each class but the commonest, which gets the rows that are left."""
        random, bins = random_for_rows(data, self.seed), RankedValues.of(data)
        counts = np.bincount(data.y, data.weights, len(data.target.labels))
        shuffled = JavaRandom(random.integer()).shuffle(len(counts))  # It decides ties.
        order = shuffled[quicksort_order(counts[shuffled].tolist())]
        divide = partial(self._divided, data, order.argsort()[data.y], random)
        rows: Integers = np.arange(len(data))
        rules, classes, possible = list[Rule](), list[int](), _condition_count(bins)
        for rank, label in enumerate(order[:-1].tolist()):
            grower = Grower(bins, data.y == label, self.least_weight)
            if not (positives := grower.positives[rows].sum()):
                continue
            weights = float(positives), float(data.weights[rows].sum() - positives)
            expected = float(counts[label] / counts[order[rank:]].sum())
            lengths = Lengths(*weights, possible, expected, self.checks_errors)
            found, left = self._rule_set(RuleSets(grower, lengths, divide), rows)
            for conditions in found:
                is_covered = grower.covers(conditions, rows)
                rules.append(_rule(simplified(conditions), data, rows[is_covered], label))
                rows = rows[~is_covered]
            rows, classes = left, classes + [label] * len(found)
        return JRipModel(
            rules=(*rules, _rule((), data, rows, order[-1])),
            labels=data.target.labels,
            in_full=not self.as_weka and _has_fine_values(bins),
            target=data.target.name,
            classes=np.array([*classes, order[-1]], dtype=np.intp),
        )

    def _rule_set(self, sets: RuleSets, rows: Integers) -> tuple[list[Conditions], Integers]:
        """Return one class's rules, and the rows that they leave."""
        rules, left = sets.extended([], [], rows, None)
        for _ in range(0 if self.unpruned else self.optimisations):
            rules = sets.optimised(rules, rows)
            left = sets.uncovered(rules, rows)
        return rules, left

    def _divided(
        self, data: Dataset, ranks: Integers, random: JavaRandom, rows: Integers
    ) -> Division:
        """Shuffle each class's `rows`, in the order of `ranks`; deal them; hold out the last."""
        if self.unpruned:
            return rows, rows, rows[:0]
        if data.dependence:
            classes = data.select([data.class_index]).take(rows)
            if folds := CrossValidation.inner_splits(self.pruning_folds, classes, random.integer()):
                held_out = folds.tests[len(folds) - 1]
                return rows, np.delete(rows, held_out), rows[held_out]
        own = ranks[rows]
        bags = np.split(rows[own.argsort(kind="stable")], np.bincount(own).cumsum()[:-1])
        rows = np.concatenate([bag[random.shuffle(len(bag))] for bag in bags if len(bag)])
        rows = np.concatenate([rows[at :: self.pruning_folds] for at in range(self.pruning_folds)])
        cut = len(rows) * (self.pruning_folds - 1) // self.pruning_folds
        return rows, rows[:cut], rows[cut:]


def _has_fine_values(bins: RankedValues) -> bool:
    """Tell whether some column is so small that six decimals would not show its thresholds."""
    sizes = np.fmax.reduceat(np.abs(bins.value), bins.offsets[:-1])
    return bool(((sizes > 0) & (sizes < 1e-4)).any())


def _condition_count(bins: RankedValues) -> float:
    """Return how many conditions there are: one for each label, and two for each number."""
    numbers = ~np.isnan(bins.value[bins.offsets[bins.nominal_count] :])
    return float(bins.label_counts[bins.features].sum() + 2 * numbers.sum())


def _rule(conditions: Conditions, data: Dataset, rows: Integers, label: int) -> Rule:
    """Return a rule for `label` that covers `rows`, as the one long branch of a tree."""
    size, leaf = 2 * len(conditions) + 1, 0
    parent, feature, threshold = np.full(size, -1), np.full(size, -1), np.zeros(size)
    label_sets = []
    for first, (column, value, relation) in zip(range(1, size, 2), conditions, strict=True):
        parent[first : first + 2], feature[leaf] = leaf, column
        threshold[leaf] = np.nextafter(value, -np.inf) if relation == AT_LEAST else value
        label_sets += [(leaf, int(value))] * (relation == EQUAL)
        leaf = first + (relation == AT_LEAST)
    counts = np.bincount(data.y[rows], data.weights[rows], len(data.target.labels)).astype(float)
    shares = counts / counts.sum() if counts.any() else np.arange(len(counts)) == label
    is_off_the_way = (feature < 0) & (np.arange(size) != leaf)  # Missing values go there.
    tree = Tree.of(
        data.attributes,
        parent=parent,
        feature=feature,
        threshold=threshold,
        label_sets=label_sets,
        weight=np.zeros(size),
        share=is_off_the_way,
        value=np.tile(shares, (size, 1)),
    )
    return Rule(tree=tree, leaf=leaf, counts=counts)
