from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import RECORDED, random_data

import arfflin
from arfflin import Dataset

EXERCISES = "datasets/exercises"


@pytest.mark.parametrize("spec", ["LeastSquares", "LeastSquares -R 5"])
def test_the_leave_one_out_error_is_that_of_refitting(spec):
    data = random_data(1, rows=25, weighted=True)
    result = arfflin.evaluate(spec, data, folds=25)
    assert arfflin.diagnose(result).leave_one_out_mse == pytest.approx(result.mse)


@pytest.mark.parametrize("name", ["air", "distance", "density"])
def test_what_is_undefined_says_so(cli, name):
    line = f"run LeastSquares -t {EXERCISES}/{name}.csv --diagnostics --robust"
    text = cli(line).out
    assert "Jarque-Bera: undefined" in text
    assert "nan" not in text.lower().split()
    inference = cli(f"{line} --format json").json["model"]["inference"]
    assert (inference["intercept"]["p"], inference["f"]) == (None, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "caveat"),
    [
        ("LinearRegression", "selected"),
        ("LinearRegression -S 1 -C -R 2", "ridge"),
        ("LeastSquares -R 2", "ridge"),
    ],
)
def test_approximate_p_values_are_marked(cli, learner, caveat):
    line = f"run {learner} -t datasets/cpu.arff --diagnostics"
    assert "approximate, not exact" in " ".join(cli(line).out.split())
    inference = cli(f"{line} --format json").json["diagnostics"]["inference"]
    assert not inference["exact"]
    assert caveat in inference["caveats"][0]


@pytest.mark.slow
def test_a_plugin_that_is_not_least_squares_gets_diagnostics_but_no_tests(cli):
    line = "run Huber --plugin plugins/huber.py -t datasets/cpu.arff --diagnostics --format json"
    found = cli(line).json["diagnostics"]
    assert found["inference"]["coefficients"]["MMAX"]["p"] is None
    assert "not fitted by least squares" in found["inference"]["undefined_because"]
    assert found["vif"]["MMAX"] > 1


def test_filled_gaps_are_a_caveat_and_a_plain_fit_has_none(cli):
    assert "filled with means" in " ".join(
        cli(f"run LeastSquares -t {RECORDED}/orchard.arff --incomplete fill").out.split()
    )
    assert "p*" not in cli("run LinearRegression -S 1 -C -t datasets/cpu.arff --diagnostics").out


def test_each_reading_worries_about_its_own_fault():
    random = np.random.default_rng(3)
    x, z, noise = np.linspace(1, 9, 200), *random.normal(size=(2, 200))

    def worries(y, second=z):
        data = Dataset.from_numpy(np.column_stack([x, second]), y)
        found = arfflin.diagnose(arfflin.learner("LeastSquares").fit(data), data)
        return {reading.name for reading in found.readings if reading.is_worrying}

    assert worries(x + noise) == set()
    assert worries(x + noise, x + z / 100) == {"Largest VIF", "Condition number"}
    assert "Breusch-Pagan" in worries(x + noise * x)
    assert "Durbin-Watson" in worries(x**2 + noise)
    assert {"Jarque-Bera", "Largest Cook's distance"} <= worries(x + noise + 90 * (x == 9))


def test_other_models_have_no_diagnostics_or_intervals(cli):
    assert "for linear models" in cli("run ZeroR -t datasets/cpu.arff --diagnostics").error
    cli("run ZeroR -t datasets/cpu.arff -d m.json")
    assert "no intervals" in cli("predict -l m.json -T datasets/cpu.arff --interval 0.9").error
    cli("run LeastSquares -t datasets/cpu.arff -d m.json")
    assert "between 0 and 1" in cli("predict -l m.json -T datasets/cpu.arff --interval 95").error


def test_sound_data_gets_no_warning(cli):
    assert cli(f"run LeastSquares -t {EXERCISES}/height-weight.csv").err == ""
    assert cli("run LinearRegressionClassifier -t datasets/iris.arff").err == ""
    assert cli("run ZeroR -t datasets/iris.arff").err == ""


def test_identifiers():
    rows = np.arange(30)
    frame = pd.DataFrame(
        {
            "name": [f"n{n}" for n in rows],
            "row": rows,
            "year": rows + 1990,
            "size": rows**2,
            "y": rows % 7,
        }
    )
    notes = arfflin.evaluate("ZeroR --keep-identifiers", Dataset.from_pandas(frame)).notes
    assert [note.split()[0] for note in notes] == ["'name'", "'row'"]


def test_the_threshold_file_is_wekas(cli):
    cli(
        f"run ClassificationViaRegression -W LinearRegression -t {RECORDED}/orchard-graded.arff "
        "-split-percentage 85 -threshold-file ours.arff -threshold-label fair"
    )
    ours, theirs = arfflin.load("ours.arff"), arfflin.load(RECORDED / "thresholds-fair.arff")
    assert (ours.relation, ours.names) == (theirs.relation, theirs.names)
    for name in ours.names:
        assert ours.column(name) == pytest.approx(theirs.column(name), abs=1e-6, nan_ok=True)


def test_a_perfect_fit_on_an_offset_is_still_perfect():
    x = np.arange(1.0, 21)
    for data in (
        Dataset.from_numpy(x[:, None], 1e6 + x / 10),
        Dataset.from_numpy(1e6 + x[:, None] / 10, x),
    ):
        assert (
            "perfect" in arfflin.learner("LeastSquares").fit(data).significance().undefined_because
        )


def test_intervals_of_new_rows_without_a_weight_or_a_value():
    data = random_data(1)
    heavy = arfflin.learner("LeastSquares").fit(replace(data, weights=data.weights * 1000))
    plain = arfflin.learner("LeastSquares").fit(data).intervals(data)
    assert heavy.intervals(data)["prediction_upper"] == pytest.approx(plain["prediction_upper"])
    assert np.isnan(heavy.intervals(random_data(1, missing=1))["confidence_lower"]).all()


def test_a_model_of_other_rows_has_no_diagnostics():
    @arfflin.register
    class Halving(arfflin.MetaLearner):
        targets = {"numeric"}

        def fit(self, data):
            return arfflin.learner("LeastSquares").fit(data.take(slice(30)))

    with pytest.raises(arfflin.UsageError, match="fitted on the rows as they are"):
        arfflin.diagnose(arfflin.evaluate(Halving(), random_data(1)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("centres", "sizes", "masked"),
    [
        ([0, 5, 10], [30] * 3, True),
        (range(0, 60, 5), [20] * 12, True),
        ([0, 0, 10], [60, 8, 60], False),
    ],
)
@pytest.mark.parametrize(
    "spec", ["LinearRegressionClassifier", "ClassificationViaRegression -W LinearRegression"]
)
def test_masking_is_told_from_overlap(spec, centres, sizes, masked):
    x = np.repeat(centres, sizes) + np.random.default_rng(0).normal(size=sum(sizes))
    data = Dataset.from_numpy(x[:, None], np.repeat(np.arange(len(sizes)).astype(str), sizes))
    assert any("masked" in note for note in arfflin.evaluate(spec, data).notes) is masked


@pytest.mark.slow
def test_dates_as_the_class_and_on_the_boundary(cli, write):
    assert cli(f"run LeastSquares -t {EXERCISES}/euro.csv -c 1 --html x.html").status == 0
    write("d.csv", "day,y\n2024-01-01,a\n2024-01-02,b\n")
    assert "day = 2024-01-01T12:00:00" in cli("run LinearRegressionClassifier -t d.csv").out
