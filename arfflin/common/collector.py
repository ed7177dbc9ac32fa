"""Keeping Python's garbage collector from searching what an import has just made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Collect no garbage in this block, which is to make only objects that last."""
    if not gc.isenabled():  # The program manages the collector itself.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # This moves the new objects to the oldest generation, which is seldom searched. They must
        # not stay frozen, or a plugin's open files would not be flushed at the end.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
