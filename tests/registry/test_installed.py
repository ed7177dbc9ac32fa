"""The entry points that we find are those that the standard library finds."""

import zipfile
from importlib import metadata

import pytest

from arfflin.registry.installed import entry_points

FILES = {"METADATA": "Name: extra\nVersion: 1\n", "entry_points.txt": "[arfflin.learners]\nA = a:A"}


def described(points):
    return sorted((p.group, p.name, p.module) for p in points if p.group.startswith("arfflin."))


def expected():
    found = metadata.entry_points()
    return described(point for group in found.groups for point in found.select(group=group))


def test_the_built_ins_are_found():
    assert described(entry_points.__wrapped__()) == expected() != []


@pytest.mark.parametrize("folder", ["extra-1.dist-info", "extra.egg-info"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_another_package_is_found(monkeypatch, workdir, write, folder, is_zipped):
    with zipfile.ZipFile(workdir / "site.zip", "w") as archive:
        for name, text in FILES.items():
            archive.write(write(f"site/{folder}/{name}", text), f"{folder}/{name}")
    monkeypatch.syspath_prepend(workdir / ("site.zip" if is_zipped else "site"))
    found = described(entry_points.__wrapped__())
    assert ("arfflin.learners", "A", "a") in found
    assert found == expected()
