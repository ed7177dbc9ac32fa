"""Models of release 0.2.0 with identifiers, groups, times and formulas predict as they did."""

import io
import json
import shutil

import pandas as pd
import pytest
from stored.new_process import output_of_new_process
from support import ROOT, link_folder

import arfflin

RELEASE = ROOT / "tests" / "stored" / "release-0.2.0-roles"
LINES = (RELEASE / "answers.jsonl").read_text("utf-8").splitlines()
ANSWERS = {answer["model"]: answer for answer in map(json.loads, LINES)}


def table(text):
    return pd.read_csv(io.StringIO(text), na_values="?")


def assert_alike(got, wanted):
    pd.testing.assert_frame_equal(
        got[wanted.columns], wanted, check_dtype=False, rtol=1e-9, atol=1e-11
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_predicts_as_it_did(name, cli, workdir):
    """Some of the files lack the columns that the model does not predict from."""
    link_folder(workdir / "stored", RELEASE)
    answer, path = ANSWERS[name], f"stored/models/{name}.json"
    wanted = pd.DataFrame(answer["predictions"])
    lines = [f"predict -T stored/data/{file} {answer['flags']}" for file in answer["files"]]
    assert_alike(table(output_of_new_process(f"{lines[0]} -l {path}")), wanted)

    model = arfflin.load_model(path)
    assert model.text()
    model.save("saved-again.json")
    for line in lines:
        for saved in (path, "saved-again.json"):
            outcome = cli(f"{line} -l {saved}")
            assert outcome.status == 0, outcome.err
            assert_alike(table(outcome.out), wanted)


def test_the_results_are_analysed_as_they_were(cli, workdir):
    link_folder(workdir / "stored", RELEASE)
    analysis = table(cli("analyse stored/results.csv --format csv").out)
    assert_alike(analysis, table((RELEASE / "analysis.csv").read_text("utf-8")))


def test_the_experiment_runs_again_over_its_journal(cli, workdir):
    stored = shutil.copytree(RELEASE, workdir / "stored")
    outcome = cli("experiment stored/study.toml")
    assert outcome.status == 0, outcome.err
    got, wanted = (table((home / "results.csv").read_text("utf-8")) for home in (stored, RELEASE))
    keys = ["Key_Dataset", "Key_Run", "Key_Fold", "Learner", "Number_of_training_instances"]
    assert_alike(got, wanted[[*keys, "Percent_correct", "Root_mean_squared_error"]])
