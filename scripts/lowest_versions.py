"""Prints pip constraints that hold each dependency at the lower bound in pyproject.toml."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
optional = [line for extra in ("sklearn", "explorer", "dask", "test") for line in extras[extra]]
for requirement in [*project["dependencies"], *optional]:
    if bound := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=(.+)", requirement):
        release = ".".join([*bound[2].split("."), "0", "0"][:3])
        print(f"{bound[1]}=={release}.*")  # Some releases exist only as a post-release.
