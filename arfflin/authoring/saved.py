"""The checks that what is saved loads, and predicts as it did."""

import inspect
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from arfflin.authoring.paths import agree, expect
from arfflin.core.component import nested
from arfflin.core.learner import Learner
from arfflin.core.loading import load_model
from arfflin.data.dataset import Dataset
from arfflin.formats.load import load
from arfflin.formats.save import save
from arfflin.registry.sources import is_from_file


def save_and_load(learner: Learner, data: Dataset) -> None:
    """Check that a saved and loaded model predicts exactly alike, and prints."""
    model = learner.fit(data)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        loaded = load_model(Path(folder, "model.json"))
    same = np.array_equal(loaded.predict(data), model.predict(data))
    expect(same, "the loaded model predicts differently; keep all that it learned in its fields")
    loaded.text()


def new_process(learner: Learner, data: Dataset) -> None:
    """Check that `arfflin predict`, which has imported nothing else, gives the same predictions."""
    if (flags := _plugin_flags(learner)) is None:
        return
    model = learner.fit(data)
    with tempfile.TemporaryDirectory() as folder:
        saved, rows, output = (Path(folder, name) for name in ("m.json", "in.arff", "out.arff"))
        model.save(saved)
        save(data, rows)
        words = ["predict", "-l", str(saved), "-T", str(rows), "-o", str(output), *flags]
        command = [sys.executable, "-m", "arfflin", *words]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        cause = done.stderr.strip().rpartition("\n")[2].removeprefix("error: ")
        expect(done.returncode == 0, f"a new process cannot use its saved model: {cause}")
        found = load(output).to_numpy()[:, -(len(data.target.labels) or 1) :]
    same = agree(found, model.predict(data).reshape(found.shape))
    expect(same, "a new process predicts differently; keep all that it learned in its fields")


def _plugin_flags(learner: Learner) -> list[str] | None:
    """Return the flags by which a command finds `learner`, or None if only a script has it."""
    flags = []
    for kind in {type(part) for part in nested(learner)}:
        if is_from_file(kind.__module__):
            home = sys.modules[".".join(kind.__module__.split(".")[:2])]
            flags += ["--plugin", inspect.getfile(home)]
        elif not kind.registry.is_installed(kind):
            return None
    return flags
