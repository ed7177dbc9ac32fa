"""Turning a fault in a plugin's code into one line that points into the plugin."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arfflin.common.errors import ArfflinError, PluginError

_PACKAGE = Path(__file__).resolve().parents[1]


@contextmanager
def plugin_errors(
    subject: str, *, passing: tuple[type[Exception], ...] = (ArfflinError,)
) -> Iterator[None]:
    """Turn an error inside the block into a `PluginError` that starts with `subject`.

    Errors of the kinds in `passing` are messages for the user already, and pass unchanged.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (*passing, MemoryError)):
            raise
        if isinstance(error, ArfflinError):
            cause = str(error)
        else:
            cause = f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"
        if "read-only" in cause:
            cause += "; the data is shared, so work on a copy"
        raise PluginError(f"{subject}: {_location_of(error)}{' '.join(cause.split())}") from error


def _location_of(error: BaseException) -> str:
    """The innermost line in the file of the first code outside arfflin that the error passed."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}: "
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).resolve().is_relative_to(_PACKAGE)
        and not frame.filename.startswith(("<frozen", "<string"))
        and Path(frame.filename).parts[-2:-1] not in (("importlib",), ("metadata",))
        and Path(frame.filename).name != "contextlib.py"
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{own[-1].filename}, line {own[-1].lineno}: " if own else ""
