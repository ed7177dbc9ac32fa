"""The class knows its positive label, and numbers can be its labels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import recall_score

import arfflin


@pytest.fixture
def loans(workdir):
    """One loan in six is late, and the first row's is not."""
    random = np.random.default_rng(3)
    debt = random.normal(size=300)
    is_late = np.r_[False, (debt + random.normal(size=300) > 1.4)[1:]]
    frame = pd.DataFrame({"debt": debt, "late": np.where(is_late, "Yes", "No")})
    frame.to_csv("loans.csv", index=False)
    frame.sort_values("late", ascending=False).to_csv("sorted.csv", index=False)
    frame.assign(late=is_late * 1).to_csv("codes.csv", index=False)
    arfflin.save(arfflin.load("loans.csv"), "loans.arff")
    return frame


def training(outcome):
    return outcome.json["evaluations"]["training"]


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("-t loans.csv", "Yes"),
        ("-t sorted.csv", "Yes"),
        ("-t loans.csv --stream", "Yes"),
        ("-t loans.csv -p 1", "Yes"),
        ("-t loans.csv --as-weka", "No"),
        ("-t loans.csv --positive No", "No"),
        ("-t loans.arff", "No"),
        ("-t loans.arff --positive Yes", "Yes"),
    ],
)
def test_recall_is_of_the_positive_class(cli, loans, words, label):
    line = f"run LinearRegressionClassifier {words} -no-cv --measure recall -d m.json"
    found = training(cli(f"{line} --format json"))
    expected = recall_score(
        loans.late, arfflin.load_model("m.json").classify(loans), pos_label=label
    )
    assert (found["positive_class"], found["recall"]) == (label, pytest.approx(expected))
    assert f"recall of '{label}'" in cli("run -l m.json -T sorted.csv --measure recall").out


def test_a_saved_model_can_be_judged_on_the_other_class(cli, loans):
    cli("run J48 -t loans.csv -d m.json")
    assert "recall of 'No'" in cli("run -l m.json -T loans.csv --measure recall --positive No").out
    assert "its labels are 'No', 'Yes'" in cli("run -l m.json -T loans.csv --positive Maybe").error


@pytest.mark.parametrize("file", ["loans.csv", "sorted.csv"])
@pytest.mark.parametrize(("flags", "ridge"), [("", 0.001), ("-- --positive No", 1e6)])
def test_tuning_is_for_the_positive_class(cli, loans, file, flags, ridge):
    """A huge ridge always answers No, which is perfect recall of No and none of Yes."""
    line = f"run CVParameterSelection -t {file} -no-cv --format json -E recall -P 'R 0.001,1e6'"
    assert cli(f"{line} -W Logistic {flags}").json["model"]["chosen"] == {"ridge": ridge}


@pytest.mark.parametrize("file", ["loans.csv", "sorted.csv", "codes.csv"])
def test_the_odds_and_the_curve_are_of_the_positive_class(cli, loans, file):
    slope = smf.logit("late ~ debt", pd.read_csv("codes.csv")).fit(disp=0).params["debt"]
    outcome = cli(f"run Logistic -t {file} -no-cv --format json -threshold-file roc.csv")
    assert outcome.json["model"]["coefficients"]["debt"] == pytest.approx(slope)
    assert pd.read_csv("roc.csv")["True Positives"][0] == (loans.late == "Yes").sum()


def test_a_wrong_positive_label_gets_one_line(cli, loans):
    assert "the class 'debt' is numeric" in cli("run Ridge -t loans.csv -c debt --positive 1").error
    line = "run Vote -t loans.csv -B 'J48 --positive No' -B 'IBk --positive Yes'"
    assert "choose one label" in cli(line).error


@pytest.mark.parametrize(
    "words",
    [
        "J48",
        "LinearRegressionClassifier --stream",
        "IBk --positive 1",
        "IBk --formula 'factor(late) ~ debt'",
        "Vote -B IBk -B NaiveBayes",
        "FilteredClassifier",
    ],
)
def test_zeros_and_ones_are_labels(cli, loans, words):
    line = f"run {words} -t codes.csv -T codes.csv --format json"
    found, named = cli(f"{line} -d m.json").json, cli(f"{line} --nominal late").json
    assert found["evaluations"]["test"]["labels"] == ["0", "1"]
    assert found["evaluations"] == named["evaluations"]
    assert "probability_1" in cli("predict -l m.json -T codes.csv").out


def test_labels_are_in_numeric_order_and_measurements_are_refused(cli, loans):
    frame = pd.DataFrame({"x": np.arange(30.0), "grade": [10, 9, -1] * 10})
    assert arfflin.learner("OneR").fit(frame).schema.target.labels == ("-1", "9", "10")
    assert arfflin.learner("IBk").fit(frame).schema.target.is_number
    assert "cannot predict the numeric class" in cli("run J48 -t loans.csv -c debt").error
    assert "debt" in cli("select InfoGainAttributeEval -i codes.csv").out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learners", "positives"),
    [
        ('["J48", "ZeroR", "OneR"]', [1, 1, 1]),
        ('["J48", "ZeroR", "J48 --positive 0"]', [0, 0, 0]),
        ('["J48 --positive 1", "ZeroR", "J48 --positive 0"]', [1, 1, 0]),
    ],
)
def test_an_experiment_scores_the_positive_class(cli, write, loans, learners, positives):
    write("study.toml", f'datasets = ["codes.csv"]\nlearners = {learners}\nruns = 1\nfolds = 2\n')
    assert f"are of '{positives[0]}'" in cli("experiment study.toml").err
    results = pd.read_csv("study-results.csv", na_values="?")
    found = results.Num_true_positives + results.Num_false_negatives
    late = (loans.late == "Yes").sum()
    expected = [late if positive else 300 - late for positive in positives]
    assert found.to_numpy().reshape(3, 2).sum(axis=1).tolist() == expected


@pytest.mark.slow
def test_a_shared_positive_label_repeats_the_other_learners_jobs(cli, write, loans):
    for learners in ('["J48"]', '["J48", "ZeroR --positive No"]'):
        write("study.toml", f'datasets = ["loans.csv"]\nlearners = {learners}\nruns = 1\n')
        cli("experiment study.toml")
    results = pd.read_csv("study-results.csv", na_values="?")
    found = results.Num_true_positives + results.Num_false_negatives
    assert found.sum() == 2 * (loans.late == "No").sum()


def test_a_filter_that_needs_labels_takes_whole_numbers(cli, loans):
    cli("filter SpreadSubsample -M 1 -i codes.csv -o even.csv")
    late = (loans.late == "Yes").sum()
    assert pd.read_csv("even.csv").late.value_counts().to_dict() == {0: late, 1: late}
    cli("filter SupervisedDiscretize -b -i codes.csv -o one.arff -r codes.csv -s two.arff")
    for data in map(arfflin.load, ["one.arff", "two.arff"]):
        assert (data.target.labels, data.y.sum()) == (("0", "1"), late)


@pytest.mark.parametrize("flags", ["--measure recall", "-m '[0 1; 5 0]'"])
def test_a_regression_on_codes_says_how_to_classify(cli, loans, flags):
    assert "--nominal" in cli(f"run IBk -t codes.csv {flags}").error
    assert cli(f"run IBk -t codes.csv {flags} --nominal late").status == 0


def test_a_regressor_of_scikit_learn_keeps_its_own_parameter_of_that_name():
    data = arfflin.Dataset.from_numpy([[0.0], [1.0], [2.0]], [4.0, 2.0, 0.0])
    model = arfflin.learner("sklearn.linear_model.LinearRegression --positive true").fit(data)
    assert model.predict(data) == pytest.approx([2, 2, 2])


@pytest.mark.parametrize("text", ["x,y\n", "x,y\n1,\n2,\n"])
def test_a_class_without_a_value_has_no_labels(cli, write, text):
    write("empty.csv", text)
    assert "empty.csv" in cli("run LinearRegressionClassifier -t empty.csv").error
