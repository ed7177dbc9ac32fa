"""Keeping track of where a default gave another answer than Weka would give.

A default can act in one fold only, or inside a learner that another wraps, where no printed model
shows it. So the code that decides records it here, and whoever runs the evaluation tells the user.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

AS_WEKA = "--as-weka"
"""The flag that turns such defaults off. Every command takes it."""
AS_WEKA_VARIABLE = "ARFFLIN_AS_WEKA"
"""The environment variable that gives this flag to every command."""
AS_WEKA_HINT = f"{AS_WEKA} turns this off"
"""The end of every note about such a default."""

_reasons: ContextVar[set[str] | None] = ContextVar("departures", default=None)


def record_departure(reason: str) -> None:
    """Record that the answer may differ from Weka's. `reason` is a clause for a note."""
    if (reasons := _reasons.get()) is not None:
        reasons.add(reason)


@contextmanager
def collect_departures() -> Iterator[set[str]]:
    """Yield a set that receives the reasons which are recorded inside the block."""
    token = _reasons.set(reasons := set[str]())
    try:
        yield reasons
    finally:
        _reasons.reset(token)


def is_collecting() -> bool:
    """Whether someone will tell the user of the reasons that are recorded now."""
    return _reasons.get() is not None
