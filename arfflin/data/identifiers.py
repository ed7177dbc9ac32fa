"""Finding the columns that only name their rows, and so say nothing about new ones."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import distinct
from arfflin.common.errors import quote_list
from arfflin.data.attribute import Attribute, Kind, decode
from arfflin.data.dataset import Dataset
from arfflin.data.roles import Role
from arfflin.data.rows import Rows, with_roles

R = TypeVar("R", bound=Rows)

MIN_ROWS = 24
"""In fewer rows, a real factor can have a label for every other row, and a real count can run
1, 2, 3."""
MIN_LABELS = MIN_ROWS // 2 + 1
SERIAL_SLACK = 1.25
"""Serial numbers span at most this multiple of their count; some rows may have been deleted."""

# These match a name in lower case, with one space between its words.
_IDENTIFIER = re.compile(
    r"(.* )?(ids?|identifier|uu?id|guid|pid|seqn|idno)( .*)?|row ?names?|unnamed \d+"
    r"|.*(user|customer|client|patient|student|subject|order|record|object|item|row|case) ?"
    r"(id|no|nr|num|number|key|code)"
)
_SERIAL = re.compile(
    r".*(id|no|nr|num|number|index|idx|key|serial|code)|id.*"
    r"|rows?|obs|observation|case|record|subject|patient|participant|person|respondent"
)
_WORD = re.compile(r"[^\W\d_]{2}")
_TIME = re.compile(r"\b(time|date|year|quarter|month|week|day|hour|period|step)(s|id|no|nr)?\b")


def mark_identifiers(rows: R) -> R:
    """Return `rows` with a role decided for each predictor that could be an identifier.

    That takes one pass over the rows, and none if there is no such predictor.
    """
    header, indices = rows.header, _candidate_indices(rows.header)
    if not indices:
        return rows
    columns = zip(*rows.map_blocks(partial(_unique_values, indices), what="scanning"), strict=True)
    roles = {}
    for index, blocks in zip(indices, columns, strict=True):
        is_identifier = _is_identifier(header.attributes[index], len(rows), blocks)
        roles[header.names[index]] = Role.IDENTIFIER if is_identifier else Role.PREDICTOR
    return with_roles(rows, roles)


def assume_identifiers(header: Dataset) -> Dataset:
    """Mark every predictor that could be an identifier, for checks made before rows are read."""
    return header.with_roles({header.names[i]: Role.IDENTIFIER for i in _candidate_indices(header)})


def identifier_note(names: Sequence[str]) -> str:
    """Return the clause that tells the user that the columns `names` were left out."""
    kind, them = ("an identifier", "it") if len(names) == 1 else ("identifiers", "them")
    return f"left out {quote_list(names)} as {kind} (--keep-identifiers keeps {them})"


def _candidate_indices(data: Dataset) -> list[int]:
    return [
        index
        for index, attribute in enumerate(data.attributes)
        if attribute.name not in data.roles
        and index != data.target_index
        and _is_candidate(attribute)
    ]


def _is_candidate(attribute: Attribute) -> bool:
    if attribute.kind is not Kind.NUMERIC:
        return attribute.kind is Kind.STRING or len(attribute.labels) >= MIN_LABELS
    return _is_named_like_one(attribute.name)


@lru_cache(maxsize=50_000)
def _is_named_like_one(name: str) -> bool:
    if not _WORD.search(name):  # Such are the names of much wide data: V12, or a wavelength.
        return False
    words = _words(name)
    return bool(_IDENTIFIER.fullmatch(words) or _SERIAL.fullmatch(words)) and not _TIME.search(
        words
    )


def _words(name: str) -> str:
    """Split a name into lower-case words: `PassengerId` and `passenger_ID` give `passenger id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[A-Z][a-z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _unique_values(indices: Sequence[int], block: Dataset) -> list[tuple[int, NDArray[Any]]]:
    """Return, for each column, the count of its non-missing values and the unique ones."""
    found = []
    for index in indices:
        column = block.column(index)
        known = column[~np.isnan(column)]
        values = distinct(known)
        if block.attributes[index].kind is Kind.STRING:  # Each block may have its own pool.
            values = decode(values, block.pools[block.names[index]])
        found.append((len(known), values))
    return found


def _is_identifier(
    attribute: Attribute, rows: int, blocks: Iterable[tuple[int, NDArray[Any]]]
) -> bool:
    counts, cells = zip(*blocks, strict=True)
    known, joined = sum(counts), np.concatenate(cells)
    if attribute.kind is not Kind.NUMERIC:
        labels = len(set(joined.tolist()))
        return rows >= MIN_ROWS and labels >= MIN_LABELS and 2 * labels > known
    values = distinct(joined)
    # Beyond 2**53 neighbouring numbers are one double, so they only seem to repeat.
    repeats = len(values) < known and np.abs(values).max() < 2.0**53
    if known < 2 or repeats or (values != np.rint(values)).any():
        return False
    is_serial = known >= MIN_ROWS and np.ptp(values) < SERIAL_SLACK * known
    return bool(is_serial or _IDENTIFIER.fullmatch(_words(attribute.name)))
