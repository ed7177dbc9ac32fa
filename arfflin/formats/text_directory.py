"""A folder of text files, with a subfolder for each class."""

import re
from pathlib import Path

from arfflin.common.errors import DataError, note, pluralize
from arfflin.common.progress import progress
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.formats.source import reading_errors

CLASS_NAME = "@@class@@"


def read_text_directory(folder: str, with_names: bool, encoding: str | None) -> Dataset:
    """Return a row for each file in the subfolders of `folder`, both in the order of their names.

    The columns are the text, the file's path if `with_names`, and the subfolder's name.
    """
    root = Path(folder).absolute()
    if not root.is_dir():
        raise DataError("there is no such folder", folder)
    classes = [path for path in _visible(root) if path.is_dir()]
    files = [(code, p) for code, part in enumerate(classes) for p in _visible(part) if p.is_file()]
    if not files:
        raise DataError("it has no subfolder with files; make one for each class", folder)
    if deeper := sum(path.is_dir() for part in classes for path in _visible(part)):
        note(f"{folder}: left out {pluralize(deeper, 'folder')} inside the folders of the classes")
    pools = {"text": [_text_of(p, encoding) for _, p in progress(files, "reading", len(files))]}
    if with_names:
        pools["filename"] = [str(path) for _, path in files]
    target = Attribute(CLASS_NAME, Kind.NOMINAL, tuple(path.name for path in classes))
    return Dataset.from_columns(
        [*(Attribute(name, Kind.STRING) for name in pools), target],
        [*(range(len(files)) for _ in pools), [code for code, _ in files]],
        relation=re.sub(r"[/\\:]", "_", str(root)),
        pools=pools,
    )


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _text_of(path: Path, encoding: str | None) -> str:
    with reading_errors(str(path), encoding):
        content = path.read_bytes()
        if encoding:
            return content.decode(encoding)
        try:
            return content.decode(
                "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
            )
        except UnicodeDecodeError:  # Old collections of mail and news mix their encodings.
            return content.decode("latin-1")
