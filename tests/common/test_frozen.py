"""Classes with shared methods behave as the standard library's frozen dataclasses do."""

import dataclasses
import inspect
import pickle

import pytest

from arfflin import Record
from arfflin.common.frozen import make_frozen


def shared(cls):
    make_frozen(cls, eq=True)
    return cls


@pytest.fixture(params=[shared, dataclasses.dataclass(frozen=True, kw_only=True)])
def point(request):
    class Point:
        x: int
        y: int = 2
        tags: list = dataclasses.field(default_factory=list, compare=False, repr=False)

    return request.param(Point)


def test_fields_have_defaults_and_are_shown(point):
    assert repr(point(x=1)).endswith("Point(x=1, y=2)")
    assert point(x=1).tags == [] and point(x=1).tags is not point(x=1).tags
    assert dataclasses.replace(point(x=1), y=3).y == 3
    assert str(inspect.signature(point)).startswith("(*, x: int, y: int = 2, tags")


def test_equal_instances_hash_alike(point):
    assert len({point(x=1), point(x=1, tags=["a"]), point(x=2)}) == 2
    assert point(x=1) != (1, 2)


def test_wrong_keywords_and_changes_are_refused(point):
    for name, values in (("x", {}), ("z", {"x": 1, "z": 1})):
        with pytest.raises(TypeError, match=f"'{name}'"):
            point(**values)
    with pytest.raises(dataclasses.FrozenInstanceError):
        point(x=1).x = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del point(x=1).x


@dataclasses.dataclass(frozen=True, kw_only=True)
class Mixin:
    first: int = 1


class Mixed(Mixin, Record):
    second: int


def test_a_record_may_have_an_ordinary_dataclass_as_its_mixin():
    copy = pickle.loads(pickle.dumps(Mixed(second=2).changed(first=3)))
    assert (copy.first, copy.second) == (3, 2)
