"""Which part of a tree to draw, and in what order."""

import heapq
from dataclasses import dataclass, field

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.core.tree import Tree

MAX_ENDS, MAX_DEPTH = 30, 6
"""A drawing has at most so many boxes without children, and so many levels below the root."""
WHOLE = 600, 60
"""The same limits for a drawing that has a page to itself, and scrolls."""
MAX_BRANCHES = 8
"""In a tree that is too large to draw whole, a split shows at most so many of its branches."""


@dataclass
class Box:
    """A node that is drawn, or what stands for the smallest branches of a split.

    Attributes:
        node: The node, or for such `branches` their parent.
        depth: Its level, which is 0 for the root.
        weight: The training weight that reached it.
        hidden: How many nodes it stands for that are not drawn.
        branches: How many branches it stands for, or 0 if it is a node.
        children: The boxes below it, in the order of the branches.
        place: Its position across the levels. The boxes without children are at 0, 1, 2 and so on.
    """

    node: int
    depth: int
    weight: float
    hidden: int
    branches: int = 0
    children: list["Box"] = field(default_factory=list)
    place: float = 0.0


def boxes_of(tree: Tree, is_whole: bool = False) -> list[Box]:
    """Return the boxes to draw, each before its children. The heaviest splits are opened first."""
    max_ends, max_depth = WHOLE if is_whole else (MAX_ENDS, MAX_DEPTH)
    below = _descendants(tree)
    ranks = tree.weight if tree.weight[0] else below + 1.0
    most = max_ends if tree.is_leaf.sum() <= max_ends else MAX_BRANCHES
    root = Box(0, 0, tree.weight[0], below[0])
    ends, waiting = 1, [(0.0, 0, root)]
    while waiting:
        box = heapq.heappop(waiting)[2]
        children = tree.children(box.node)
        shown = sorted(children, key=lambda child: -ranks[child])
        shown, rest = (shown, []) if len(shown) <= most else (shown[: most - 1], shown[most - 1 :])
        added = min(len(children), most) - 1
        if not children or box.depth == max_depth or ends + added > max_ends:
            continue
        ends, box.hidden = ends + added, 0
        for child in sorted(shown):
            box.children.append(Box(child, box.depth + 1, tree.weight[child], below[child]))
            heapq.heappush(waiting, (-ranks[child], child, box.children[-1]))
        if rest:
            weight, hidden = tree.weight[rest].sum(), below[rest].sum() + len(rest)
            box.children.append(Box(box.node, box.depth + 1, weight, hidden, len(rest)))
    boxes: list[Box] = []
    _place(root, 0, boxes)
    return boxes


def _descendants(tree: Tree) -> Integers:
    """Return how many nodes are below each node, of shape (nodes,)."""
    counts, parents = [0] * len(tree), tree.parent.tolist()
    for node in range(len(tree) - 1, 0, -1):
        counts[parents[node]] += counts[node] + 1
    return np.array(counts)


def _place(box: Box, first: int, boxes: list[Box]) -> int:
    """Place `box` and all below it from `first` on, list them in `boxes`, and return the next."""
    boxes.append(box)
    if not box.children:
        box.place = first
        return first + 1
    for child in box.children:
        first = _place(child, first, boxes)
    box.place = (box.children[0].place + box.children[-1].place) / 2
    return first
