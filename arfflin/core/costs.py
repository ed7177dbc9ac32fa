"""Cost matrices: Weka's two file formats, its one-line form, and its way of printing them."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, os_cause, pluralize, quote
from arfflin.common.input_files import declare_inputs
from arfflin.common.text import format_number, full_precision
from arfflin.data.attribute import Attribute
from arfflin.data.class_labels import LABELS_REMEDY

EXAMPLE = '"[0 1; 5 0]"'
MAX_FILE_BYTES = 1 << 26

Line = tuple[int | None, list[float]]
"""The number of a line in its file, if there is a file, and the numbers on it."""


def cost_text(costs: Any) -> str:
    """Return costs as one line that needs no file, from a path, such a line, or rows of numbers.

    A whole matrix is "[0 1; 5 0]". A file that lists single costs gives "{1 0 5}", whose size is
    known only beside a class.
    """
    if not isinstance(costs, str | os.PathLike):
        try:
            rows = [" ".join(map(str, row)) for row in getattr(costs, "values", costs)]
        except TypeError:
            raise DataError(f"costs are a file, rows of numbers, or {EXAMPLE}") from None
        return _inline(f"[{';'.join(rows)}]")
    return _read(file) if (file := _file_of(costs)) else _inline(str(costs))


def _file_of(costs: Any) -> str:
    """Return the path that `costs` is, or an empty text if it holds the costs themselves."""
    is_path = isinstance(costs, str) and not costs.lstrip().startswith(("[", "{"))
    return os.fspath(costs) if is_path or isinstance(costs, os.PathLike) else ""


def cost_matrix(costs: Any, target: Attribute) -> Floats:
    """Return the costs for the class `target`, of shape (actual classes, predicted classes)."""
    text, file, size = cost_text(costs), _file_of(costs), len(target.labels)
    if not target.is_nominal:
        cause = f"costs are for labels, and the class {quote(target.name)} has none"
        raise DataError(f"{cause}; {LABELS_REMEDY}", file)
    rows = np.array([row.split() for row in text[1:-1].split(";")], dtype=float)
    has = f"the class {quote(target.name)} has {pluralize(size, 'label')}"
    if text.startswith("["):
        if len(rows) != size:
            cause = f"the cost matrix is {len(rows)} by {len(rows)}, but {has}"
            raise DataError(f"{cause}; give a row and a column for each", file)
        return rows
    if (highest := int(rows[:, :2].max())) >= size:
        raise DataError(f"a cost is for label {highest}, but {has}, numbered from 0", file)
    matrix = 1 - np.eye(size)
    matrix[tuple(rows[:, :2].T.astype(np.intp))] = rows[:, 2]
    return matrix


def format_costs(matrix: Floats) -> str:
    """Return Weka's table of `matrix` (classes, classes), without a final line break."""
    largest = float(np.abs(matrix).max())
    decimals = 2 if (np.abs(matrix - np.rint(matrix)) >= 0.01).any() else 0
    width = int(math.log(largest) / math.log(10) + (4 if decimals else 1)) if largest else 0
    width = max(width, 0)
    return "\n".join("".join(f" {format_number(x, decimals, width)}" for x in r) for r in matrix)


def _read(file: str) -> str:
    declare_inputs([file])  # An option keeps the costs themselves, and forgets their file.
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        cause = f"cannot read the costs: {os_cause(error)}; give a file, or a matrix as {EXAMPLE}"
        raise DataError(cause, file) from None
    if len(content) > MAX_FILE_BYTES:
        raise DataError("this is too large for a file of costs", file)
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    texts = [line.partition("%")[0] for line in content.decode(encoding, "replace").splitlines()]
    if (joined := ";".join(texts).strip("; \t")).startswith("["):
        return _inline(joined, file)
    lines = _lines(enumerate(texts, 1), file)
    if len(lines[0][1]) == 3:
        return _listed(lines, file)
    (number, size), *rows = lines
    if size != [len(rows)] * 2:
        cause = 'the first line must give the size, as "2 2" does, and each further line a row'
        raise DataError(f"{cause}; here it is followed by {len(rows)}", file, number)
    return _whole(rows, file)


def _inline(text: str, file: str = "") -> str:
    text = text.strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        raise DataError(f"the cost matrix lacks its last bracket; write it as {EXAMPLE}", file)
    rows = re.split(r";|\n|\]\s*,?\s*\[", text[1:-1])
    lines = _lines(((None, row.strip("[], \t")) for row in rows), file)
    return _whole(lines, file) if text[0] == "[" else _listed(lines, file)


def _lines(texts: Iterable[tuple[int | None, str]], file: str) -> list[Line]:
    """Return the lines that have numbers."""
    words = [(number, text.replace(",", " ").split()) for number, text in texts]
    lines = [(number, [_cost(word, file, number) for word in row]) for number, row in words if row]
    if not lines:
        raise DataError("there are no costs", file)
    return lines


def _cost(word: str, file: str, line: int | None) -> float:
    try:
        if math.isfinite(value := float(word)):
            return value
    except ValueError:
        pass
    raise DataError(f"the cost {quote(word)} is not a finite number", file, line)


def _whole(lines: Sequence[Line], file: str) -> str:
    for index, (number, row) in enumerate(lines, 1):
        if len(row) != len(lines):
            cause = f"row {index} of the {len(lines)} has {pluralize(len(row), 'cost')}"
            raise DataError(f"{cause}; a cost matrix is square, as {EXAMPLE} is", file, number)
    return f"[{_joined(lines)}]"


def _listed(lines: Sequence[Line], file: str) -> str:
    for number, row in lines:
        if len(row) != 3 or any(x < 0 or x % 1 for x in row[:2]):
            cause = "a line must have the actual and the predicted label's index from 0, and a cost"
            raise DataError(f'{cause}; a whole matrix starts with its size, "3 3"', file, number)
    # No list repeats a cell, so this is a 3 by 3 matrix or a slip, and either would mislead.
    if len({tuple(row[:2]) for _, row in lines}) < len(lines):
        cause = 'a cell has two costs; if this is a whole matrix, start with its size, "3 3"'
        raise DataError(cause, file)
    return f"{{{_joined(lines)}}}"


def _joined(lines: Sequence[Line]) -> str:
    return "; ".join(" ".join(map(full_precision, row)) for _, row in lines)
