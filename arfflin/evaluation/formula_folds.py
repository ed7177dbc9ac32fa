"""Whether every fold would learn the same formula, whose columns can then be built only once."""

from functools import partial

import numpy as np

from arfflin.common.arrays import Integers, Mask
from arfflin.core.formulas import AppliedFormula, formula_gaps, plan_for
from arfflin.core.incomplete import Incomplete
from arfflin.core.learner import Learner, check_rows, incomplete_rule, screen
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.formula.design import FittedFormula, counted_rows
from arfflin.formula.variables import Factor


def shared_formula(learner: Learner, rows: Rows, splits: Splits) -> AppliedFormula | None:
    """Return the learner's own formula as fitted to all `rows`, if it serves for every fold."""
    if plan_for(learner.option_values()["formula"], rows.header).learns_values:
        return None
    if isinstance(rows, Dataset):  # Tuning may have screened them for another formula.
        check_rows(learner, rows := screen(learner, rows))
    kept, rule = rows, incomplete_rule(learner)
    if rule is not Incomplete.KEEP:
        if not (gaps := formula_gaps(learner, rows)).is_alike_in_folds(rule, splits):
            return None
        kept = gaps.training_rows(rule)
    applied = AppliedFormula.of(learner, rows, kept)
    if applied.formula.subtracts_offset:  # Predictions then need the raw rows.
        return None
    return applied if _is_same_in_folds(applied.formula, kept, splits) else None


def _is_same_in_folds(formula: FittedFormula, rows: Rows, splits: Splits) -> bool:
    """Tell whether `formula`, as fitted to all `rows`, gives the columns that each fold's would.

    It must have learned no more than labels and means. So every fold has to train on all the
    labels, and no row may need a mean.
    """
    factors = [variable for variable in formula.variables.values() if isinstance(variable, Factor)]
    if factors and not (splits.is_partition or splits.is_forward):
        return False
    if not (factors or formula.means):
        return True
    work = partial(_scan, formula, factors)
    lacks, pairs = zip(*rows.map_blocks(work, splits.groups, what="scanning"), strict=True)
    return not any(lacks) and all(
        _is_always_trained(np.hstack(blocks), len(factor.labels), splits).all()
        for factor, blocks in zip(factors, zip(*pairs, strict=True), strict=True)
    )


def _scan(
    formula: FittedFormula, factors: list[Factor], block: Dataset, groups: Integers
) -> tuple[bool, list[Integers]]:
    """Return whether any row needs a mean, and each factor's `_label_groups`."""
    lacks = any(formula.variables[index].is_missing(block).any() for index in formula.means)
    return lacks, [_label_groups(factor, block, groups) for factor in factors]


def _label_groups(factor: Factor, block: Dataset, groups: Integers) -> Integers:
    """Return each pair of a label and a group that some counted row has, of shape (2, pairs)."""
    codes, count = factor.codes(block), int(groups.max(initial=0)) + 1
    known = counted_rows(block) & ~np.isnan(codes)
    return np.array(np.divmod(np.unique(codes[known].astype(int) * count + groups[known]), count))


def _is_always_trained(pairs: Integers, count: int, splits: Splits) -> Mask:
    """Return whether each of `count` labels is in every training set, by its `_label_groups`."""
    labels, groups = np.unique(pairs, axis=1)
    is_untested = np.bincount(labels[groups == len(splits)], minlength=count) > 0
    is_spread = np.bincount(labels, minlength=count) > 1
    return is_untested | (is_spread & splits.is_partition)
