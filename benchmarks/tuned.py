"""Time the learners that tune themselves beside their twins in scikit-learn.

    python benchmarks/tuned.py [LEARNER ...]

Each is fitted once with its defaults, on tall and on wide data: from Python on data in memory, and
as a whole process that reads a CSV file. The error is on rows that neither has seen.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import measure_in_turn

import arfflin

SHAPES = ((100_000, 50), (100, 5_000))
TEST_ROWS, ROUNDS, LIMIT = 1_000, 3, 600
SEARCH = "from sklearn.model_selection import GridSearchCV\n"
TWINS = {
    "Ridge": "from sklearn.linear_model import RidgeCV\n"
    "twin = RidgeCV([10 ** (step / 2) for step in range(-6, 13)])",
    "Lasso": "from sklearn.linear_model import LassoCV\ntwin = LassoCV()",
    "PCR": SEARCH + "from sklearn.decomposition import PCA\n"
    "from sklearn.linear_model import LinearRegression\n"
    "twin = GridSearchCV(make_pipeline(PCA(), LinearRegression()),"
    " {'pca__n_components': [1, 2, 3, 5, 10, 20, 30, 50]})",
    "PLS": SEARCH + "from sklearn.cross_decomposition import PLSRegression\n"
    "twin = GridSearchCV(PLSRegression(scale=False), {'n_components': range(1, 11)})",
    "LDA": "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis\n"
    "twin = LinearDiscriminantAnalysis(solver='lsqr', shrinkage='auto')",
}
SCRIPT = """
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
{}
twin = make_pipeline(StandardScaler(), twin)
"""
READ_AND_FIT = """
import sys, pandas
frame = pandas.read_csv(sys.argv[1])
X, y = frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy()
print(twin.fit(X, y).score(X, y))
"""


def make_data(rows: int, columns: int, is_nominal: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return columns that share five factors, and a class that ten of them explain in part."""
    random = np.random.default_rng(1)
    X = random.normal(size=(rows, 5)) @ random.normal(size=(5, columns)) / 2
    X = (X + random.normal(size=(rows, columns))).round(4)
    y = (X[:, :10] @ np.linspace(2, 0.2, 10) + random.normal(size=rows) * 2).round(4)
    return X, np.array(["low", "mid", "high"])[np.digitize(y, [-2, 2])] if is_nominal else y


def fastest(work: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least time of a few calls, or that of one long call, and the result."""
    seconds: list[float] = []
    while sum(seconds) < 3 and len(seconds) < 7:
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def error(predicted: np.ndarray, actual: np.ndarray) -> float:
    if actual.dtype.kind == "f":
        return float(np.sqrt(np.mean((predicted - actual) ** 2)))
    return float(np.mean(predicted != actual))


def compare(name: str, rows: int, columns: int, folder: Path) -> str:
    X, y = make_data(rows + TEST_ROWS, columns, name == "LDA")
    train, test = (arfflin.Dataset.from_numpy(X[s], y[s]) for s in np.s_[:rows, rows:])
    script, scope = SCRIPT.format(TWINS[name]), {}
    exec(script, scope)
    learner = arfflin.learner(name)
    # A fresh copy has no cached hash, as in a first fit.
    ours, model = fastest(lambda: learner.fit(train.frozen()))
    theirs, twin = fastest(partial(scope["twin"].fit, X[:rows], y[:rows]))
    predicted = model.classify(test) if name == "LDA" else model.predict(test)
    errors = error(predicted, y[rows:]), error(twin.predict(X[rows:]), y[rows:])

    path = folder / f"{rows}-{y.dtype.kind}.csv"
    if not path.exists():
        pd.DataFrame(X[:rows]).add_prefix("x").assign(y=y[:rows]).to_csv(path, index=False)
    commands = {
        "ours": [sys.executable, "-m", "arfflin", "run", name, "-t", str(path), "-no-cv"],
        "theirs": [sys.executable, "-c", script + READ_AND_FIT, str(path)],
    }
    whole = [found.seconds for found in measure_in_turn(commands, ROUNDS, LIMIT).values()]
    times = [f"{a:.3f} | {b:.3f} | {a / b:.2f}" for a, b in ((ours, theirs), whole)]
    cells = [name, f"{rows:,} × {columns:,}", *times, *(f"{value:.3f}" for value in errors)]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print("| Learner | Data | Python | Twin | Ratio | Process | Twin | Ratio | Error | Twin |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or TWINS:
            for rows, columns in SHAPES:
                print(compare(name, rows, columns, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
