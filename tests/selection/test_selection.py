"""Attribute selection against Weka's recorded reports, other libraries and plain calculation."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import mutual_info_score
from support import RECORDED, dataset, random_data

import arfflin
from arfflin import Attribute, Dataset, Kind, select_attributes

COMMANDS = dict(line.split("\t") for line in (RECORDED / "selection.tsv").read_text().splitlines())
QUICK = [
    "InfoGainAttributeEval",
    "InfoGainAttributeEval -B -M",
    "GainRatioAttributeEval",
    "ChiSquaredAttributeEval",
    "CorrelationAttributeEval",
    "CfsSubsetEval",
]
CASES = [(name, 3) for name in QUICK] + [(name, 0) for name in QUICK[-2:]]


def merits(evaluator, data):
    search = "GreedyStepwise -R" if evaluator.startswith("Cfs") else "Ranker"
    return select_attributes(evaluator, data, search).ranking


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_the_report_is_wekas(name, cli, monkeypatch):
    monkeypatch.chdir(RECORDED)
    assert cli(f"select {COMMANDS[name]}").out == (RECORDED / f"selection/{name}.txt").read_text()


def test_tables_agree_with_scipy_and_scikit_learn():
    data = dataset("weather.nominal.arff")
    for index, column in enumerate(data.X.T):
        table = stats.contingency.crosstab(column, data.y).count
        expected = stats.chi2_contingency(table, correction=False).statistic
        assert merits("ChiSquaredAttributeEval", data)[index] == pytest.approx(expected)
        bits = mutual_info_score(column, data.y) / np.log(2)
        assert merits("InfoGainAttributeEval", data)[index] == pytest.approx(bits)


@pytest.mark.parametrize(("evaluator", "classes"), CASES)
def test_sparse_rows_score_as_dense_ones(evaluator, classes):
    data = random_data(1, rows=300, classes=classes, missing=0.1, weighted=True)
    values = data.to_numpy()
    values[:, :3] = np.where(abs(values[:, :3]) < 0.7, 0, values[:, :3])
    dense, thin = replace(data, values=values), replace(data, values=sparse.csc_array(values))
    assert merits(evaluator, thin) == pytest.approx(merits(evaluator, dense), rel=1e-6)


@pytest.mark.parametrize(("evaluator", "classes"), CASES)
def test_a_weight_counts_as_repeated_rows(evaluator, classes):
    data = random_data(2, rows=200, classes=classes, missing=0.1)
    counts = np.random.default_rng(0).integers(1, 4, len(data))
    repeated = data.take(np.repeat(np.arange(len(data)), counts))
    weighted = replace(data, weights=counts.astype(float))
    assert merits(evaluator, weighted) == pytest.approx(merits(evaluator, repeated), rel=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("evaluator", QUICK[-2:])
def test_extreme_units_change_no_merit(evaluator, scale):
    data = dataset("cpu.arff")
    scaled = replace(data, values=data.values * scale)
    assert merits(evaluator, scaled) == pytest.approx(merits(evaluator, data), rel=1e-6)


def test_an_identifier_is_left_out_and_keeps_its_number(cli, write):
    write("d.csv", "id,x,c\n" + "".join(f"p{i},{i % 4},{'ab'[i % 4 > 1]}\n" for i in range(40)))
    outcome = cli("select InfoGainAttributeEval -i d.csv --format json")
    assert json.loads(outcome.out)["ranking"] == [
        {"number": 2, "name": "x", "merit": pytest.approx(1)}
    ]
    assert "identifier" in outcome.err
    assert " id\n" in cli("select InfoGainAttributeEval -i d.csv --keep-identifiers").out
    learner = "run AttributeSelectedClassifier -W NaiveBayes -t d.csv -d m.json"
    assert "Selected attributes: 2 : 1" in cli(learner).out
    write("new.csv", "x\n3\n")
    assert cli("predict -l m.json -T new.csv").status == 0


def test_selecting_inside_folds_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    data = Dataset.from_numpy(random.normal(size=(60, 2000)), np.array(["a", "b"] * 30))
    flags = '-E CorrelationAttributeEval -S "Ranker -N 20"'
    leaked = arfflin.filter(f"AttributeSelection {flags}").fit(data).apply(data)

    def accuracy(learner, rows):
        predictions = arfflin.resample(learner, rows, arfflin.CrossValidation().split(rows, 1))
        return arfflin.apply_measure(arfflin.Measure.from_spec("accuracy"), predictions)

    assert accuracy("NaiveBayes", leaked) > 0.85
    assert accuracy(f"AttributeSelectedClassifier {flags} -W NaiveBayes", data) < 0.7


def test_a_backward_ranking_keeps_the_last_removed():
    data, search = dataset("iris.arff"), "GreedyStepwise -B -R -N 2"
    assert set(select_attributes("CfsSubsetEval", data, search).indices) == {2, 3}
    assert select_attributes("CfsSubsetEval --as-weka", data, search).indices == (1, 0)


def test_plugins_can_score_and_search():
    @arfflin.register
    class Narrow(arfflin.SubsetEvaluator):
        def merit(self, data):
            return -abs(len(data.predictors) - 2)

    @arfflin.register
    class Last(arfflin.Search):
        def search(self, scorer, candidates):
            return arfflin.Found([len(candidates) - 1])

    data = dataset("iris.arff")
    assert select_attributes("Narrow", data).indices == (0, 1)
    assert select_attributes("Narrow", data, "Last").names == ["petalwidth"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("CfsSubsetEval -s Ranker -i datasets/iris.arff", "use BestFirst"),
        ("InfoGainAttributeEval -s BestFirst -i datasets/iris.arff", "use Ranker"),
        ("InfoGainAttributeEval -i datasets/cpu.arff", "use CorrelationAttributeEval"),
        ("InfoGainAttributeEval", "needs -i"),
        ("-i datasets/iris.arff", "name an evaluator"),
    ],
)
def test_mistakes_get_a_remedy(cli, line, words):
    assert words in cli(f"select {line}").error


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        "AttributeSelectedClassifier",
        "AttributeSelectedClassifier -W LinearRegression",
        "FilteredClassifier -F AttributeSelection -W IBk",
        "NaiveBayes -D",
        "NaiveBayes -K",
    ],
)
def test_learners_pass_the_checks(learner):
    arfflin.check_learner(arfflin.learner(learner))


def plain_cuts(x, y):
    """Fayyad and Irani's recursion, as the paper gives it."""

    def entropy(labels):
        return stats.entropy(np.unique(labels, return_counts=True)[1], base=2)

    values, n = np.unique(x), len(x)
    middles = (values[1:] + values[:-1]) / 2
    after = [sum(s.sum() * entropy(y[s]) for s in (x <= cut, x > cut)) / n for cut in middles]
    if not after:
        return []
    cut = middles[np.argmin(after)]
    low, high, classes = x <= cut, x > cut, len(set(y))
    books = classes * entropy(y) - sum(len(set(y[s])) * entropy(y[s]) for s in (low, high))
    if (entropy(y) - min(after)) * n <= np.log2(n - 1) + np.log2(3**classes - 2) - books + 1e-9:
        return []
    return [*plain_cuts(x[low], y[low]), cut, *plain_cuts(x[high], y[high])]


@pytest.mark.slow
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_array])
def test_cuts_and_bins_follow_the_paper(store):
    random = np.random.default_rng(3)
    y = random.integers(3, size=150)
    numbers = np.round(random.normal(size=(4, 150)) + np.outer([0, 1, 3, -2], y - 1.0) * 1.5, 1)
    numbers[1, :9] = np.nan
    attributes = [*map(Attribute, "abcd"), Attribute("y", Kind.NOMINAL, ("p", "q", "r"))]
    data = Dataset.from_columns(attributes, [*numbers, y])
    data = replace(data, values=store(data.values))
    binned = arfflin.filter("SupervisedDiscretize").fit(data).apply(data)
    for index, (x, cuts) in enumerate(zip(numbers, arfflin.mdl_cuts(data, range(4)), strict=True)):
        known = ~np.isnan(x)
        assert cuts.tolist() == pytest.approx(plain_cuts(x[known], y[known]))
        expected = np.where(known, (x[:, None] > cuts).sum(axis=1), np.nan)
        assert np.array_equal(binned.column(index), expected, equal_nan=True)


def test_tiny_numbers_get_labels_that_differ():
    data = dataset("iris.arff")
    data = replace(data, values=data.values * [1e-9, 1e-9, 1e-9, 1e-9, 1])
    labels = arfflin.filter("SupervisedDiscretize").fit(data).apply(data).attributes[2].labels
    assert len(set(labels)) == 3
