import base64

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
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
from arfflin.estimators import storage
from arfflin.estimators.base import ScikitLearner
from arfflin.sklearn import ArfflinClassifier, ArfflinRegressor

OWN = [checkable(name) for name in Learner.registry.names()]
WRAPPED = [
    (ArfflinClassifier if target == "nominal" else ArfflinRegressor)(learner)
    for learner in OWN
    if not isinstance(learner, ScikitLearner)
    for target in learner.target_kinds()
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", WRAPPED, ids=lambda e: f"{type(e).__name__}-{e.learner}")
def test_our_learners_pass_check_estimator(estimator):
    check_estimator(estimator)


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
    assert theirs.rmse == pytest.approx(arfflin.evaluate("LeastSquares", data).rmse)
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


@pytest.mark.parametrize(
    "estimator",
    [RandomForestRegressor(5), HistGradientBoostingRegressor(max_iter=3), KNeighborsRegressor()],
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
