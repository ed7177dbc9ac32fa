"""Raw tokens to the numbers that a Dataset stores, a column at a time."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, did_you_mean, quote, quote_list
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.arff.tokens import is_quoted, simple_texts, text_of
from arfflin.formats.date_pattern import DatePattern

Tokens = NDArray[np.object_]

KEEL_MISSING = "<null>"
_HEX_FLOAT = re.compile(r"(?i)[+-]?0x(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)p[+-]?[0-9]{1,4}")


class BadCell(Exception):
    """The token at `position` cannot be read. The caller knows its line and attribute."""

    def __init__(self, cause: str, position: int) -> None:
        self.cause, self.position = cause, position


def numbers(tokens: Tokens) -> Floats:
    """Return `tokens` as floats, of shape (tokens,), with NaN for ?, or raise BadCell."""
    if "_" not in "".join(tokens.tolist()):  # Python would take 1_000.
        with suppress(ValueError):
            return np.where(tokens == "?", "nan", tokens).astype(float)
    return map_unique(tokens, _number)


def _number(token: str) -> float:
    text = text_of(token).replace(KEEL_MISSING, "nan")
    with suppress(ValueError, OverflowError):
        if "_" not in text:
            return float.fromhex(text) if _HEX_FLOAT.fullmatch(text) else float(text)
    remedy = "separate values with commas" if ";" in text else "correct it, or write ? for missing"
    raise DataError(f"{quote(text)} is not a number; {remedy}")


def _is_missing(token: str) -> bool:
    return token == "?" or token.startswith("?%")


def map_unique(tokens: Tokens, read: Callable[[str], float]) -> Floats:
    """Return `read(token)` for each token, of shape (tokens,), with NaN for a bare ?.

    Each unique token is read once, in order of appearance.
    """
    raw = tokens.tolist()
    values = dict.fromkeys(raw, np.nan)
    for token in values:
        try:
            values[token] = np.nan if _is_missing(token) else read(token)
        except DataError as error:
            raise BadCell(error.cause, raw.index(token)) from None
    return np.fromiter(map(values.__getitem__, raw), float, len(raw))


def pooled(tokens: Tokens, read: Callable[[str], Any], pool: list[Any]) -> Floats:
    """Append `read(token)` to `pool` for each unique token, and return each token's index in it."""

    def index(token: str) -> float:
        pool.append(read(token))
        return len(pool) - 1

    return map_unique(tokens, index)


def pooled_texts(tokens: Tokens, read: Callable[[str], str], pool: list[str]) -> Floats:
    """Do as `pooled` does, for a `read` that gives the text of simple tokens, but all at once."""
    raw = tokens.tolist()
    distinct = dict.fromkeys(raw)
    distinct.pop("?", None)
    if (texts := simple_texts(list(distinct))) is None:
        return pooled(tokens, read, pool)
    indices = np.arange(len(pool), len(pool) + len(texts), dtype=float)
    pool += texts
    if len(texts) == len(raw):
        return indices
    values = dict(zip(distinct, indices.tolist(), strict=True)) | {"?": np.nan}
    return np.fromiter(map(values.__getitem__, raw), float, len(raw))


def string(token: str) -> str:
    """Return the text of a string attribute's token, and refuse an unquoted %."""
    if not is_quoted(token) and "%" in token:
        raise DataError(f"the % in {quote(token)} would start a comment; put the text in quotes")
    return text_of(token)


def column_reader(attribute: Attribute) -> Callable[[Tokens], Floats]:
    """Return the function from tokens to floats for a numeric, nominal or date attribute."""
    if attribute.kind is Kind.DATE:
        pattern = DatePattern(attribute.date_format or "")
        return lambda tokens: _dates(tokens, pattern)
    if not attribute.is_nominal:
        return numbers
    indices = {label: index for index, label in enumerate(attribute.labels)}

    def label_index(token: str) -> float:
        text = text_of(token)
        if text not in indices and token == KEEL_MISSING:
            return np.nan
        if text not in indices:
            raise DataError(_unknown_label_message(text, attribute.labels))
        return indices[text]

    return lambda tokens: map_unique(tokens, label_index)


def _unknown_label_message(text: str, labels: Sequence[str]) -> str:
    remedy = did_you_mean(
        text, labels[:2000], f"add it to the declared {quote_list(labels)}".rstrip()
    )
    return f"{quote(text)} is not one of its labels{remedy}"


def _dates(tokens: Tokens, pattern: DatePattern) -> Floats:
    texts: list[str] = []
    indices = pooled_texts(tokens, text_of, texts)
    known = ~np.isnan(indices)
    timestamps = np.full(len(tokens), np.nan)
    timestamps[known] = pattern.parse(texts)[indices[known].astype(np.intp)]
    if (wrong := known & np.isnan(timestamps)).any():
        position = int(wrong.argmax())
        raise BadCell(
            f"{quote(text_of(tokens[position]))} is not a real date of the form "
            f"{quote(pattern.pattern)}; correct it or the pattern",
            position,
        )
    return timestamps
