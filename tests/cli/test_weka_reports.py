"""The lines that real Weka ran give the text that it printed."""

import re

import pytest
from support import RECORDED

COMMANDS = dict(line.split("\t") for line in (RECORDED / "commands.tsv").read_text().splitlines())
AS_WEKA = {"ibk-folds", "ibk-folds-numeric", "logistic", "m5p-inner-class"}
OURS_ALONE = ("Time taken", "Mean squared error", "Coefficient of determination")


def comparable(text):
    """Figures that Weka prints at full precision depend on the order of a sum past 12 digits."""
    text = re.sub(r"\d+\.\d{11,}", lambda number: f"{float(number[0]):.12g}", text)
    lines = map(str.rstrip, text.splitlines())
    return [line for line in lines if not line.startswith(OURS_ALONE)]


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_report_is_wekas(name, cli, monkeypatch):
    monkeypatch.chdir(RECORDED)
    outcome = cli(f"run {COMMANDS[name]}")
    assert ("--as-weka" in outcome.err) == (name in AS_WEKA)
    if name in AS_WEKA:
        outcome = cli(f"run {COMMANDS[name]} --as-weka")
    assert outcome.status == 0, outcome.err
    assert comparable(outcome.out) == comparable((RECORDED / f"reports/{name}.txt").read_text())
