"""Stored models with a formula still open, with the answers that they gave."""

import io

import pandas as pd
import pytest
from stored.new_process import output_of_new_process
from support import ROOT, link_folder

FOLDER = ROOT / "tests" / "stored" / "release-0.2.0-formula"


@pytest.mark.parametrize(("name", "flags"), [("regression", "--interval 0.9"), ("tuned", "")])
def test_a_formula_model_predicts_as_recorded(workdir, name, flags):
    link_folder(workdir / "stored", FOLDER)
    out = output_of_new_process(f"predict -l stored/{name}.json -T stored/new.csv {flags}")
    wanted = pd.read_csv(FOLDER / f"{name}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), wanted, rtol=1e-9)
