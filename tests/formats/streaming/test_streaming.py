"""A stream, here or on a cluster, gives what loading the file gives."""

import os
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support import contents, random_data, wait_for

import arfflin
from arfflin.cli import inputs
from arfflin.core.training import require_training
from arfflin.formats import source

ROWS = 6000


@pytest.fixture
def files(workdir, monkeypatch):
    """Small files that are read in many pieces."""
    monkeypatch.setattr(source, "HEAD_BYTES", 30_000)
    monkeypatch.setattr(source, "CHUNK_BYTES", 40_000)
    arfflin.save(random_data(1, ROWS, missing=0.05, weighted=True), "numbers.arff")
    arfflin.save(random_data(2, ROWS, missing=0.05), "numbers.csv")
    classes = random_data(3, ROWS, classes=3)
    arfflin.save(classes, "classes.arff")
    classes.to_pandas().astype({"d": str, "y": str}).sort_values("y").to_parquet(
        "classes.parquet", row_group_size=900
    )
    codes = classes.with_columns({4: [(arfflin.Attribute("y"), 10 - 4.0 * classes.y)]})
    arfflin.save(codes.take(np.argsort(classes.y)), "codes.arff")


def flattened(document, path=""):
    if isinstance(document, dict | list):
        items = document.items() if isinstance(document, dict) else enumerate(document)
        return {k: v for key, item in items for k, v in flattened(item, f"{path}/{key}").items()}
    return {path: document}


def assert_same(first, second):
    ours, expected = flattened(first.json), flattened(second.json)
    assert list(ours) == list(expected)
    numbers = [key for key, value in expected.items() if isinstance(value, float)]
    found, wanted = ([document.pop(key) for key in numbers] for document in (ours, expected))
    assert found == pytest.approx(wanted, rel=1e-8, abs=1e-12)
    assert ours == expected


LINES = [
    "LinearRegression -t numbers.arff -p 0",
    "LinearRegression -t numbers.csv -x 3 -s 5 --ignore c",
    "LeastSquares --degree 3 --robust -t numbers.arff -split-percentage 70",
    "LeastSquares -t numbers.arff -T numbers.csv",
    "LinearRegressionClassifier -t classes.parquet",
    "LinearRegressionClassifier -t codes.arff --nominal y -no-cv",
    "ClassificationViaRegression -t classes.arff -W LinearRegression",
]


@pytest.mark.slow
@pytest.mark.parametrize("line", LINES)
def test_the_figures_are_those_in_memory(cli, files, line):
    assert_same(cli(f"run {line} --format json --stream"), cli(f"run {line} --format json"))


def test_a_streamed_model_names_the_same_data(cli, files):
    cli("run LeastSquares -t numbers.csv --stream -d m.json")
    assert (
        require_training(arfflin.load_model("m.json")).provenance.hash
        == arfflin.load("numbers.csv").fingerprint
    )


@pytest.mark.slow
@pytest.mark.parametrize("output", ["out.csv", "out.arff", "out.parquet"])
def test_predicting(cli, files, output):
    cli("run LeastSquares -t numbers.csv -d m.json")
    line = "predict -l m.json -T numbers.arff --interval 0.9 -o"
    assert cli(f"{line} streamed-{output} --stream").status == cli(f"{line} {output}").status == 0
    assert contents(arfflin.load(f"streamed-{output}"))[1:] == contents(arfflin.load(output))[1:]


@pytest.mark.slow
def test_memory_does_not_follow_the_files_size(files, monkeypatch):
    data = arfflin.Dataset.from_numpy(np.random.default_rng(0).integers(0, 9, (20_000, 60)))
    arfflin.save(data, "wide.arff")
    arfflin.evaluate("LeastSquares", data.take(slice(500)))  # Imports are not what is measured.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    tracemalloc.start()
    with arfflin.stream("wide.arff") as stream:
        arfflin.evaluate("LeastSquares", stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.values.nbytes / 2


@pytest.mark.slow
def test_a_large_file_streams_unasked_or_is_refused_early(cli, files, monkeypatch):
    monkeypatch.setattr(inputs, "STREAM_BYTES", 1000)
    monkeypatch.setattr(inputs, "_memory", lambda: 1000)
    monkeypatch.setattr(inputs, "read", lambda *_: pytest.fail("it was loaded"))
    assert cli("run LinearRegression -t numbers.arff").status == 0
    assert (
        "IBk needs all the rows in memory, and there is too little"
        in cli("run IBk -t numbers.arff").error
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("IBk -t numbers.arff", "IBk needs all the rows in memory, so it cannot stream"),
        ("LeastSquares -t numbers.arff --diagnostics", "--diagnostics needs all the rows"),
        (
            "LinearRegression -S 1 -t wide.arff",
            "'word' alone has 50,000 labels; leave it out with --ignore",
        ),
        ("LeastSquares -t wider.arff", "would have 9,000 columns, and the limit is 8,000"),
        ("LeastSquares -t late.arff", "line 6009, attribute 'a': 'oops' is not a number"),
    ],
)
def test_refusals(cli, files, write, workdir, line, told):
    labels = ",".join(f"w{n}" for n in range(50_000))
    write(
        "wide.arff",
        f"@attribute word {{{labels}}}\n@attribute y real\n@data\n" + "w1,1\n" * 50_000,
    )
    numbers = "".join(f"@attribute x{n} real\n" for n in range(9_000))
    write("wider.arff", f"{numbers}@data\n" + "{0 1}\n" * 50_000 + "never read")
    write(
        "late.arff",
        (workdir / "numbers.arff").read_text().replace("\n\n", "\n", 1) + "oops,1,1,k,1\n",
    )
    assert told in cli(f"run {line} --stream").error


@pytest.mark.slow
def test_a_cluster_gives_the_same_report(cli, files, cluster, write, workdir):
    for line in LINES:
        assert_same(
            cli(f"run {line} --format json --scheduler {cluster.address}"),
            cli(f"run {line} --format json"),
        )
    executed = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(executed.values()) > 10
    write(
        "late.csv",
        (workdir / "numbers.csv")
        .read_text()
        .replace("\n", "\n" * 2, 4000)
        .replace("\n\n", "\n", 3999)
        .replace("\n\n", "\nx,1,1,k,1\n"),
    )
    assert (
        "line 4001, attribute 'a'"
        in cli(f"run LeastSquares -t late.csv --scheduler {cluster.address}").error
    )


@pytest.mark.slow
def test_a_worker_may_die(cli, files, cluster, workdir):
    def stall_in_the_second_pass(marker):
        import time
        from pathlib import Path

        from arfflin.evaluation import fold_blocks

        def stalled(*_):
            Path(marker).touch()
            time.sleep(600)

        if os.environ.get("DOOMED"):
            fold_blocks._summarise_block = stalled

    cluster.client.run(stall_in_the_second_pass, str(workdir / "busy"))
    line = ["run", "LinearRegression", "-t", "numbers.arff"]
    command = [sys.executable, "-m", "arfflin", *line, "--scheduler", cluster.address]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    wait_for((workdir / "busy").exists)
    os.killpg(cluster.doomed.pid, signal.SIGKILL)

    def report(text):
        return [line for line in text.splitlines() if not line.startswith("Time taken")]

    assert report(process.communicate(timeout=120)[0]) == report(cli(" ".join(line)).out)
