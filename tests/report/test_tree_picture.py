"""The page draws the tree of any model that offers one."""

import html
import itertools
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from support import ROOT

from arfflin import Attribute, Dataset, Learner, Model, Tree, TreeView
from arfflin.report.html.tree_layout import MAX_DEPTH, MAX_ENDS, boxes_of
from arfflin.report.html.tree_picture import tree_pictures

LABELS = tuple(f"<script>$a_{i}$ and a long tail that will never fit {i}" for i in range(200))
ATTRIBUTES = (Attribute("<b>wide</b>", "nominal", LABELS), Attribute("size " * 30), Attribute("y"))


def random_tree(seed, splits):
    random, parent, feature = np.random.default_rng(seed), [-1], [-1]
    for number in range(splits):
        leaves = np.flatnonzero(np.array(feature) < 0)
        node = leaves[-1] if seed == 0 else random.choice(leaves)
        feature[node] = int(not (seed == 1 and number == 0))
        count = 2 if feature[node] else len(LABELS)
        parent, feature = parent + [node] * count, feature + [-1] * count
    weight = np.where(np.array(feature) < 0, random.integers(1, 9, len(parent)), 0)
    for node in range(len(parent) - 1, 0, -1):
        weight[parent[node]] += weight[node]
    zeros = np.zeros(len(parent))
    return Tree.of(
        ATTRIBUTES, parent=parent, feature=feature, threshold=zeros, weight=weight, value=zeros
    )


def picture_of(tree):
    class Drawn(Model):
        def predict(self, data):
            return np.zeros(len(data))

        def tree_view(self):
            return TreeView(tree, lambda node: f"<i>{node}</i>")

    class Drawer(Learner):
        targets = {"numeric"}

        def fit(self, data):
            return Drawn()

    [picture] = tree_pictures(Drawer().fit(Dataset.from_numpy([[1.0], [2.0]], [1.0, 2.0])))
    return picture


@pytest.mark.slow
@pytest.mark.parametrize("splits", [1, 5, 300])
@pytest.mark.parametrize("seed", range(3))
def test_a_drawing_is_bounded_and_no_texts_touch(seed, splits):
    tree = random_tree(seed, splits)
    boxes, picture = boxes_of(tree), picture_of(tree)
    hidden = sum(box.hidden for box in boxes)
    assert sum(not box.branches for box in boxes) + hidden == len(tree)
    assert sum(not box.children for box in boxes) <= MAX_ENDS
    assert max(box.depth for box in boxes) <= MAX_DEPTH
    assert ("are drawn" in picture.caption) == bool(hidden)

    figure = Figure(picture.size)
    picture.draw(axes := figure.subplots())
    texts = [text for text in axes.texts if text.get_text()]
    for text in texts:
        text.set_parse_math(False)
    extents = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(extents, 2))
    assert all(figure.bbox.contains(*corner) for box in extents for corner in box.corners())


def test_users_text_stays_text():
    svg = picture_of(random_tree(1, 1)).svg()
    assert not re.search("<(script|b|i)>", svg)
    assert "<b>wide</b>" in html.unescape(svg)
    assert "= <script>$a_" in html.unescape(svg)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("M5P", "LM 5 (23/48.302%)"),
        ("CART -depth 1", "<= 48000"),
        ("FilteredClassifier -F Standardize -W M5P", "CHMIN"),
    ],
)
def test_the_page_has_the_tree(spec, text, cli, workdir):
    cli(f"run {spec} -t {ROOT / 'datasets' / 'cpu.arff'} -no-cv --html page.html")
    page = (workdir / "page.html").read_text("utf-8")
    assert text in html.unescape(re.search('<figure class="tree.*?</figure>', page, re.S)[0])
