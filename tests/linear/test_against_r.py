"""Errors, tests, diagnostics and intervals of each family, against R's car and sandwich."""

import csv
import shlex
from collections import defaultdict

import pytest
from support import RECORDED, ROOT

import arfflin

CLINICS = ROOT / "datasets" / "clinics.csv"
HYPOTHESIS = "age = 0.1 * dose, ward=b + ward=c = 0.5"


def recorded():
    cases = defaultdict(dict)
    with (RECORDED / "statistics" / "answers.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            words = row["values"].replace("(Intercept)", "(intercept)").split()
            names = [name.replace("ward", "ward=", name[-1] in "abc") for name in words[::2]]
            values = dict(zip(names, map(float, words[1::2]), strict=True))
            cases[row["flags"], row["formula"]][row["figure"]] = values
    return [pytest.param(*key, figures, id=" ".join(key)) for key, figures in cases.items()]


def close(values):
    return pytest.approx(values, rel=2e-6, abs=1e-300)


@pytest.mark.parametrize(("flags", "formula", "theirs"), recorded())
def test_a_saved_model_has_the_figures_of_r(cli, flags, formula, theirs):
    tests = f"--anova --hypothesis {shlex.quote(HYPOTHESIS)}"
    file = shlex.quote(CLINICS.as_posix())
    cli(f"run {flags} -t {file} --formula {shlex.quote(formula)} {tests} -no-cv -d m.json")
    model = arfflin.load_model("m.json")
    summary = model.summary()
    for figure in {"estimate", "standard_error", "p"} & theirs.keys():
        assert summary.coefficients[figure].to_dict() == close(theirs[figure])
    assert summary.anova()["statistic"].to_dict() == close(theirs["anova"])
    assert summary.test()["statistic"].item() == close(theirs["hypothesis"]["statistic"])
    if "classical" not in flags:
        return
    assert summary.anova()["p"].to_dict() == close(theirs["anova_p"])
    assert summary.test()["p"].item() == close(theirs["hypothesis_p"]["p"])
    assert {name: getattr(summary, name) for name in theirs["fit"]} == close(theirs["fit"])
    data = arfflin.load(CLINICS, weight_column="w" if "weight" in flags else None, like=model)
    by_row = arfflin.residuals(model, data)
    by_row["confidence_upper"] = model.intervals(data)["confidence_upper"]
    for figure in theirs.keys() & set(by_row):
        rows = [int(number) - 1 for number in theirs[figure]]
        assert by_row[figure][rows].tolist() == close(list(theirs[figure].values())), figure
