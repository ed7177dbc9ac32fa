"""Every built-in passes the suite, and each check catches a learner with its fault."""

import itertools

import numpy as np
import pytest

from arfflin import Dataset, Learner, Model, check_learner, register
from arfflin.authoring.checks import findings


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
