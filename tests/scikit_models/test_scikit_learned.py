"""What a scikit-learn estimator learned is in its model's text and JSON."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from support import dataset

import arfflin

CPU = dataset("cpu.arff")


def fitted(estimator, data=CPU):
    return arfflin.Learner.from_spec(estimator).fit(data)


def scores(equation, X):
    return X @ list(equation["coefficients"].values()) + equation["intercept"]


def test_the_chosen_alpha_and_the_coefficients(cli):
    theirs = linear_model.LassoCV().fit(CPU.X, CPU.y)
    line = "run sklearn.linear_model.LassoCV -t datasets/cpu.arff -no-cv"
    model = cli(f"{line} --format json -d m.json").json["model"]
    assert model["chosen"] == {"alpha": pytest.approx(theirs.alpha_)}
    assert list(model["coefficients"].values()) == pytest.approx(theirs.coef_)
    assert f"alpha = {theirs.alpha_:.6g}" in model["text"]
    assert re.search(rf"MMAX +{theirs.coef_[2]:.6g}", model["text"])
    assert arfflin.load_model("m.json").text() == model["text"]


@pytest.mark.parametrize(
    "estimator",
    [
        PLSRegression(2),
        make_pipeline(MinMaxScaler(), StandardScaler(), linear_model.RidgeCV()),
        TransformedTargetRegressor(linear_model.Ridge(), transformer=StandardScaler()),
        GridSearchCV(
            make_pipeline(StandardScaler(), linear_model.Ridge()), {"ridge__alpha": [1, 9]}
        ),
        "SVM -K linear",
    ],
)
def test_the_equation_gives_the_predictions(estimator):
    model = fitted(estimator)
    assert "scale" not in model.details()
    assert scores(model.details(), CPU.X) == pytest.approx(model.predict(CPU))


def test_the_equation_of_a_tiny_class():
    data = CPU.with_columns({CPU.class_index: [(CPU.target, CPU.y * 1e-30)]})
    model = fitted("SVM -K linear", data)
    assert scores(model.details(), data.X) * 1e30 == pytest.approx(model.predict(data) * 1e30)


def test_another_scale_is_named():
    model = fitted(make_pipeline(StandardScaler(), linear_model.PoissonRegressor()))
    assert "link function" in model.text()
    assert np.exp(scores(model.details(), CPU.X)) == pytest.approx(model.predict(CPU))
    details = fitted(make_pipeline(PCA(2), linear_model.Ridge())).details()
    assert list(details["coefficients"]) == ["pca0", "pca1"]
    assert "transformed columns" in details["scale"]


def test_columns_without_names_leave_only_the_choice():
    model = fitted(make_pipeline(FunctionTransformer(np.log1p), linear_model.RidgeCV()))
    theirs = linear_model.RidgeCV().fit(np.log1p(CPU.X), CPU.y)
    assert model.learned == {"chosen": {"alpha": theirs.alpha_}}


@pytest.mark.parametrize("name", ["iris.arff", "diabetes.arff"])
def test_each_class_has_its_equation(name):
    data = dataset(name)
    estimator = make_pipeline(StandardScaler(), linear_model.LogisticRegression())
    classes = fitted(estimator, data).details()["classes"]
    assert tuple(classes) == data.target.labels[-len(classes) :]
    ours = np.transpose([scores(equation, data.X) for equation in classes.values()]).squeeze()
    assert ours == pytest.approx(estimator.fit(data.X, data.y).decision_function(data.X))


def test_importances():
    forest = RandomForestRegressor(5, random_state=1)
    forest.fit(StandardScaler().fit_transform(CPU.X), CPU.y)
    expected = dict(zip(CPU.names, forest.feature_importances_, strict=False))
    model = fitted("RandomForest -I 5")
    assert model.details()["importances"] == pytest.approx(expected)
    assert re.search(rf"MMAX +{expected['MMAX']:.4f}", model.text())


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(32000, 64000, "48000"), (0.1, 0.2, "0.15"), (1e-9, 2e-9, "1.5e-09"), (-3, 3, "0")],
)
def test_a_tree_splits_at_the_midpoint_and_predicts_as_it_prints(low, high, text):
    frame = pd.DataFrame({"x": [low] * 4 + [high] * 3, "y": [1.0] * 4 + [2.0] * 3})
    model = fitted("CART", frame)
    sign = re.search(rf"x (<=|< ) {text}\n", model.text())[1]
    assert model.predict(pd.DataFrame({"x": [float(text)]}))[0] == (1 if sign == "<=" else 2)
