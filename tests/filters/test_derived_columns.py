"""Components, expressions, outliers and noise, beyond Weka's recorded answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from stored.new_process import output_of_new_process
from support import dataset, random_data

import arfflin
from arfflin import Dataset, Filter


def filtered(spec, data):
    return Filter.from_spec(spec).fit(data).apply_to_training(data)


@pytest.mark.parametrize("shape", [(40, 6), (12, 1100)])
def test_components_are_scikit_learns(shape):
    X = np.random.default_rng(0).normal(size=shape)
    data = Dataset.from_numpy(X, X[:, 0])
    ours = filtered("PrincipalComponents -C -R 0.8", data).X
    assert np.abs(ours) == pytest.approx(np.abs(PCA(0.8, svd_solver="full").fit_transform(X)))


def test_components_count_weights_as_rows_in_any_order():
    data, counts = random_data(1, missing=0.1), np.arange(60) % 3
    fit = Filter.from_spec("PrincipalComponents -R 1").fit
    weighted = fit(replace(data, weights=counts * 1.0)).apply(data)
    repeated = fit(data.take(np.repeat(np.arange(60), counts)[::-1])).apply(data)
    assert weighted.names == repeated.names
    assert pytest.approx(repeated.X) == weighted.X


def test_the_evaluator_gives_the_filters_components():
    data = random_data(2, classes=2, missing=0.1)
    chosen = filtered("AttributeSelection -E PrincipalComponents -S 'Ranker -N 2'", data)
    first = filtered("PrincipalComponents -M 2", data)
    assert chosen.attributes == first.attributes
    assert pytest.approx(first.X) == chosen.X


def test_too_many_rows_and_columns_are_refused():
    attributes = tuple(arfflin.Attribute(f"x{index}") for index in range(6000))
    data = Dataset("big", attributes, sparse.eye_array(6000, format="csc"), np.ones(6000), None)
    with pytest.raises(arfflin.DataError, match="too many"):
        filtered("PrincipalComponents", data)


@pytest.mark.parametrize("base", ["LeastSquares", "LinearRegression", "IBk"])
def test_an_expression_never_sees_a_test_rows_class(cli, base):
    spec = f"FilteredClassifier -F 'AddExpression -E CLASS*2' -W {base}"
    noise = np.random.default_rng(3).normal(size=(200, 2))
    data = Dataset.from_numpy(noise[:, :1], noise[:, 1])
    assert abs(arfflin.evaluate(spec, data).correlation) < 0.3
    assert cli(f"run {spec} -t datasets/cpu.arff").err.count("calculated from the class") == 1


def test_an_expression_cannot_read_what_new_rows_may_lack():
    frame = pd.DataFrame({"id": np.arange(100), "x": np.sin(np.arange(100)), "y": ["a", "b"] * 50})
    with pytest.raises(arfflin.DataError, match="identifier"):
        arfflin.Learner.from_spec("FilteredClassifier -F AddExpression -W IBk").fit(frame)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("filter AddExpression -E \"__import__('os')\"", "out of place"),
        ("filter AddExpression -E eval(a1)", "no function 'eval'"),
        ("filter AddExpression -E a1>2", "must go in ifelse"),
        ("filter AddExpression -E ifelse(a1,1,0)", "takes (condition, number, number)"),
        ("filter AddExpression -E a6", "a1 to a5"),
        ("filter AddExpression -E a5+1", "nominal"),
        ("filter AddExpression -E " + "a1+" * 2000 + "1", "over 100 operations"),
        ("filter InterquartileRange -O 2 -E 1", "-E must be above -O"),
        ("filter AddNoise -C 1", "is numeric"),
        ("select PrincipalComponents -x 3", "leave out -x"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(cli, command, message):
    done = cli(f"{command} -i datasets/iris.arff")
    assert done.status != 0
    assert message in done.err


def test_missing_values_do_not_hide_an_outlier():
    data = Dataset.from_numpy(np.r_[1:7, 100, [np.nan] * 7][:, None], np.zeros(14))
    assert filtered("InterquartileRange", data).column("ExtremeValue").nonzero()[0].tolist() == [6]
    assert not filtered("InterquartileRange --as-weka", data).column("ExtremeValue").any()


def test_noise_is_for_training_rows_only():
    data = dataset("iris.arff")
    fitted = Filter.from_spec("AddNoise -P 20").fit(data)
    assert np.bincount(data.y[fitted.apply_to_training(data).y != data.y]).tolist() == [10] * 3
    assert np.array_equal(fitted.apply(data).y, data.y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("FilteredClassifier -F PrincipalComponents", "diabetes.arff"),
        ("AttributeSelectedClassifier -E PrincipalComponents", "weather.numeric.arff"),
        ("FilteredClassifier -F 'AddExpression -E ifelse(a1>2,a2,-a3)'", "diabetes.arff"),
        ("FilteredClassifier -F AddNoise -F 'InterquartileRange -O 1 -M'", "iris.arff"),
        ("FilteredClassifier -F 'StringToWordVector -L -stemmer SnowballStemmer'", "posts.csv"),
    ],
)
def test_a_saved_model_predicts_alike_in_a_new_process(workdir, spec, name):
    model = arfflin.Learner.from_spec(f"{spec} -W NaiveBayes").fit(data := dataset(name))
    model.save("model.json")
    output_of_new_process(f"predict -l model.json -T datasets/{name} -o out.csv")
    ours = pd.read_csv("out.csv").iloc[:, -len(data.target.labels) :].to_numpy()
    assert ours == pytest.approx(np.asarray(model.predict(data)))


def test_equal_rows_get_exactly_equal_components():
    X = np.random.default_rng(4).normal(size=(23, 17))
    data = Dataset.from_numpy(np.tile(X, (7, 1)), np.zeros(161))
    assert len(np.unique(filtered("PrincipalComponents", data).X, axis=0)) == 23


def test_a_division_by_zero_is_missing_unless_as_weka(cli, write):
    write("ratios.csv", "a,b,y\n1,0,2\n6,2,3\n")
    line = "filter AddExpression -E a1/a2 -i ratios.csv"
    assert cli(line).out.split()[-2:] == ["1,0,2,?", "6,2,3,3"]
    assert cli(f"{line} --as-weka").out.split()[-2:] == ["1,0,2,Infinity", "6,2,3,3"]
