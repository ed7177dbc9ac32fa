"""What the recorded reports do not show: the differences from Weka, and the additions."""

import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from support import RECORDED, dataset, random_data

import arfflin
from arfflin import Dataset
from arfflin.learners.lazy import neighbours
from arfflin.linear.logistic import softmax


def test_logistic_probabilities_are_within_1e_4_of_wekas():
    data = dataset("diabetes.arff")
    model = arfflin.learner("Logistic").fit(data)
    assert model.predict(data)[:, 0] == pytest.approx(
        np.loadtxt(RECORDED / "logistic-diabetes.txt"), abs=1e-4
    )
    assert model.notes() == []


def test_logistic_standard_errors_are_statsmodels():
    data = random_data(1, rows=300, classes=3)
    X = np.column_stack([data.X[:, :3], *(data.column("d") == [[1], [2]]), np.ones(300)])
    theirs = sm.MNLogit((data.y + 1) % 3, X).fit(disp=0)
    ours = arfflin.learner("Logistic --standard-errors -R 0").fit(data).estimates
    assert ours.coefficients == pytest.approx(theirs.params.T, rel=1e-6)
    assert ours.standard_errors == pytest.approx(theirs.bse.T.ravel(), rel=1e-6)


def test_separable_classes_get_a_note_and_no_errors(cli):
    outcome = cli("run Logistic -t datasets/iris.arff -R 1e-8 --standard-errors -no-cv")
    assert "coefficients are unbounded" in outcome.err
    assert "tests are undefined" in outcome.out
    assert cli("run Logistic -t datasets/iris.arff -R 0.1 -no-cv").err == ""


def test_logistic_with_many_parameters_finds_the_same_optimum(monkeypatch):
    data, learner = random_data(2, classes=3), arfflin.learner("Logistic -R 0.1")
    expected = learner.fit(data).predict(data)
    monkeypatch.setattr(softmax, "MAX_NEWTON_PARAMETERS", 0)
    assert learner.fit(data).predict(data) == pytest.approx(expected, abs=1e-5)


def test_a_missing_value_predicts_the_mean_and_not_zero():
    model = arfflin.learner("SimpleLinearRegression").fit(
        Dataset.from_numpy([[0], [1], [2]], [5, 7, 9])
    )
    assert model.predict(Dataset.from_numpy([[np.nan], [3]])) == pytest.approx([7, 11])
    assert "2 * x1 + 5\n\nPredicting 7 if attribute value is missing." in str(model)


@pytest.mark.parametrize("name", ["DecisionStump", "SimpleLinearRegression"])
def test_constant_attributes_predict_the_mean(name):
    data = Dataset.from_numpy([[1], [1]], [2, 4])
    assert arfflin.learner(name).fit(data).predict(data) == pytest.approx([3, 3])


def test_ibk_does_not_widen_its_ranges_for_test_rows():
    model = arfflin.learner("IBk").fit(Dataset.from_numpy([[0, 0], [1, 1]], [0, 1]))
    assert model.predict(Dataset.from_numpy([[1000, 0], [0.9, 0.3]])).tolist() == [1, 1]


def plain_square(a, b, is_nominal):
    if is_nominal:
        return float(a != b)
    known = [value for value in (a, b) if not np.isnan(value)]
    return (a - b if len(known) == 2 else max(known[0], 1 - known[0]) if known else 1) ** 2


@pytest.mark.slow
@given(st.integers(0, 999), st.integers(1, 6), st.sampled_from([0, 0.3]), st.sampled_from([0, 0.3]))
def test_the_search_finds_what_the_definition_does(seed, k, training_gaps, query_gaps):
    random, is_nominal = np.random.default_rng(seed), np.array([False, True, False])
    training, queries = random.integers(0, 5, (40, 3)) / 4, random.integers(-3, 9, (5, 3)) / 4
    training[random.random(training.shape) < training_gaps] = np.nan
    queries[random.random(queries.shape) < query_gaps] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "SAMPLED_ROWS", 5)
        [(_, found)] = neighbours.NeighbourSearch(training, is_nominal).neighbours(queries, k)
    for number, query in enumerate(queries):
        squares = np.array([sum(map(plain_square, query, row, is_nominal)) for row in training])
        expected = np.flatnonzero(squares <= np.sort(squares)[k - 1])
        assert sorted(found.rows[found.queries == number]) == expected.tolist()


def test_ibk_needs_little_memory_for_100_000_rows():
    model = arfflin.learner("IBk -K 5").fit(random_data(0, rows=100_000, classes=2))
    tracemalloc.start()
    model.predict(random_data(1, rows=1500, classes=2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # All the distances at once would take 1,200 MB.


@pytest.mark.parametrize("sweep", ["R 0.1 1000 5 log", "ridge 0.1,1,10,100,1000"])
def test_tuning_picks_the_value_with_the_least_inner_error(sweep):
    data, values = random_data(4, rows=25), [0.1, 1, 10, 100, 1000]
    errors = [arfflin.evaluate(f"LeastSquares -R {v}", data, folds=5, seed=3).rmse for v in values]
    tuned = arfflin.learner(
        "CVParameterSelection -X 5 -S 3", parameters=[sweep], base="LeastSquares"
    )
    assert tuned.fit(data).chosen == {"ridge": values[np.argmin(errors)]}


@pytest.mark.parametrize(
    ("learner", "told"),
    [
        ("SimpleCart", "lacks Weka's SimpleCart; the nearest is CART"),
        ("weka.classifiers.functions.LibSVM", "the nearest is SVM"),
        ("weka.classifiers.functions.MLP", "another implementation"),
        ("NaiveBayes -O", "-O (the old layout) is not supported"),
        ("IBk -A weka.core.ManhattanDistance", "only Euclidean"),
        ("SimpleLinearRegression -c 1", "only numeric attributes"),
        ("CVParameterSelection -P 'K 1' -W OneR", "no option 'K'"),
        ("CVParameterSelection -P 'K 1 9' -W IBk", "-P takes"),
    ],
)
def test_what_is_lacking_is_named(cli, learner, told):
    assert told in cli(f"run {learner} -t datasets/iris.arff").error


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["SVM", "CART", "RandomForest -I 20", "GradientBoosting -I 30", "MLP"]
)
def test_each_family_learns_both_kinds_of_class_at_any_scale(name):
    assert arfflin.evaluate(name, random_data(1, rows=300), folds=3).r2 > 0.4
    assert arfflin.evaluate(name, random_data(1, rows=300, classes=2), folds=3).accuracy > 0.7


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1000, 1.6e12)])
def test_trees_see_tiny_numbers_and_timestamps(scale, offset):
    x = np.arange(60.0)
    data = Dataset.from_numpy(offset + scale * x[:, None], x // 2)
    assert arfflin.learner("CART").fit(data).predict(data) == pytest.approx(x // 2)


def test_a_tree_prints_thresholds_in_the_datas_units():
    assert "x1 <= 25\n" in str(
        arfflin.learner("CART").fit(Dataset.from_numpy([[10], [20], [30], [40]], list("aabb")))
    )


def test_the_scale_of_the_weights_does_not_matter_to_a_family():
    data, learner = random_data(1), arfflin.learner("SVM")
    light = Dataset.from_columns(data.attributes, data.values.T, weights=np.full(60, 1 / 64))
    assert learner.fit(light).predict(data) == pytest.approx(learner.fit(data).predict(data))


@pytest.mark.parametrize(
    "spec", ["NaiveBayes", "Logistic -R 1", "FilteredClassifier -F Standardize -W IBk"]
)
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_extreme_scales(spec, scale):
    data, learner = random_data(1, classes=2), arfflin.learner(spec)
    scaled = data.with_columns({0: [(data.attributes[0], data.column(0) * scale)]})
    assert learner.fit(scaled).predict(scaled) == pytest.approx(learner.fit(data).predict(data))


def test_logistic_on_one_row_has_no_errors_to_give(cli, write):
    write("d.arff", "@attribute x real\n@attribute y {a,b}\n@data\n1,a")
    tests = cli("run Logistic --standard-errors -t d.arff --format json").json["model"]["inference"]
    assert tests["classes"]["a"]["(intercept)"]["p"] is None


def test_wekas_other_exact_searches_are_the_same_search():
    tree = 'KDTree -A "weka.core.EuclideanDistance -R first-last" -S a.B -L 40 -N'
    assert arfflin.learner("IBk", search=tree).k == 1
    with pytest.raises(arfflin.UsageError, match="only Euclidean"):
        arfflin.learner("IBk", search=tree.replace("-R first-last", "-R 1-2"))
