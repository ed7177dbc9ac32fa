"""Running arfflin in a process that has imported none of it. Nor may this module import it."""

import multiprocessing
import os
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor

if "forkserver" in multiprocessing.get_all_start_methods():
    # A fork of a process that has these already takes half the time of a new one.
    CONTEXT = multiprocessing.get_context("forkserver")
    CONTEXT.set_forkserver_preload(["numpy", "msgspec", "pytest"])
else:
    CONTEXT = multiprocessing.get_context("spawn")


def in_new_process(line):
    """Run a command line in the current folder, and return its status, stdout and stderr."""
    with ProcessPoolExecutor(1, CONTEXT) as pool:
        return pool.submit(_run, shlex.split(line)).result()


def output_of_new_process(line):
    status, out, err = in_new_process(line)
    assert status == 0, err
    return out


def _run(words):
    from arfflin.cli.main import main

    status = 0
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        os.dup2(out.fileno(), 1)
        os.dup2(err.fileno(), 2)
        try:
            main(words)
        except SystemExit as stop:
            status = stop.code
        return status, _written(sys.stdout, out), _written(sys.stderr, err)


def _written(stream, file):
    stream.flush()
    file.seek(0)
    return file.read().decode()
