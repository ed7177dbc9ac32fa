"""Starting the Explorer's server on this machine, and leaving nothing behind when it ends."""

import contextlib
import os
import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from arfflin.cli.console import show
from arfflin.common.errors import ArfflinError, note, os_cause
from arfflin.explorer.worker import Worker

HOST = "127.0.0.1"


def serve(path: str, port: int, opens_browser: bool, plugins: Sequence[str], as_weka: bool) -> None:
    """Serve the Explorer, with any file at `path` open, until the user ends it."""
    for each in filter(None, [path, *plugins]):
        if not Path(each).expanduser().exists():
            raise ArfflinError(f"{each}: there is no such file")
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(_listening(port))
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="arfflin-explorer-"))
        # Shiny's uploads and the workers' own files then go with the folder too.
        tempfile.tempdir = os.environ["TMPDIR"] = folder
        for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
            signal.signal(signal.Signals[name], signal.default_int_handler)
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        workers = [stack.enter_context(contextlib.closing(Worker(plugins))) for _ in range(2)]
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        show(f"The Explorer is at {(address := f'http://{HOST}:{port}/{token}/')}\n")
        note("keep this window open while you work; Ctrl-C here ends the Explorer")
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

        from arfflin.explorer import app  # Meanwhile the workers and the browser start.

        app.run(listener, token, Path(folder), workers, plugins, path, as_weka)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os_cause(error).partition(" (")[0].lower()
        raise ArfflinError(f"cannot listen on port {port}: {cause}; leave out --port") from None
