"""Each check catches a learner with its fault."""

import itertools

import numpy as np
import pytest
from support import QUANTILE, dataset

from arfflin import (
    DataError,
    Dataset,
    Learner,
    Model,
    SummaryFit,
    SummaryLearner,
    check_learner,
    fit_constant,
    register,
)
from arfflin.authoring.checks import findings


class Level(Model):
    level: float

    def predict(self, data):
        return np.full(len(data), self.level)


class Centring(Model):
    def predict(self, data):
        return data.X[:, 0] - data.X[:, 0].mean()


class Lookup(Model):
    means: dict

    def predict(self, data):
        return np.array([self.means[code] for code in data.X[:, -1]])


class Forgetful(Model):
    def predict(self, data):
        return np.full(len(data), getattr(self, "secret", 0.0))


def overwriting(data: Dataset):
    owner = data.values if data.values.base is None else data.values.base
    owner[...] = owner * 2
    return Level(level=0)


def forgetting(data):
    object.__setattr__(model := Forgetful(), "secret", 1.0)
    return model


COUNTER = itertools.count()
FAULTS = {
    "determinism": (set(), lambda data: Level(level=next(COUNTER))),
    "input unchanged": (set(), overwriting),
    "rows predicted alone": (set(), lambda data: Centring()),
    "missing values": ({"missing"}, lambda data: Level(level=data.X.mean())),
    "unseen labels": ({"nominal"}, lambda data: Lookup(means=dict.fromkeys(data.X[:, -1], 0))),
    "weights": ({"weights"}, lambda data: Level(level=data.y.mean())),
    "one row": (set(), lambda data: Level(level=data.y[1])),
    "save and load": (set(), forgetting),
}


@pytest.mark.slow
@pytest.mark.parametrize("check", FAULTS)
def test_a_faulty_learner_is_caught(check):
    abilities, fitted = FAULTS[check]

    @register
    class Faulty(Learner):
        targets, handles = {"numeric"}, abilities

        def fit(self, data):
            return fitted(data)

    assert check in [found.check for found in findings(Faulty()) if found.problem]
    with pytest.raises(AssertionError, match=check):
        check_learner(Faulty)


class Steps(Model):
    """The mean class in each of ten bins of the first column, after `shrink` has changed it."""

    shrink: str
    ends: tuple
    cuts: np.ndarray
    means: np.ndarray

    @staticmethod
    def numbers(shrink, ends, data):
        x = data.X[:, 0]
        scaled = (x - ends[0]) / (ends[1] - ends[0] or 1) - 0.5
        return {"units": x.round(3), "offset": np.float32(x), "wild value": np.float32(scaled)}[
            shrink
        ]

    def predict(self, data):
        return self.means[self.cuts.searchsorted(self.numbers(self.shrink, self.ends, data))]


@pytest.mark.slow
@pytest.mark.parametrize("check", ["units", "offset", "wild value"])
def test_a_learner_that_loses_digits_is_caught_unless_it_says_why(check):
    class Lossy(Learner):
        targets = {"numeric"}

        def fit(self, data):
            ends = (float(data.X[:, 0].min()), float(data.X[:, 0].max()))
            x = Steps.numbers(check, ends, data)
            cuts = np.quantile(x, np.arange(1, 10) / 10)
            bins = cuts.searchsorted(x)
            means = np.bincount(bins, data.y, 10) / np.maximum(np.bincount(bins, None, 10), 1)
            return Steps(shrink=check, ends=ends, cuts=cuts, means=means)

    assert failures(Lossy) == {check}
    Lossy.exemptions = {check: "it rounds"}
    assert [f.exemption for f in findings(Lossy()) if f.problem or f.exemption] == ["it rounds"]
    Lossy.exemptions = {"ofset": "it rounds"}
    with pytest.raises(AssertionError, match="did you mean 'offset'"):
        check_learner(Lossy)


class Column(Model):
    index: int
    share: float = 1.0

    def predict(self, data):
        return self.share * data.X[:, self.index]


def test_a_learner_that_predicts_from_the_group_is_caught():
    class Peeking(Learner):
        targets, handles = {"numeric"}, {"identifiers"}

        def fit(self, data):
            return Column(index=-1)

    assert "groups" in failures(Peeking)


def test_a_learner_that_large_weights_wreck_is_caught():
    class Counting(Learner):
        targets = {"numeric"}

        def fit(self, data):
            return Column(index=0, share=2 * float(data.weights.mean()))

    assert "scaled weights" in failures(Counting)


def test_a_learner_that_takes_the_first_label_for_the_low_one_is_caught():
    class Threshold(Model):
        def predict(self, data):
            return (len(data.target.labels) - 1) * (data.X[:, 0] > data.X[:, 1] / 2)

    class Assuming(Learner):
        targets = {"nominal"}

        def fit(self, data):
            return Threshold()

    assert "label order" in failures(Assuming)


@pytest.mark.slow
def test_a_model_that_only_its_own_process_can_use_is_caught(cli, write):
    kept = QUANTILE.replace("self.value)", "SEEN.get(self.value, 0))").replace(
        "        return Constant(",
        "        SEEN[float(np.quantile(data.y, self.q))] = 1\n        return Constant(",
    )
    write("kept.py", kept + "\n\nSEEN = {}\n")
    failed = [line for line in cli("plugin check kept.py").out.splitlines() if "FAIL" in line]
    assert [line.split("(")[0].split()[1:] for line in failed] == [["new", "process"]]


def failures(kind, data=None):
    return {found.check for found in findings(register(kind)(), data) if found.problem}


@pytest.mark.parametrize("keep", [dict.setdefault, dict.__setitem__])
@pytest.mark.parametrize("is_global", [True, False])
def test_a_learner_that_keeps_answers_between_fits_is_caught(keep, is_global):
    answers = {}

    class Recalling(Model):
        known: dict

        def predict(self, data):
            known = answers if is_global else self.known
            return np.array([known.get(str(row), 0.0) for row in data.X.tolist()])

    class Leaking(Learner):
        targets = {"numeric"}

        def fit(self, data):
            for row, answer in zip(data.X.tolist(), data.y, strict=True):
                keep(answers, str(row), answer)
            return Recalling(known={} if is_global else answers)

    assert "class hidden" in failures(Leaking)


def test_a_refinement_that_changes_predictions_is_caught():
    class Drifting(SummaryLearner):
        targets, handles = {"numeric"}, set()

        def summary_fit(self):
            return SummaryFit(lambda _: Level(level=1.0), refine=lambda *_: Level(level=1.01))

    assert failures(Drifting) == {"paths agree"}


def choosy(target, takes):
    class Choosy(Learner):
        targets, handles = {target}, {"nominal", "weights"}

        def require(self, data):
            if not takes(data):
                raise DataError("it cannot take this")

        def fit(self, data):
            return fit_constant(data)

    return register(Choosy)


@pytest.mark.parametrize(
    ("target", "takes"),
    [
        ("nominal", lambda data: all(attribute.is_nominal for attribute in data.predictors)),
        ("nominal", lambda data: len(data.target.labels) == 2),
        ("nominal", lambda data: (data.X >= 0).all()),
        ("numeric", lambda data: (data.y > 0).all()),
    ],
)
def test_a_choosy_learner_is_checked_on_data_that_it_takes(target, takes):
    assert [found.problem for found in findings(choosy(target, takes)())] == [None] * 17


def test_the_authors_own_data(cli):
    kind = choosy("numeric", lambda data: "MYCT" in data.names)
    assert "-t FILE" in cli("plugin check Choosy").error
    assert "17 of 17" in cli("plugin check Choosy -t datasets/cpu.arff -c MMAX").out
    assert "cannot take" in cli("plugin check Choosy -t datasets/iris.arff -c 1").error
    check_learner(kind, data=dataset("cpu.arff").to_pandas())


def test_a_file_with_only_a_measure(cli, write):
    imports = "from arfflin import Measure, register\n"
    body = "class Zero(Measure):\n    targets, higher_is_better = {'numeric'}, True\n"
    write("zero.py", f"{imports}@register\n{body}")
    outcome = cli("plugin check zero.py")
    assert (outcome.status, outcome.out.partition(";")[0]) == (0, "Zero: this measure loads")
