"""The journal is neither believed when it is damaged, nor written over."""

import re

import pytest

STUDY = 'datasets = ["datasets/cpu.arff"]\nlearners = ["ZeroR"]\nruns = 2\nresults = "r.csv"\n'


@pytest.fixture
def finished(cli, write, workdir):
    write("e.toml", STUDY)
    assert cli("experiment e.toml").status == 0
    return workdir / "r.csv", workdir / "r.csv.journal"


@pytest.mark.parametrize("damage", [b"0", b"x", b"\xff"])
def test_a_job_whose_entry_changed_runs_again(damage, finished, cli):
    results, journal = finished
    good = results.read_bytes()
    changed, count = re.subn(
        rb'(?<="Mean_absolute_error": \d\d\.)[1-9]', damage, journal.read_bytes()
    )
    assert count
    journal.write_bytes(changed)
    outcome = cli("experiment e.toml")
    assert outcome.status == 0
    assert "is damaged" in outcome.err
    assert results.read_bytes() == good
    assert "has 2 of 2 jobs" in cli("experiment e.toml").err


@pytest.mark.parametrize(
    "line", ["analyse r.csv --html r.csv.journal", "convert r.csv r.csv.journal --to csv"]
)
def test_no_output_replaces_a_journal(line, finished, cli):
    before = finished[1].read_bytes()
    assert "journal;" in cli(line).error
    assert finished[1].read_bytes() == before


def test_no_output_takes_the_name_of_a_journal_to_come(cli, write):
    write("e.toml", STUDY)
    assert "choose another name" in cli("experiment e.toml --html r.csv.journal").error


def test_read_only_results_are_refused(finished, cli):
    finished[0].chmod(0o444)
    assert "read-only" in cli("experiment e.toml").error
