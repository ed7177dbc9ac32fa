"""A model's fields to and from plain JSON values.

Whatever JSON lacks is an object with one key that starts with `$`. Reading makes only data, and
instances of `Record` classes that are defined already: it imports nothing and calls nothing.
"""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

import msgspec
import numpy as np

from arfflin.common.errors import PluginError
from arfflin.common.records import Record, record_classes, stored_names
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset

_COLLECTIONS = {"$list": list, "$set": set, "$frozenset": frozenset}


Special = Callable[[Any], dict[str, Any] | None]
"""Gives the stored form of a value that this module does not know, or None."""


def stored_attribute(attribute: Attribute) -> dict[str, Any]:
    """Return an attribute as JSON values, without the fields that have their default."""
    defaults = msgspec.to_builtins(Attribute(""))
    fields = msgspec.to_builtins(_with_condition(attribute, stored)).items()
    kept = {k: v for k, v in fields if k in ("name", "kind") or v != defaults[k]}
    if "spelling" in kept:
        kept["spelling"] = {k: v for k, v in kept["spelling"].items() if v}
    return kept


def _with_condition(attribute: Attribute, change: Callable[[Any], Any]) -> Attribute:
    """Apply `change` to a derived class's condition, the only record in an attribute."""
    if (condition := attribute.spelling.condition) is None:
        return attribute
    return replace(attribute, spelling=replace(attribute.spelling, condition=change(condition)))


def stored(value: Any, special: Special = lambda _: None) -> Any:
    """Return `value` as plain JSON values."""
    each = partial(stored, special=special)
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, float | str):
        return _stored_array(value, each)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {"$float": repr(float(value))}
    if isinstance(value, str):
        return str(value)
    if value is None or type(value) in (bool, int):
        return value
    if type(value) is tuple:
        return list(map(each, value))
    if type(value) in _COLLECTIONS.values():
        return {f"${type(value).__name__}": list(map(each, value))}
    if type(value) is dict:
        if all(type(key) is str and not key.startswith("$") for key in value):
            return {key: each(item) for key, item in value.items()}
        return {"$dict": each(tuple(value.items()))}
    return special(value) or _stored_object(value, each)


def _stored_array(array: Any, each: Callable[[Any], Any]) -> dict[str, Any]:
    if array.dtype.kind not in "biufUO" or (array.dtype.kind == "f" and array.itemsize > 8):
        raise _Unstorable(f"an array of {array.dtype}")
    kind = array.dtype.kind
    is_plain = kind in "biuU" or (kind == "f" and np.isfinite(array).all())
    return {
        "$array": {
            "dtype": "str" if kind == "U" else array.dtype.name,
            "shape": list(array.shape),
            # Products are summed in another order for the other layout, and differ in a last bit.
            "order": "F" if np.asarray(array).flags.fnc else "C",
            "values": array.ravel().tolist() if is_plain else each(tuple(array.ravel().tolist())),
        }
    }


def _stored_object(value: Any, each: Callable[[Any], Any]) -> dict[str, Any]:
    if isinstance(value, Record):
        names, items = stored_names(type(value)), value.to_stored().items()
        fields = {
            names.fields.get(name, name): _field(value, name, item, each) for name, item in items
        }
        return {"$type": names.type_name, **fields}
    if isinstance(value, Attribute):
        return {"$attribute": stored_attribute(value)}
    if isinstance(value, Dataset):
        pools = {name: tuple(pool) for name, pool in value.pools.items()}
        parts = (
            value.relation,
            value.attributes,
            value.to_numpy(),
            value.weights,
            value.target_index,
        )
        return {"$dataset": each((*parts, pools))}
    raise _Unstorable(f"a {type(value).__name__}")


class _Unstorable(Exception):
    pass


def _field(record: Record, name: str, value: Any, each: Callable[[Any], Any]) -> Any:
    try:
        return each(value)
    except _Unstorable as error:
        raise PluginError(
            f"{type(record).__name__}.{name} holds {error}, which a model file cannot; use "
            "numbers, text, arrays, tuples, lists, dicts, other models or an arfflin.Record"
        ) from None


def _imported_by(modules: set[str]) -> set[str]:
    values = [value for name in modules for value in vars(sys.modules[name]).values()]
    return {
        v.__name__ if isinstance(v, ModuleType) else getattr(v, "__module__", "") for v in values
    }


class Reader:
    """Builds values from their stored form. `tags` has a builder for each special value."""

    def __init__(self, modules: set[str], tags: Mapping[str, Callable[[Any], Any]]) -> None:
        self.modules = modules
        """Where the learner's classes are, which settles whose `Constant` a file means."""
        self.tags: dict[str, Callable[[Any], Any]] = {
            "$float": float,
            "$dict": lambda pairs: dict(self.value(pairs)),
            "$array": self._array,
            "$attribute": self.attribute,
            "$dataset": lambda parts: Dataset(*self.value(parts)),
            **tags,
        }

    def value(self, item: Any) -> Any:
        """Return the value whose stored form is `item`."""
        if isinstance(item, list):
            return tuple(map(self.value, item))
        if not isinstance(item, dict):
            return item
        tag = next((key for key in item if key.startswith("$")), None)
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](self.value(item[tag]))
        if tag not in (None, "$type"):
            return self.tags[str(tag)](item[tag])
        fields = {key: self.value(field) for key, field in item.items() if key != tag}
        return self._record(item[tag], fields) if tag else fields

    def attribute(self, fields: dict[str, Any]) -> Attribute:
        """Return the attribute for which `stored_attribute` gave `fields`."""
        return _with_condition(msgspec.convert(fields, Attribute), self.value)

    def classes(self, name: str) -> list[type[Record]]:
        """Return the classes of records that have this stored name, the newest first."""
        return record_classes().get(name, [])[::-1]

    def _array(self, parts: dict[str, Any]) -> Any:
        dtype, values = np.dtype(parts["dtype"]), parts["values"]
        if dtype.kind == "O":
            flat = np.fromiter(self.value(values), object, len(values))
        elif dtype.kind in "biufU" and dtype.itemsize <= 8:
            flat = np.array([v["$float"] if type(v) is dict else v for v in values], dtype)
        else:
            raise TypeError(f"no array is stored as {dtype}")
        return np.asarray(flat.reshape(parts["shape"]), order=parts["order"])[()]

    def _own(self, name: str, candidates: list[type[Record]]) -> type[Record]:
        """Return, of several classes with one name, the one that the learner's code refers to."""
        if len({kind.__module__ for kind in candidates}) == 1:
            return candidates[0]
        for reach in (self.modules, _imported_by(self.modules)):
            near = [kind for kind in candidates if kind.__module__ in reach]
            if len({kind.__module__ for kind in near}) == 1:
                return near[0]
        raise PluginError(f"several plugins have a class {name}; give only this model's plugin")

    def _record(self, name: str, fields: dict[str, Any]) -> Record:
        if not (candidates := self.classes(name)):
            raise PluginError(
                f"it needs the class {name!r}, which no learner or filter here has; "
                "install the plugin that has it, or give it with --plugin"
            )
        kind = self._own(name, candidates)
        own_names = {stored: own for own, stored in stored_names(kind).fields.items()}
        try:
            return kind.from_stored({own_names.get(key, key): v for key, v in fields.items()})
        except TypeError:
            raise PluginError(
                f"the fields of {name} have changed since it was saved; fit it again"
            ) from None
