"""The options, the training rows and the wording that J48 and PART have in common."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from arfflin import (
    CrossValidation,
    DataError,
    Dataset,
    Floats,
    Learner,
    UsageError,
    format_number,
    full_precision,
    option,
    pluralize,
)
from arfflin.learners.trees.c45.bins import Parts, RankedValues
from arfflin.learners.trees.c45.numerics import TOLERANCE, majority
from arfflin.learners.trees.c45.splits import Rules, Splitter


class C45Learner(Learner):
    """A learner that grows C4.5's trees."""

    targets = {"nominal"}
    handles = {"nominal", "missing", "weights"}

    unpruned: bool = option("-U", "Do not prune the tree.", default=False)
    reduced_error: bool = option(
        "-R", "Use reduced-error pruning, which measures errors on held-out rows.", default=False
    )
    binary: bool = option(
        "-B",
        "Make binary splits on nominal attributes: one label against all the others.",
        default=False,
    )
    mdl_correction: bool = option(
        "-J",
        "Do not apply the MDL correction to the information gain of numeric splits.",
        default=True,
    )
    actual_thresholds: bool = option(
        "-doNotMakeSplitPointActualValue",
        "Put thresholds at midpoints instead of at values that occur in the data.",
        default=True,
    )
    confidence: float = option(
        "-C", "The confidence factor for pruning. Smaller values prune more.", default=0.25
    )
    leaf_size: int = option(
        "-M",
        "The minimum number of rows, by weight, in at least two branches of a split.",
        default=2,
        minimum=0,
    )
    pruning_folds: int = option(
        "-N",
        "The number of folds for reduced-error pruning (-R). One fold is held out.",
        default=3,
        minimum=2,
    )
    seed: int = option("-Q", "The random seed for reduced-error pruning (-R).", default=1)

    def validate(self) -> None:
        """Refuse an option of one way of pruning together with another way."""
        if not 0 < np.float32(np.clip(self.confidence, 0, 1)) < 1:
            raise UsageError(f"confidence (-C) must lie between 0 and 1, not {self.confidence:g}")
        if self.unpruned and self.reduced_error:
            raise UsageError("-U turns pruning off and -R chooses a way to prune; give only one")
        if self.confidence != 0.25 and (self.unpruned or self.reduced_error):
            raise UsageError(
                f"-C has no effect with {'-U' if self.unpruned else '-R'}; leave it out"
            )
        if self.pruning_folds != 3 and not self.reduced_error:
            raise UsageError("-N sets the folds of reduced-error pruning; add -R, or leave it out")

    def idle_options(self) -> set[str]:
        """Return the options of the ways of pruning that are not in use."""
        idle = set() if self.reduced_error else {"pruning_folds", "seed"}
        return idle | ({"confidence"} if self.unpruned or self.reduced_error else set())

    def _splitter(self, data: Dataset) -> Splitter:
        rules = Rules(
            self.leaf_size, self.binary, self.mdl_correction, self.actual_thresholds, self.as_weka
        )
        return Splitter(RankedValues.of(data), rules)

    def _roots(self, data: Dataset) -> tuple[Parts, Parts]:
        """Return the rows to grow on and those to prune on, which are none without -R."""
        rows = np.flatnonzero(data.y >= 0)
        parts, is_held_out = Parts(rows, np.zeros_like(rows), data.weights[rows]), rows < 0
        if self.reduced_error:
            if len(rows) < self.pruning_folds:
                cause = (
                    f"-R cannot make {self.pruning_folds} folds of {pluralize(len(rows), 'row')}"
                )
                raise DataError(f"{cause}; give a smaller -N, or leave out -R", data.source)
            classes = data.select([data.class_index]).take(rows)
            folds = CrossValidation.inner_splits(self.pruning_folds, classes, self.seed)
            assert folds is not None
            is_held_out[folds.tests[len(folds) - 1]] = True
        return parts.take(~is_held_out), parts.take(is_held_out)

    def _prints_in_full(self, splitter: Splitter) -> bool:
        """Tell whether thresholds get all their digits, as Weka gives them only with -B."""
        return self.binary or splitter.has_fine_columns


def threshold_format(in_full: bool) -> Callable[[float], str]:
    """Return the function that prints a threshold, with all its digits or with six decimals."""
    return full_precision if in_full else partial(format_number, decimals=6)


def leaf_class(counts: Floats, value: Floats) -> int:
    """Return a leaf's class, from its class weights and its probabilities, both (classes,)."""
    return int(majority(counts[None])[0] if counts.sum() > TOLERANCE else value.argmax())


def leaf_text(labels: tuple[str, ...], counts: Floats, value: Floats) -> str:
    """Return a leaf's class, its weight and any weight of other classes, as in "yes (5.0/1.0)"."""
    label, weight = leaf_class(counts, value), float(counts.sum())
    errors = weight - float(counts[label])
    shown = [weight, errors] if errors > TOLERANCE else [weight]
    text = "/".join(full_precision(math.floor(number * 100 + 0.5) / 100) for number in shown)
    return f"{labels[label]} ({text})"
