"""A tree together with its wording, which is what reports print and draw."""

from collections.abc import Callable
from dataclasses import dataclass

from arfflin.common.text import format_shortest
from arfflin.core.tree import Tree

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass(frozen=True)
class TreeView:
    """What `Model.tree_view` returns. A subclass may word the tests otherwise."""

    tree: Tree
    leaf_text: Callable[[int], str]
    """The text of a leaf, from its node's index."""
    name: str = "Tree"
    """The name of the graph in dot text."""
    format_threshold: Callable[[float], str] = format_shortest

    def split_text(self, node: int) -> str:
        """Return the name of what a split tests."""
        return self.tree.attribute(node).name

    def branch_texts(self, node: int) -> list[str]:
        """Return the condition of each of a split's branches, such as "<= 2.5" or "= sunny"."""
        attribute = self.tree.attribute(node)
        if not attribute.is_nominal:
            threshold = self.format_threshold(float(self.tree.threshold[node]))
            return [f"<= {threshold}", f"> {threshold}"]
        chosen = [attribute.labels[label] for label in self.tree.label_set(node)]
        if len(chosen) > 1:
            return [f"{sign} {{{', '.join(chosen)}}}" for sign in ("in", "not in")]
        if chosen:
            return [f"= {chosen[0]}", f"!= {chosen[0]}"]
        return [f"= {label}" for label in attribute.labels]

    def conditions(self) -> dict[int, str]:
        """Return the condition that leads to each node but the root, by the node's index."""
        splits = (~self.tree.is_leaf).nonzero()[0].tolist()
        return {
            child: text
            for node in splits
            for child, text in zip(self.tree.children(node), self.branch_texts(node), strict=True)
        }

    def text(self, before_leaf: str = ": ", after_split: str = "") -> str:
        """Return a line for each branch, indented as in Weka. A lone leaf has no condition."""
        tree, conditions, lines = self.tree, self.conditions(), []
        for node, depth in tree.walk():
            end = before_leaf + self.leaf_text(node) if tree.is_leaf[node] else after_split
            if node:
                name = self.split_text(int(tree.parent[node]))
                lines.append(f"{'|   ' * (depth - 1)}{name} {conditions[node]}{end}")
            elif tree.is_leaf[node]:
                lines.append(end)
        return "\n".join(lines)

    def dot(self, after_split: str = " ") -> str:
        """Return the tree in Graphviz's dot language, with nodes numbered in the printed order."""
        tree, conditions, lines = self.tree, self.conditions(), [f"digraph {self.name} {{"]
        numbers: dict[int, int] = {}
        for number, (node, _) in enumerate(tree.walk()):
            numbers[node] = number
            if node:
                parent = numbers[int(tree.parent[node])]
                lines.append(f"N{parent}->N{number} [{self._label(conditions[node])}]")
            if tree.is_leaf[node]:
                label = self._label(self.leaf_text(node))
                lines.append(f"N{number} [{label} shape=box style=filled ]")
            else:
                lines.append(f"N{number} [{self._label(self.split_text(node))}{after_split}]")
        return "\n".join([*lines, "}", ""])

    def escaped(self, text: str) -> str:
        """Return `text` as it is written between quotes in dot text."""
        return text.translate(_ESCAPES)

    def _label(self, text: str) -> str:
        return f'label="{self.escaped(text)}"'
