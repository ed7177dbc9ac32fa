import subprocess
import sys

import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from support import RECORDED, columns, dataset, random_data

import arfflin
from arfflin import Dataset

COMMANDS = dict(line.split("\t") for line in (RECORDED / "filters.tsv").read_text().splitlines())


@pytest.mark.parametrize("name", COMMANDS)
def test_the_output_is_wekas(cli, name):
    assert cli(f"filter {COMMANDS[name]} -i {RECORDED}/orchard-few.arff -o out.arff").status == 0
    ours, theirs = arfflin.load("out.arff"), arfflin.load(RECORDED / f"filtered/{name}.arff")
    assert (ours.relation, ours.attributes) == (theirs.relation, theirs.attributes)
    assert ours.values == pytest.approx(theirs.values, abs=1e-6, nan_ok=True)
    assert ours.weights.tolist() == theirs.weights.tolist()


def test_the_class_is_left_alone_unless_there_is_none(cli, write):
    write("d.csv", "x,y\n1,10\n2,30\n4,50\n")
    assert (
        cli("filter Normalize -i d.csv --to csv").out == "x,y\n0,10\n0.3333333333333333,30\n1,50\n"
    )
    assert (
        cli("filter Normalize -i d.csv --to csv -c none -decimal 2").out
        == "x,y\n0,0\n0.33,0.5\n1,1\n"
    )


def test_batch_mode_uses_the_first_files_statistics(cli, write):
    write(
        "train.arff",
        "@attribute x real\n@attribute s string\n@attribute y real\n@data\n0,b,1\n10,a,2",
    )
    write("test.csv", "y,s,x\n3,a,20\n4,new,5\n")
    both = 'MultiFilter -F Normalize -F "StringToNominal -R 2"'
    cli(f"filter {both} -b -i train.arff -o a.arff -r test.csv -s b.arff")
    assert arfflin.load("a.arff").attributes == arfflin.load("b.arff").attributes
    assert columns(arfflin.load("b.arff")) == {"x": [2, 0.5], "s": ["a", None], "y": [3, 4]}
    assert "all three" in cli("filter Normalize -b -i train.arff").error


@pytest.mark.slow
def test_filters_pipe(workdir):
    program = f"{sys.executable} -m arfflin"
    line = f"{program} filter Remove -R 1,2 < datasets/iris.csv | {program} filter Discretize -B 2"
    printed = subprocess.run(line, shell=True, capture_output=True, text=True, check=True).stdout
    assert "@attribute petallength {'\\'(-inf-3.95]\\'','\\'(3.95-inf)\\''}" in printed


@pytest.mark.parametrize("interactions_only", [False, True])
def test_polynomial(interactions_only):
    data = dataset("iris.arff")
    recipe = arfflin.filter("Polynomial", degree=3, interactions_only=interactions_only)
    theirs = PolynomialFeatures(3, interaction_only=interactions_only, include_bias=False)
    expanded = recipe.fit(data).apply(data)
    assert pytest.approx(theirs.fit_transform(data.X)) == expanded.X
    assert "sepallength*sepalwidth" in expanded.names


def test_splines():
    x = np.random.default_rng(0).normal(size=(50, 1))
    fitted = arfflin.filter("Splines -K 5").fit(Dataset.from_numpy(x, x[:, 0]))
    theirs = SplineTransformer(5, knots="quantile").fit(x).transform(2 * x)
    ours = np.column_stack([np.ones(50), fitted.apply(Dataset.from_numpy(2 * x)).X])
    # The two bases differ, but must span the same curves.
    assert ours.shape == theirs.shape
    assert ours @ np.linalg.lstsq(ours, theirs)[0] == pytest.approx(theirs, abs=1e-9)


def test_a_filter_is_fitted_inside_each_fold():
    data = random_data(1, rows=30)
    spec = "FilteredClassifier -F 'Discretize -B 3' -W LeastSquares"
    before = arfflin.evaluate(spec, data, folds=3).predictions
    kept, other = np.flatnonzero(before.folds == 0)[:2]
    outlier = np.where(np.arange(30) == other, 1e6, data.column(0))
    after = arfflin.evaluate(spec, data.with_columns({0: [(data.attributes[0], outlier)]}), folds=3)
    assert after.predictions.predicted[kept] == before.predicted[kept]


def test_diagnostics_and_intervals_reach_behind_filters(cli):
    filtered = "FilteredClassifier -F 'Remove -R 2-6' -F Polynomial -W LeastSquares"
    ours, plain = (
        cli(f"run {learner} -t datasets/cpu.arff --diagnostics --format json").json["diagnostics"]
        for learner in (filtered, "LeastSquares --degree 2 --ignore 2-6")
    )
    assert ours["leave_one_out"]["mse"] == pytest.approx(plain["leave_one_out"]["mse"])


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("-F 'Remove -R last' -W ZeroR", "changes or removes the class"),
        ("-F NumericToNominal -W ZeroR", "changes or removes the class"),
        (
            "-F weka.filters.supervised.attribute.Standardize -W ZeroR",
            "lacks weka.filters.supervised",
        ),
        ("-F Normalise -W ZeroR", "did you mean 'Normalize'"),
        ("-W ZeroR", "needs a nominal class"),
    ],
)
def test_mistakes(cli, flags, told):
    assert told in cli(f"run FilteredClassifier -t datasets/cpu.arff {flags}").error


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("NominalToBinary -R 9 -i datasets/diabetes.arff", "is the class"),
        ("NominalToBinary -R temperature -i datasets/weather.numeric.arff", "is numeric"),
        ("Polynomial -I -R humidity,windy -i datasets/weather.numeric.arff", "is nominal"),
        ("Polynomial -I -R humidity -i datasets/weather.numeric.arff", "no other column"),
        ("Splines -K 20 -R humidity -i datasets/weather.numeric.arff", "only 10 distinct"),
        ("Discretize -R last -i datasets/cpu.arff", "is the class"),
        ("StringToNominal -R 1 -i datasets/cpu.arff", "use NumericToNominal"),
    ],
)
def test_a_named_column_that_would_stay_as_it_is_is_refused(cli, line, reason):
    assert reason in cli(f"filter {line}").error
    assert cli(f"filter {line} --as-weka").status == 0


def test_a_range_passes_over_other_kinds(cli):
    out = cli("filter Discretize -R 1-5 -B 2 -i datasets/weather.numeric.arff").out
    assert "numeric" not in out
