"""Records and options are dataclasses, with all that a plugin's author expects of those."""

import dataclasses
import inspect
import pickle
import sys
from dataclasses import InitVar, dataclass, field
from typing import Generic, TypeVar

import numpy as np
import pytest
from support import dataset

import arfflin
from arfflin import Learner, Model, Record, option, register

T = TypeVar("T")


class Point(Record):
    x: int
    y: int = field(default=2)
    tags: list = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class DecoratedPoint(Record):
    x: int
    y: int = field(default=2)
    tags: list = field(default_factory=list, repr=False)


@pytest.mark.parametrize("point", [Point, DecoratedPoint])
def test_fields_have_defaults_and_cannot_change(point):
    assert repr(point(x=1)).endswith("Point(x=1, y=2)")
    assert point(x=1).tags == [] and point(x=1).tags is not point(x=1).tags
    assert point.y == 2 and not hasattr(point, "tags")
    assert dataclasses.replace(point(x=1), y=3).y == 3
    assert str(inspect.signature(point)).startswith("(*, x: int, y: int = 2, tags")
    with pytest.raises(dataclasses.FrozenInstanceError):
        point(x=1).x = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del point(x=1).x


@dataclass(frozen=True, kw_only=True)
class Mixin:
    first: int = 1


class Mixed(Mixin, Record):
    second: int


def test_a_record_may_have_an_ordinary_dataclass_as_its_mixin():
    copy = pickle.loads(pickle.dumps(Mixed(second=2).changed(first=3)))
    assert (copy.first, copy.second) == (3, 2)


class Doubled(Record):
    value: int
    double: int = field(init=False)
    remark: str = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "double", 2 * self.value)


def test_a_changed_record_derives_its_fields_again_and_keeps_the_others():
    record = Doubled(value=1)
    assert record.changed(value=4).double == 8
    assert record.changed(double=5).double == 5
    object.__setattr__(record, "remark", "set later")
    assert record.changed(value=4).remark == "set later"


class Level(Model):
    def predict(self, data):
        return np.full(len(data), self.level)


@dataclass(frozen=True)
class DecoratedLevel(Level):
    total: float = 0.0
    level: float = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "level", self.total / 2)


class LevelFromInitVar(Level):
    total: InitVar[float]
    level: float = field(init=False)

    def __post_init__(self, total):
        object.__setattr__(self, "level", total / 2)


class GenericLevel(Level, Generic[T]):
    total: T
    level = property(lambda self: self.total / 2)


LEVELS = {"decorated": DecoratedLevel, "init": LevelFromInitVar, "generic": GenericLevel[float]}


@pytest.fixture
def halver():
    @register
    @dataclass(frozen=True)
    class Halver(Learner, Generic[T]):
        """Predicts half of a sum."""

        targets = {"numeric"}
        kind: str = option("-K", "The class of the model.", default="decorated")
        parts: tuple[float, ...] = field(default_factory=lambda: (3.0, 4.0))
        names: dict[str, int] = field(default_factory=dict)
        total: float = field(init=False)

        def __post_init__(self):
            super().__post_init__()
            object.__setattr__(self, "total", sum(self.parts))

        def fit(self, data):
            return LEVELS[self.kind](total=self.total)

    return Halver


@pytest.mark.parametrize("kind", LEVELS)
def test_what_saves_loads(halver, kind, tmp_path):
    data = dataset("cpu.arff")
    learner = Learner.from_spec(f"Halver -K {kind}")
    learner.fit(data).save(tmp_path / "model.json")
    loaded = arfflin.load_model(tmp_path / "model.json")
    assert set(loaded.predict(data)) == {3.5}
    assert loaded.changed().level == 3.5
    arfflin.check_learner(learner)


def test_a_decorated_learner_keeps_its_flags_and_defaults(halver):
    assert str(halver()) == "Halver"
    assert str(halver(kind="init").with_options(parts=[1])) == "Halver -K init --parts 1.0"
    assert halver(parts=[1, 8]).total == 9


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_an_annotation_may_name_its_own_class():
    class Node(Model):
        left: Node | None = None  # noqa: F821

    assert Node(left=Node()).changed().left.left is None
