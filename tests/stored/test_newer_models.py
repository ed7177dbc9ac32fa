"""The models of the learners that releases 0.2.0 and 0.3.0 added still give their answers."""

import json

import numpy as np
import pytest
from stored.new_process import output_of_new_process
from support import ROOT, link_folder

import arfflin

STORED = ROOT / "tests" / "stored"
ANSWERS = [
    json.loads(line) | {"release": path.parent.name}
    for path in sorted(STORED.glob("release-0.[23].0/*-answers.jsonl"))
    for line in path.read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["model"])
def test_a_model_predicts_and_prints_as_it_did(answer):
    model = arfflin.load_model(STORED / answer["release"] / "models" / f"{answer['model']}.json")
    data = arfflin.load(STORED / "release-0.1.0" / "data" / answer["data"])
    assert model.predict(data)[:24] == pytest.approx(np.array(answer["predictions"]), rel=1e-9)
    assert model.text() == answer["text"]


@pytest.mark.slow
@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["model"])
def test_a_model_predicts_the_same_in_a_new_process(answer, cli, workdir):
    link_folder(workdir / "stored", STORED)
    model, data = (
        f"{answer['release']}/models/{answer['model']}",
        f"release-0.1.0/data/{answer['data']}",
    )
    line = f"predict -l stored/{model}.json -T stored/{data}"
    assert output_of_new_process(line).splitlines() == cli(line).out.splitlines()
