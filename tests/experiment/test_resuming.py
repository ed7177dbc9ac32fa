import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support import ROOT, wait_for

import arfflin

COMMAND = [sys.executable, "-m", "arfflin", "experiment", "e.toml"]
COUNTING = "open('fits', 'a').write('.')"
# The eleventh fit says who it is, and waits for as long as a file called hold exists.
HOLDING = f"""{COUNTING}
        while os.path.getsize('fits') > 10 and os.path.exists('hold'):
            pathlib.Path(f'waiting-{{os.getpid()}}').touch()
            time.sleep(0.05)"""


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes_to_the_same_file(cli, experiment, plugin, workdir, write, stop):
    stop = signal.Signals[stop]
    keys = {"learners": ["Slow"], "plugins": [plugin("Slow", HOLDING)], "runs": 4, "folds": 5}
    experiment(**keys)
    write("hold", "")
    process = subprocess.Popen([*COMMAND, "--jobs", "1"], stderr=subprocess.PIPE, text=True)
    child = wait_for(lambda: next(workdir.glob("waiting-*"), None)).name.partition("-")[2]
    assert "another run of this experiment" in cli("experiment e.toml").error
    process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    wait_for(lambda: not is_alive(child))
    assert not (workdir / "r.csv").exists()

    (workdir / "hold").unlink()
    assert "the journal has 2 of 4 jobs already" in cli("experiment e.toml").err
    assert (workdir / "fits").stat().st_size == 11 + 10
    experiment("whole.toml", **keys, results="whole.csv")
    cli("experiment whole.toml --jobs 2")
    assert (workdir / "r.csv").read_bytes() == (workdir / "whole.csv").read_bytes()


@pytest.mark.slow
@pytest.mark.posix
def test_a_full_disk_loses_nothing(cli, experiment, workdir):
    import resource

    experiment(runs=30)
    full = subprocess.run(
        COMMAND,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000)),
    )
    assert (full.returncode, full.stderr.count("\n")) == (1, 1)
    assert "the same command resumes" in full.stderr
    assert "of 30 jobs already" in cli("experiment e.toml").err
    assert len(pd.read_csv("r.csv").drop_duplicates(["Key_Run", "Key_Fold"])) == 300


@pytest.mark.slow
def test_only_what_changed_is_run_again(cli, experiment, plugin, write, workdir):
    def fits_after(**keys):
        experiment(datasets=["d.arff"], plugins=["counted.py"], folds=3, **keys)
        write("fits", "")
        subprocess.run(COMMAND, capture_output=True, check=True)
        return (workdir / "fits").stat().st_size

    text = (ROOT / "datasets/cpu.arff").read_text()
    write("d.arff", text)
    plugin("Counted", COUNTING)
    assert fits_after(learners=["Counted"]) == 6
    write("d.arff", "% Only a comment is new.\n" + text)
    assert fits_after(learners=["Counted", "Counted -Q 0.1"]) == 6
    write("d.arff", text + "1,2,3,4,5,6,7\n")
    assert fits_after(learners=["Counted"]) == 6
    plugin("Counted", COUNTING + " # edited")
    assert fits_after(learners=["Counted"]) == 6
    assert len(pd.read_csv("r.csv")) == 6


@pytest.mark.slow
def test_failures_are_recorded_and_the_rest_go_on(cli, experiment, plugin, workdir):
    faults = {
        "Raising": "1 / 0",
        "Crashing": "os.kill(os.getpid(), 9)",
        "Hanging": "time.sleep(600)",
    }
    plugins = [plugin(name, code) for name, code in faults.items()]
    experiment(learners=[*faults, "ZeroR"], plugins=plugins, runs=1, folds=2, time_limit=3)
    outcome = cli("experiment e.toml")
    assert outcome.status == 1
    assert "(4) ZeroR" in outcome.out
    assert "3 of 4 jobs failed" in outcome.err
    results = pd.read_csv("r.csv").groupby("Learner").first()
    assert results["Mean_absolute_error"].dropna().index.tolist() == ["ZeroR"]
    assert f"{workdir / 'raising.py'}, line 21: ZeroDivisionError" in results["Summary"]["Raising"]
    assert "crashed its worker" in results["Summary"]["Crashing"]
    assert "time limit of 3 s" in results["Summary"]["Hanging"]


def test_a_file_that_is_not_its_own_is_never_overwritten(cli, experiment, write, workdir):
    experiment()
    write("r.csv", "precious")
    assert "not written by this experiment" in cli("experiment e.toml").error
    assert (workdir / "r.csv").read_text() == "precious"

    (workdir / "r.csv").unlink()
    assert cli("experiment e.toml").status == 0
    experiment("other.toml", learners=["LeastSquares"])
    assert "holds the results of e.toml" in cli("experiment other.toml").error
    write("r.csv", (workdir / "r.csv").read_text() + "my remark")
    assert "was changed since" in cli("experiment e.toml").error


@pytest.mark.slow
def test_a_cluster_gives_the_same_file_though_a_worker_dies(
    cli, experiment, plugin, workdir, cluster
):
    marker = workdir / "busy"
    holding = f"""if os.environ.get('DOOMED'):
            pathlib.Path({str(marker)!r}).touch()
            time.sleep(600)
        while os.environ.get('SPARED') and not os.path.exists({str(marker)!r}):
            time.sleep(0.05)"""
    keys = {
        "learners": ["Held", "LinearRegression"],
        "plugins": [plugin("Held", holding)],
        "runs": 6,
    }
    experiment("local.toml", **keys, results="local.csv")
    cli("experiment local.toml --jobs 1")

    experiment(**keys)
    process = subprocess.Popen(
        [*COMMAND, "--scheduler", cluster.address], stdout=subprocess.DEVNULL
    )
    wait_for(marker.exists)
    (workdir / "held.py").unlink()  # The workers have only what they were sent.
    os.killpg(cluster.doomed.pid, signal.SIGKILL)
    assert process.wait(timeout=120) == 0
    assert (workdir / "r.csv").read_bytes() == (workdir / "local.csv").read_bytes()


@pytest.mark.slow
def test_code_that_a_plugin_imports_counts_as_its_own(
    cli, experiment, plugin, write, monkeypatch, workdir
):
    monkeypatch.syspath_prepend(workdir / "elsewhere")
    code = """import shift; from .lib import base
        beside = int(pathlib.Path(__file__).with_name('k.txt').read_text())
        return Constant(value=shift.K + base.K + beside)"""
    experiment(learners=["Shifted"], plugins=[plugin("Shifted", code)], runs=1)
    write("k.txt", "1000")
    errors = []
    for shift, base in ((0, 0), (1000, 0), (1000, 1000)):
        write("elsewhere/shift.py", f"K = {shift}")
        write("lib/base.py", f"K = {base}")
        errors.append(
            cli("experiment e.toml --metric mae --format json").json["comparisons"][0]["mean"]
        )
    assert np.diff(errors) == pytest.approx([1000, 1000], abs=5)


def test_an_edited_plugin_is_imported_again(plugin, workdir):
    path = workdir / plugin("Edited", "pass")
    arfflin.use_plugins(path)
    path.write_text(path.read_text().replace("default=0.5", "default=0.75"))
    arfflin.use_plugins(path)
    assert arfflin.learner("Edited").q == 0.75


def test_an_unrelated_call_from_python_does_not_take_over_the_results(workdir):
    keys = {"datasets": ["datasets/cpu.arff"], "runs": 1, "results": "r.csv"}
    arfflin.run_experiment(learners=["ZeroR"], **keys)
    assert len(arfflin.run_experiment(learners=["ZeroR", "LeastSquares"], **keys)) == 20
    with pytest.raises(arfflin.ArfflinError, match="results of other learners"):
        arfflin.run_experiment(learners=["IBk"], **keys)
