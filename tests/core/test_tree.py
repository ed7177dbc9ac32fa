"""The tree type, against answers worked out by hand."""

import numpy as np
import pytest

from arfflin import Attribute, Dataset, Tree, TreeView

ATTRIBUTES = (
    Attribute("size"),
    Attribute("colour", "nominal", ("red", 'gr"een', "blue")),
    Attribute("y"),
)
TREE = Tree.of(
    ATTRIBUTES,
    parent=[-1, 0, 1, 1, 1, 0, 5, 5],
    feature=[0, 1, -1, -1, -1, 1, -1, -1],
    threshold=[2.5, 0, 0, 0, 0, 0, 0, 0],
    label_sets=[(5, 0), (5, 2)],
    weight=[8, 4, 1, 3, 0, 4, 2, 2],
    value=[0, 0, 10, 20, 30, 0, 40, 50],
)


def rows(sizes, colours):
    return Dataset.from_columns(ATTRIBUTES, [sizes, colours, np.zeros(len(sizes))])


def test_rows_reach_their_leaves():
    data = rows([2.5, 1, 1, 3, 3, 3], [0, 1, 2, 0, 1, 2])
    assert TREE.predict(data)[:, 0].tolist() == [10, 20, 30, 40, 50, 40]
    assert TREE.route(data).nodes.tolist() == [2, 3, 4, 6, 7, 6]
    assert TREE.route(rows([3], [1]), leaves_only=False).nodes.tolist() == [0, 5, 7]
    assert TREE.predict(rows([], [])).shape == (0, 1)


def test_a_missing_value_spreads_a_row():
    data = rows([np.nan, 1, np.nan], [0, np.nan, np.nan])
    assert TREE.predict(data)[:, 0].tolist() == [25, 17.5, 31.25]


def test_text_and_dot():
    view = TreeView(TREE, lambda node: f"leaf {node}")
    assert view.text().splitlines() == [
        "size <= 2.5",
        "|   colour = red: leaf 2",
        '|   colour = gr"een: leaf 3',
        "|   colour = blue: leaf 4",
        "size > 2.5",
        "|   colour in {red, blue}: leaf 6",
        "|   colour not in {red, blue}: leaf 7",
    ]
    assert 'N1->N3 [label="= gr\\"een"]\nN3 [label="leaf 3" shape=box style=filled ]' in view.dot()


def test_depth_has_no_limit():
    nodes = np.arange(2 * 1500 + 1)
    tree = Tree.of(
        ATTRIBUTES,
        parent=np.r_[-1, (nodes[1:] - 1) // 2 * 2],
        feature=np.where((nodes % 2 == 0) & (nodes < nodes[-1]), 0, -1),
        threshold=nodes,
        weight=np.ones(len(nodes)),
        value=nodes,
    )
    tree.validate()
    assert tree.predict(rows([0, 1e6], [0, 0]))[:, 0].tolist() == [1, 3000]
    assert len(TreeView(tree, str).text().splitlines()) == 3000


@pytest.mark.parametrize(
    "damage",
    [
        {"parent": np.array([-1, 1, 1, 1, 1, 0, 5, 5])},
        {"parent": np.array([-1, 0, 1, 1, 0, 0, 5, 5])},
        {"feature": np.array([0, 1, -1, -1, -1, 7, -1, -1])},
        {"label_sets": np.array([[5, 3]])},
        {"share": np.full(8, 2.0)},
        {"value": np.zeros((7, 1))},
    ],
)
def test_a_damaged_tree_is_refused(damage):
    assert len(Tree.from_stored(TREE.to_stored())) == 8
    with pytest.raises(ValueError):
        Tree.from_stored(TREE.to_stored() | damage)
