"""What a Python user would write without arfflin: `python peers.py NAME FILE`.

Each prints one figure, by which its answer is compared with ours.
"""

import sys
from pathlib import Path

RIDGES = [0.001, 0.01, 0.1, 1, 10, 100, 1000, 1e4, 3e4, 1e5]


def header_lines(path: str) -> int:
    with Path(path).open() as file:
        return next(number for number, line in enumerate(file, 1) if line.startswith("@data"))


def bare_parse(path: str) -> float:
    from pyarrow import csv

    options = csv.ReadOptions(skip_rows=header_lines(path), autogenerate_column_names=True)
    return float(csv.read_csv(path, read_options=options).num_rows)


def liac_arff(path: str) -> float:
    import arff

    with Path(path).open() as file:
        return float(sum(row[-1] for row in arff.load(file)["data"]))


def scipy_reader(path: str) -> float:
    from scipy.io import arff

    return float(arff.loadarff(path)[0]["y"].sum())


def our_reader(path: str) -> float:
    import arfflin

    return float(arfflin.load(path).y.sum())


def polars_reader(path: str) -> float:
    import polars as pl

    return float(pl.read_csv(path, try_parse_dates=True)[:, -1].sum())


def workbook_reader(path: str) -> float:
    import pandas as pd

    return float(pd.read_excel(path, engine="calamine").iloc[:, -1].sum())


def _by_pandas(path: str):  # type: ignore[no-untyped-def]
    import pandas as pd

    values = pd.read_csv(path, skiprows=header_lines(path), header=None).to_numpy()
    return values[:, :-1], values[:, -1]


def sklearn_script(path: str) -> float:
    from sklearn.linear_model import LinearRegression
    from sklearn.metrics import root_mean_squared_error
    from sklearn.model_selection import KFold, cross_val_predict

    X, y = _by_pandas(path)
    root_mean_squared_error(y, LinearRegression().fit(X, y).predict(X))
    predicted = cross_val_predict(
        LinearRegression(), X, y, cv=KFold(10, shuffle=True, random_state=1)
    )
    return float(root_mean_squared_error(y, predicted))


def grid_search(path: str) -> float:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV, RepeatedKFold

    folds = RepeatedKFold(n_splits=10, n_repeats=10, random_state=1)
    search = GridSearchCV(
        Ridge(),
        {"alpha": RIDGES},
        scoring="neg_root_mean_squared_error",
        cv=folds,
        n_jobs=-1,
        refit=False,
    )
    return float(-search.fit(*_by_pandas(path)).cv_results_["mean_test_score"].mean())


if __name__ == "__main__":
    print(globals()[sys.argv[1]](sys.argv[2]))
