"""What holds in the Explorer for every learner and filter, tried without a browser."""

import asyncio
import shlex

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin import Filter, Learner, weka_text
from arfflin.authoring.checks import checkable
from arfflin.cli import run as run_command
from arfflin.core.component import parse_flags
from arfflin.explorer.forms import Form, own_words
from arfflin.explorer.sitting import Sitting
from arfflin.explorer.window import Window
from arfflin.explorer.worker import Worker

LEARNERS, FILTERS = Learner.registry.names(), Filter.registry.names()


class Inline(Worker):
    """Does the work in this process."""

    def _start(self):
        pass

    async def _answer(self, job, request):
        return request[0](*request[1])


@pytest.fixture
def window(workdir):
    return Window(Sitting(workdir, [Inline([]), Inline([])], []), [])


def example_filter(name):
    kind = Filter.registry.find(name)
    return kind.create(parse_flags(kind, shlex.split(kind.example)))


def table(seed=1, rows=60):
    random = np.random.default_rng(seed)
    x, z = random.normal(50, 9, size=(2, rows)).round(2)
    colour = random.choice(["red", "green", "blue"], rows)
    is_high = x + random.normal(0, 4, rows) > 54
    return pd.DataFrame({"x": x, "z": z, "colour": colour, "class": np.where(is_high, "hi", "lo")})


@pytest.mark.parametrize("name", [*LEARNERS, *FILTERS])
def test_a_form_gives_back_what_was_pasted(name, window):
    is_learner = name in LEARNERS
    component = checkable(name) if is_learner else example_filter(name)
    form = window.tabs["classify"].forms["learner"] if is_learner else Form(Filter)
    for line in (str(component), weka_text(component)):
        form.paste(line)
        assert form.refusal == ""
        assert weka_text(form.build()) == weka_text(component)
    assert own_words(form.build(), *run_command.OPTIONS * is_learner)[0] == name
    assert "Test options" in window.html("classify")


@pytest.mark.parametrize("flag", ["--plugin", "-d", "--html"])
def test_no_value_in_a_form_becomes_a_flag_of_the_command(flag):
    (form := Form(Learner)).paste(f"ZeroR {flag} file.py")
    assert flag in form.refusal
    form.paste("ZeroR")
    form.edit(["positive"], flag)
    with pytest.raises(arfflin.UsageError, match="flag of the command"):
        own_words(form.build(), *run_command.OPTIONS)


@pytest.mark.slow
@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("learner", ["IBk -K 3", "Bagging -I 2"])
def test_after_any_filter_a_raw_file_is_predicted_as_its_test_rows_are(name, learner, window):
    table().to_csv("train.csv", index=False)
    table(2).to_csv("test.csv", index=False)
    table(2).drop(columns="class").to_csv("new.csv", index=False)
    preprocess, classify = window.tabs["preprocess"], window.tabs["classify"]

    async def work():
        await preprocess.on_open("train.csv")
        await preprocess.apply(example_filter(name))
        classify.on_edit("learner/(line)", learner)
        classify.on_test_file("test.csv", None)
        await classify.on_start()
        listed = classify.results.shown.outcome.predictions
        await classify.on_predict("new.csv", None)
        return [line.split() for line in listed.splitlines() if line.strip()[:1].isdigit()]

    listed = asyncio.run(work())
    predicted = [cells[0] for cells in classify.results.shown.panes["Predictions"][1][1:]]
    assert predicted == [cells[2].partition(":")[2] for cells in listed]


def test_words_that_each_class_chooses_count_as_learned_from_it():
    data = arfflin.load("datasets/posts.csv")
    for options, is_selected in (({}, True), ({"over_all_classes": True}, False)):
        fitted = arfflin.filter("StringToWordVector", **options).fit(data)
        assert fitted.apply_to_training(data).history.is_selected == is_selected
