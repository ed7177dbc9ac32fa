"""Reading a skops archive, a zip of JSON and .npy files, as data.

No class that it names is imported or built, so it does not matter which scikit-learn wrote it.
"""

import base64
import io
import json
import tokenize
import zipfile
import zlib
from types import SimpleNamespace
from typing import Any

import numpy as np

_READ_ERRORS = (
    zipfile.BadZipFile, zlib.error, tokenize.TokenError,
    EOFError, MemoryError, OSError, RuntimeError, SyntaxError,
)  # fmt: skip


def read_estimator(text: str) -> Any:
    """Return namespaces with the attributes of the estimator in a base64 archive.

    Parts that are not data, such as functions, become None. Damage raises `ValueError`.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(base64.b64decode(text))) as archive:
            # Other methods can expand without bound, and arfflin never used them.
            if any(entry.compress_type > zipfile.ZIP_DEFLATED for entry in archive.infolist()):
                raise ValueError("the archive has an unknown compression")
            return _Reader(archive).value(json.loads(archive.read("schema.json")))
    except _READ_ERRORS as error:
        raise ValueError("the archive is damaged") from error


class _Reader:
    """A reader of the nodes of one skops `archive`, which caches its `arrays` by file name."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.arrays: dict[str, Any] = {}

    def value(self, node: dict[str, Any]) -> Any:
        """Return the data in a node of the archive's schema, or None if it is not data."""
        content = node.get("content", {})
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(content)
            case "NdArrayNode" if node["type"] == "numpy":
                return self._array(node["file"])
            case "ListNode" | "TupleNode" | "NdArrayNode":
                return [self.value(item) for item in content]
            case "DictNode":
                return {key: self.value(item) for key, item in content.items()}
            case "ObjectNode" if content:
                state = self.value(content)
                return SimpleNamespace(**state) if isinstance(state, dict) else None
            case "TreeNode":
                return _tree(self.value(content))
        return None

    def _array(self, name: str) -> Any:
        if name not in self.arrays:
            file = io.BytesIO(self.archive.read(name))
            self.arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
        return self.arrays[name]


def _tree(state: dict[str, Any]) -> SimpleNamespace:
    """Give a tree's stored state the names under which scikit-learn's `Tree` shows it."""
    nodes = state["nodes"]
    return SimpleNamespace(
        children_left=nodes["left_child"],
        children_right=nodes["right_child"],
        feature=nodes["feature"],
        threshold=nodes["threshold"],
        value=state["values"],
    )
