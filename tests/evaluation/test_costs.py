"""Cost matrices, the measures by them, and CostSensitiveClassifier."""

import numpy as np
import pandas as pd
import pytest
from support import dataset

import arfflin
from arfflin import Predictions

WEATHER = "-t datasets/weather.nominal.arff"
COSTS = [[0, 1], [4, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "% Rows\tColumns\n2\t2\n% Matrix elements\n0.0\t1.0\t\n4.0\t0.0\t\n",
        "\ufeff2 2\r\n\r\n0, 1 % no\r\n4, 0",
        "% the older format\n1 0 4\n",
        "[0 1; 4 0]\n",
        "[[0, 1],\n [4, 0]]\n",
    ],
)
def test_each_file_format_gives_the_same_report(cli, write, text):
    write("c.cost", text)
    found = cli(f"run ZeroR {WEATHER} -m c.cost --format json").json["evaluations"]["training"]
    assert found["cost_matrix"] == COSTS
    assert (found["total_cost"], found["average_cost"]) == (5 * 4, 20 / 14)


@pytest.mark.parametrize("costs", [COSTS, np.array(COSTS), pd.DataFrame(COSTS), "[0 1; 4 0]"])
def test_python_takes_rows_of_numbers(costs):
    data = dataset("weather.nominal.arff")
    result = arfflin.evaluate("ZeroR", data, costs=costs, folds=2)
    assert result.total_cost == result.main.by_fold["total_cost"].sum() == 20
    assert arfflin.evaluate(result.model, data, costs=costs).average_cost == 20 / 14


def test_weights_count_and_an_unclassified_row_costs_most():
    target = dataset("weather.nominal.arff").target
    predicted = np.array([[0, 1], [0, 0], [1, 0], [1.0, 0]])
    actual, weights = np.array([0, 1, np.nan, 0]), np.array([2.0, 3, 7, 1])
    rows = Predictions(target, actual, predicted, weights, np.ones((1, 2)), np.zeros(4, int))
    measure = arfflin.Measure.from_spec("average_cost -m '[0 1; 4 0]'")
    assert arfflin.apply_measure(measure, rows) == (2 * 1 + 3 * 4) / 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "3 3\n0 1 1\n1 0 1\n1 1 0",
            "c.cost: the cost matrix is 3 by 3, but the class 'play' has 2",
        ),
        ("2 2\n0 1\n4", "c.cost, line 3: row 2 of the 2 has 1 cost"),
        ("2 2\n0 1\na1*2 0", "line 3: the cost 'a1*2' is not a finite number"),
        ("2 2\n0 1\nnan 0", "not a finite number"),
        ("0 1\n4 0", "line 1: the first line must give the size"),
        ("0 2 5", "a cost is for label 2"),
        ("0 0.5 5", "line 1: a line must have"),
        ("0 1 5\n0 1 6", "two costs"),
        ("% nothing", "no costs"),
        ("[0 1; 4 0", "lacks its last bracket"),
    ],
)
def test_bad_costs_get_one_line(cli, write, text, message):
    write("c.cost", text)
    assert message in cli(f"run ZeroR {WEATHER} -m c.cost").error


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ZeroR -t datasets/cpu.arff -m '[0 1; 1 0]'", "costs are for labels"),
        (f"ZeroR {WEATHER} -m absent.cost", "absent.cost: cannot read the costs"),
        (f"CostSensitiveClassifier {WEATHER}", "no file 'weather.symbolic.cost'"),
        (f"CostSensitiveClassifier {WEATHER} -cost-matrix '[0 -1; 1 0]'", "add -M"),
        (f"CostSensitiveClassifier {WEATHER} -cost-matrix '[0 0; 0 0]'", "no error"),
        (f"CostSensitiveClassifier {WEATHER} -cost-matrix '[0]' -C c.cost", "choose one"),
    ],
)
def test_costs_that_cannot_be_used_are_refused(cli, line, message):
    assert message in cli(f"run {line}").error


@pytest.mark.parametrize("flags", ["-W NaiveBayes", "-M -W NaiveBayes", "-W OneR"])
def test_the_contract_holds(flags):
    learner = arfflin.learner(f"CostSensitiveClassifier -cost-matrix '{{0 1 2}}' {flags}")
    arfflin.check_learner(learner)


def test_the_cheapest_label_follows_a_threshold():
    data = dataset("diabetes.arff")
    positive = arfflin.learner("NaiveBayes").fit(data).predict(data)[:, 1]
    learner = arfflin.learner("CostSensitiveClassifier -M -W NaiveBayes", cost_matrix=COSTS)
    assert (learner.fit(data).predict(data)[:, 1] == (positive > 1 / 5)).all()


def test_a_constant_added_to_a_row_changes_no_weight():
    data = dataset("weather.nominal.arff")
    result = arfflin.evaluate("CostSensitiveClassifier -cost-matrix '[0 1; 4.5 0.5]'", data)
    weights = np.array([9 * 1, 5 * 4]) * 14 / 29
    assert result.model.predict(data)[0] == pytest.approx((weights + 1) / 16)
    assert any("--as-weka" in note for note in result.notes)


@pytest.mark.parametrize("flags", ["-C costs/weather.symbolic.cost", "-N costs"])
def test_a_saved_model_needs_no_cost_file(cli, write, flags):
    file = write("costs/weather.symbolic.cost", "1 0 4")
    assert cli(f"run CostSensitiveClassifier {WEATHER} -M {flags} -d m.json").status == 0
    file.unlink()
    assert set(arfflin.load_model("m.json").classify(dataset("weather.nominal.arff"))) == {"no"}
