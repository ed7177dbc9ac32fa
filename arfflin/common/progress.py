"""A progress bar on stderr, where that is a terminal and the work takes a while."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
"""What is told of progress in place of the bar: the label, the items done, and their total."""


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Return an iterable over `items` that shows a bar labelled `what`, out of `total`."""
    if tell := listener.get():
        return _telling(tell, items, what, total)
    if not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules:
        return items
    from tqdm import tqdm

    return tqdm(items, what, total, leave=False, delay=0.5, unit="")


def _telling(tell: Listener, items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    tell(what, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        tell(what, done, total)
