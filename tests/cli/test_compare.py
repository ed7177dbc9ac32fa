"""`arfflin compare` and `arfflin.compare`. The figures are R's."""

import csv
import io
import itertools
import shlex

import pandas as pd
import pytest
from support import RECORDED, ROOT

import arfflin

CLINICS = ROOT / "datasets" / "clinics.csv"
with (RECORDED / "statistics" / "nested.tsv").open(encoding="utf-8") as file:
    ANSWERS = list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture
def save(cli):
    """Fits a model, and returns the name of its file."""
    numbers = itertools.count(1)

    def saved(formula, learner="LeastSquares", data=CLINICS):
        name, options = f"m{next(numbers)}.json", f'--formula "{formula}"' if formula else ""
        done = cli(f"run {learner} -t {shlex.quote(str(data))} -no-cv {options} -d {name}")
        assert done.status == 0, done.err
        return name

    return saved


@pytest.fixture
def clinics():
    return pd.read_csv(CLINICS)


def fitted(frame, formula, learner="LeastSquares"):
    return arfflin.learner(learner, formula=formula).fit(frame)


@pytest.mark.parametrize("case", ANSWERS, ids=lambda case: " ".join([*case.values()][:3]))
def test_nested_models_in_either_order(cli, save, case):
    small, large = (save(case[size], case["learner"]) for size in ("small", "large"))
    found = cli(f"compare {small} {large} {small} --format json").json
    expected = [float(case[key]) for key in ("df", "statistic", "p")]
    assert len(found["tests"]) == 2
    for test in found["tests"]:
        assert test["reason"] is None
        assert [test["df"], test["statistic"], test["p"]] == pytest.approx(expected, 1e-4, 1e-300)
    assert found["models"][1]["aic"] == pytest.approx(float(case["aic"]))


def test_a_chain_takes_the_variance_of_its_largest_model(clinics):
    rights = "age", "poly(age, 2)", "poly(age, 3) + ward"
    tests = arfflin.compare([fitted(clinics, f"score ~ {right}") for right in rights]).tests
    assert list(tests.statistic) == pytest.approx([1.077076208, 37.583965545])
    assert list(tests.denominator_df) == [154, 154]


def test_a_multinomial_model_has_rows_by_class(clinics):
    models = [fitted(clinics, f"ward ~ {right}", "Logistic") for right in ("age", "age + score")]
    found = arfflin.compare(models)
    assert (found.tests.df[0], found.tests.statistic[0]) == pytest.approx((2, 88.21189888))
    names = [name for name in found.table.index if name]
    assert names[:5] == ["a against c", "age", "score", "Intercept", "b against c"]


def test_ordered_labels_and_ignored_columns_still_nest(cli, save):
    small = save(
        "", "LeastSquares -c score --ignore clinic,week,w,ward,dose,days,visits,cost,cured"
    )
    large = save("score ~ age + ward", "LinearRegression -S 1 -C")
    crossed = save("score ~ age * ward")
    [test] = cli(f"compare {small} {large} --format json").json["tests"]
    assert test["statistic"] == pytest.approx(53.98598785)
    assert cli(f"compare {large} {crossed} --format json").json["tests"][0]["df"] == 2


@pytest.mark.parametrize(
    ("first", "second", "learner", "cause"),
    [
        ("age", "score ~ dose + ward", "LeastSquares", "all the terms"),
        ("log(age)", "score ~ poly(age, 6)", "LeastSquares", "all the terms"),
        ("ns(age, 3)", "score ~ ns(age, 4)", "LeastSquares", "all the terms"),
        ("I(age > 47.19)", "score ~ I(age > 47.2) + dose", "LeastSquares", "all the terms"),
        ("age", "score ~ 0 + age + dose + days", "LeastSquares", "all the terms"),
        ("ward", "score ~ relevel(ward, 'c')", "LeastSquares", "same fit"),
        ("age", "cost ~ age + dose", "LeastSquares", "responses are"),
        ("age", "log(score + 20) ~ age + dose", "LeastSquares", "responses are"),
        ("age", "score ~ age + ward + offset(dose)", "LeastSquares", "offsets"),
        ("age", "score ~ age + dose", "LeastSquares --weight-column w", "weights"),
        ("age", "score ~ age + dose", "LeastSquares -R 2", "ridge shrinks"),
        ("age", "score ~ age + dose", "Lasso", "only estimates"),
    ],
)
def test_the_reason_for_no_test(cli, save, first, second, learner, cause):
    models = save(f"score ~ {first}"), save(second, learner)
    [test] = cli(f"compare {' '.join(models)} --format json").json["tests"]
    assert test["statistic"] is None
    assert cause in test["reason"]


def test_families_are_not_tested_against_each_other(clinics):
    models = fitted(clinics, "visits ~ age"), fitted(clinics, "visits ~ age + dose", "GLM")
    assert "families" in arfflin.compare(models).tests.reason[0]


def test_as_many_rows_but_other_ones(clinics):
    clinics.loc[:4, "dose"], clinics.loc[5:9, "days"] = None, None
    found = arfflin.compare([fitted(clinics, f"score ~ age + {x}") for x in ("dose", "days")])
    assert "rows that lack 'days', 'dose'" in found.tests.reason[0]
    assert "AIC and BIC cannot be compared" in str(found)


def test_a_shared_column_with_other_values(clinics):
    other = clinics.assign(age=clinics.age**0.5)
    found = arfflin.compare([fitted(clinics, "score ~ age"), fitted(other, "score ~ age + dose")])
    assert "'age' has other values" in found.tests.reason[0]


def test_a_selected_model_is_approximate_and_a_withheld_one_has_no_stars(cli, save):
    small, selected = save("score ~ 1"), save("score ~ age + dose", "LinearRegression")
    assert "The test of m2 against m1 is approximate" in cli(f"compare {small} {selected}").out
    resampled = save("score ~ age", "FilteredClassifier -F Resample -W LeastSquares")
    text = cli(f"compare {resampled}").out
    assert "*" not in text
    assert "resampled" in text


def test_the_text(cli, save):
    models = save("score ~ age"), save("score ~ age + ward + factor(w)")
    text = cli(f"compare {' '.join(models)} --names Small,Large --omit ward,w --digits 2").out
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[1] == "Small Large"
    assert [line.split()[:2] for line in lines[3:6:2]] == [
        ["age", "0.10***"],
        ["Intercept", "6.76***"],
    ]
    assert "Large: estimated but not shown: ward, w." in lines


def test_names_stay_text(clinics):
    name = "=<b>a|_&%$"
    model = fitted(clinics.rename(columns={"age": name})[[name, "score"]], "score ~ .")
    found = arfflin.compare({name: model, "other": model})
    for format in ("markdown", "latex", "html"):
        assert "<b>" not in found.text(format)
    assert "<b>" not in found._repr_html_()
    assert r"=\textless{}b\textgreater{}a\textbar{}\_\&\%\$ &" in found.text("latex")
    heading, first, *_ = csv.reader(io.StringIO(found.text("csv")))
    assert heading[3] == first[1] == f"'{name}"


def test_output_and_refusals(cli, save, workdir):
    model, tree = save("score ~ age"), save("cured ~ age", "J48")
    assert cli(f"compare {model} -o table.tex").out == ""
    assert (workdir / "table.tex").read_text("utf-8").startswith(r"\begin{table}")
    assert "no equation" in cli(f"compare {model} {tree}").error
    assert "no model has a term 'agee'" in cli(f"compare {model} --omit agee").error
    assert "name for each" in cli(f"compare {model} {model} --names a").error
    assert model in cli(f"compare {model} -o {model}").error


@pytest.mark.parametrize("name", ["least-squares", "lasso", "logistic"])
def test_models_of_the_first_release(name):
    path = ROOT / "tests" / "stored" / "release-0.1.0" / "models" / f"{name}.json"
    details = arfflin.load_model(path).details()
    equation = next(iter(details.get("classes", {"": details}).values()))
    rows = arfflin.compare([path]).coefficients
    assert rows.estimate[rows.term == "(intercept)"].iloc[0] == equation["intercept"]
