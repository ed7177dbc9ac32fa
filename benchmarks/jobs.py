"""Times each job beside its fastest peer, checks that the answers agree, and prints a table.

python benchmarks/jobs.py [--weka-jar PATH] [WORD ...]

Words choose the jobs whose names have any of them.
"""

import math
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import Measurement, measure_in_turn
from run import ARFFLIN, HERE, NUMBER, RMSE, Worker, argument_parser

ACCURACY = r"Correctly Classified Instances +\d+ +([\d.]+)"
Answer = Callable[[Measurement], float]


def printed(expression: str) -> Answer:
    return lambda found: found.figure(expression)


def written(path: str) -> Answer:
    """Return the answer that is the sum of the squares in a CSV file's last column."""
    script = "import polars, sys; print((polars.read_csv(sys.argv[1])[:, -1] ** 2).sum())"
    return lambda _: float(subprocess.check_output([sys.executable, "-c", script, path]))


def listed_rmse(found: Measurement) -> float:
    errors = [float(line.split()[3]) for line in found.output.splitlines()[5:] if line]
    return math.sqrt(statistics.fmean(error**2 for error in errors))


REPORTED_RMSE, LAST_NUMBER = printed(RMSE), printed(NUMBER)


@dataclass(frozen=True)
class Job:
    name: str
    peer: str
    ours: list[str]
    theirs: list[str]
    our_answer: Answer = REPORTED_RMSE
    their_answer: Answer = LAST_NUMBER
    tolerance: float = 2e-3
    """The peers have other folds, so their answers differ a little."""


def script(*words: str) -> list[str]:
    return [sys.executable, str(HERE / "fastest.py"), *words]


def run(*words: str) -> list[str]:
    return [ARFFLIN, "run", *words]


def tall(worker: Worker) -> Iterator[Job]:
    arff, table = (worker.file(f"tall.{suffix}", 1_000_000) for suffix in ("arff", "csv"))
    parquet = table.replace(".csv", ".parquet")
    if not Path(parquet).exists():
        subprocess.run([ARFFLIN, "convert", table, parquet], check=True)
    for name, path in (("ARFF", arff), ("CSV", table), ("Parquet", parquet)):
        ours, theirs = run("LinearRegression", "-t", path), script("regression", path)
        yield Job(f"`LinearRegression`, 1,000,000 × 20, {name}", "expert's script", ours, theirs)
    same = partial(Job, peer="expert's script", theirs=script("regression", arff))
    base = ["-t", arff, "-W", "LinearRegression"]
    yield same(
        "The same behind `Standardize`", ours=run("FilteredClassifier", "-F", "Standardize", *base)
    )
    yield same(
        "The same, tuned over four ridges",
        ours=run("CVParameterSelection", "-P", "R 0.01,1,100,1000", *base),
    )
    yield same(
        "The same with `-p 0`",
        ours=run("LinearRegression", "-t", arff, "-p", "0"),
        our_answer=listed_rmse,
    )
    ours = run("LinearRegression", "-t", arff, "--diagnostics", "-no-cv")
    yield Job("The same with `--diagnostics`", "statsmodels", ours, script("summary", arff))
    ours, mean = [ARFFLIN, "info", table, "--format", "json"], printed(rf'"mean": ({NUMBER})')
    yield Job("`info` of that file", "polars", ours, script("describe", table), mean)


def formulas(worker: Worker) -> Iterator[Job]:
    formula, path = "y ~ . + x0:x1 + I(x2^2)", worker.file("tall.arff", 1_000_000)
    ours = run("LinearRegression", "-t", path, "--formula", formula)
    name = "A formula with a product and a square, 1,000,000 × 20"
    yield Job(name, "expert's script", ours, script("product_and_square", path))
    if shutil.which("Rscript"):
        path = worker.file("tall.csv", 300)
        ours = run("LeastSquares", "-t", path, "--formula", formula, "-no-cv")
        fit = f"fit <- lm({formula}, read.csv(commandArgs(TRUE)))"
        code = f"{fit}; print(summary(fit)); cat(sqrt(mean(resid(fit)^2)))"
        yield Job(
            "One fit of a formula on 300 rows", "R's `lm`", ours, ["Rscript", "-e", code, path]
        )


def clustered(worker: Worker) -> Iterator[Job]:
    path = worker.written("panel.csv", "panel_file", 1_000_000)
    error = printed(rf"\nx0 +{NUMBER} +({NUMBER})")
    for name, peer in (("LeastSquares", "feols"), ("GLM", "fepois")):
        ours, theirs = (
            run(name, "-t", path, "--group", "firm", "-no-cv"),
            script("clustered", path, peer),
        )
        title = f"One `{name}` with clustered errors, 1,000,000 × 10, 5,000 groups"
        yield Job(title, "pyfixest", ours, theirs, error, tolerance=1e-4)


def copying(worker: Worker) -> Iterator[Job]:
    ours, theirs, model, equation = (
        str(worker.options.folder / name) for name in ("a.csv", "b.csv", "m.json", "m-report.json")
    )
    table, small = worker.file("tall.csv", 1_000_000), worker.file("tall.csv", 300)
    report = subprocess.check_output(
        run("LeastSquares", "-t", small, "-d", model, "--format", "json")
    )
    Path(equation).write_bytes(report)
    job = partial(Job, peer="polars", our_answer=written(ours), their_answer=written(theirs))
    for name, path in (("of that file", table), ("on 300 rows", small)):
        command = [ARFFLIN, "predict", "-l", model, "-T", path, "-o", ours]
        yield job(
            f"`predict` {name}", ours=command, theirs=script("predict", path, equation, theirs)
        )
    arff = worker.file("tall.arff", 1_000_000)
    command = [ARFFLIN, "convert", arff, ours]
    yield job("`convert` of that file", ours=command, theirs=script("convert", arff, theirs))
    command = [ARFFLIN, "filter", "Standardize", "-i", table, "-o", ours]
    yield job("`filter` of that file", ours=command, theirs=script("standardize", table, theirs))


def shapes(worker: Worker) -> Iterator[Job]:
    path = worker.file("narrow.arff", 20_000, attributes=12)
    ours = run("LeastSquares", "-t", path, "-x", str(worker.scaled(20_000)))
    yield Job("Leave-one-out, 20,000 × 12", "`RidgeCV`", ours, script("leave_one_out", path))
    path = worker.file("flat.csv", 150, attributes=3000)
    ours = run("LeastSquares", "-R", "1", "-t", path)
    yield Job("A ridge on 150 × 3,000", "`Ridge`", ours, script("ridge", path), tolerance=0.05)
    path = worker.written("sparse.arff", "sparse_file", 20_000)
    ours, theirs = run("LeastSquares", "-R", "1", "-t", path), script("sparse_ridge", f"{path}.svm")
    yield Job("A ridge on sparse 20,000 × 5,000", "sparse `Ridge`", ours, theirs, tolerance=0.02)
    path = worker.written("labels.csv", "labelled_file", 100_000)
    for name in ("LeastSquares", "LinearRegression"):
        ours, theirs = run(name, "-t", path), script("one_hot", path, "LinearRegression")
        yield Job(
            f"`{name}`, 100,000 rows, 400 labels", "sparse one-hot", ours, theirs, tolerance=0.01
        )


def lassos(worker: Worker) -> Iterator[Job]:
    path = worker.written("sparse.arff", "sparse_file", 20_000)
    for name, peer, ratio in (
        ("lasso", "`LassoCV`", "1"),
        ("elastic net", "`ElasticNetCV`", "0.5"),
    ):
        ours = run("Lasso", "-M", ratio, "-t", path, "-no-cv")
        theirs = script("sparse_lasso", f"{path}.svm", ratio)
        yield Job(f"One tuned {name} on sparse 20,000 × 5,000", peer, ours, theirs, tolerance=0.05)


def classifiers(worker: Worker) -> Iterator[Job]:
    sizes = dict.fromkeys(["Logistic", "NaiveBayes", "DecisionStump"], (200_000, 20))
    for name, (rows, width) in (sizes | {"IBk": (30_000, 8)}).items():
        path = worker.file(f"classes{width}.arff", rows, attributes=width, classes=3)
        ours, theirs = run(name, "-t", path), script("classifier", path, name)
        title = f"`{name}`, {rows:,} × {width}"
        yield Job(title, "scikit-learn", ours, theirs, printed(ACCURACY), tolerance=0.02)


def purchases(worker: Worker) -> Iterator[Job]:
    path = worker.written("purchases.csv", "purchases_file", 14_000)
    ours, theirs = run("Logistic", "-t", path), script("one_hot_logistic", path)
    title = "`Logistic`, 14,000 rows, 1,500 and 300 labels"
    yield Job(title, "sparse one-hot", ours, theirs, printed(ACCURACY), tolerance=0.02)
    path = worker.written("spending.csv", "spending_file", 14_000)
    for name in ("Ridge", "LinearRegression", "LeastSquares"):
        peer = "LinearRegression" if name == "LeastSquares" else "Ridge"
        ours, theirs = run(name, "-t", path), script("one_hot", path, peer)
        yield Job(
            f"`{name}`, the same with a number", "sparse one-hot", ours, theirs, tolerance=0.02
        )


def small(worker: Worker) -> Iterator[Job]:
    learners = ["functions.LinearRegression", "functions.Logistic", "bayes.NaiveBayes", "lazy.IBk"]
    for number, name in enumerate(learners):
        suffix = ("arff", "csv")[number % 2]
        classes = 0 if "Regression" in name else 3
        path = worker.file(f"small{classes}.{suffix}", 300, attributes=8, classes=classes)
        line = [f"weka.classifiers.{name}", "-t", path]
        for theirs in worker.weka(*line).values():
            title = f"`{name.partition('.')[2]}` on 300 rows, {suffix.upper()}"
            yield Job(title, "Weka", run(*line), theirs, their_answer=REPORTED_RMSE, tolerance=0.02)


def trees(worker: Worker) -> Iterator[Job]:
    for name, size, path in (
        ("J48", "1,000 × 20, mostly labels", worker.written("credit.arff", "credit_file", 1000)),
        ("J48", "30,000 × 8", worker.file("classes8.arff", 30_000, attributes=8, classes=3)),
        ("M5P", "20,000 × 12", worker.written("friedman.arff", "friedman_file", 20_000)),
    ):
        line = [f"weka.classifiers.trees.{name}", "-t", path]
        for theirs in worker.weka(*line).values():
            yield Job(f"`{name}`, {size}", "Weka", run(*line), theirs, their_answer=REPORTED_RMSE)


def classroom(worker: Worker) -> Iterator[Job]:
    iris, diabetes = (str(HERE.parent / "datasets" / f"{n}.arff") for n in ("iris", "diabetes"))
    credit = worker.written("credit.arff", "credit_file", 1000)
    glass = worker.file("six-classes.arff", 214, attributes=9, classes=6)
    accuracy = printed(ACCURACY)
    for name, size, path, tolerance in (
        ("rules.PART", "1,000 × 20, mostly labels", credit, 1e-6),
        ("trees.REPTree", "diabetes", diabetes, 1e-6),
        ("meta.Bagging", "diabetes", diabetes, 1e-6),
        ("rules.JRip", "diabetes", diabetes, 1e-6),
        ("functions.VotedPerceptron", "diabetes", diabetes, 1e-6),
        ("functions.MultilayerPerceptron", "iris", iris, 0.03),
        ("trees.RandomForest", "214 × 9, six classes", glass, 0.15),
        ("functions.SMO", "diabetes", diabetes, 0.01),
    ):
        line = [f"weka.classifiers.{name}", "-t", path]
        for theirs in worker.weka(*line).values():
            title = f"Weka's `{name.partition('.')[2]}`, {size}"
            yield Job(title, "Weka", run(*line), theirs, accuracy, accuracy, tolerance)
    merit = printed(rf"Merit of best subset found: +({NUMBER})")
    for name in ("bayes.NaiveBayes", "trees.J48"):
        line = ["weka.attributeSelection.WrapperSubsetEval", "-i", diabetes]
        line += ["-s", "weka.attributeSelection.BestFirst", "-B", f"weka.classifiers.{name}"]
        for theirs in worker.weka(*line).values():
            title = f"Wrapper selection by `{name.partition('.')[2]}`, diabetes"
            yield Job(title, "Weka", [ARFFLIN, "select", *line], theirs, merit, merit)


def race(worker: Worker, job: Job) -> tuple[float, float]:
    """Return our seconds and the peer's, and record any difference between the answers."""
    commands = {"ours": job.ours, "theirs": job.theirs}
    ours, theirs = measure_in_turn(commands, worker.options.rounds, worker.options.limit).values()
    if ours.is_finished and theirs.is_finished:
        worker.agree(job.name, job.our_answer(ours), job.their_answer(theirs), job.tolerance)
    return ours.seconds, theirs.seconds


def results(worker: Worker, words: list[str]) -> Iterator[tuple[str, str, float, float]]:
    """Yield the name, the peer and both times of each job that `words` choose."""

    def is_chosen(name: str) -> bool:
        return not words or any(word.lower() in name.lower() for word in words)

    for group in (
        tall,
        formulas,
        clustered,
        copying,
        shapes,
        lassos,
        classifiers,
        purchases,
        small,
        trees,
        classroom,
    ):
        for job in filter(lambda job: is_chosen(job.name), group(worker)):
            yield job.name, job.peer, *race(worker, job)
    if is_chosen(name := "From Python, `fit` on 200 × 20"):
        commands = (script("fit_in_python", library) for library in ("arfflin", "sklearn"))
        ours, theirs = (float(subprocess.check_output(command)) for command in commands)
        yield name, "scikit-learn", ours, theirs


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD")
    worker, ratios = Worker.of(parser.parse_args()), []
    print("| Job | Peer | arfflin, seconds | Peer, seconds | Ratio |\n|---|---|--:|--:|--:|")
    for name, peer, ours, theirs in results(worker, worker.options.words):
        ratios.append(ours / theirs)
        print(f"| {name} | {peer} | {ours:.3g} | {theirs:.3g} | {ratios[-1]:.2f} |", flush=True)
    print(f"\nThe geometric mean of the ratios is {statistics.geometric_mean(ratios):.2f}.")
    worker.finish()


if __name__ == "__main__":
    main()
