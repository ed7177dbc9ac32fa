"""Logistic's positive class and odds ratios, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import dataset

import arfflin
from arfflin.sklearn import ArfflinClassifier

TERMS = {"g[T.b]": "g=b", "g[T.c]": "g=c", "x": "x"}


@pytest.fixture
def frame():
    random = np.random.default_rng(4)
    x, g = random.normal(50, 10, 300), np.tile(list("abc"), 100)
    score = (x - 50) / 10 + (g == "b") + random.logistic(size=300)
    grade = pd.cut(score, [-np.inf, -0.5, 1, np.inf], labels=["low", "mid", "top"])
    return pd.DataFrame({"x": x, "g": pd.Categorical(g), "y": (score > 0) * 1, "grade": grade})


def binary(frame):
    return frame[["x", "g"]].assign(y=pd.Categorical(frame["y"].astype(str)))


def assert_ratios(ours, estimates, intervals):
    assert set(ours) == set(TERMS.values())
    for theirs, name in TERMS.items():
        expected = np.exp([estimates[theirs], *intervals.loc[theirs]])
        assert list(ours[name].values()) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("positive", [0, 1, "1", 1.0])
def test_two_classes(frame, positive):
    model = arfflin.learner("Logistic", positive=positive).fit(binary(frame))
    fit = smf.logit("z ~ x + g", frame.assign(z=(frame.y == int(positive)) * 1)).fit(disp=0)
    assert_ratios(model.odds_ratios(0.9)[str(int(positive))], fit.params, fit.conf_int(0.1))
    assert model.predict(binary(frame)).to_numpy()[:, int(positive)] == pytest.approx(fit.predict())


def test_weights_count_as_rows(frame):
    weights = np.arange(300) % 4 + 1.0
    data = arfflin.Dataset.from_pandas(binary(frame), weights=weights)
    model = arfflin.learner("Logistic --positive 1").fit(data)
    fit = smf.glm("y ~ x + g", frame, family=sm.families.Binomial(), freq_weights=weights).fit()
    assert_ratios(model.odds_ratios()["1"], fit.params, fit.conf_int())


@pytest.mark.parametrize("more", ["", "--positive top"])
def test_each_class_against_a_reference(frame, more):
    rows = frame[["x", "g", "grade"]]
    model = arfflin.learner(f"Logistic --reference-class low {more}").fit(rows)
    fit = smf.mnlogit("z ~ x + g", frame.assign(z=frame.grade.cat.codes)).fit(disp=0)
    for index, label in enumerate(["mid", "top"]):
        intervals = fit.conf_int().loc[str(index + 1)]
        assert_ratios(model.odds_ratios()[label], fit.params[index], intervals)
    assert model.predict(rows).to_numpy() == pytest.approx(fit.predict())


def test_one_class_against_the_rest(frame, tmp_path):
    rows = frame[["x", "g", "grade"]]
    arfflin.learner("Logistic --positive mid").fit(rows).save(tmp_path / "model.json")
    model = arfflin.load_model(tmp_path / "model.json")
    fit = smf.logit("z ~ x + g", frame.assign(z=(frame.grade == "mid") * 1)).fit(disp=0)
    assert_ratios(model.odds_ratios()["mid"], fit.params, fit.conf_int())
    others = frame.assign(z=(frame.grade == "top") * 1)[frame.grade != "mid"]
    mid, top = fit.predict(), smf.logit("z ~ x + g", others).fit(disp=0).predict(frame)
    expected = np.c_[(1 - mid) * (1 - top), mid, (1 - mid) * top]
    assert model.predict(rows).to_numpy() == pytest.approx(expected)
    wrapped = ArfflinClassifier("Logistic --positive mid").fit(frame[["x"]], frame.grade)
    assert not hasattr(wrapped, "coef_")


def test_a_rare_label_of_one_class_leaves_the_other_intervals(frame):
    rare = pd.DataFrame({"x": [45.0, 55.0], "g": "d", "y": 1})
    rows = binary(pd.concat([frame, rare])).astype({"g": "category"})
    ratios = arfflin.learner("Logistic --positive 1").fit(rows).odds_ratios()["1"]
    assert np.isnan(list(ratios.pop("g=d").values())).all()
    fit = smf.logit("y ~ x + g", frame).fit(disp=0)
    assert_ratios(ratios, fit.params, fit.conf_int())


def test_a_first_label_without_rows_is_passed_over(frame):
    rows = binary(frame).assign(g=frame.g.cat.set_categories(["none", "a", "b", "c"]))
    fit = smf.logit("y ~ x + g", frame).fit(disp=0)
    model = arfflin.learner("Logistic --positive 1").fit(rows)
    assert_ratios(model.odds_ratios()["1"], fit.params, fit.conf_int())


def test_a_chosen_ridge_gives_the_intervals_of_the_penalised_likelihood():
    data = dataset("iris.arff")
    model = arfflin.learner("Logistic --positive Iris-setosa").fit(data)
    assert model.is_ridge_chosen
    assert "the ridge shrinks" in str(model)
    logit = sm.Logit((data.y == 0) * 1, sm.add_constant(data.X))
    penalty = 2 * model.ridge * np.r_[0, data.X.var(axis=0, ddof=1)]
    estimates = np.r_[model.intercepts, model.slopes[0]]
    assert logit.score(estimates) == pytest.approx(penalty * estimates, abs=1e-7)
    errors = np.sqrt(np.diag(np.linalg.inv(np.diag(penalty) - logit.hessian(estimates))))
    lower = [row["lower"] for row in model.odds_ratios()["Iris-setosa"].values()]
    assert np.log(lower) == pytest.approx((estimates - 1.959964 * errors)[1:], rel=1e-5)


def test_a_class_of_zeros_and_ones_on_the_command_line(cli, frame):
    frame[["x", "g", "y"]].to_csv("d.csv", index=False)
    line = "run Logistic -t d.csv"
    assert "its labels are '0', '1'" in cli(f"{line} --positive yes").error
    assert "the same class" in cli(f"{line} --positive 1 --reference-class 1").error
    fit = smf.logit("y ~ x + g", frame).fit(disp=0)
    expected = np.exp([fit.params["x"], *fit.conf_int(0.01).loc["x"]])
    line += " --positive 1 --confidence 0.99"
    model = cli(f"{line} --format json").json["model"]
    assert (model["positive_class"], model["reference_class"]) == ("1", "0")
    row = model["inference"]["classes"]["1"]["x"]
    assert [row[f"odds_ratio{end}"] for end in ("", "_lower", "_upper")] == pytest.approx(expected)
    assert "99% from to x {:.6g} {:.6g} {:.6g}".format(*expected) in " ".join(cli(line).out.split())


def test_a_small_model_has_intervals_unasked_and_a_large_one_names_the_option(frame):
    model, fit = arfflin.learner("Logistic").fit(binary(frame)), smf.logit("y ~ x + g", frame)
    expected = (-1 if model.labels[0] == "0" else 1) * fit.fit(disp=0).params["x"]
    assert np.log(model.odds_ratios()[model.labels[0]]["x"]["odds_ratio"]) == pytest.approx(
        expected
    )
    assert "Std. error" not in str(model)
    wide = arfflin.Dataset.from_numpy(np.random.default_rng(1).normal(size=(300, 101)), frame.g)
    with pytest.raises(arfflin.UsageError, match="standard_errors=True"):
        arfflin.learner("Logistic").fit(wide).odds_ratios()


@pytest.mark.parametrize("formula", ["", "--formula 'y ~ age' --incomplete fill"])
def test_errors_from_filled_values_are_noted(formula, write, cli):
    write("d.csv", "age,y\n1,a\n2,b\n,a\n4,a\n5,b\n6,b\n3,a\n2,a\n")
    line = f"run Logistic -t d.csv -no-cv --odds-ratios {formula}"
    assert "missing values were filled" in " ".join(cli(line).out.split())
    assert "filled" not in cli(f"{line} --where 'age!=?'").out
