"""A measure, a resampling and a row filter are each one plugin file."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_percentage_error
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit
from support import MAPE, dataset, random_data

import arfflin
from arfflin import Measure, PluginError, Resampling, UsageError

FORWARD = """
import numpy as np
from arfflin import Resampling, option, register


@register
class Forward(Resampling):
    \"\"\"Tests blocks of rows in turn, each trained on all the rows before it.\"\"\"

    size: int = option("-N", "The rows in a block.", default=50)

    def split(self, rows, seed):
        for start in range(self.size, len(rows), self.size):
            yield np.arange(start), np.arange(start, min(start + self.size, len(rows)))
"""

TRIM = """
import numpy as np
from arfflin import Filter, Transform, register


class Below(Transform):
    limit: float

    def apply_to_training(self, data):
        return data.take(data.y <= self.limit)


@register
class Trim(Filter):
    \"\"\"Trains without the tenth of the rows whose class is largest.\"\"\"

    def fit(self, data):
        return Below(limit=float(np.quantile(data.y, 0.9)))
"""

CPU = "-t datasets/cpu.arff"


def test_a_measure_is_in_the_report_and_in_json(cli, write):
    write("mape.py", MAPE)
    line = f"run LinearRegression {CPU} --plugin mape.py --measure MAPE"
    found = cli(f"{line} -p 0 --format json").json
    columns = found["predictions"]
    expected = 100 * mean_absolute_percentage_error(columns["actual"], columns["predicted"])
    assert found["evaluations"]["cross_validation"]["MAPE"] == pytest.approx(expected)
    assert ["MAPE", arfflin.format_number(expected)] in map(str.split, cli(line).out.splitlines())
    assert "lower" in cli("measures MAPE --plugin mape.py").out
    assert "does not score a nominal" in cli("run ZeroR -t datasets/iris.arff --measure MAPE").error


def test_tuning_follows_the_direction_of_its_measure(write):
    arfflin.use_plugins(write("mape.py", MAPE))
    data, ridges = dataset("cpu.arff"), [1, 100, 300, 1000]

    def chosen(measure):
        spec = "CVParameterSelection -P 'R 1,100,300,1000' -W LinearRegression"
        return arfflin.learner(spec, measure=measure).fit(data).chosen["ridge"]

    results = [
        arfflin.evaluate(f"LinearRegression -R {r}", data, measures=["MAPE"]) for r in ridges
    ]
    assert chosen("MAPE") == ridges[np.argmin([result.MAPE for result in results])]
    assert chosen("r2") == ridges[np.argmax([result.r2 for result in results])]
    assert chosen("MAPE") != chosen("r2")


def test_a_measure_sees_only_rows_that_have_a_class():
    @arfflin.register
    class TrueShare(Measure):
        targets = {"nominal"}
        higher_is_better = True

        def score(self, predictions):
            return predictions.predicted[range(len(predictions.actual)), predictions.actual].mean()

    frame = pd.DataFrame({"x": range(6), "y": ["a", "a", "a", "b", None, None]})
    result = arfflin.evaluate("ZeroR", frame, cross_validate=False, measures=[TrueShare])
    assert result.TrueShare == pytest.approx((3 * 4 / 6 + 2 / 6) / 4)
    assert {"TrueShare", "accuracy", "confusion_matrix"} <= set(dir(result))
    assert "r2" not in dir(result)


@pytest.mark.parametrize(
    ("score", "told"), [(lambda *_: 1 / 0, "failed to score"), (lambda *_: "1", "not a number")]
)
def test_a_faulty_measure_is_named(score, told):
    fields = {"targets": {"numeric"}, "higher_is_better": True, "score": score}
    with pytest.raises(PluginError, match=f"Odd.*{told}"):
        arfflin.evaluate("ZeroR", random_data(0), measures=[type("Odd", (Measure,), fields)])
    with pytest.raises(PluginError, match="which way is better"):
        arfflin.register(type("Vague", (Measure,), {"targets": {"numeric"}}))


def expected_rmse(data, pairs):
    errors = [
        LinearRegression().fit(data.X[train], data.y[train]).predict(data.X[test]) - data.y[test]
        for train, test in pairs
    ]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


@pytest.mark.parametrize("flags", ["", "--stream"])
def test_a_resampling_whose_folds_differ_and_skip_rows(cli, write, flags):
    write("forward.py", FORWARD)
    line = f"run LeastSquares {CPU} --plugin forward.py --resampling 'Forward -N 60' {flags}"
    found = cli(f"{line} --format json").json["evaluations"]["cross_validation"]
    pairs = [(slice(start), slice(start, start + 60)) for start in (60, 120, 180)]
    assert found["rmse"] == pytest.approx(expected_rmse(dataset("cpu.arff"), pairs))
    assert found["instances"] == 149


@pytest.mark.parametrize(
    "splitter",
    [KFold(4, shuffle=True, random_state=0), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)],
)
def test_a_scikit_learn_splitter_in_memory_and_on_a_stream(splitter, workdir):
    data = dataset("cpu.arff")
    expected = expected_rmse(data, splitter.split(data.X))
    assert arfflin.evaluate("LeastSquares", data, resampling=splitter).rmse == pytest.approx(
        expected
    )
    with arfflin.stream("datasets/cpu.arff") as rows:
        assert arfflin.evaluate("LeastSquares", rows, resampling=splitter).rmse == pytest.approx(
            expected
        )


def test_a_faulty_resampling_is_named():
    class Beyond(Resampling):
        def split(self, rows, seed):
            return [([0, 1], [len(rows)])]

    with pytest.raises(PluginError, match="Beyond failed to split"):
        arfflin.evaluate("ZeroR", random_data(0), resampling=Beyond)
    with pytest.raises(UsageError, match="different ways to test"):
        arfflin.evaluate("ZeroR", random_data(0), resampling=Beyond, folds=3)


@pytest.mark.parametrize("spec", ["Trim", "'MultiFilter -F Standardize -F Trim'"])
def test_a_filter_chooses_training_rows_and_lets_test_rows_pass(cli, write, spec):
    write("trim.py", TRIM)
    line = f"run FilteredClassifier -F {spec} -W ZeroR {CPU} --plugin trim.py -d m.json -p 0"
    found, y = cli(f"{line} -no-cv --format json").json, dataset("cpu.arff").y
    kept = y[y <= np.quantile(y, 0.9)]
    assert found["predictions"]["predicted"] == pytest.approx([kept.mean()] * len(y))
    assert len(cli("predict -l m.json -T datasets/cpu.arff").out.splitlines()) == 1 + len(y)
    cli("filter Trim -b -i datasets/cpu.arff -o a.arff -r datasets/cpu.arff -s b.arff")
    assert [len(arfflin.load(name)) for name in ("a.arff", "b.arff")] == [len(kept), len(y)]
