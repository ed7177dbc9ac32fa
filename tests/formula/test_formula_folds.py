"""A formula gives the same folds whether it is shared by them, refitted, or streamed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import arfflin
from arfflin import CrossValidation, Dataset, Resampler
from arfflin.common.departures import collect_departures
from arfflin.core.learner import screen
from arfflin.data.rows import with_dependence
from arfflin.evaluation.formula_folds import shared_formula
from arfflin.evaluation.resamplings import PercentageSplit

TERMS = [
    "a", "a:b", "I(a^2)", "log(b)", "kind", "a * kind", "factor(count)", "kind:count",
    "poly(a, 2, raw=TRUE)", "poly(b, 2)", "scale(a)", "bs(b, df=4)", "relevel(kind, ref='q')",
]  # fmt: skip
WAYS = {
    "folds": CrossValidation(folds=3),
    "time": CrossValidation(folds=3),
    "split": PercentageSplit(percent=60),
    "single": CrossValidation(folds=60),
}


def table(seed, flaws=(), rows=60):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(5, 2, rows), "b": random.exponential(size=rows) + 1})
    frame["kind"], frame["count"] = random.choice(list("pqr"), rows), random.integers(3, size=rows)
    frame["day"] = np.arange(rows)
    frame["y"] = np.exp(frame.a * frame.b / 20 + (frame.kind == "p") + random.random(rows))
    changes = {"gap": ("a", np.nan), "rare": ("kind", "s"), "odd": ("count", 7)}
    for flaw in flaws:
        column, value = changes.get(flaw, ("y", np.nan))
        frame.loc[random.integers(rows), column] = value
    return Dataset.from_pandas(frame, weights=random.integers(3, size=rows) if seed % 2 else None)


@pytest.mark.slow
@given(
    st.sampled_from(["y", "log(y)", "scale(y)"]),
    st.lists(st.sampled_from(TERMS), min_size=1, max_size=3),
    st.sampled_from(["LeastSquares -R 2", "LinearRegression", "Ridge", "DecisionStump"]),
    st.sampled_from(list(WAYS)),
    st.lists(st.sampled_from(["gap", "rare", "odd", "unlabelled"]), max_size=2),
    st.integers(0, 11),
)
def test_each_fold_is_that_of_refitting(left, terms, base, way, flaws, seed):
    learner = arfflin.learner(base, formula=f"{left} ~ {' + '.join(terms)}")
    data = screen(
        learner, with_dependence(table(seed, flaws), time="day" if way == "time" else None)
    )
    splits = WAYS[way].split(data, seed)
    resampler = Resampler(data, splits)
    pooled, own = resampler.predict_with(learner, resampler.fit(learner))
    np.testing.assert_allclose(own, learner.fit(data).predict(data), rtol=1e-6)
    apart = Resampler(data, splits, reuse=True).predict_folds(learner)
    for (train, test), places, fold in zip(splits, splits.positions, apart, strict=True):
        wanted = learner.fit(data.take(train)).predict(data.take(test))
        np.testing.assert_allclose(pooled.predicted[places], wanted, rtol=1e-6)
        np.testing.assert_allclose(fold.predicted, wanted, rtol=1e-6)


@pytest.mark.parametrize(
    ("right", "flaw", "is_shared"),
    [
        ("a * kind + factor(count)", "unlabelled", True),
        ("I(a^2)", "gap", True),
        ("a:b", "gap", False),
        ("a + kind", "rare", True),
        ("a * kind", "rare", False),
    ],
)
def test_folds_share_a_formula_unless_one_would_learn_another(right, flaw, is_shared):
    data, learner = table(0, [flaw]), arfflin.learner("LeastSquares", formula=f"y ~ {right}")
    assert bool(shared_formula(learner, data, WAYS["folds"].split(data, 1))) == is_shared


def test_a_tuned_formula_reaches_the_columns_that_the_first_one_omits():
    spec = "CVParameterSelection -P 'formula y~day,y~.' -W LeastSquares"
    model = arfflin.learner(spec, formula="y ~ day").fit(data := table(0))
    wanted = arfflin.learner("LeastSquares").fit(data).coefficients
    assert model.details()["coefficients"] == pytest.approx(wanted)


def test_shared_folds_still_record_an_identifier():
    data = arfflin.load(ROOT / "datasets" / "homes.csv", target="price")
    learner = arfflin.learner("LeastSquares", formula="price ~ . + I(age^2)")
    with collect_departures() as reasons:
        arfflin.resample(learner, data, WAYS["folds"].split(data, 1))
    assert [reason.split(" as ")[0] for reason in reasons] == ["left out 'listing_id'"]


@pytest.fixture
def in_pieces(workdir):
    """Save rows to a file, which a stream then cuts into several pieces."""

    def save(data):
        data.to_pandas().to_parquet("rows.parquet", row_group_size=25)
        return "rows.parquet"

    return save


@pytest.mark.slow
@pytest.mark.parametrize("flaws", [[], ["gap", "rare", "unlabelled"]])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ . + a:b + I(a^2)",
        "log(y) ~ a * kind + factor(count) - 1",
        "scale(y) ~ bs(b, df=4) + poly(a, 2):kind",
        "sqrt(B) ~ poly(a, 2, raw=TRUE) + y",
    ],
)
def test_a_stream_gives_what_memory_does(in_pieces, formula, flaws):
    path, learner = in_pieces(table(0, flaws, 150)), "LeastSquares --robust"
    wanted = arfflin.evaluate(learner, data := arfflin.load(path), formula=formula, folds=3)
    with arfflin.stream(path) as rows:
        assert len(rows.pieces) > 1
        found = arfflin.evaluate(learner, rows, formula=formula, folds=3)
    assert (found.model.text(), found.notes) == (wanted.model.text(), wanted.notes)
    for name, evaluation in wanted.evaluations.items():
        predicted = found.evaluations[name].predictions.predicted
        np.testing.assert_allclose(predicted, evaluation.predictions.predicted, rtol=1e-8)
    found.model.save("m.json")
    holed = data.to_pandas().assign(a=np.nan)
    np.testing.assert_allclose(
        arfflin.load_model("m.json").predict(holed), wanted.model.predict(holed), rtol=1e-8
    )


@pytest.mark.parametrize(
    "formula", ["y ~ log(count)", "y ~ log(scale(a))", "y ~ poly(count, 3)", "(y - 3)^2 ~ a"]
)
def test_a_stream_is_refused_in_the_same_words(in_pieces, cli, formula):
    line = f"run LeastSquares -t {in_pieces(table(0, rows=150))} --formula '{formula}'"
    assert cli(f"{line} --stream").error == cli(line).error


def test_a_stream_names_no_wrong_row(in_pieces, cli):
    line = f"run LeastSquares -t {in_pieces(table(0))} --formula 'y ~ I(day^150):I(day^50)'"
    assert "too large for a number in data row 36;" in cli(line).error
    assert "too large for a number;" in cli(f"{line} --stream").error


@pytest.mark.slow
def test_a_cluster_gives_what_memory_does(in_pieces, cluster):
    path, formula = in_pieces(table(0, rows=150)), "log(b) ~ a * kind + I(y^2)"
    wanted = arfflin.evaluate("LeastSquares", arfflin.load(path), formula=formula)
    with arfflin.stream(path, scheduler=cluster.address) as rows:
        found = arfflin.evaluate("LeastSquares", rows, formula=formula)
    assert found.rmse == pytest.approx(wanted.rmse, rel=1e-9)
