import base64

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator
from support import dataset, random_data

import arfflin
from arfflin import DataError, Learner, PluginError
from arfflin.authoring.checks import checkable
from arfflin.scikit_models import storage
from arfflin.scikit_models.base import ScikitLearner
from arfflin.sklearn import ArfflinClassifier, ArfflinRegressor

# The checks' rows have negative numbers, which are no counts, and three classes.
REFUSE_THE_ROWS = ("NaiveBayesMultinomial", "GLM", "VotedPerceptron")
OWN = [checkable(name) for name in Learner.registry.names() if name not in REFUSE_THE_ROWS]
WEIGHTS_ARE_REPEATS = "check_sample_weight_equivalence_on_dense_data"
CANNOT_HOLD = {
    "Bagging": {WEIGHTS_ARE_REPEATS: "repeated rows give other bootstrap samples"},
    "Stacking": {WEIGHTS_ARE_REPEATS: "repeated rows give other inner folds"},
    "MultilayerPerceptron": {WEIGHTS_ARE_REPEATS: "repeated rows give other batches"},
    "LogitBoost": {WEIGHTS_ARE_REPEATS: "rounding decides among the stumps that tie on 15 rows"},
    "CostSensitiveClassifier": {"check_fit2d_1sample": "its matrix is for two classes"},
}
WRAPPED = [
    (ArfflinClassifier if target == "nominal" else ArfflinRegressor)(learner)
    for learner in OWN
    if not isinstance(learner, ScikitLearner)
    for target in learner.target_kinds()
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", WRAPPED, ids=lambda e: f"{type(e).__name__}-{e.learner}")
def test_our_learners_pass_check_estimator(estimator):
    expected = CANNOT_HOLD.get(type(estimator.learner).__name__)
    check_estimator(estimator, expected_failed_checks=expected)


def test_pipeline_and_grid_search():
    data, values = dataset("cpu.arff"), [0.1, 30, 1000]

    def scores(last, name):
        search = GridSearchCV(make_pipeline(StandardScaler(), last), {name: values})
        return search.fit(data.X, data.y).cv_results_["mean_test_score"]

    ours = scores(ArfflinRegressor("LeastSquares"), "arfflinregressor__learner__ridge")
    assert ours == pytest.approx(scores(Ridge(), "ridge__alpha"))


def test_a_dataframes_labels_stay_nominal():
    frame = dataset("weather.numeric.arff").to_pandas()
    X, y = frame.drop(columns="humidity"), frame["humidity"]
    fitted = ArfflinRegressor("LeastSquares").fit(X, y)
    assert "outlook=rainy" in fitted.model_.coefficients
    assert fitted.predict(X).mean() == pytest.approx(y.mean())


def test_their_estimator_runs_on_wekas_folds_with_weights():
    data = random_data(1, weighted=True, missing=0.1).select([0, 1, 2, 4])
    theirs = arfflin.evaluate(make_pipeline(StandardScaler(), LinearRegression()), data)
    assert theirs.rmse == pytest.approx(
        arfflin.evaluate("LeastSquares", data, incomplete="fill").rmse
    )
    assert theirs.notes == []


def test_by_name_on_the_command_line(cli):
    def rmse(learner):
        document = cli(f"run {learner} -t datasets/cpu.arff --format json").json
        return document["evaluations"]["cross_validation"]["rmse"]

    assert rmse("sklearn.linear_model.Ridge --alpha 9e3") == pytest.approx(
        rmse("LeastSquares -R 9e3")
    )


@pytest.mark.parametrize(
    ("learner", "told"),
    [
        ("sklearn.svm.SVC", "choose a scikit-learn regressor"),
        ("sklearn.svm.SVR --kernal rbf", "did you mean 'kernel'"),
        ("sklearn.svm.SVR --C -1", "'C' parameter"),
        ("sklearn.cluster.KMeans", "neither"),
        ("Sklearn -E os.System", "no estimator 'os.System'"),
    ],
)
def test_mistakes(cli, learner, told):
    assert told in cli(f"run {learner} -t datasets/cpu.arff").error


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [
        RandomForestRegressor(5),
        HistGradientBoostingRegressor(max_iter=3),
        KNeighborsRegressor(),
        make_pipeline(SelectKBest(f_regression, k=2), Ridge()),
        GridSearchCV(Ridge(), {"alpha": [1, 2]}),
    ],
)
def test_saving(tmp_path, estimator):
    data = dataset("cpu.arff")
    model = arfflin.learner(estimator).fit(data)
    model.save(tmp_path / "m.json")
    assert np.array_equal(
        arfflin.load_model(tmp_path / "m.json").predict(data), model.predict(data)
    )


def stored(estimator):
    return storage.packed(None) | {"skops": base64.b64encode(skops.io.dumps(estimator)).decode()}


def test_an_estimator_that_holds_code_is_neither_saved_nor_loaded():
    estimator = FunctionTransformer(print)
    with pytest.raises(PluginError, match="could run code"):
        storage.packed(estimator)
    with pytest.raises(DataError, match="could run code"):
        storage.unpacked(stored(estimator))


def test_a_tree_with_a_stray_link_is_not_loaded():
    tree = DecisionTreeRegressor().fit([[0], [1]], [0, 1])
    tree.tree_.children_right[0] = 99
    with pytest.raises(DataError, match="damaged"):
        storage.unpacked(stored(tree))


def test_an_estimators_own_threshold_decides():
    data = dataset("diabetes.arff")
    estimator = FixedThresholdClassifier(LogisticRegression(max_iter=999), threshold=0.1)
    expected = estimator.fit(data.X, data.y).score(data.X, data.y)
    assert arfflin.evaluate(estimator, data, cross_validate=False).accuracy == pytest.approx(
        expected
    )


def test_numpy_values_and_tuning_reach_an_estimators_parameters(cli):
    data = dataset("cpu.arff")
    model = arfflin.learner("sklearn.linear_model.Ridge", alpha=np.float64(2)).fit(data)
    assert model.estimator.alpha == 2
    line = "run CVParameterSelection -P 'alpha 1e15,0.1' -W sklearn.linear_model.Ridge"
    chosen = cli(f"{line} -t datasets/cpu.arff -no-cv --format json").json["model"]["chosen"]
    assert float(chosen["alpha"]) == 0.1


def test_a_search_gets_the_weights():
    data = random_data(1, weighted=True).select([0, 1, 2, 4])
    result = arfflin.evaluate(GridSearchCV(Ridge(), {"alpha": [3]}), data, cross_validate=False)
    assert result.rmse == pytest.approx(arfflin.evaluate(Ridge(3), data, test=data).rmse)
    assert result.notes == []


@pytest.mark.parametrize("keyword", ["sample_weight", "weights"])
@pytest.mark.parametrize("step", [1, 0.3])
@pytest.mark.parametrize(
    "learner", ["LeastSquares", "FilteredClassifier -F Standardize -W LeastSquares"]
)
def test_weights_and_coefficients_are_scikit_learns(learner, step, keyword):
    data = dataset("cpu.arff")
    weights = step * (np.arange(len(data)) % 4)
    ours = ArfflinRegressor(learner).fit(data.X, data.y, **{keyword: weights})
    theirs = LinearRegression().fit(data.X, data.y, sample_weight=weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=1e-5)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=1e-5)


def test_a_dropped_column_has_the_slope_0():
    data = dataset("cpu.arff")
    fitted = ArfflinRegressor().fit(data.X, data.y)
    assert np.flatnonzero(fitted.coef_ == 0).tolist() == [data.index("CHMIN")]
    assert data.X @ fitted.coef_ + fitted.intercept_ == pytest.approx(fitted.predict(data.X))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_classifiers_coefficients(classes):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 4)), random.integers(classes, size=200)
    logistic = LogisticRegression(C=1e12, tol=1e-10).fit(X, y)
    ours = ArfflinClassifier("Logistic").fit(X, y)
    assert ours.coef_ == pytest.approx(logistic.coef_, abs=1e-5)
    assert ours.intercept_ == pytest.approx(logistic.intercept_, abs=1e-5)
    assert ArfflinClassifier().fit(X, y).coef_.shape == logistic.coef_.shape


@pytest.mark.parametrize(
    "estimator",
    [
        ArfflinRegressor("IBk"),
        ArfflinRegressor("FilteredClassifier -F Polynomial -W LeastSquares"),
        ArfflinClassifier("NaiveBayes"),
        ArfflinClassifier("FilteredClassifier -F Standardize -W Logistic"),
    ],
)
def test_other_models_have_no_coefficients(estimator):
    data = dataset("iris.arff")
    assert not hasattr(estimator.fit(data.X, data.y), "coef_")
    assert not hasattr(estimator, "intercept_")


def test_rfe_and_adaboost():
    cpu, iris = dataset("cpu.arff"), dataset("iris.arff")
    ours, theirs = (
        RFE(estimator).fit(cpu.X, cpu.y).ranking_.tolist()
        for estimator in (ArfflinRegressor("LeastSquares"), LinearRegression())
    )
    assert ours == theirs
    boosted = AdaBoostClassifier(ArfflinClassifier("DecisionStump"), n_estimators=20)
    assert boosted.fit(iris.X, iris.y).score(iris.X, iris.y) > 0.9  # One stump gets two thirds.
