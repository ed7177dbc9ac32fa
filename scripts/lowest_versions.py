"""Prints pip constraints that hold each dependency at the lower bound in pyproject.toml."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["sklearn"], *extras["dask"], *extras["test"]]:
    if bound := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=(.+)", requirement):
        release = ".".join([*bound[2].split("."), "0", "0"][:3])
        print(f"{bound[1]}=={release}.*")  # Some releases exist only as a post-release.
