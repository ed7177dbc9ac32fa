"""Every built-in passes the suite, and each check catches a learner with its fault."""

import itertools

import numpy as np
import pytest
from support import dataset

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


@pytest.mark.slow
@pytest.mark.parametrize("name", Learner.registry.names())
def test_built_ins(name):
    check_learner(name)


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
    assert [found.problem for found in findings(choosy(target, takes)())] == [None] * 10


def test_the_authors_own_data(cli):
    kind = choosy("numeric", lambda data: "MYCT" in data.names)
    assert "-t FILE" in cli("plugin check Choosy").error
    assert "10 of 10" in cli("plugin check Choosy -t datasets/cpu.arff -c MMAX").out
    assert "cannot take" in cli("plugin check Choosy -t datasets/iris.arff -c 1").error
    check_learner(kind, data=dataset("cpu.arff").to_pandas())


def test_a_file_with_only_a_measure(cli, write):
    imports = "from arfflin import Measure, register\n"
    body = "class Zero(Measure):\n    targets, higher_is_better = {'numeric'}, True\n"
    write("zero.py", f"{imports}@register\n{body}")
    outcome = cli("plugin check zero.py")
    assert (outcome.status, outcome.out.partition(";")[0]) == (0, "Zero: this measure loads")
