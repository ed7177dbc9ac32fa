"""Model files: versioned, readable JSON that runs no code."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from arfflin.common.errors import ArfflinError, DataError, PluginError, UsageError
from arfflin.common.files import PathLike, write_text
from arfflin.common.version import __version__
from arfflin.formats.source import open_source
from arfflin.storage.migrations import VERSION, upgrade
from arfflin.storage.migrations.documents import Document

T = TypeVar("T")

FORMAT = "arfflin model"

_DAMAGED = "the model file is damaged or was edited; copy it again, or fit the model again"
_JAVA_SIGNATURE = b"\xac\xed\x00\x05"
_PICKLE_SIGNATURE = b"\x80"


def write_model_file(path: PathLike, content: Callable[[], Document]) -> None:
    """Write what `content` returns, after the format's version and before a checksum."""
    try:
        document = {"format": FORMAT, "version": VERSION, "arfflin": __version__} | content()
        text = _readable(document | {"checksum": _checksum(document)})
    except RecursionError:
        cause = "the model nests too deeply to be saved"
        raise PluginError(f"{cause}; keep its nodes in a list") from None
    write_text(path, text + "\n")


def _checksum(document: dict[str, Any]) -> str:
    """Hash the values alone, so that an editor's or git's change of layout does no harm."""
    values = {key: value for key, value in document.items() if key not in ("checksum", "arfflin")}
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def _readable(value: Any, indent: str = "") -> str:
    """Return JSON in which a list of numbers, or anything short, stays on one line."""
    compact = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    inner = indent + "  "
    if isinstance(value, dict) and len(compact) > 100:
        items = [f"{_readable(key)}: {_readable(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list) and len(compact) > 100 and isinstance(value[0], dict | list):
        items = [_readable(item, inner) for item in value]
    else:
        return compact
    return f"{compact[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{compact[-1]}"


def read_model_file(
    path: PathLike,
    build: Callable[[Document], T],
    find_learner: Callable[[str], object],
    has_plugin: Callable[[str], bool],
) -> T:
    """Verify and upgrade a model file's document, and return what `build` makes of it.

    `find_learner` raises for an unknown name, which tells more than a wrong checksum does.
    `has_plugin` is for `upgrade`.
    """
    with open_source(path) as source:
        document = _document(b"".join(source.blocks()), source.name)
    try:
        if document["checksum"] != _checksum(document):
            find_learner(document["learner"]["name"])
            raise DataError(_DAMAGED)
        upgrade(document, has_plugin)
        return build(document)
    except UsageError as error:
        problem = str(error).partition(";")[0]
        remedy = "install the plugin that the model was made with, or give it with --plugin"
        raise DataError(f"{problem}; {remedy}", source.name) from None
    except ArfflinError as error:
        raise DataError(str(error), source.name) from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        raise DataError(_DAMAGED, source.name) from None


def _document(data: bytes, file: str) -> dict[str, Any]:
    if data.startswith(_JAVA_SIGNATURE):
        cause = "this is a Java model from Weka, which only Weka can read"
        raise DataError(f"{cause}; fit it again with `arfflin run ... -d FILE`", file)
    if data.startswith(_PICKLE_SIGNATURE):
        raise DataError("this is a pickle, which could run code; arfflin never loads one", file)
    try:
        document = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        if not data or FORMAT.encode() in data[:200]:
            raise DataError(_DAMAGED, file)
        hint = (
            "data goes after -T" if Path(file).suffix in (".arff", ".csv") else "save one with -d"
        )
        raise DataError(f"this is not an arfflin model file, or it is damaged; {hint}", file)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"it has format version {version}, from a newer arfflin; this one reads up to "
            f"version {VERSION}, so upgrade arfflin",
            file,
        )
    return document
