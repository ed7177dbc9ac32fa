"""The picture of any model's decision tree. A small one grows downward, a large one sideways."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyBboxPatch

from arfflin.common.errors import pluralize
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.model import Model
from arfflin.core.tree_view import TreeView
from arfflin.report.html.drawing import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    WIDE,
    Picture,
    label,
    short_labels,
)
from arfflin.report.html.tree_layout import Box, boxes_of

MAX_ENDS_DOWNWARD = 6
# All lengths are in inches.
_LETTER, _LINE, _PADDING, _FORK = 0.066, 0.135, 0.05, 0.2
_LEVEL, _ROW, _LAST_COLUMN, _LEAST_STEP = 0.85, 0.41, 1.9, 1.8


def tree_pictures(model: Model, is_whole: bool = False) -> list[Picture]:
    """Return the picture of the model's tree, if it has one with a split."""
    with plugin_errors(f"{type(model).__name__} failed to give its tree"):
        view = model.tree_view()
        if view is None or len(view.tree) < 2:
            return []
        drawing = _Drawing(view, model.schema.target.is_nominal, is_whole)
        return [Picture("tree", "The tree", drawing.caption(), drawing.draw, drawing.size)]


def _letter_width(text: str) -> float:
    """Return the mean width of the letters of `text`, with room for any font."""

    def width(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in ("W", "F") or letter in "WMmw@%":
            return 1.7
        return 1.2 if letter.isupper() else 1.05 if letter.isdigit() else 0.97

    return _LETTER * sum(map(width, text)) / len(text) if text else _LETTER


def _fitted(texts: Sequence[str], inches: float, lines: int) -> list[str]:
    """Return each of `texts` on one or two `lines` of that width, cut so that they still differ."""
    widths = [max(int(inches / _letter_width(label(text, 200))), 6) for text in texts]
    short = {width: short_labels(texts, width * lines) for width in set(widths)}
    return [_broken(short[width][index], width) for index, width in enumerate(widths)]


def _broken(text: str, width: int) -> str:
    """Return `text`, which fits two lines of `width`, broken between words if it can be."""
    if len(text) <= width:
        return text
    places = range(width, max(len(text) - width, 1) - 1, -1)
    at = next((at for at in places if text[at - 1] in " _-=,./…" or text[at] == " "), width)
    return f"{text[:at].rstrip()}\n{text[at:].lstrip()}"


class _Drawing:
    """The boxes of a tree, with their places and texts."""

    def __init__(self, view: TreeView, has_classes: bool, is_whole: bool) -> None:
        self.view, self.tree, self.has_classes = view, view.tree, has_classes
        self.boxes = boxes_of(view.tree, is_whole)
        self.ends = sum(not box.children for box in self.boxes)
        self.depth = max(box.depth for box in self.boxes)
        self.is_downward = self.ends <= MAX_ENDS_DOWNWARD
        if self.is_downward:
            self.step = min(WIDE / self.ends, 2.6)
            self.size = WIDE, _LEVEL * self.depth + 0.55
        else:
            self.step = min((WIDE - _LAST_COLUMN) / self.depth, 2.8)
            self.step = max(self.step, _LEAST_STEP * is_whole)
            self.size = max(WIDE, self.step * self.depth + _LAST_COLUMN), _ROW * self.ends + 0.15

    def _room(self, box: Box) -> float:
        """Return the width that a box's text may have. Nothing lies to the right of an end."""
        if self.is_downward or box.children:
            return self.step - _FORK - 2 * _PADDING
        return self.size[0] - box.depth * self.step - 0.1 - 2 * _PADDING

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        """For each box, the condition that leads to it, and its own text."""
        splits = [box for box in self.boxes if box.children]
        names = _fitted(
            [self.view.split_text(box.node) for box in splits], self._room(splits[0]), 2
        )
        own = dict(zip(map(id, splits), names, strict=True))
        conditions = {id(self.boxes[0]): ""}
        for split in splits:
            texts = self._conditions(split)
            for index, box in enumerate(split.children):
                conditions[id(box)] = _fitted(texts, self._room(box), 1)[index]
                if not box.children:
                    own[id(box)] = self._fitted_end_text(box)
        return [(conditions[id(box)], own[id(box)]) for box in self.boxes]

    def _fitted_end_text(self, box: Box) -> str:
        """Return the text of a last box. A long one loses its counts before any of its label."""
        room, lines = self._room(box), 1 + self.is_downward
        [whole] = _fitted([self._end_text(box)], room, lines)
        if "…" not in whole:
            return whole
        texts = [self._end_text(end) for end in (box, *self.boxes) if not end.children]
        return _fitted([text.rpartition(" (")[0] or text for text in texts], room, lines)[0]

    def _conditions(self, split: Box) -> list[str]:
        """Return the condition of each box below `split`."""
        nodes, texts = self.tree.children(split.node), self.view.branch_texts(split.node)
        # Sideways, a bare "<= 5" could be read as a test of the box beneath it.
        named = [f"{self.view.split_text(split.node)} {text}" for text in texts]
        room = min(map(self._room, split.children))
        if not self.is_downward and all(len(t) * _letter_width(t) <= room for t in named):
            texts = named
        by_node = dict(zip(nodes, texts, strict=True))
        return [by_node.get(box.node, "") for box in split.children]

    def _end_text(self, box: Box) -> str:
        if box.branches:
            return f"{box.branches:,} smaller branches"
        if box.hidden:
            return pluralize(int(box.hidden), "more node")
        return self.view.leaf_text(box.node)

    def caption(self) -> str:
        """Return how to read the picture, and what it leaves out."""
        parts = [
            f"It has {len(self.tree):,} nodes, of which {self.tree.is_leaf.sum():,} are leaves."
        ]
        if hidden := sum(box.hidden for box in self.boxes):
            drawn = len(self.tree) - hidden
            parts.append(
                f"Only {drawn} nodes in its largest branches are drawn, and dashed boxes stand "
                "for the rest."
            )
        parts.append("Above each box is the outcome of the test before it.")
        if self.tree.weight[0]:
            parts.append("A thicker line carries more of the training rows.")
        if any("…" in text for pair in self._texts for text in pair):
            parts.append("Long texts are shortened.")
        return " ".join(parts)

    def _anchor(self, box: Box) -> tuple[float, float]:
        """Return the centre of a box, or sideways the middle of its left edge."""
        if self.is_downward:
            return WIDE / 2 + (
                box.place - (self.ends - 1) / 2
            ) * self.step, 0.28 + box.depth * _LEVEL
        return 0.05 + box.depth * self.step, 0.34 + box.place * _ROW

    def draw(self, axes: Axes) -> None:
        """Draw the tree on `axes`, whose units become inches."""
        axes.set(xlim=(0, self.size[0]), ylim=(self.size[1], 0), position=(0, 0, 1, 1))
        axes.set_axis_off()
        for box, (condition, text) in zip(self.boxes, self._texts, strict=True):
            for child in box.children:
                self._draw_line(axes, box, child)
            self._draw_box(axes, box, condition, text)

    def _draw_line(self, axes: Axes, box: Box, child: Box) -> None:
        (x, y), (to_x, to_y) = self._anchor(box), self._anchor(child)
        if self.is_downward:
            fork = y + 0.3
            xs, ys = [x, x, to_x, to_x], [y, fork, fork, to_y]
        else:
            fork = to_x - _FORK / 2
            xs, ys = [x + _PADDING, fork, fork, to_x], [y, y, to_y, to_y]
        share = child.weight / self.tree.weight[0] if self.tree.weight[0] else 0.1
        axes.plot(xs, ys, color="#aab4bc", linewidth=0.7 + 4 * share, solid_capstyle="butt")

    def _draw_box(self, axes: Axes, box: Box, condition: str, text: str) -> None:
        (x, y), lines = self._anchor(box), text.split("\n")
        width = max(len(line) * _letter_width(line) for line in lines) + 2 * _PADDING
        height = len(lines) * _LINE + 0.06
        left = x - width / 2 if self.is_downward else x
        edge, face = self._colours(box)
        patch = FancyBboxPatch(
            (left, y - height / 2), width, height, "round,pad=0,rounding_size=0.04"
        )
        patch.set(edgecolor=edge, facecolor=face, linewidth=0.8, zorder=3)
        patch.set_linestyle("--" if box.hidden else "-")
        axes.add_patch(patch)
        axes.text(left + width / 2, y, text, size=8, ha="center", va="center", zorder=4)
        above = y - height / 2 - (0.06 if self.is_downward else 0.015)
        backing = (
            {"facecolor": "white", "edgecolor": "none", "pad": 1} if self.is_downward else None
        )
        align = "center" if self.is_downward else "left"
        axes.text(x, above, condition, size=8, ha=align, va="bottom", color=INK, bbox=backing)

    def _colours(self, box: Box) -> tuple[str, tuple[float, ...]]:
        """Return a box's edge and its fill. A leaf has the colour of its likeliest class."""
        if box.children or box.hidden:
            return (GREY if box.hidden else INK), (1, 1, 1)
        likeliest = self.tree.value[box.node].argmax()
        colour = PALETTE[likeliest % len(PALETTE)] if self.has_classes else BLUE
        return colour, tuple(0.85 + 0.15 * part for part in to_rgb(colour))
