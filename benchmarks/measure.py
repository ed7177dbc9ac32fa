"""Timing whole processes."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    output: str
    is_finished: bool

    def figure(self, expression: str) -> float:
        """The last number that the expression's group finds in the output."""
        return float(re.findall(expression, self.output)[-1])


def measure_once(command: list[str], limit: float) -> Measurement:
    # Users have bytecode, so it may be written and used here too.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=environment)
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode and seconds < limit:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Measurement(seconds, usage.ru_maxrss * unit / 1e6, output.read(), seconds < limit)


def measure_in_turn(
    commands: dict[str, list[str]], rounds: int, limit: float
) -> dict[str, Measurement]:
    """The median time and the highest peak of each. Taking turns spreads a slow spell over all.

    A command that takes long is run once, and a very short one three times as often.
    """
    found: dict[str, list[Measurement]] = {name: [] for name in commands}
    for number in range(3 * rounds):
        for name, command in commands.items():
            last = found[name][-1].seconds if found[name] else 0
            if last < 1 or (last < 10 and number < rounds):
                found[name].append(measure_once(command, limit))
    return {
        name: Measurement(
            statistics.median(m.seconds for m in runs),
            max(m.megabytes for m in runs),
            runs[-1].output,
            runs[-1].is_finished,
        )
        for name, runs in found.items()
    }
