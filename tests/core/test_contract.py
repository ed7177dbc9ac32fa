"""What the plugin guide promises holds on every path."""

import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, dataset

import arfflin
from arfflin import Learner, MetaLearner, Model, PluginError, SummaryLearner, option, register


class Level(Model):
    level: float

    def predict(self, data):
        return np.full(len(data), self.level)


class Peeking:
    def predict(self, data):
        return np.nan_to_num(data.y)


class Peeker(Peeking, Model):
    pass


class PeeksFromSummaries(SummaryLearner):
    targets = {"numeric"}

    def fit_summary(self, summary):
        return Peeker()


class Fitting:
    def fit(self, data):
        return Peeker()


class PeeksByMixins(Fitting, Learner):
    targets = {"numeric"}


class Overriding(PeeksFromSummaries):
    def fit(self, data):
        return Level(level=7.0)


WAYS = [{}, {"split": 66}, {"test": dataset("cpu.arff")}, {"cross_validate": False}]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("kind", "expected"), [(PeeksFromSummaries, 0), (PeeksByMixins, 0), (Overriding, 7)]
)
def test_the_class_is_hidden_and_an_overridden_fit_is_used(kind, expected, way):
    for evaluation in arfflin.evaluate(kind, dataset("cpu.arff"), **way).evaluations.values():
        assert set(evaluation.predictions.predicted) == {expected}


def test_the_class_is_hidden_in_a_stream():
    with arfflin.stream(ROOT / "datasets/cpu.arff") as rows:
        assert not arfflin.evaluate(PeeksFromSummaries, rows).predictions.predicted.any()


@pytest.mark.parametrize("way", WAYS)
def test_a_fault_in_fit_summary_is_one_line(way):
    class Raising(PeeksFromSummaries):
        def fit_summary(self, summary):
            return 1 / 0

    with pytest.raises(PluginError, match=r"^Raising failed to fit: .*line \d+: ZeroDivision.*$"):
        arfflin.evaluate(Raising, dataset("cpu.arff"), **way)


def test_an_option_may_be_called_layout():
    class Laid(PeeksFromSummaries):
        layout: int = option("-L", "The level.", default=3)

        def fit_summary(self, summary):
            return Level(level=self.layout)

    assert set(arfflin.evaluate(Laid, dataset("cpu.arff")).predictions.predicted) == {3}


@pytest.mark.parametrize("hook", ["fit", "require", "fit_summary", "summary_fit", "uses"])
def test_an_option_named_like_a_hook_is_refused(hook):
    with pytest.raises(PluginError, match="give the option another name"):
        type("Hiding", (SummaryLearner,), {"__annotations__": {hook: int}, hook: 1})


def test_a_dataframe_works_wherever_a_dataset_does():
    frame = pd.DataFrame({"y": 2.0 * np.arange(20) + 1, "x": np.arange(20.0)})
    assert arfflin.evaluate("LeastSquares", frame, target="y").rmse < 1e-6
    shifted = frame.assign(y=frame.y + 3)
    tested = arfflin.evaluate("LeastSquares", frame, target="y", test=shifted)
    assert tested.rmse == pytest.approx(3)
    model = arfflin.learner("LeastSquares").fit(frame, target="y")
    assert model.predict(pd.DataFrame({"x": [100]})).tolist() == pytest.approx([201])


class Mean(Model):
    members: tuple[Model, ...]

    def predict(self, data):
        return np.mean([member.predict(data) for member in self.members], axis=0)


class Voting(MetaLearner):
    targets = {"numeric", "nominal"}
    members: tuple[Learner, ...] = option("-B", "A member; may repeat.")

    def fit(self, data):
        return Mean(members=tuple(member.fit(data) for member in self.members))


def test_a_meta_learner_may_hold_a_tuple_of_learners():
    register(Voting)
    assert arfflin.learner("Voting -B ZeroR -B LeastSquares").target_kinds() == ["numeric"]
    arfflin.check_learner("Voting -B ZeroR -B LeastSquares")
    arfflin.check_learner("Voting -B ZeroR -B 'IBk -K 3'")


def test_a_reading_option_may_be_spelt_as_its_flag(write):
    assert arfflin.load(write("a.csv", "a,b\nc,d\n"), no_header=True).cells(0).tolist() == [*"ac"]


@pytest.mark.parametrize("base", [Learner, MetaLearner, SummaryLearner, Model])
def test_the_guide_explains_every_public_name(base):
    rows = re.findall(r"(?m)^\| (.*?) \|", (ROOT / "docs/plugins.md").read_text("utf-8"))
    explained = set(re.findall(r"`(\w+)[`(]", " ".join(rows)))
    assert {name for name in dir(base) if not name.startswith("_")} - explained == set()
