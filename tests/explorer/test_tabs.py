"""Each tab in a real browser. The figures for iris, diabetes, cpu and the weather are Weka's."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import QUANTILE

import arfflin

pytestmark = pytest.mark.slow
IRIS, DIABETES = "datasets/iris.arff", "datasets/diabetes.arff"
MARKUP = "<img src=x onerror=alert(1)>"


def test_preprocess_shows_filters_undoes_and_saves(explore, workdir):
    user = explore()
    user.page.get_by_role("button", name="iris.arff").click()
    user.sees("#bar", "150 rows, 5 attributes")
    user.sees(".attribute", "5.84333")
    user.press("Rows")
    user.sees(".cells tbody tr", "Iris-setosa")

    user.control("Tick sepalwidth").check()
    user.press("Remove 1")
    user.sees("#bar", "4 attributes")
    user.apply("weka.filters.unsupervised.attribute.Discretize -B 3")
    user.sees(".attributes li", "nominal")
    user.press("Undo")
    user.sees(".attributes li", "numeric")
    saved = pd.read_csv(user.download("CSV", workdir / "saved.csv"))
    assert saved.equals(pd.read_csv("datasets/iris.csv").drop(columns="sepalwidth"))


def test_a_bad_file_or_option_is_named_and_loses_nothing(explore, write):
    user = explore(IRIS)
    user.upload("Open file…", write("bad.arff", "@relation r\n@attribute a numeric\n@data\nx\n"))
    user.sees(".error", "bad.arff, line 4")
    user.upload("Open file…", "bad.arff")
    user.sees(".error", "bad.arff, line 4")
    user.sees("#bar", "iris.arff")
    user.tab("Classify")
    user.type("Classifier as a line", "J48 -M two")
    user.sees(".error", "two")
    user.type("Classifier as a line", "LinearRegression")
    user.press("Start")
    user.sees(".settings .error", "cannot predict the nominal class")
    assert "96      %" in user.run("J48")


def test_the_reader_says_what_it_did_and_takes_options(explore, write):
    user = explore()
    user.upload("Open file…", write("raw.csv", "a;b\n1,5;x\n-99;y\n2,5;x\n"))
    user.sees(".attribute", "-99")
    user.drawer("Reading options")
    user.find('[name="reading/missing"]').fill("-99")
    user.press("Read again")
    user.sees(".attribute .figures", "Minimum1.5")


def test_classify_gives_the_report_the_pictures_and_a_threshold(explore):
    user = explore(DIABETES)
    assert "73.8281 %" in user.run("weka.classifiers.trees.J48 -C 0.25 -M 2")
    user.sees(".command", f"arfflin run J48 -t {DIABETES} -x 10")
    user.press("Tree")
    expect(user.frame).to_contain_text("39 nodes", timeout=60_000)
    assert "77.2135 %" in user.run("Logistic")
    user.press("Coefficients")
    expect(user.frame).to_contain_text("Odds ratio")
    user.press("Thresholds")
    user.sees(".counts", "True positives440")
    user.control("Threshold").fill("0")
    user.sees(".counts", "True positives500False positives268")
    user.press("Compare")
    user.sees(".measures", "73.8%")
    user.sees(".pictures", "ROC curves")

    user.page.reload()
    user.sees(".measures", "77.2%")
    user.sees("#bar", "768 rows")


def test_a_pasted_line_fills_nested_forms_and_they_change_the_line(explore):
    user = explore(IRIS)
    user.tab("Classify")
    line = "weka.classifiers.meta.AdaBoostM1 -I 5 -W weka.classifiers.trees.J48 -- -C 0.25 -M 7"
    user.type("Classifier as a line", line)
    user.drawer("Options")
    expect(size := user.control("minNumObj -M")).to_have_value("7")
    size.fill("9")
    size.press("Tab")
    expect(user.control("Classifier as a line")).to_have_value("AdaBoostM1 -I 5 -W J48 -- -M 9")


def test_a_formula_and_a_supplied_test_set(explore):
    user = explore("datasets/cpu.arff")
    user.tab("Classify")
    user.upload("Set…", "datasets/cpu.arff")
    user.sees(".settings", "cpu.arff")
    assert "58.9899" in user.run("LinearRegression")
    user.type("Formula", "log(class) ~ log(MMAX)")
    user.press("Start")
    user.sees(".report", "log(MMAX)")


def test_a_saved_model_holds_its_filters_and_predicts_raw_rows(explore, workdir, write):
    new = write("new.csv", "sepallength,sepalwidth,petallength,petalwidth\n5,3.4,1.4,0.2\n")
    user = explore(IRIS)
    user.apply("Normalize")
    user.run("IBk")
    model = user.download("Save model", workdir / "model.json")

    user = explore()
    user.tab("Classify")
    user.upload("Load model…", model)
    user.sees(".report", "IB1 instance-based classifier")
    user.upload("Test on a file…", IRIS)
    user.sees(".report", "Correctly Classified Instances         150")
    user.upload("Predict a file…", new)
    user.sees(".predicted tbody td", "Iris-setosa")
    predicted = pd.read_csv(user.download("Save predictions", workdir / "predicted.csv"))
    assert predicted.predicted.tolist() == ["Iris-setosa"]


def test_a_filter_that_learned_from_the_class_is_fitted_in_each_fold(explore):
    user = explore(DIABETES)
    user.apply("SupervisedDiscretize")
    assert "74.349  %" in user.run("NaiveBayes")
    user.control("As Weka").check()
    assert "77.8646 %" in user.run("NaiveBayes")
    user.sees(".command", "--as-weka")


def test_the_variable_only_starts_the_switch_on(explore, monkeypatch):
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "1")
    user = explore(IRIS)
    expect(user.control("As Weka")).to_be_checked()
    assert "ridge parameter of 1.0E-8" in user.run("Logistic")
    user.sees(".command", "--as-weka")
    user.control("As Weka").uncheck()
    assert "ridge parameter of 1.0E-8" not in user.run("Logistic")


def test_select_attributes_ranks_and_keeps(explore):
    user = explore(IRIS)
    user.tab("Select attributes")
    user.control("Evaluator").select_option("InfoGainAttributeEval")
    expect(user.control("Search")).to_have_value("Ranker")
    user.type("Search as a line", "weka.attributeSelection.Ranker -N 2")
    user.press("Start")
    user.sees(".report", "1.418  3 petallength")
    user.press("Keep only these attributes")
    user.sees("#bar", "3 attributes")
    user.press("Keep only these attributes")
    user.sees(".viewer .error", "the data has changed")


def test_a_click_on_a_point_shows_its_row(explore):
    user = explore(IRIS)
    user.tab("Visualize")
    user.press("sepalwidth against petallength")
    expect(user.control("X")).to_have_value("#2")
    user.sees(".plot svg", "sepalwidth")
    user.type("Row", "16")  # No other flower has so wide a sepal.
    user.sees(".row-shown", "4.4")
    box = user.find(".marker").bounding_box()
    user.type("Row", "1")
    user.sees(".row-shown", "3.5")
    user.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(user.control("Row")).to_have_value("16")


def test_an_experiment_says_who_won(explore):
    user = explore()
    user.tab("Experiment")
    for line in ("J48", "ZeroR"):
        user.type("Learner as a line", line)
        user.press("Add learner")
    user.upload("Add files…", IRIS)
    user.sees(".settings", "iris.arff")
    user.press("Run")
    user.press("Report")
    user.sees(".report", re.compile(r"94\.73.* 33\.33 \*"))


@pytest.mark.posix
def test_the_saved_script_gives_the_figures_that_the_page_showed(explore, workdir):
    (workdir / "experiment.toml").write_text("the user's own")
    user = explore(DIABETES)
    user.apply("Discretize -B 4 -R 1-3")
    reports = [user.run("NaiveBayes")]
    user.apply("weka.filters.supervised.attribute.AttributeSelection")
    user.tab("Classify")
    user.control("Percentage split").check()
    reports.append(user.run("IBk -K 5"))
    user.tab("Experiment")
    user.press("Add learner")
    user.control("Add example…").select_option("weather.nominal.arff")
    user.press("Run")
    user.press("Report")
    user.sees(".report", "weather")
    reports.append(user.find(".report").inner_text())

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["sh", user.download("Save script", workdir / "sitting.sh")]
    printed = subprocess.check_output(script, text=True, env=os.environ | {"PATH": path})
    lines = [line for report in reports for line in report.splitlines() if "Time taken" not in line]
    assert len(lines) > 100
    assert [line for line in lines if line not in printed] == []
    assert (workdir / "experiment.toml").read_text() == "the user's own"


def test_a_plugin_gets_a_form_and_stop_ends_its_endless_fit(explore, write):
    endless = QUANTILE.replace("return ", "__import__('time').sleep(900); return ")
    write("broken.py", "raise ValueError('no good')")
    user = explore("datasets/cpu.arff", "--plugin", write("q.py", endless), "--plugin", "broken.py")
    user.sees("#bar .error", "no good")
    user.tab("Classify")
    user.control("Classifier").select_option("Quantile")
    user.press("Start")
    user.sees("#status", "Running Quantile")
    user.press("Stop")
    user.sees(".settings .error", "stopped")
    assert "69.556" in user.run("LinearRegression")


def test_names_and_labels_stay_text(explore, workdir):
    frame = pd.DataFrame(
        {MARKUP: range(12), "b": [1, 2, 5] * 4, "y": [MARKUP] * 6 + ["</svg>"] * 6}
    )
    arfflin.save(frame, workdir / "marked.arff")
    user = explore("marked.arff")
    user.sees(".attribute h2", MARKUP)
    assert MARKUP in user.run("J48")
    user.press("Thresholds")
    user.sees(".pictures", "ROC curve")
    user.tab("Visualize")
    user.sees(".plot .legend", MARKUP)
    assert user.page.locator("img").count() == 0


def test_the_keyboard_reaches_a_result_and_the_page_fits_the_screen(explore):
    user = explore(IRIS)
    user.page.get_by_role("tab", name="Preprocess").press("ArrowRight")
    user.sees(".settings", "Test options")
    for _ in range(40):
        user.page.keyboard.press("Tab")
        if user.page.evaluate("document.activeElement.textContent") == "Start":
            break
    user.page.keyboard.press("Enter")
    user.sees(".report", "ZeroR predicts")
    size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert user.page.evaluate(size) == [1280, 720]
