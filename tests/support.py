"""Data and comparisons that several test modules share."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.parse
from pathlib import Path

import numpy as np
import pytest

import arfflin
from arfflin import Attribute, Dataset, Kind

ROOT = Path(__file__).resolve().parents[1]
RECORDED = ROOT / "tests" / "recorded"


def link_folder(link, folder):
    """Make `folder` reachable as `link`. Windows gets a copy, since links need privileges there."""
    if os.name == "posix":
        link.symlink_to(folder)
    else:
        shutil.copytree(folder, link)


def dataset(name, **options):
    return arfflin.load(ROOT / "datasets" / name, **options)


def random_data(seed, rows=60, classes=0, missing=0.0, weighted=False, labels=3):
    """Three numbers, one of them noise, a nominal attribute, and a class that depends on them."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(3, rows))
    codes = random.permutation(np.arange(rows) % labels)
    target = numbers[0] - 2 * numbers[1] + random.normal(size=labels)[codes]
    target += random.normal(size=rows)
    columns = np.vstack([numbers * [[1], [100], [0.01]] + [[0], [1e4], [0]], codes])
    columns[random.random(columns.shape) < missing] = np.nan
    last = Attribute("y")
    if classes:
        target = np.argsort(np.argsort(target)) * classes // rows
        last = Attribute("y", Kind.NOMINAL, tuple("pqrstu"[:classes]))
    attributes = [*map(Attribute, "abc"), Attribute("d", Kind.NOMINAL, tuple("klmnop"[:labels]))]
    weights = random.uniform(0.2, 3, rows) if weighted else None
    return Dataset.from_columns([*attributes, last], [*columns, target], weights=weights)


def contents(data):
    """Everything that a file should keep, in a form that compares with ==."""
    columns = []
    for place, attribute in enumerate(data.attributes):
        if attribute.is_number:
            columns.append([None if np.isnan(x) else x for x in data.column(place).tolist()])
        elif attribute.children:
            columns.append([None if t is None else contents(t)[1:] for t in data.cells(place)])
        else:
            columns.append(data.cells(place).tolist())
    return data.relation, data.attributes, columns, data.weights.tolist()


def columns(data):
    return dict(zip(data.names, contents(data)[2], strict=True))


QUANTILE = '''import numpy as np
from arfflin import Dataset, Learner, Model, option, register


class Constant(Model):
    value: float

    def predict(self, data: Dataset) -> np.ndarray:
        return np.full(len(data), self.value)


@register
class Quantile(Learner):
    """Predicts one quantile of the training targets."""

    targets = {"numeric"}
    q: float = option("-Q", "Which quantile to predict.", default=0.5)

    def fit(self, data: Dataset) -> Constant:
        return Constant(value=float(np.quantile(data.y, self.q)))
'''


MAPE = '''import numpy as np
from arfflin import Measure, Predictions, register


@register
class MAPE(Measure):
    """Mean absolute percentage error."""

    targets = {"numeric"}
    higher_is_better = False

    def score(self, predictions: Predictions) -> float:
        errors = np.abs(predictions.predicted / predictions.actual - 1)
        return 100 * float(np.average(errors, weights=predictions.weights))
'''


def chromium():
    """The path of the browser, without which the test is skipped."""
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return found or pytest.skip("Chromium is not installed")


def in_browser(page, probe):
    """What the JavaScript expression `probe` gives in headless Chromium, as JSON."""
    browser = chromium()
    # The page forbids scripts, so a copy without that rule carries the probe.
    text = re.sub("<meta http-equiv[^>]*>", "", page.read_text("utf-8"))
    script = (
        f"onload = () => document.body.replaceChildren(encodeURIComponent(JSON.stringify({probe})))"
    )
    copy = page.with_name("probed.html")
    copy.write_text(f"{text}<script>{script}</script>", "utf-8")
    flags = [
        "--headless",
        "--disable-background-networking",
        f"--user-data-dir={page.parent}/profile",
    ]
    flags += ["--no-sandbox"] * (
        os.name == "posix" and os.geteuid() == 0
    )  # Chromium has no sandbox for root.
    command = [browser, *flags, "--window-size=1000,800", "--dump-dom", copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(urllib.parse.unquote(re.search("<body[^>]*>([^<]*)", dom)[1]))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
