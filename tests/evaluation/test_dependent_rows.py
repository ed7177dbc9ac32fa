"""Folds by group and by time, repeats, each fold's measures, and permutation importance."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import (
    LeaveOneGroupOut,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)

import arfflin
from arfflin import DataError, Dataset, UsageError
from arfflin.data.rows import with_dependence


@pytest.fixture
def frame(workdir):
    random = np.random.default_rng(3)
    table = pd.DataFrame({"a": random.normal(size=120), "b": random.normal(size=120)})
    table["day"] = random.permutation(120)
    table["shop"] = random.choice(list("pqrstu"), 120)
    table["y"] = 3 * table.a + table.day / 20 + random.normal(size=120)
    table.to_csv("d.csv", index=False)
    return table


@pytest.mark.slow
@pytest.mark.parametrize("how", ["", "--stream", "-F Remove"])
def test_time_blocks_are_scikit_learns(how, frame, cli):
    ordered, wanted = frame.sort_values("day"), pd.Series(np.nan, frame.index)
    X, y = ordered[["a", "b"]], ordered.y
    for train, test in TimeSeriesSplit(7).split(X):
        model = LinearRegression().fit(X.iloc[train], y.iloc[train])
        wanted[X.index[test]] = model.predict(X.iloc[test])
    learner = "FilteredClassifier -W LeastSquares" if "-F" in how else "LeastSquares"
    line = f"run {learner} -t d.csv --ignore shop --time day -x 7 -p 0 --format json {how}"
    found = cli(line).json["predictions"]
    np.testing.assert_allclose(np.array(found["predicted"], dtype=float), wanted)
    assert [fold is None for fold in found["fold"]] == wanted.isna().tolist()
    np.testing.assert_allclose(found["actual"], frame.y)


@pytest.mark.slow
@pytest.mark.parametrize(
    "how", ["", "--stream", "--string shop", "--string shop --stream", "--as-weka"]
)
def test_groups_left_out_in_turn_are_scikit_learns(how, frame, cli):
    X = frame[["a", "b", "day"]]
    wanted = cross_val_predict(
        LinearRegression(), X, frame.y, groups=frame.shop, cv=LeaveOneGroupOut()
    )
    found = cli(f"run LeastSquares -t d.csv --group shop -p 0 --format json {how}").json
    np.testing.assert_allclose(found["predictions"]["predicted"], wanted)
    assert list(found["model"]["coefficients"]) == ["a", "b", "day"]


@given(st.lists(st.integers(0, 12), min_size=8, max_size=60), st.integers(2, 6), st.booleans())
def test_no_fold_trains_on_its_own_group_or_a_later_time(units, folds, is_time):
    units = np.array(units, dtype=float)
    data = Dataset.from_numpy(units[:, None], np.where(np.arange(len(units)) % 3, "a", "b"))
    data = with_dependence(data, **{"time" if is_time else "group": 0})
    if len(set(units)) < folds + is_time:
        with pytest.raises(DataError, match="too few"):
            arfflin.CrossValidation(folds=folds).split(data, 1)
        return
    splits = list(arfflin.CrossValidation(folds=folds).split(data, 1))
    assert len(splits) == folds
    for train, test in splits:
        assert len(train) and len(test) and not set(units[train]) & set(units[test])
        wanted = units < units[test].min() if is_time else ~np.isin(units, units[test])
        assert sorted(train) == np.flatnonzero(wanted).tolist()


def test_a_split_in_time_trains_on_the_earliest_rows(frame):
    result = arfflin.evaluate("ZeroR", frame, time="day", split=75)
    assert result.predictions.predicted[0] == pytest.approx(frame.y[frame.day < 90].mean())


def test_a_splitter_gets_the_groups(frame):
    ours = arfflin.evaluate("LeastSquares", frame, group="shop")
    theirs = arfflin.evaluate("LeastSquares", frame, group="shop", resampling=LeaveOneGroupOut())
    assert theirs.rmse == pytest.approx(ours.rmse)


@pytest.mark.parametrize(
    "inner",
    [
        "",
        "FilteredClassifier -F Standardize -W ",
        "FilteredClassifier -F Standardize --formula y~x -W ",
    ],
)
def test_tuning_keeps_groups_together(inner):
    """Each group has three copies of a row with a random class, which one neighbour recalls."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60), "g": range(60), "y": random.normal(size=60)})
    table = pd.concat([table] * 3)
    learner = f"{inner}CVParameterSelection {'-- ' if inner else ''}-P 'K 1,45' -W IBk"
    shuffled = arfflin.evaluate(learner, table.drop(columns="g"), cross_validate=False)
    grouped = arfflin.evaluate(learner, table, group="g", cross_validate=False)
    assert [list(r.model.details()["chosen"].values()) for r in (shuffled, grouped)] == [[1], [45]]


def test_a_file_to_predict_needs_no_group(frame, cli):
    assert "identifier" not in cli("run IBk -t d.csv --group shop --ignore shop -d m.json").err
    frame.drop(columns="shop").to_csv("new.csv", index=False)
    assert cli("predict -l m.json -T new.csv").out.count("\n") == 121
    assert "identifier" not in cli("run -l m.json -T new.csv").err


def test_experiments_have_the_folds_of_run(frame):
    datasets = ["d.csv", {"path": "d.csv", "time": "day", "name": "t"}]
    table = arfflin.run_experiment(
        datasets=datasets, learners=["LeastSquares"], group="shop", folds=3, repeats=2
    )
    for name, way in (("d", {"group": "shop", "repeats": 2}), ("t", {"time": "day"})):
        wanted = arfflin.evaluate("LeastSquares", frame, folds=3, **way).by_fold["rmse"]
        found = table[table.Key_Dataset == name].Root_mean_squared_error
        np.testing.assert_allclose(found, wanted)


def test_repeats_pool_the_next_seeds(frame, cli):
    runs = [arfflin.evaluate("IBk", frame, seed=seed, folds=4) for seed in (5, 6, 7)]
    found = cli("run IBk -t d.csv -s 5 -x 4 --repeats 3 --per-fold -p 0 --format json").json
    pooled = found["evaluations"]["cross_validation"]
    assert pooled["mse"] == pytest.approx(np.mean([run.mse for run in runs]))
    columns = pd.DataFrame(found["predictions"])
    by_fold = ((columns.actual - columns.predicted) ** 2).groupby(columns.fold).mean() ** 0.5
    np.testing.assert_allclose(pooled["by_fold"]["rmse"], by_fold)
    assert pooled["fold_spread"]["rmse"]["sd"] == pytest.approx(by_fold.std())
    assert cli("run IBk -t d.csv --repeats 2 -p shop").out.count("(p)") == 2 * sum(
        frame.shop == "p"
    )


def test_importance_is_scikit_learns_within_its_noise():
    random = np.random.default_rng(1)
    X = random.normal(size=(6000, 3))
    y = X @ [3, 1, 0] + random.normal(size=6000)
    train, test = Dataset.from_numpy(X[:3000], y[:3000]), Dataset.from_numpy(X[3000:], y[3000:])
    model, scoring = LinearRegression().fit(X[:3000], y[:3000]), "neg_root_mean_squared_error"
    wanted = permutation_importance(model, X[3000:], y[3000:], scoring=scoring, random_state=0)
    for way in ({"test": test}, {}, {"repeats": 2}):
        found = arfflin.evaluate("LeastSquares", train, importance=True, **way).importance.as_dict()
        means = [found[name]["mean"] for name in ("x1", "x2", "x3")]
        np.testing.assert_allclose(means, wanted.importances_mean, rtol=0.08, atol=0.01)


@pytest.mark.slow
def test_importance_is_of_held_out_rows_even_one_at_a_time(frame):
    """One neighbour recalls its training rows, where every column would seem to matter."""
    table = frame[["a", "b"]].assign(y=frame.a > 0)
    found = arfflin.evaluate("IBk", table, folds=120, importance=True).importance.as_dict()
    assert found["a"]["mean"] > 0.35 and abs(found["b"]["mean"]) < 0.06


@pytest.mark.parametrize(
    ("way", "error", "words"),
    [
        ({"time": "day", "repeats": 2}, UsageError, "same folds"),
        ({"time": "day", "group": "shop"}, UsageError, "choose one"),
        ({"time": "shop"}, DataError, "numbers or dates"),
        ({"group": "y"}, DataError, "both the class"),
        ({"group": "shop", "folds": 7}, DataError, "folds=6"),
        ({"repeats": 0}, UsageError, "from 1"),
        ({"repeats": 2, "cross_validate": False}, UsageError, "needs folds"),
        ({"importance": True, "cross_validate": False}, UsageError, "held-out"),
    ],
)
def test_refusals_name_the_cause(way, error, words, frame):
    with pytest.raises(error, match=words):
        arfflin.evaluate("ZeroR", frame, **way)


def test_a_formula_may_name_the_time(frame):
    ordered = frame.sort_values("day")
    wanted = LinearRegression().fit(ordered[["a", "day"]][:90], ordered.y[:90])
    found = arfflin.evaluate("LeastSquares", frame, formula="y ~ a + day", time="day", split=75)
    assert found.predictions.predicted == pytest.approx(wanted.predict(ordered[["a", "day"]][90:]))
    dotted = arfflin.evaluate("LeastSquares", frame, formula="y ~ . - shop", time="day")
    assert list(dotted.model.coefficients) == ["a", "b"]


@pytest.mark.slow
def test_rows_keep_the_numbers_of_the_file(frame, cli):
    frame.loc[100, ["a", "y"]] = 5, -50
    frame.to_csv("d.csv", index=False)
    line = "run LeastSquares -t d.csv --where a>0"
    assert "row 101" in cli(f"{line} --formula 'log(y + 9) ~ a'").error
    found = cli(f"{line} --diagnostics --format json --html p.html --importance --per-fold").json
    assert found["diagnostics"]["influential"][0]["row"] == 101


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Ridge", "Lasso", "PLS", "PCR"])
def test_self_tuning_keeps_groups_together(name):
    """Near copies of each row have one random class, which a flexible model only recalls."""
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 40)).repeat(4, axis=0) + random.normal(size=(120, 40)) / 100
    table = pd.DataFrame(X).assign(g=np.arange(120) // 4, y=random.normal(size=30).repeat(4))
    assert arfflin.evaluate(name, table.drop(columns="g"), cross_validate=False).r2 > 0.95
    assert arfflin.evaluate(name, table, group="g", cross_validate=False).r2 < 0.7


@pytest.mark.slow
@pytest.mark.parametrize("how", ["", "--stream"])
def test_the_curve_of_a_ridge_in_time_is_scikit_learns(how, frame, cli):
    line = f"run Ridge -t d.csv --time day --ignore shop --no-standardize --format json {how}"
    curve, ordered = cli(line).json["model"]["tuning"], frame.sort_values("day")
    for ridge, error in list(zip(curve["values"], curve["errors"], strict=True))[::9]:
        way = {"cv": TimeSeriesSplit(5), "scoring": "neg_mean_squared_error"}
        scores = cross_val_score(Ridge(ridge), ordered[["a", "b"]], ordered.y, **way)
        assert error == pytest.approx((-scores.mean()) ** 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("role", ["group", "time"])
@pytest.mark.parametrize("name", ["LDA", "ClassificationViaRegression -W Lasso"])
def test_tuned_folds_from_summaries_are_those_of_refitting(name, role, frame):
    data = Dataset.from_pandas(frame.assign(day=frame.day // 7, y=frame.y > 3))
    data = with_dependence(data, **{role: "day"})
    found = arfflin.evaluate(name, data, folds=3).main
    for positions, (train, test) in zip(found.positions, found.splits[0], strict=True):
        wanted = arfflin.learner(name).fit(data.take(train)).predict(data.take(test))
        np.testing.assert_allclose(found.predictions.predicted[positions], wanted, atol=1e-7)


def test_weeks_and_an_unnamed_index_can_be_the_time(frame, cli):
    wanted = arfflin.evaluate("ZeroR", frame, time="day").rmse
    weeks = [f"{2020 + day // 50}-W{day % 50 + 1}" for day in frame.day]
    frame.set_axis(weeks).to_csv("w.csv")
    found = cli("run ZeroR -t w.csv --time row_name --format json").json
    assert found["evaluations"]["cross_validation"]["rmse"] == pytest.approx(wanted)


def test_importance_in_time_gives_no_model_a_later_time(frame):
    """Within one block the trend moves the class little, and across all it would dominate."""
    table = frame.assign(y=frame.y + frame.day / 5)
    result = arfflin.evaluate("LeastSquares", table, formula="y~a+day", time="day", importance=True)
    assert result.importance.names == ("a", "day")


def test_a_test_set_from_before_the_training_rows_is_noted(frame):
    early, late = frame[frame.day < 30], frame[frame.day >= 30]
    assert not arfflin.evaluate("ZeroR", early, time="day", test=late).notes
    assert "30 test rows" in arfflin.evaluate("ZeroR", late, time="day", test=early).notes[0]
