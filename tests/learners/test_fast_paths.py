"""The paths for tall, wide and sparse data agree with the plain ones, or with scikit-learn."""

import json
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import norm
from sklearn import linear_model, metrics

import arfflin
from arfflin import Dataset
from arfflin.data.attribute import Attribute, Kind
from arfflin.evaluation.curves import curve_areas
from arfflin.learners.bayes import naive_bayes
from arfflin.learners.bayes.normal_mass import rounding_masses
from arfflin.learners.lazy import neighbours
from arfflin.learners.rules import one_r, partial_tree
from arfflin.learners.rules.intervals import intervals
from arfflin.learners.trees import best_split
from arfflin.learners.trees.c45.numerics import TOLERANCE, first_best
from arfflin.scikit_models.interruptible import interruptibly


def table(
    rows, width, classes, *, nominal=0, missing=0.0, stored=1.0, decimals=1, weighted=False, seed=0
):
    random = np.random.default_rng(rows + width + classes + seed)
    X = random.normal(size=(rows, width)).round(decimals)
    X[:, :nominal] = random.integers(3, size=(rows, nominal))
    X = np.where(random.random(X.shape) < stored, X, 0)
    y = X @ random.normal(size=width)
    y += y.std() * random.normal(size=rows)
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    X[random.random(X.shape) < missing] = np.nan
    counts = [3] * nominal + [0] * (width - nominal) + [classes]
    attributes = [
        Attribute(f"x{i}", Kind.NOMINAL if n else Kind.NUMERIC, tuple(map(str, range(n))))
        for i, n in enumerate(counts)
    ]
    weights = random.integers(0, 5, rows) / 2 if weighted else None
    return Dataset.from_columns(attributes, [*X.T, y], weights=weights)


def as_sparse(data):
    return replace(data, values=sparse.csc_array(data.values))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "width", "classes"), [(17_000, 3, 2), (17_000, 3, 3), (2500, 9, 30)]
)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6))
def test_logistic_without_hessians_finds_scikit_learns_optimum(rows, width, classes, seed):
    data = table(rows, width, classes, weighted=True, seed=seed)
    peer = linear_model.LogisticRegression(C=1e12, solver="newton-cg", tol=1e-10)
    expected = peer.fit(data.X, data.y, data.weights).predict_proba(data.X)
    model = arfflin.learner("Logistic").fit(data)
    assert np.abs(model.predict(data) - expected).max() < 1e-6
    assert not model.notes()


def test_a_rare_pure_label_is_found_among_many_rows():
    data = table(17_000, 3, 2)
    flag = (np.arange(len(data)) < 9) & (data.y == 0)
    data = data.with_columns({0: [(data.attributes[0], flag * 1.0)]})
    assert "unbounded" in arfflin.learner("Logistic").fit(data).notes()[0]


@pytest.mark.slow
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_wide_logistic_finds_scikit_learns_optimum(seed):
    data = table(30, 200, 2, seed=seed)
    X = (data.X - data.X.mean(axis=0)) / data.X.std(axis=0, ddof=1)
    peer = linear_model.LogisticRegression(C=0.5, solver="newton-cg", tol=1e-10).fit(X, data.y)
    model = arfflin.learner("Logistic -R 1").fit(data)
    assert -model.slopes * data.X.std(axis=0, ddof=1) == pytest.approx(peer.coef_, abs=1e-7)


def test_sparse_logistic_finds_scikit_learns_optimum():
    data = table(150, 2000, 2, stored=0.05, weighted=True)
    peer = linear_model.LogisticRegression(C=0.5, solver="newton-cg", tol=1e-10)
    expected = peer.fit(data.X, data.y, data.weights).predict_proba(data.X)
    model = arfflin.learner("Logistic -S -R 1").fit(as_sparse(data))
    assert np.abs(model.predict(as_sparse(data)) - expected).max() < 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("name", ["NaiveBayes", "DecisionStump", "Logistic -R 1", "J48"])
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_sparse_data_gives_the_model_of_dense_data(name, seed):
    data = table(120, 210, 3, nominal=20, missing=0.01, stored=0.2, weighted=True, seed=seed)
    dense, other = (arfflin.learner(name).fit(each) for each in (data, as_sparse(data)))
    assert other.predict(as_sparse(data)) == pytest.approx(dense.predict(data), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "module", "limit", "value", "shape"),
    [
        ("NaiveBayes", naive_bayes, "WIDE", 10**9, (60, 210, 3)),
        ("OneR", one_r, "CELLS_AT_ONCE", 0, (60, 40, 3)),
        ("DecisionStump", best_split, "WIDE", 10**9, (60, 40, 3)),
        ("DecisionStump", best_split, "WIDE", 10**9, (60, 40, 0)),
        ("DecisionStump", best_split, "BINNED_ROWS", 10**9, (5000, 6, 3)),
        ("DecisionStump", best_split, "BINNED_ROWS", 10**9, (5000, 6, 0)),
        ("DecisionStump", best_split, "MANY_CLASSES", 10**9, (500, 6, 40)),
        ("PART", partial_tree, "_FEW_CELLS", 0, (100, 4, 3)),
        ("IBk -K 3", neighbours, "MAX_ONE_HOT_LABELS", 0, (60, 3, 3)),
    ],
)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_a_fast_path_gives_the_plain_model(name, module, limit, value, shape, seed):
    data = table(*shape, nominal=1, missing=0.05, decimals=2, weighted=name != "OneR", seed=seed)
    fast = arfflin.learner(name).fit(data)
    predicted = fast.predict(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, limit, value)
        plain = arfflin.learner(name).fit(data)
        assert str(fast) == str(plain)
        assert predicted == pytest.approx(plain.predict(data), abs=1e-10)


@pytest.mark.parametrize(
    ("counts", "named_by_weka"),
    [
        ([[4, 4, 6], [8, 0, 1], [0, 0, 0]], "b"),
        ([[7, 3, 2], [7, 2, 3], [0, 0, 0]], "a"),
        ([[7, 6, 7], [4, 7, 2], [0, 0, 0]], "b"),
        ([[1, 4, 8], [1, 3, 3], [0, 0, 0]], "a"),
        ([[0, 6, 0], [2, 4, 4], [1, 8, 6]], "a"),
        ([[0, 6, 2], [4, 8, 2], [6, 1, 2]], "a"),
        ([[8, 6, 6], [1, 8, 3], [8, 2, 0]], "b"),
        ([[1, 4, 4], [3, 8, 4], [0, 0, 0]], "b"),
    ],
)
def test_a_stump_names_the_same_of_two_labels_as_weka(counts, named_by_weka):
    """`counts` has the rows of each class for the labels a and b, and for a missing one."""
    x, y = np.array([0, 1, np.nan]), np.arange(3)
    columns = [np.repeat(values, np.ravel(counts)) for values in (x.repeat(3), np.tile(y, 3))]
    attributes = [
        Attribute("x", Kind.NOMINAL, ("a", "b")),
        Attribute("y", Kind.NOMINAL, tuple("pqr")),
    ]
    model = arfflin.learner("DecisionStump").fit(Dataset.from_columns(attributes, columns))
    assert f"x = {named_by_weka} :" in str(model)


@given(seed=st.integers(0, 10**6), gap=st.sampled_from([0.3, 0.9, 3, 300]))
def test_the_best_of_each_run_is_what_a_scan_ends_with(seed, gap):
    random = np.random.default_rng(seed)
    runs = random.choice([0, 0.5], (4, 1)) + gap * TOLERANCE * random.normal(size=(4, 9))
    expected = []
    for number, run in enumerate(runs):
        best, place = 0, None
        for index, value in enumerate(run):
            if value - best > TOLERANCE:
                best, place = value, 9 * number + index
        expected += [] if place is None else [place]
    assert first_best(runs.ravel(), 9 * np.arange(4), np.full(4, 9)).tolist() == expected


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "-K 6 -I", "-K 4 -X"])
@pytest.mark.parametrize("decimals", [0, 1, 6])
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_the_tree_finds_the_neighbours_that_brute_force_does(flags, decimals, seed):
    data = table(1500, 3, 3, nominal=1, decimals=decimals, seed=seed)
    queries = table(300, 3, 3, nominal=1, missing=0.02, decimals=decimals, seed=seed)
    learner = arfflin.learner(f"IBk {flags}")
    expected = [learner.fit(data).predict(rows) for rows in (data, queries)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "TREE_ROWS", 0)
        patch.setattr(neighbours, "TREE_ROWS_A_CORNER", 0)
        found = [learner.fit(data).predict(rows) for rows in (data, queries)]
    assert all(map(np.array_equal, found, expected))


def plain_cuts(values, classes, size):
    distinct = np.unique(values)
    counts = [np.bincount(classes[values == value], minlength=4) for value in distinct]
    ends, winners, running = [], [], 0
    for index, count in enumerate(counts):
        running = running + count
        is_last = index + 1 == len(counts)
        if is_last or (running.max() >= size and running.argmax() != counts[index + 1].argmax()):
            ends, winners, running = [*ends, index], [*winners, running.argmax()], 0
    kept = np.array(ends[:-1], dtype=int)[np.diff(winners) != 0]
    return ((distinct[kept] + distinct[kept + 1]) / 2).tolist()


@pytest.mark.parametrize("size", [0, 1, 3, 6, 500])
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_one_rs_intervals_follow_their_definition(size, seed):
    data = table(200, 8, 4, missing=0.1, seed=seed)
    found = intervals(data.X.T, data.y, 4, size)
    for index, column in enumerate(data.X.T):
        known = ~np.isnan(column)
        expected = plain_cuts(column[known], data.y[known], size)
        assert found.cuts[found.columns == index][1:].tolist() == expected


@pytest.mark.parametrize("precision", [1e-3, 0.1, 2.0])
def test_rounding_masses_are_those_of_the_normal_distribution(precision):
    values = np.random.default_rng(1).uniform(-6, 4.5, 300)
    centres = np.rint(values / precision) * precision
    expected = norm.cdf(centres + precision / 2) - norm.cdf(centres - precision / 2)
    found = rounding_masses(values, precision, np.zeros((1, 1)), np.ones((1, 1)))
    assert found[0] == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("decimals", [0, 1, 8])
def test_curve_areas_are_scikit_learns(decimals):
    random = np.random.default_rng(1)
    scores = random.random(400)
    is_positive, scores = random.random(400) < scores, scores.round(decimals)
    expected = [
        f(is_positive, scores) for f in (metrics.roc_auc_score, metrics.average_precision_score)
    ]
    assert curve_areas(scores, is_positive, None) == pytest.approx(expected, abs=1e-12)


def test_a_huge_confusion_matrix_is_listed_by_its_cells(cli, tmp_path):
    path, labels = tmp_path / "many.arff", ",".join(f"c{i}" for i in range(1001))
    path.write_text(f"@relation r\n@attribute y {{{labels}}}\n@data\nc7\nc7\nc9\n")
    line = f"run ZeroR -no-cv -t {path.as_posix()}"
    assert ["c9", "c7", "1"] in map(str.split, cli(line).out.splitlines())
    cells = json.loads(cli(f"{line} --format json").out)["evaluations"]["training"][
        "confusion_cells"
    ]
    assert cells == {"actual": [7, 9], "predicted": [7, 7], "weight": [2, 1]}


def test_ctrl_c_does_not_wait_for_an_estimator():
    released, finished = threading.Event(), threading.Event()

    def fit():
        signal.raise_signal(signal.SIGINT)
        released.wait(30)
        finished.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            interruptibly(fit)
        assert not finished.is_set()
    finally:
        released.set()
        signal.signal(signal.SIGINT, previous)
