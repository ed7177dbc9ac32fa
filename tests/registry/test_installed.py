"""A package's entry points are found however it was installed."""

import os
import subprocess
import sys
import zipfile

import pytest

FILES = {"METADATA": "Name: extra\nVersion: 1\n", "entry_points.txt": "[arfflin.learners]\nA = a:A"}
SCRIPT = "import arfflin; print(*arfflin.Learner.registry.names())"


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["extra-1.dist-info", "extra.egg-info"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_another_package_is_found(monkeypatch, workdir, write, folder, is_zipped):
    with zipfile.ZipFile(workdir / "site.zip", "w") as archive:
        for name, text in FILES.items():
            archive.write(write(f"site/{folder}/{name}", text), f"{folder}/{name}")
    site = workdir / ("site.zip" if is_zipped else "site")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    names = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split()
    assert {"A", "ZeroR"} <= set(names)
