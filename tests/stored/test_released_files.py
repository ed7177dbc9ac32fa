"""Models and experiments that release 0.1.0 stored still open, with the answers that it gave."""

import io
import json
import shutil

import pandas as pd
import pytest
from stored.new_process import output_of_new_process
from support import ROOT

import arfflin

RELEASE = ROOT / "tests" / "stored" / "release-0.1.0"
LINES = (RELEASE / "answers.jsonl").read_text("utf-8").splitlines()
ANSWERS = {answer["model"]: answer for answer in map(json.loads, LINES)}
PLUGINS = "--plugin plugins"


def table(text):
    return pd.read_csv(io.StringIO(text), na_values="?")


def lines(text):
    """Blank lines follow Weka's reports, which other tests hold them to.

    Below a coefficient table, today's text also has statistics that the release did not print.
    """
    added = "Standard errors  ", "Rows  ", "Deviance  ", "Log-likelihood  ", "AIC  ", "BIC  "
    return [line for line in text.splitlines() if line and not line.startswith(added)]


def assert_alike(got, wanted):
    pd.testing.assert_frame_equal(
        got[wanted.columns], wanted, check_dtype=False, rtol=1e-9, atol=1e-11
    )


def assert_predicts_as_recorded(path, answer):
    interval = f"--interval {answer['interval']}" if answer["interval"] else ""
    line = f"predict -l {path} -T stored/data/{answer['data']} {interval} {PLUGINS}"
    assert_alike(table(output_of_new_process(line)).head(24), pd.DataFrame(answer["predictions"]))


@pytest.fixture
def stored(workdir):
    return shutil.copytree(RELEASE, workdir / "stored")


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_predicts_and_prints_as_it_did(name, stored):
    assert_predicts_as_recorded(f"stored/models/{name}.json", ANSWERS[name])
    arfflin.use_plugins("plugins")
    model = arfflin.load_model(stored / "models" / f"{name}.json")
    assert lines(model.text()) == lines(ANSWERS[name]["text"])

    model.save("saved-again.json")
    assert_predicts_as_recorded("saved-again.json", ANSWERS[name])


def test_a_table_that_is_loaded_by_todays_rules_predicts_as_it_did():
    """Its percentages, NA, months, times, quotes and codes now have other types or values."""
    model = arfflin.load_model(RELEASE / "models" / "spellings.json")
    data = arfflin.load(RELEASE / "data" / "spellings.csv", date_format="dd/MM/yy")
    wanted = ANSWERS["spellings"]["predictions"]["predicted"]
    assert model.predict(data)[:24] == pytest.approx(wanted, rel=1e-9)


def test_the_results_are_analysed_as_they_were(cli, stored):
    analysis = table(cli("analyse stored/results.csv --format csv").out)
    assert_alike(analysis, table((stored / "analysis.csv").read_text("utf-8")))


def test_the_experiment_runs_again_over_its_journal(cli, stored):
    outcome = cli("experiment stored/study.toml")
    assert outcome.status == 0, outcome.err
    got, wanted = (table((home / "results.csv").read_text("utf-8")) for home in (stored, RELEASE))
    # These two columns describe the code that ran, and so change with each release.
    assert_alike(got, wanted.drop(columns=["Key_Scheme_options", "Key_Scheme_version_ID"]))
