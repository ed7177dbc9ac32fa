"""A model loads in a new process, though its fit looked up a filter or a learner by name."""

import numpy as np
import pytest
from stored.new_process import in_new_process, output_of_new_process

pytestmark = pytest.mark.slow

FILTER = """from arfflin import Filter, Transform, register

class Step(Transform):
    def apply(self, data):
        return data.take([*range(len(data))][::{order}])

@register
class {name}(Filter):
    def fit(self, data):
        return Step()
"""
LEARNER = """import arfflin

{extra}

class FirstColumn(arfflin.Model):
    part: object

    def predict(self, data):
        return self.part.apply(data).column(0)

@arfflin.register
class Borrower(arfflin.Learner):
    targets = {{"numeric"}}

    def fit(self, data):
        return FirstColumn(part={part})
"""
OWN_STEP = "class Step(arfflin.Transform):\n    pass"
TABLE = "x,y\n1,5\n2,3\n7,4\n9,8\n"


def predicted(out):
    header, *rows = (line.split(",") for line in out.splitlines())
    return np.array([row[header.index("predicted")] for row in rows], float)


@pytest.fixture
def train(write):
    def trained(part, extra=""):
        write("t.csv", TABLE)
        write("mine/backwards.py", FILTER.format(name="Backwards", order=-1))
        write("mine/borrower.py", LEARNER.format(part=part, extra=extra))
        output_of_new_process("run Borrower --plugin mine -t t.csv -no-cv -d m.json")

    return trained


@pytest.mark.parametrize("learner", ["BayesNet", "NaiveBayes -D"])
def test_a_built_in_that_discretises(cli, learner):
    assert cli(f"run {learner} -t datasets/iris.arff -no-cv -d m.json").status == 0
    line = "predict -l m.json -T datasets/iris.arff"
    assert output_of_new_process(line).splitlines() == cli(line).out.splitlines()


def test_a_built_in_filter_in_a_plugin_imports_no_other_plugin(train, write, workdir):
    train('arfflin.filter("Normalize").fit(data)')
    write("mine/other.py", "open('ran', 'w')\n" + FILTER.format(name="Other", order=1))
    got = predicted(output_of_new_process("predict -l m.json -T t.csv --plugin mine"))
    assert got == pytest.approx([0, 1 / 8, 6 / 8, 1])
    assert not (workdir / "ran").exists()


@pytest.mark.parametrize(("ending", "extra"), [("", ""), (".step", ""), ("", OWN_STEP)])
def test_a_filter_of_another_plugin(train, ending, extra):
    train(f'arfflin.filter("Backwards").fit(data){ending}', extra)
    got = predicted(output_of_new_process("predict -l m.json -T t.csv --plugin mine"))
    assert got.tolist() == [9, 7, 2, 1]


def test_a_plugin_that_is_not_offered_is_not_imported(train):
    train('arfflin.filter("Backwards").fit(data)')
    status, _, err = in_new_process("predict -l m.json -T t.csv --plugin mine/borrower.py")
    assert status != 0
    assert "needs the class 'Step'" in err and "--plugin" in err
