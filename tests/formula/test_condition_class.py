"""A condition as the class gives what a file with that class as a column would."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import dataset

import arfflin

CONDITIONS = {
    "I(price > 250000)": lambda homes: homes.price > 250000,
    "price > 250000": lambda homes: homes.price > 250000,
    "I(log(price) > 12.5 & price < 5e5)": lambda h: (np.log(h.price) > 12.5) & (h.price < 5e5),
    'I(district == "suburb")': lambda homes: homes.district == "suburb",
    'district %in% c("centre", "harbour")': lambda homes: homes.district != "suburb",
}


@pytest.fixture
def homes():
    return dataset("homes.csv").to_pandas()[["area", "age", "price", "district"]]


@pytest.mark.parametrize("left", CONDITIONS)
@pytest.mark.parametrize("learner", ["Logistic", "J48", "LeastSquares"])
def test_a_saved_model_is_that_of_the_derived_column(learner, left, homes, tmp_path):
    arfflin.learner(learner, formula=f"{left} ~ area + age").fit(homes).save(tmp_path / "m.json")
    model, truths = arfflin.load_model(tmp_path / "m.json"), CONDITIONS[left](homes)
    labels = pd.Categorical.from_codes(truths.astype(int), ["FALSE", "TRUE"])
    derived = homes.assign(y=truths * 1.0 if learner == "LeastSquares" else labels)
    expected = arfflin.learner(learner, formula="y ~ area + age").fit(derived).predict(derived)
    assert_allclose(model.predict(homes[["area", "age"]]), expected, atol=1e-6)
    assert model.schema.target.positive == (None if learner == "LeastSquares" else "TRUE")


@pytest.mark.parametrize("flags", ["", "--stream"])
@pytest.mark.parametrize("left", ["I(price > 250000)", 'I(district == "suburb")'])
def test_a_test_file_has_its_class_derived_too(left, flags, homes, cli, workdir):
    homes.to_csv("train.csv", index=False)
    test = homes[::-2].astype({"district": str}).replace({"harbour": "docks"})
    test.assign(price=test.price.map("{:,.2f}".format)).to_csv("test.csv", index=False)
    learner = f"run LinearRegressionClassifier -T test.csv --format json {flags}"
    fitted = cli(f"{learner} -t train.csv --formula '{left} ~ area + age' -d m.json").json
    loaded = cli(f"{learner} -l m.json").json
    count = CONDITIONS[left](test).sum()
    for report in (fitted, loaded):
        matrix = np.array(report["evaluations"]["test"]["confusion_matrix"])
        assert matrix.sum(axis=1).tolist() == [len(test) - count, count]


def test_a_condition_may_be_written_as_a_factor(homes):
    model = arfflin.learner("IBk", formula="factor(price > 250000) ~ area").fit(homes)
    assert model.schema.target.labels == ("FALSE", "TRUE")


def test_a_missing_class_stays_missing(homes):
    homes.loc[:9, "district"] = None
    model = arfflin.learner("ZeroR", formula='district %in% "suburb" ~ area').fit(homes)
    derived = model.schema.apply(arfflin.Dataset.from_pandas(homes))
    assert np.isnan(derived.column("district")).sum() == 10


def test_all_learners_of_an_experiment_share_the_class(homes, cli, workdir):
    homes.to_csv("homes.csv", index=False)
    (workdir / "e.toml").write_text(
        'datasets = ["homes.csv"]\nruns = 1\nresults = "r.csv"\n'
        'learners = ["ZeroR", { name = "Logistic", formula = "price > 250000 ~ area" }]\n'
    )
    cli("experiment e.toml")
    results, share = pd.read_csv("r.csv"), (homes.price > 250000).mean()
    baseline, logistic = results.groupby("Key_Scheme", sort=False).Percent_correct.mean()
    assert baseline == pytest.approx(100 * max(share, 1 - share), abs=0.5)
    assert logistic > baseline


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("price > area ~ age", "compares one column with constants"),
        ("scale(price) > 0 ~ age", "compares one column with constants"),
        ("cut(price, 2) ~ age", "the class cannot be cut"),
        ("price > 9 ~ age + log(price)", "also on the right side"),
        ("district == 'subrub' ~ age", "did you mean 'suburb'"),
    ],
)
def test_what_cannot_be_a_class_is_refused(formula, message, homes):
    with pytest.raises(arfflin.ArfflinError, match=message):
        arfflin.learner("Logistic", formula=formula).fit(homes)
