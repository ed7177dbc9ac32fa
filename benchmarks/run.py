"""Times arfflin and its peers as whole processes, checks their answers, and prints a table.

python benchmarks/run.py [--weka-jar PATH] [WORKLOAD ...]
"""

import argparse
import csv
import io
import math
import os
import platform
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from measure import Measurement, measure_in_turn
from peers import RIDGES

HERE = Path(__file__).resolve().parent
ARFFLIN = str(Path(sys.executable).with_name("arfflin"))
RMSE = r"Root mean squared error +([\d.]+)"
NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
VIA = "weka.classifiers.meta.ClassificationViaRegression"
LINEAR = "weka.classifiers.functions.LinearRegression"


def _made(folder: Path, name: str, rows: int, **shape: int) -> Path:
    from data import Table

    return Table(name, rows, **shape).path(folder)  # type: ignore[arg-type]


def _write(writer: str, path: Path, rows: int) -> None:
    import data

    getattr(data, writer)(path, rows)


@dataclass
class Worker:
    options: argparse.Namespace
    tall_seconds: float = math.nan
    disagreements: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, options: argparse.Namespace) -> "Worker":
        options.folder.mkdir(parents=True, exist_ok=True)
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
        return cls(options)

    def finish(self) -> None:
        if self.disagreements:
            sys.exit("\nThe answers differ:\n" + "\n".join(self.disagreements))
        print("\nThe answers agree.")

    def scaled(self, rows: int) -> int:
        return max(int(rows * self.options.scale), min(rows, 1000))

    def file(self, name: str, rows: int, **shape: int) -> str:
        """Made in another process: a child's peak memory starts from that of its parent."""
        with ProcessPoolExecutor(1) as pool:
            rows = self.scaled(rows)
            return str(pool.submit(_made, self.options.folder, name, rows, **shape).result())

    def written(self, name: str, writer: str, rows: int) -> str:
        """Like `file`, for a file that the function of that name in data.py writes."""
        with ProcessPoolExecutor(1) as pool:
            rows = self.scaled(rows)
            path = self.options.folder / f"{rows}-{name}"
            if not path.exists():
                pool.submit(_write, writer, path, rows).result()
            return str(path)

    def weka(self, *words: str) -> dict[str, list[str]]:
        if self.options.weka_jar is None:
            return {}
        jars = f"{self.options.weka_jar}{os.pathsep}{self.options.weka_jar.parent}/*"
        flags = ["--add-opens", "java.base/java.lang=ALL-UNNAMED", "-Xmx12g", "-Duser.language=en"]
        return {"Weka": ["java", *flags, "-cp", jars, *words]}

    def compare(self, workload: str, commands: dict[str, list[str]]) -> dict[str, Measurement]:
        """The first command is ours, and each ratio is a time divided by its time."""
        found = measure_in_turn(commands, self.options.rounds, self.options.limit)
        ours = next(iter(found.values())).seconds
        if workload == "Tall":
            self.tall_seconds = ours
        for name, result in found.items():
            over = "" if result.is_finished else "over "
            of_tall = (
                f"{result.seconds / self.tall_seconds:.2f}" if name.startswith("arfflin") else ""
            )
            cells = [
                f"{over}{result.seconds:.2f}",
                f"{result.megabytes:.0f}",
                f"{over}{result.seconds / ours:.2f}",
            ]
            print(
                f"| {' | '.join([workload, name, *cells, of_tall.replace('nan', '')])} |",
                flush=True,
            )
        return {name: result for name, result in found.items() if result.is_finished}

    def agree(self, what: str, ours: float, theirs: float, tolerance: float) -> None:
        if not math.isclose(ours, theirs, rel_tol=tolerance):
            self.disagreements.append(f"{what}: {ours} here and {theirs} there")

    def against_weka(
        self, workload: str, line: list[str], others: dict[str, list[str]] | None = None
    ) -> dict[str, Measurement]:
        found = self.compare(
            workload, {"arfflin": [ARFFLIN, "run", *line], **(others or {}), **self.weka(*line)}
        )
        if "Weka" in found:
            self.agree(
                f"{workload}, Weka", found["arfflin"].figure(RMSE), found["Weka"].figure(RMSE), 1e-9
            )
        return found


def peer(name: str, path: str) -> list[str]:
    return [sys.executable, str(HERE / "peers.py"), name, path]


def tall(worker: Worker) -> None:
    path = worker.file("tall.arff", 1_000_000)
    peers = {
        "bare parse": peer("bare_parse", path),
        "scikit-learn script": peer("sklearn_script", path),
    }
    found = worker.against_weka("Tall", [LINEAR, "-t", path], peers)
    # Its folds are others, and it selects no attributes.
    worker.agree(
        "Tall, scikit-learn",
        found["arfflin"].figure(RMSE),
        found["scikit-learn script"].figure(NUMBER),
        2e-3,
    )


def loading(worker: Worker) -> None:
    path = worker.file("tall.arff", 1_000_000)
    readers = {"arfflin": "our_reader", "liac-arff": "liac_arff", "scipy": "scipy_reader"}
    found = worker.compare(
        "Tall, loading only", {name: peer(r, path) for name, r in readers.items()}
    )
    for name, result in found.items():
        worker.agree(
            f"Loading, {name}", found["arfflin"].figure(NUMBER), result.figure(NUMBER), 1e-9
        )


def tables(worker: Worker) -> None:
    tall_arff = peer("our_reader", worker.file("tall.arff", 1_000_000))
    small_arff = peer("our_reader", worker.file("tall.arff", 300))
    log = worker.written("log.csv", "log_file", 500_000)
    wide = worker.file("wide.csv", 100, attributes=20_000)
    book = worker.written("book.xlsx", "workbook", 50_000)
    for name, path, rival, command in (
        ("Tall CSV", worker.file("tall.csv", 1_000_000), "the same ARFF", tall_arff),
        ("Timestamps and labels", log, "polars", peer("polars_reader", log)),
        ("Wide CSV", wide, "polars", peer("polars_reader", wide)),
        ("Workbook", book, "pandas with calamine", peer("workbook_reader", book)),
        ("Small CSV", worker.file("tall.csv", 300), "the same ARFF", small_arff),
    ):
        found = worker.compare(name, {"arfflin": peer("our_reader", path), rival: command})
        worker.agree(name, found["arfflin"].figure(NUMBER), found[rival].figure(NUMBER), 1e-9)


def messy(worker: Worker) -> None:
    arff, table = (
        worker.file(name, 1_000_000, is_messy=True) for name in ("messy.arff", "messy.csv")
    )
    as_csv = {"arfflin, as CSV": [ARFFLIN, "run", LINEAR, "-t", table]}
    found = worker.against_weka("Tall and messy", [LINEAR, "-t", arff], as_csv)
    worker.agree(
        "Messy, CSV", found["arfflin"].figure(RMSE), found["arfflin, as CSV"].figure(RMSE), 1e-9
    )


def classes(worker: Worker) -> None:
    path = worker.file("classes.arff", 1_000_000, classes=5)
    textbook = {
        "arfflin, LinearRegressionClassifier": [
            ARFFLIN,
            "run",
            "LinearRegressionClassifier",
            "-t",
            path,
        ]
    }
    worker.against_weka("Tall, five classes", [VIA, "-t", path, "-W", LINEAR], textbook)


def wide(worker: Worker) -> None:
    worker.against_weka("Wide", [LINEAR, "-t", worker.file("wide.arff", 10_000, attributes=300)])


def small(worker: Worker) -> None:
    worker.against_weka("Small", [LINEAR, "-t", str(HERE.parent / "datasets" / "cpu.arff")])


def experiment(worker: Worker) -> None:
    path = worker.file("tall.arff", 100_000)
    plan = Path(worker.options.folder, "grid.toml")
    grid = f'{{ name = "LeastSquares", grid = {{ ridge = {RIDGES} }} }}'
    plan.write_text(
        f'datasets = ["{Path(path).name}"]\nlearners = [{grid}]\nresults = "grid.csv"\n'
    )
    afresh = 'rm -f "$1"/grid.csv*; exec "$0" experiment "$1"/grid.toml --format csv'
    ours = ["sh", "-c", afresh, ARFFLIN, str(plan.parent)]
    found = worker.compare(
        "Experiment", {"arfflin": ours, "GridSearchCV": peer("grid_search", path)}
    )
    mean = statistics.fmean(
        float(row["mean"]) for row in csv.DictReader(io.StringIO(found["arfflin"].output))
    )
    worker.agree("Experiment", mean, found["GridSearchCV"].figure(NUMBER), 2e-3)


def stream(worker: Worker) -> None:
    one, ten = ([ARFFLIN, "run", LINEAR, "-t", worker.file("tall.arff", n)] for n in (10**6, 10**7))
    commands = {"arfflin, 1 million": one, "arfflin, 1 million, --stream": [*one, "--stream"]}
    found = worker.compare(
        "Larger than memory", commands | {"arfflin, 10 million, streamed": [*ten, "--stream"]}
    )
    worker.agree("Streaming", *(found[name].figure(RMSE) for name in commands), 1e-9)  # type: ignore[call-arg]


WORKLOADS: dict[str, Callable[[Worker], None]] = {
    workload.__name__: workload
    for workload in (tall, loading, tables, messy, classes, wide, small, experiment, stream)
}


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--weka-jar", type=Path, help="without it, Weka is left out")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "arfflin-benchmarks"),
        help="for 2.6 GB of data",
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--limit", type=float, default=300, help="seconds after which a run is stopped"
    )
    parser.add_argument(
        "--scale", type=float, default=1, help="a share of the rows, for a quick trial"
    )
    return parser


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    worker = Worker.of(options)
    print("| Workload | Program | Seconds | Peak MB | Times ours | Times our tall |")
    print("|---|---|--:|--:|--:|--:|")
    for name in options.workloads or WORKLOADS:
        WORKLOADS[name](worker)
    worker.finish()


if __name__ == "__main__":
    main()
