"""Putting the framework's code around a method that a plugin writes."""

from collections.abc import Callable
from typing import Any


def wrap_hook(cls: type, name: str, wrap: Callable[[Any], Any]) -> bool:
    """Replace the method `name` of `cls` by `wrap(method)`, and tell whether that was needed.

    It is needed for a method of the class itself or of a mixin, and not for one that is inherited
    in its wrapped form.
    """
    method = getattr(cls, name)
    if getattr(method, "wrapper", None) is method:
        return False
    wrapped = wrap(method)
    wrapped.wrapper = wrapped  # A decorator that copies this attribute is still told apart.
    setattr(cls, name, wrapped)
    return True
