"""The one-standard-error rule and scaled indicators, against what R's glmnet 4.1 gave."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import arfflin


def shops():
    """Return rows in ten groups of uneven size, so that each group is one inner fold."""
    row = np.arange(1, 121)
    frame = pd.DataFrame({f"x{k}": k * np.sin(row * k * k + k) for k in range(1, 5)})
    frame["kind"] = np.array(["a", "b", "b", "c", "b", "c", "b"])[row % 7]
    frame["shop"] = np.sqrt(row - 1).astype(int).clip(1, 10)
    noise = 2 * np.sin(row**2) + np.cos(frame.shop)
    return frame.assign(y=2 * frame.x1 - frame.x2 + 1.5 * (frame.kind == "a") + noise)


def fitted(spec, **role):
    frame = shops() if role else shops().drop(columns="shop")
    return arfflin.evaluate(spec, frame, cross_validate=False, **role).model


@pytest.mark.parametrize(
    ("spec", "least", "simplest", "error", "spread", "tolerance"),
    [
        ("Lasso --no-standardize", 0.0056, 0.26, 3.077209448, 0.305307615, 1e-6),
        # In these, glmnet scales the columns or the class again in each fold.
        ("Lasso --standardize-indicators", 0.0068, 0.32, 3.110665332, 0.270036573, 0.005),
        ("Ridge --no-standardize", 2.5, 25, 3.083096928, 0.326332224, 0.005),
    ],
)
def test_the_penalty_is_lambda_1se(spec, least, simplest, error, spread, tolerance):
    """The answers are cv.glmnet's, with foldid = shop and our penalties as lambda."""
    model = fitted(f"{spec} --one-standard-error", group="shop")
    assert (fitted(spec, group="shop").value, model.value) == (least, simplest)
    at = model.path.values == simplest
    rmse, reach = model.path.errors[at].item(), model.path.standard_errors[at].item()
    assert (rmse**2, 2 * rmse * reach) == pytest.approx((error, spread), rel=tolerance)
    assert "by group and the one-standard-error rule" in str(model)


@pytest.mark.parametrize("role", [{}, {"time": "shop"}])
@pytest.mark.parametrize(("name", "flag"), [("Lasso", "-L"), ("Ridge", "-R")])
def test_the_rule_gives_the_model_of_a_larger_penalty(name, flag, role):
    model = fitted(f"{name} --one-standard-error", **role)
    assert model.value > fitted(name, **role).value
    given = fitted(f"{name} {flag} {model.value}", **role)
    assert model.coefficients == pytest.approx(given.coefficients, abs=1e-6)


@pytest.mark.parametrize(
    ("spec", "slopes"),
    [
        ("Lasso -L 0.1", [1.936098, -0.846325, -0.025026, 0.005967, 0.522799, 0, -0.095964]),
        ("Ridge -R 30", [1.664634, -0.736919, -0.062649, 0.031146, 0.512208, -0.008822, -0.296113]),
    ],
)
def test_scaled_indicators_give_glmnets_coefficients(spec, slopes):
    found = fitted(f"{spec} --standardize-indicators").coefficients
    names = ["x1", "x2", "x3", "x4", "kind=a", "kind=b", "kind=c"]
    assert [found.get(name, 0) for name in names] == pytest.approx(slopes, abs=1e-6)


@pytest.mark.slow
def test_many_labels_are_scaled_and_tuned_without_a_dense_matrix():
    random = np.random.default_rng(0)
    codes = random.integers(0, 400, 4000)
    y = np.sin(codes) + random.normal(size=4000)
    frame = pd.DataFrame({"town": [f"t{code}" for code in codes], "y": y})
    X = pd.get_dummies(frame.town).to_numpy(float)
    X = X / X.std(axis=0)
    model = arfflin.learner("Ridge --standardize-indicators --one-standard-error").fit(frame)
    assert model.path.method == "5-fold cross-validation"  # Without the rule, three are tested.
    expected = Ridge(model.value).fit(X, y).predict(X)
    assert np.asarray(model.predict(frame)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["Ridge", "Lasso", "PCR", "PLS"])
def test_the_text_says_what_was_standardised(name):
    assert " on standardised numbers and 0/1 indicators," in str(fitted(name))
    assert " on standardised columns," in str(fitted(f"{name} --standardize-indicators"))
    assert "standardised" not in str(fitted(f"{name} --no-standardize"))


@pytest.mark.parametrize(
    "spec",
    [
        "Ridge -R 1 --one-standard-error",
        "Lasso -A 1 --one-standard-error",
        "Lasso -A 1 --standardize-indicators",
        "Ridge --no-standardize --standardize-indicators",
    ],
)
def test_options_that_contradict_are_refused(spec):
    with pytest.raises(arfflin.UsageError, match=spec.split()[-1]):
        arfflin.learner(spec)
