"""Complete rows, offsets and smearing. The expected values are those of R's `lm` and `predict`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import arfflin
from arfflin import OFFSET, Learner, UsageError, fit_constant

TRAIN = pd.DataFrame(
    {
        "x": [np.nan, 2, 3, 4, np.nan, 6, 7, 8, 9, 10, 11, 12],
        "n": [2, 3, 2, 5, 4, np.nan, 6, 3, 7, 8, 5, 9],
        "k": list("abcbcabcbcbc"),  # No complete row has the first label.
        "y": [3.1, 7.4, 4.2, 16.5, 11, 20, 19.8, 14.1, 41.3, 37.7, 36.2, 70.4],
    }
)
NEW = pd.DataFrame({"x": [2.5, 9], "n": [4, 6], "k": ["b", "c"]}, index=["first", "second"])
RATE = "log(y) ~ x + offset(log(n))"
# The prediction, and the ends of both intervals, for the first new row.
FROM_R = {
    "y ~ x + offset(n)": [4.392147436, -9.623515989, 18.40781086, -23.563814994, 32.34810987],
    RATE: [9.392778756, 7.519619788, 11.73254702, 6.027220709, 14.63764097],
    "y ~ poly(x, 2) + k + n": [12.79567539, 0.7377195984, 24.85363118, -8.16951953, 33.76087031],
}


def fitted(formula, data=TRAIN, learner="LeastSquares", **options):
    return arfflin.learner(learner, formula=formula, **options).fit(data)


def first_row(model, folder):
    model.save(folder / "model.json")
    model = arfflin.load_model(folder / "model.json")
    return [model.predict(NEW)["first"], *model.intervals(NEW).loc["first"]]


@pytest.mark.parametrize("formula", FROM_R)
def test_predictions_and_intervals(formula, tmp_path):
    assert_allclose(first_row(fitted(formula), tmp_path), FROM_R[formula], rtol=1e-8)


def test_scale_learns_from_all_values_and_labels_come_from_complete_rows():
    slopes = fitted("y ~ scale(x) + k + n").coefficients
    assert (slopes["scale(x)"], slopes["n"]) == pytest.approx((8.3018259896, 5.0370785628))
    assert list(fitted("y ~ k * x + n").coefficients) == ["k=c", "x", "n", "k=c:x"]


def test_a_new_row_without_the_offset_gets_its_mean_and_no_interval():
    model, new = fitted("y ~ x + offset(n)"), NEW.assign(n=[np.nan, 6])
    assert model.predict(new)["first"] == pytest.approx(4.392147436 - 4 + TRAIN.dropna().n.mean())
    assert model.intervals(new).isna().all(axis=1).tolist() == [True, False]


class TakesOffset(Learner):
    targets = {"numeric"}
    handles = {"offset"}

    def fit(self, data):
        assert data.names == ("x", OFFSET, "y")
        assert_allclose(data.column(OFFSET), np.log(TRAIN.dropna().n))
        return fit_constant(data)


def test_a_learner_that_handles_offsets_gets_a_column():
    model = TakesOffset(formula="y ~ x + offset(log(n))", incomplete="drop").fit(TRAIN)
    assert_allclose(model.predict(NEW), TRAIN.dropna().y.mean())


def test_offsets_that_cannot_be_honoured_are_refused():
    with pytest.raises(UsageError, match="needs a numeric class"):
        fitted("k ~ x + offset(n)", learner="Logistic")
    with pytest.raises(UsageError, match="give the formula to TakesOffset"):
        fitted("y ~ x + offset(n)", learner="Bagging", base=TakesOffset())


@pytest.mark.parametrize(
    "learner", ["LeastSquares", "CVParameterSelection -P 'R 0,1e-12' -W LeastSquares"]
)
def test_smearing_moves_the_prediction_and_its_confidence_interval(learner, tmp_path):
    model = fitted(RATE, learner=learner, smearing=True)
    factors = [1.010017607] * 3 + [1, 1]  # mean(exp(resid(m)))
    assert_allclose(first_row(model, tmp_path), np.multiply(FROM_R[RATE], factors), rtol=1e-8)
    assert "predicts the mean" in model.text()


@pytest.mark.parametrize("left", ["log(y)", "log1p(y)", "log2(y)", "log10(y)", "log(y / 10 + 3)"])
def test_a_smeared_constant_is_the_weighted_mean(left):
    data = arfflin.Dataset.from_pandas(TRAIN, weights=(weights := np.arange(12)))
    model = fitted(f"{left} ~ k", data, "ZeroR", smearing=True)
    assert_allclose(model.predict(NEW), np.average(TRAIN.y, weights=weights))


@pytest.mark.parametrize("formula", [None, "y ~ x", "sqrt(y) ~ x", "log(1 / y) ~ x"])
def test_smearing_needs_a_logarithm(formula):
    with pytest.raises(UsageError, match="needs a logarithm"):
        arfflin.evaluate("LeastSquares", TRAIN, formula=formula, smearing=True)
