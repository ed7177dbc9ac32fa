"""The sums of some splits' branches, taken row by row in Weka's order.

In a small node several columns often part the rows equally well, and a subtree is often exactly as
good as a leaf. Weka lets rounding decide those, so its tree needs sums that round as its own do.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arfflin import Floats, Integers
from arfflin.learners.trees.c45.bins import Parts, RankedValues
from arfflin.learners.trees.c45.numerics import ranges
from arfflin.learners.trees.c45.splits import NodeSplits

Terms = Callable[[Parts, Floats | float], Floats]
"""What some parts, or these shares of them, add to each sum, of shape (sums, parts)."""


class BranchSums(NamedTuple):
    """All the branches of some splits, in order.

    Attributes:
        sums: Of shape (sums, branches). The rows that lack a value are shared among the branches.
        whole: Those of each split's rows, of shape (sums, splits).
        owners, shares: Each branch's split, and its share of the known values: (branches,).
    """

    sums: Floats
    whole: Floats
    owners: Integers
    shares: Floats


def sum_by(groups: Integers, terms: Floats, count: int = 0) -> Floats:
    """Return the sums (sums, groups) of `terms` (sums, n), which are added from left to right."""
    return np.array([np.bincount(groups, row, count) for row in terms], dtype=float)


def branch_sums(
    bins: RankedValues,
    parts: Parts,
    splits: NodeSplits,
    terms_of: Terms,
    weight_of: Callable[[Floats], Floats],
) -> BranchSums:
    """Return the sums of `splits`, of which a node may have several. `weight_of` reads sums."""
    labels = bins.label_counts[splits.features]
    widths, sizes = np.where(labels > 0, labels, 2), np.bincount(parts.nodes)
    firsts, owners = widths.cumsum() - widths, np.arange(len(labels)).repeat(widths)
    chosen = ranges((sizes.cumsum() - sizes)[splits.nodes], sizes[splits.nodes])
    parts = parts.take(parts.nodes.argsort(kind="stable")[chosen])
    parts = parts._replace(nodes=np.arange(len(labels)).repeat(sizes[splits.nodes]))
    values = bins.values_at(parts.rows, splits.features[parts.nodes])
    order = values.argsort(kind="stable")  # Missing values come last.
    count = np.count_nonzero(~np.isnan(values))
    known, missing, values = (
        parts.take(order[:count]),
        parts.take(order[count:]),
        values[order[:count]],
    )

    # A threshold's second branch begins with all the rows, and gives some up to the first.
    is_cut, terms, first = labels[known.nodes] == 0, terms_of(known, 1), firsts[known.nodes]
    is_moved = is_cut & (values <= splits.thresholds[known.nodes])
    branches = first + np.where(is_cut, 1, values).astype(np.intp)
    whole = sum_by(owners, sum_by(branches, terms, len(owners)))
    branches = np.r_[branches, first[is_moved], first[is_moved] + 1]
    sums = sum_by(branches, np.c_[terms, terms[:, is_moved], -terms[:, is_moved]], len(owners))
    shares = weight_of(sums) / np.bincount(owners, weight_of(sums))[owners]

    copies = missing.take(np.arange(len(missing.rows)).repeat(widths[missing.nodes]))
    branches = ranges(firsts[missing.nodes], widths[missing.nodes])
    sums = sum_by(np.r_[: len(owners), branches], np.c_[sums, terms_of(copies, shares[branches])])
    whole = sum_by(np.r_[: len(labels), missing.nodes], np.c_[whole, terms_of(missing, 1)])
    return BranchSums(sums, whole, owners, shares)
