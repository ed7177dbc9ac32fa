"""A progress bar on stderr, where that is a terminal and the work takes a while."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Return an iterable over `items` that shows a bar labelled `what`, out of `total`."""
    if not (sys.stderr and sys.stderr.isatty()) and "ipykernel" not in sys.modules:
        return items
    from tqdm import tqdm

    return tqdm(items, what, total, leave=False, delay=0.5, unit="")
