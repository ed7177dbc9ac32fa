"""The models of the learners that release 0.2.0 added still give its answers."""

import json

import numpy as np
import pytest
from stored.new_process import output_of_new_process
from support import ROOT, link_folder

import arfflin

STORED = ROOT / "tests" / "stored"
ANSWERS = sorted((STORED / "release-0.2.0").glob("*-answers.jsonl"))
LINES = [line for path in ANSWERS for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("answer", list(map(json.loads, LINES)), ids=lambda answer: answer["model"])
def test_a_model_predicts_and_prints_as_it_did(answer):
    model = arfflin.load_model(STORED / "release-0.2.0" / "models" / f"{answer['model']}.json")
    data = arfflin.load(STORED / "release-0.1.0" / "data" / answer["data"])
    assert model.predict(data)[:24] == pytest.approx(np.array(answer["predictions"]), rel=1e-9)
    assert model.text() == answer["text"]


@pytest.mark.slow
@pytest.mark.parametrize("answer", list(map(json.loads, LINES)), ids=lambda answer: answer["model"])
def test_a_model_predicts_the_same_in_a_new_process(answer, cli, workdir):
    link_folder(workdir / "stored", STORED)
    model, data = f"release-0.2.0/models/{answer['model']}", f"release-0.1.0/data/{answer['data']}"
    line = f"predict -l stored/{model}.json -T stored/{data}"
    assert output_of_new_process(line).splitlines() == cli(line).out.splitlines()
