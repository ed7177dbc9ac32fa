"""MultilayerPerceptron's printed weights: Weka's layout, and a student's calculation from them."""

import math
import re

import numpy as np
import pytest

import arfflin

HEADER = """@relation plots
@attribute soil {clay,loam,sand}
@attribute rain numeric
@attribute fenced {no,yes}
@attribute depth numeric
@attribute crop %s
@data
"""
TRAINING = [
    ("clay", 10, "no", 5),
    ("loam", 30, "yes", 5),
    ("sand", 50, "no", 5),
    ("clay", 20, "yes", 5),
    ("loam", 45, "no", 5),
    ("sand", 15, "yes", 5),
]
NEW = [("sand", 70, "yes", 5), ("clay", 25, "no", 9)]
CLASSES = {
    "numeric": [2, 4, 10, 3, 8, 6],
    "{a,b}": "abbaba",
    "{a,b,c}": "abcabc",
    "{a,unseen,b}": "abbaba",
    "{unseen,a,b,c}": "abcabc",
}


def table(write, kind, rows, classes):
    lines = (",".join(map(str, [*row, crop])) for row, crop in zip(rows, classes, strict=True))
    return arfflin.load(write("plots.arff", HEADER % kind + "\n".join(lines)))


def by_hand(text, row):
    """Each class's node, from inputs on Weka's scale, where the training range is -1 to 1."""
    soil, rain, fenced, depth = row
    values = {f"Attrib soil={label}": 2 * (soil == label) - 1 for label in ("clay", "loam", "sand")}
    values |= {"Attrib rain": (rain - 30) / 20, "Attrib fenced=yes": 2 * (fenced == "yes") - 1}
    values |= {"Attrib depth": depth - 5, "Threshold": 1}
    found = re.findall(r"^(\w+) (Node \d+)\n    Inputs    Weights\n((?:    .*\n)+)", text, re.M)
    nodes = {name: (kind, re.findall(r"    (.+)    (\S+)", body)) for kind, name, body in found}

    def value(name):
        if name in values:
            return values[name]
        kind, weights = nodes[name]
        total = sum(float(weight) * value(source) for source, weight in weights)
        return total if kind == "Linear" else 1 / (1 + math.exp(-total))

    return [value(node) for node in re.findall(r"^Class .*\n    Input\n    (.*)", text, re.M)]


@pytest.mark.parametrize("layers", ["a", "0", "3,2"])
@pytest.mark.parametrize("kind", CLASSES)
def test_a_calculation_from_the_printed_weights_gives_the_prediction(write, kind, layers):
    learner = arfflin.learner(f"MultilayerPerceptron -N 30 -H {layers}")
    learner.fit(table(write, kind, TRAINING, CLASSES[kind])).save("network.model")
    model = arfflin.load_model("network.model")
    outputs = np.array([by_hand(str(model), row) for row in TRAINING + NEW])
    wanted = 6 + 4 * outputs[:, 0] if kind == "numeric" else outputs / outputs.sum(1)[:, None]
    assert model.predict(table(write, kind, TRAINING + NEW, "?" * 8)) == pytest.approx(wanted)


def layout(write, kind, layers):
    data = table(write, kind, TRAINING, CLASSES[kind])
    text = str(arfflin.learner(f"MultilayerPerceptron -N 1 -H {layers}").fit(data))
    return re.sub(r"    -?\d\S*$", "    W", text, flags=re.M)


def node(title, *sources):
    lines = [f"    {source}    W\n" for source in ("Threshold", *sources)]
    return f"{title}\n    Inputs    Weights\n" + "".join(lines)


def test_the_layout_is_wekas(write):
    names = "soil=clay", "soil=loam", "soil=sand", "rain", "fenced=yes", "depth"
    inputs = [f"Attrib {name}" for name in names]
    assert layout(write, "{a,b}", "2,1") == (
        node("Sigmoid Node 0", "Node 4")
        + node("Sigmoid Node 1", "Node 4")
        + node("Sigmoid Node 2", *inputs)
        + node("Sigmoid Node 3", *inputs)
        + node("Sigmoid Node 4", "Node 2", "Node 3")
        + "Class a\n    Input\n    Node 0\nClass b\n    Input\n    Node 1\n"
    )
    wanted = node("Linear Node 0", *inputs) + "Class \n    Input\n    Node 0\n"
    assert layout(write, "numeric", "0") == wanted


def test_a_huge_network_is_abridged_unless_as_weka():
    data = arfflin.Dataset.from_numpy(np.random.default_rng(0).random((4, 1200)), list("aabb"))
    short, whole = (
        str(arfflin.learner("MultilayerPerceptron -N 1 -H 2", as_weka=as_weka).fit(data))
        for as_weka in (False, True)
    )
    assert (short.count("Attrib"), whole.count("Attrib")) == (200, 2400)
    assert "Only the 100 largest of 1,200 terms are printed" in short
