"""Letting Ctrl-C stop an estimator whose compiled code never looks for it."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any

POLL_SECONDS = 0.2
"""On Windows, Ctrl-C does not end a wait that has no time limit."""


def interruptibly(method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Call an estimator's `method` in another thread, while this one waits for it or for Ctrl-C.

    After Ctrl-C that thread ends as soon as it is back in Python, or else with the process.
    """
    from sklearn import config_context, get_config

    # An estimator with workers waits in Python, and joblib's settings belong to this thread.
    has_workers = getattr(getattr(method, "__self__", None), "n_jobs", None) not in (None, 1)
    if has_workers or threading.current_thread() is not threading.main_thread():
        return method(*arguments, **keywords)
    outcome: Future[Any] = Future()
    settings = get_config()

    def work() -> None:
        try:
            with config_context(**settings):
                outcome.set_result(method(*arguments, **keywords))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=[work], daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(POLL_SECONDS)
    finally:
        if not outcome.done():
            stop = ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), stop)
    return outcome.result()
