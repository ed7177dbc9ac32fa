"""The seeded files that the benchmarks read. Each is made once and then reused."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.files import atomic_write

ROWS_AT_ONCE = 100_000
SOILS = ("heavy clay", "light sand", "dark loam", "wet peat")


@dataclass(frozen=True)
class Table:
    """Normal attributes, and a class that is linear in three quarters of them, plus noise."""

    name: str
    rows: int
    attributes: int = 20
    classes: int = 0
    is_messy: bool = False
    """With two attributes of quoted labels, 5% missing, comments, and spaces after commas."""

    def path(self, folder: Path) -> Path:
        path = folder / f"{self.rows}-{self.name}"
        if not path.exists():
            with atomic_write(path) as file:
                file.writelines(piece.encode() for piece in self._pieces())
        return path

    @property
    def _is_csv(self) -> bool:
        return self.name.endswith(".csv")

    def _label(self, text: str) -> str:
        return f'"{text}"' if self._is_csv else f"'{text}'"

    def header(self) -> str:
        types = {f"x{index}": "numeric" for index in range(self.attributes)}
        if self.is_messy:
            types["x0"] = types["x1"] = "{" + ",".join(map(self._label, SOILS)) + "}"
        labels = ",".join(f"c{index}" for index in range(self.classes))
        types["y"] = f"{{{labels}}}" if self.classes else "numeric"
        if self._is_csv:
            return (", " if self.is_messy else ",").join(types) + "\n"
        declarations = "".join(f"@attribute {name} {kind}\n" for name, kind in types.items())
        return f"@relation benchmark\n{declarations}@data\n"

    def _pieces(self) -> Iterator[str]:
        yield self.header()
        random = np.random.default_rng(1)
        slopes = random.uniform(0.5, 2, self.attributes) * (np.arange(self.attributes) % 4 != 3)
        for start in range(0, self.rows, ROWS_AT_ONCE):
            X = random.normal(size=(self.attributes, min(ROWS_AT_ONCE, self.rows - start)))
            y = slopes @ X + random.normal(size=X.shape[1]) * 2
            cells = [*self._predictors(X, random), self._class(y / np.linalg.norm(slopes), y)]
            lines = pc.binary_join_element_wise(*cells, ", " if self.is_messy else ",").to_pylist()
            if self.is_messy:
                remark = "# a remark\n" if self._is_csv else "% a remark\n"
                lines[500::1000] = [remark + line for line in lines[500::1000]]
            yield "\n".join(lines) + "\n"

    def _predictors(self, X: np.ndarray, random: np.random.Generator) -> list[pa.Array]:
        columns = list(map(_texts, X))
        if not self.is_messy:
            return columns
        labels = pa.array(list(map(self._label, SOILS)))
        columns[:2] = [labels.take(np.searchsorted([-0.7, 0, 0.7], x)) for x in X[:2]]
        return [pc.if_else(random.random(len(column)) < 0.05, "?", column) for column in columns]

    def _class(self, scaled: np.ndarray, y: np.ndarray) -> pa.Array:
        if not self.classes:
            return _texts(y)
        labels = pa.array([f"c{index}" for index in range(self.classes)])
        return labels.take(np.searchsorted(np.linspace(-0.9, 0.9, self.classes - 1), scaled))


def log_file(path: Path, rows: int) -> None:
    """Write a CSV file with a timestamp, a label and eight numbers in each row."""
    import polars as pl

    random = np.random.default_rng(1)
    times = np.datetime64("2020-01-01", "ms") + np.arange(rows) * 61_000
    columns = {"time": times, "soil": random.choice(SOILS, rows)}
    columns |= {f"x{index}": random.normal(size=rows).round(5) for index in range(8)}
    pl.DataFrame(columns).write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")


def friedman_file(path: Path, rows: int) -> None:
    """Write Friedman's curved regression on five of twelve attributes, which suits a model tree."""
    random = np.random.default_rng(1)
    X = random.uniform(size=(12, rows)).round(4)
    y = 10 * np.sin(np.pi * X[0] * X[1]) + 20 * (X[2] - 0.5) ** 2 + 10 * X[3] + 5 * X[4]
    cells = np.c_[X.T, y + random.normal(size=rows)]
    np.savetxt(path, cells, "%.4f", ",", header=Table(path.name, rows, 12).header(), comments="")


def credit_file(path: Path, rows: int) -> None:
    """Write 13 nominal and 7 numeric attributes with a noisy class, like a small credit table."""
    random = np.random.default_rng(1)
    labels, numbers = random.integers(4, size=(rows, 13)), random.integers(1, 70, size=(rows, 7))
    score = random.normal(size=4)[labels[:, :5]].sum(axis=1) + numbers[:, :2].sum(axis=1) / 30
    score += random.logistic(size=rows)
    kinds = ["{0,1,2,3}"] * 13 + ["numeric"] * 7 + ["{0,1}"]
    header = "".join(f"@attribute x{index} {kind}\n" for index, kind in enumerate(kinds))
    cells = np.c_[labels, numbers, score > np.quantile(score, 0.7)]
    np.savetxt(path, cells, "%d", ",", header=f"@relation credit\n{header}@data", comments="")


def labelled_file(path: Path, rows: int) -> None:
    """Write a CSV file with a column of 400 labels, each with its own effect, and ten numbers."""
    import polars as pl

    random = np.random.default_rng(1)
    codes, X = random.integers(400, size=rows), random.normal(size=(10, rows)).round(5)
    y = random.normal(size=400)[codes] + X.sum(axis=0) + random.normal(size=rows)
    columns = {"shop": np.char.add("s", codes.astype(str))} | {f"x{i}": x for i, x in enumerate(X)}
    pl.DataFrame(columns | {"y": y.round(5)}).write_csv(path)


def panel_file(path: Path, rows: int) -> None:
    """Write a CSV file of 5,000 firms whose rows are alike, with ten numbers and a count."""
    import polars as pl

    random = np.random.default_rng(1)
    firms = random.integers(5000, size=rows)
    X = (random.normal(size=(10, rows)) + random.normal(size=(10, 5000))[:, firms]).round(5)
    y = random.poisson(np.exp(2 + X.sum(axis=0) / 10 + random.normal(size=5000)[firms] / 3))
    columns = {"firm": firms} | {f"x{i}": x for i, x in enumerate(X)}
    pl.DataFrame(columns | {"y": y}).write_csv(path)


def _purchases(rows: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return 1,500 products, 300 towns and six numbers, and a noisy sum of their effects."""
    random = np.random.default_rng(1)
    X, columns = random.normal(size=(6, rows)).round(4), {}
    score = X.sum(axis=0) + random.logistic(size=rows)
    for name, count in {"product": 1500, "town": 300}.items():
        codes = random.integers(count, size=rows)
        columns[name] = np.char.add(name[0], codes.astype(str))
        score += random.normal(size=count)[codes]
    return columns | {f"x{i}": x for i, x in enumerate(X)}, score


def purchases_file(path: Path, rows: int) -> None:
    """Write a CSV file with two columns of many labels, and two classes."""
    import polars as pl

    columns, score = _purchases(rows)
    pl.DataFrame(columns | {"y": np.where(score > 0, "yes", "no")}).write_csv(path)


def spending_file(path: Path, rows: int) -> None:
    """Write the same file with a numeric class."""
    import polars as pl

    columns, score = _purchases(rows)
    pl.DataFrame(columns | {"y": score.round(4)}).write_csv(path)


def sparse_file(path: Path, rows: int, width: int = 5000, cells: int = 25) -> None:
    """Write sparse ARFF, and beside it the same rows in the format that scikit-learn reads."""
    random = np.random.default_rng(1)
    slopes, arff, svm = random.normal(size=width), [], []
    for _ in range(rows):
        columns, x = (
            np.sort(random.choice(width, cells, replace=False)),
            random.random(cells).round(4),
        )
        y, pairs = (
            round(slopes[columns] @ x + random.normal(), 4),
            list(zip(columns, x, strict=True)),
        )
        arff.append(
            "{" + "".join(f"{column} {value}," for column, value in pairs) + f"{width} {y}}}\n"
        )
        svm.append(f"{y} " + " ".join(f"{column}:{value}" for column, value in pairs) + "\n")
    Path(f"{path}.svm").write_text("".join(svm))
    path.write_text(Table(path.name, rows, width).header() + "".join(arff))


def workbook(path: Path, rows: int) -> None:
    """Write a workbook of 21 numeric columns."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append([f"x{index}" for index in range(21)])
    for row in np.random.default_rng(1).normal(size=(rows, 21)).round(5).tolist():
        sheet.append(row)
    book.save(path)


def _texts(values: np.ndarray) -> pa.Array:
    return pc.cast(pa.array(values.round(5)), pa.string())
