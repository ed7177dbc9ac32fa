"""Writing a new plugin package from the files in `template/`."""

import keyword
import re
import shutil
import tempfile
from importlib import resources
from pathlib import Path
from string import Template

from arfflin.common.errors import UsageError
from arfflin.core.learner import Learner

_FILES = {
    "pyproject.toml": "pyproject.txt",
    "README.md": "readme.txt",
    "$package/__init__.py": "learner.txt",
    "tests/test_$package.py": "test.txt",
}
_IMPORTED = {"Dataset", "Learner", "Model"}


def write_package(folder: Path) -> tuple[str, list[Path]]:
    """Write a package in `folder`, and return its learner's name and the files written."""
    name = "".join(word[:1].upper() + word[1:] for word in re.split("[-_ ]", folder.name))
    if not re.fullmatch("[A-Z][A-Za-z0-9]*", name) or keyword.iskeyword(name) or name in _IMPORTED:
        raise UsageError(f"{folder.name!r} cannot name a learner; try one such as MyLearner")
    if name in Learner.registry.names():
        raise UsageError(f"there is a learner called {name} already; choose another name")
    if folder.exists() or not folder.parent.is_dir():
        fault = "exists already" if folder.exists() else "is in no existing folder"
        raise UsageError(f"{folder} {fault}; choose another name")
    package = "arfflin_" + re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    names = {"name": name, "package": package, "project": package.replace("_", "-")}
    paths = {Template(path).substitute(names): source for path, source in _FILES.items()}
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for path, source in paths.items():
            text = (resources.files("arfflin.authoring") / "template" / source).read_text("utf-8")
            file = Path(scratch, "draft", path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(Template(text).substitute(names), "utf-8")
        shutil.move(Path(scratch, "draft"), folder)
    return name, [folder / path for path in paths]
