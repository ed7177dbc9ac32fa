"""What every learner does with training rows that lack a predictor."""

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin import DataError, Dataset, Learner, MetaLearner
from arfflin.authoring.checks import checkable
from arfflin.core.resampling import Splits
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.resample import Resampler

LEARNERS = Learner.registry.names()
SINGLE = [name for name in LEARNERS if not isinstance(checkable(name), MetaLearner)]
LINEAR = [name for name in LEARNERS if ".learners.linear." in type(checkable(name)).__module__]
ROWS = 60
QUICK_PATHS = [
    "LeastSquares",
    "LeastSquares --incomplete fill",
    "LinearRegression --incomplete drop",
    "Ridge --incomplete drop",
    "LeastSquares --formula 'log(y) ~ x + colour'",
    "LeastSquares --formula 'y ~ x * z + poly(w, 2)'",
    "LeastSquares --formula 'y ~ x + offset(z)'",
    "LeastSquares --formula 'log(y) ~ x + z' --smearing",
    "ClassificationViaRegression -W LeastSquares",
    "ClassificationViaRegression --incomplete drop -W LinearRegression",
]
FILTERED = [
    "FilteredClassifier -F 'Remove -R 1' -W LeastSquares",
    "FilteredClassifier -F Standardize -W LeastSquares",
    "FilteredClassifier -F ReplaceMissingValues -W LeastSquares",
    "ZeroR --incomplete drop",
]


def table(learner="LeastSquares", gaps=8):
    """The first `gaps` rows lack x, and rows 4 to 11 lack z."""
    random = np.random.default_rng(3)
    x, z, w, noise = random.uniform(1, 3, size=(4, ROWS))
    y = 2 * x + z + w + noise
    if "numeric" not in arfflin.learner(learner).target_kinds():
        y = np.where(y > np.median(y), "high", "low")
    x[:gaps], z[4:12] = np.nan, np.nan
    colour = random.choice(["red", "green", "blue"], ROWS)
    return pd.DataFrame({"x": x, "z": z, "w": w, "colour": colour, "y": y})


def refitted(learner, data, splits):
    parts = [learner.fit(data.take(train)).predict(data.take(test)) for train, test in splits]
    return np.concatenate(parts)[splits.positions.joined.argsort()]


@pytest.mark.slow
@pytest.mark.parametrize("name", SINGLE)
def test_dropping_gives_the_model_of_the_complete_rows(name):
    learner = checkable(name)
    data = Dataset.from_pandas(table(learner).drop(columns="colour"))
    model = learner.with_options(incomplete="drop").fit(data)
    complete = learner.fit(data.take(slice(12, None)))
    assert (model.training_history.left_out, model.training_history.lacking) == (12, ("x", "z"))
    np.testing.assert_allclose(model.predict(data), complete.predict(data), atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("name", SINGLE)
def test_only_linear_learners_drop_by_default(name):
    learner = checkable(name)
    frame = table(learner).drop(columns="colour")

    def left_out(**options):
        return learner.with_options(**options).fit(frame).training_history.left_out

    assert left_out() == 12 * (name in ("LeastSquares", "GLM"))
    assert left_out(formula="y ~ x + w") == 8 * (name in LINEAR)
    assert left_out(formula="y ~ x + w", as_weka=True) == left_out(incomplete="fill") == 0


# With 30 of the 60 rows incomplete, some folds fill and others do not.
@pytest.mark.parametrize("gaps", [8, 29, 30, 31, 50])
@pytest.mark.parametrize("spec", QUICK_PATHS + FILTERED)
def test_folds_give_what_refitting_gives(spec, gaps):
    learner, data = arfflin.learner(spec), Dataset.from_pandas(table(spec, gaps))
    random = np.random.default_rng(gaps).permutation(ROWS) % 3
    splits = Splits.of([(random != fold, random == fold) for fold in range(3)], ROWS)
    resampler, expected = Resampler(data, splits), refitted(learner, data, splits)
    np.testing.assert_allclose(resampler.predict(learner).predicted, expected, atol=1e-8)
    whole, plain = resampler.fit(learner), learner.fit(data)
    assert (whole.training_history, whole.text()) == (plain.training_history, plain.text())
    if spec.startswith("Filtered"):
        assert whole.model.training_history == plain.model.training_history
    if data.target.is_number:
        score = Resampler(data, splits, reuse=True).score(learner, BUILT_IN["mse"])
        assert score == pytest.approx(np.mean((expected - data.y) ** 2))


@pytest.mark.slow
@pytest.mark.parametrize("gaps", [8, 30])
@pytest.mark.parametrize("spec", QUICK_PATHS + FILTERED)
def test_leave_one_out_gives_what_refitting_gives(spec, gaps):
    learner, data = arfflin.learner(spec), Dataset.from_pandas(table(spec, gaps))
    splits = Splits.leaving_out(np.arange(ROWS), ROWS)
    found = Resampler(data, splits).predict(learner).predicted
    np.testing.assert_allclose(found, refitted(learner, data, splits), atol=1e-7)


@pytest.mark.parametrize("gaps", [8, 30, 50])
@pytest.mark.parametrize("spec", QUICK_PATHS)
def test_a_stream_gives_what_memory_gives(spec, gaps, tmp_path):
    arfflin.save(Dataset.from_pandas(table(spec, gaps)), path := tmp_path / "rows.arff")
    held = arfflin.evaluate(spec, arfflin.load(path), folds=3)
    with arfflin.stream(path) as rows:
        streamed = arfflin.evaluate(spec, rows, folds=3)
    np.testing.assert_allclose(
        streamed.predictions.predicted, held.predictions.predicted, atol=1e-8
    )
    assert streamed.model.training_history == held.model.training_history


def test_folds_with_gaps_are_fitted_from_summaries(monkeypatch):
    monkeypatch.setattr(arfflin.SummaryFit, "summary_of", None)
    assert arfflin.evaluate("LeastSquares", table()).instances == ROWS


@pytest.mark.parametrize(
    ("spec", "left_out"),
    [
        ("LeastSquares", 12),
        ("LeastSquares --formula 'y ~ log(z) : w'", 8),
        ("FilteredClassifier -F 'Remove -R 1' -W LeastSquares", 8),
        ("FilteredClassifier -F ReplaceMissingValues -W LeastSquares", 0),
        ("FilteredClassifier -F Standardize --incomplete fill -W LeastSquares", 0),
        ("CVParameterSelection -P 'R 0,1' -W LeastSquares", 12),
    ],
)
def test_the_note_the_text_and_the_view_tell_of_the_same_rows(spec, left_out, tmp_path):
    result = arfflin.evaluate(spec, frame := table())
    result.model.save(tmp_path / "model.json")
    model = arfflin.load_model(tmp_path / "model.json")
    notes = [note for note in result.notes if "incomplete" in note]
    assert [f"{left_out} rows without" in note for note in notes] == [True] * bool(left_out)
    assert (f"{left_out} rows without" in model.text()) == bool(left_out)
    assert np.isnan(model.view(frame).data.y).sum() == left_out


def test_over_half_of_the_rows_with_a_class_are_filled():
    frame = table(gaps=30)
    assert arfflin.learner("LeastSquares").fit(frame).training_history.left_out == 30
    frame.loc[59, "y"] = np.nan
    result = arfflin.evaluate("LeastSquares", frame, cross_validate=False)
    assert result.model.training_history == arfflin.History(("x", "z"), is_mostly_filled=True)
    assert sum("--incomplete drop" in note for note in result.notes) == 1


@pytest.mark.parametrize("gaps", [8, 50])
def test_the_regression_of_each_class_knows_the_history(gaps, tmp_path):
    learner = arfflin.learner("ClassificationViaRegression -W LeastSquares")
    frame = table(learner, gaps)
    learner.fit(frame).save(tmp_path / "model.json")
    inner = arfflin.load_model(tmp_path / "model.json").regressions[0]
    alone = learner.base.fit(frame.assign(y=1.0 * (frame.y == "high")))
    assert inner.training_history == alone.training_history != arfflin.History()


def test_no_complete_row_is_an_error():
    with pytest.raises(DataError, match=r"every training row lacks .*incomplete='fill'"):
        arfflin.evaluate("LeastSquares", table(gaps=ROWS), incomplete="drop")
