"""The rules for one class: adding them one by one, and then revising each in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arfflin import Integers
from arfflin.learners.rules.ripper.growing import Conditions, Grower
from arfflin.learners.rules.ripper.lengths import Coverage, Lengths
from arfflin.learners.trees.c45.numerics import TOLERANCE

SURPLUS_BITS = 64
"""No more rules are added once the description is this much longer than the shortest so far."""

Division = tuple[Integers, Integers, Integers]
"""Some rows in a new order, and those of them to grow on and to prune on."""


@dataclass(frozen=True)
class RuleSets:
    """Makes rule sets for the class of `grower`. `divide` draws random numbers at each call."""

    grower: Grower
    lengths: Lengths
    divide: Callable[[Integers], Division]

    def coverages(self, rules: Sequence[Conditions], rows: Integers) -> list[Coverage]:
        """Return what each rule is the first to cover of `rows`."""
        found = []
        for rule in rules:
            is_covered = self.grower.covers(rule, rows)
            covered, rows = rows[is_covered], rows[~is_covered]
            positives = float(self.grower.positives[covered].sum())
            negatives = float(self.grower.weights[covered].sum()) - positives
            found.append(Coverage(len(rule), positives, negatives))
        return found

    def uncovered(self, rules: Sequence[Conditions], rows: Integers) -> Integers:
        """Return the `rows` that no rule covers."""
        for rule in rules:
            rows = rows[~self.grower.covers(rule, rows)]
        return rows

    def _has_positives(self, rows: Integers) -> bool:
        return bool(self.grower.positives[rows].sum() > TOLERANCE)

    def extended(
        self, rules: list[Conditions], done: list[Coverage], rows: Integers, dealt: Integers | None
    ) -> tuple[list[Conditions], Integers]:
        """Add rules for the `rows` that those with the coverages `done` leave, while they pay.

        Returns all the rules, and the rows that remain. `dealt` is `rows` in the order in which to
        divide them first. Without it, the rows that remain are in the order of that division.
        """
        rules, done = [*rules], [*done]
        bits, least, keeps_order = 0.0, 0.0, dealt is not None
        while self._has_positives(rows):
            shuffled, growing, pruning = self.divide(rows if dealt is None else dealt)
            rule = self.grower.pruned(self.grower.grown((), growing), pruning, by_accuracy=False)
            [new] = self.coverages([rule], rows)
            bits += self.lengths.of_errors([*done, new]) - self.lengths.of_errors(done)
            least = min(least, bits := bits + self.lengths.of_rule(len(rule)))
            is_useless = new.positives < TOLERANCE or (self.lengths.drops_poor and new.is_poor)
            if is_useless or bits > least + SURPLUS_BITS:
                break
            rows = self.uncovered([rule], rows if keeps_order else shuffled)
            dealt, keeps_order = None, True
            rules.append(rule)
            done.append(new)
        return rules, rows

    def optimised(self, rules: list[Conditions], rows: Integers) -> list[Conditions]:
        """Revise each rule, cover what positives remain, and delete the rules that do not pay."""
        rules, done, left, dealt = [*rules], list[Coverage](), rows, rows
        for position, rule in enumerate(rules):
            if not self._has_positives(left):
                del rules[position]
                break
            shuffled, growing, pruning = self.divide(dealt)
            if is_covering := self.grower.covers(rule, left).any():
                later = rules[position + 1 :]
                rivals = [rule, *self._variants(rule, growing, self.uncovered(later, pruning))]
                bits = [self._bits(done, [rival, *later], left) for rival in rivals]
                rules[position] = rivals[bits.index(min(bits))]
            done += self.coverages([rules[position]], left)
            left = self.uncovered([rules[position]], left)
            dealt = left if is_covering else shuffled
        else:
            rules, _ = self.extended(rules, done, left, dealt)
        worthless = self.lengths.worthless(self.coverages(rules, rows), reversed(range(len(rules))))
        return [rule for index, rule in enumerate(rules) if index not in worthless]

    def _variants(self, rule: Conditions, growing: Integers, pruning: Integers) -> list[Conditions]:
        """Return the rule grown further, and a rule grown anew."""
        grown = (self.grower.grown(start, growing) for start in (rule, ()))
        return [self.grower.pruned(each, pruning, by_accuracy=True) for each in grown]

    def _bits(self, done: list[Coverage], rules: list[Conditions], rows: Integers) -> float:
        """Return the least length of a description in which `rules` follow those `done`."""
        bits = self.lengths.least([*done, *self.coverages(rules, rows)], len(done) + 1)
        return bits + self.lengths.of_rule(len(rules[0]))
