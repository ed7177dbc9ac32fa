"""The declarations before `@data`."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from arfflin.common.errors import DataError, did_you_mean, quote
from arfflin.data.attribute import ISO_DATE_TIME, Attribute, Kind
from arfflin.formats.arff.tokens import HEADER_TOKEN, is_quoted, simple_texts, text_of
from arfflin.formats.date_pattern import DatePattern, repaired
from arfflin.formats.source import MAX_ATTRIBUTES, Chunk

MAX_NESTING = 10
MAX_LABELS = 5_000_000

_KEYWORDS = ("@relation", "@attribute", "@data", "@end")
_TYPES = ("numeric", "real", "integer", "string", "date", "relational")
_NUMBER_TYPE = re.compile(r"(?i)(numeric|real|integer)([\[(].*)?")
_DATA_KEYWORD = re.compile(r"(?i)[\x00-\x20,]*@data")


@dataclass(frozen=True)
class Header:
    """What an ARFF file declares: its relation, its attributes and the index of its class."""

    relation: str
    attributes: tuple[Attribute, ...]
    target_index: int


class HeaderReader:
    """Takes lines from `chunks` up to `@data`, and leaves the rest of that chunk in `rest`."""

    def __init__(self, chunks: Iterator[Chunk], file: str, relation: str) -> None:
        self._chunks, self._file, self._relation = chunks, file, relation
        self._data, self._position = b"", 0
        self._line, self._text = 0, ""
        self._attribute: str | None = None
        self._outputs: list[str] = []
        self._count = 0

    def read(self) -> Header:
        """Parse the declarations and return them, or raise a DataError that names the line."""
        try:
            attributes = self._parse_declarations(depth=0)
        except DataError as error:
            if error.file:
                raise
            raise DataError(error.cause, self._file, self._line or None, self._attribute) from None
        names = [attribute.name for attribute in attributes]
        output = self._outputs[-1] if self._outputs else None
        return Header(
            self._relation, attributes, names.index(output if output in names else names[-1])
        )

    @property
    def rest(self) -> Chunk:
        """What follows `@data` in the last chunk that `read` took."""
        first_row = _DATA_KEYWORD.sub("", self._text, count=1)
        return Chunk(first_row.encode() + b"\n" + self._data[self._position :], self._line)

    def _next_tokens(self) -> list[str]:
        """Return the tokens of the next line that has any, or none at the end of the file."""
        while True:
            if self._position == len(self._data):
                chunk = next(self._chunks, None)
                if chunk is None:
                    return []
                self._data, self._position = chunk.data, 0
            end = self._data.index(b"\n", self._position)
            self._text = self._data[self._position : end].decode()
            self._position, self._line = end + 1, self._line + 1
            if tokens := [token for token in HEADER_TOKEN.findall(self._text) if token]:
                return tokens

    def _parse_declarations(self, depth: int) -> tuple[Attribute, ...]:
        attributes: dict[str, Attribute] = {}
        closing = "@end" if depth else "@data"
        while (tokens := self._next_tokens()) and (keyword := tokens[0].lower()) != closing:
            self._attribute = None
            if keyword == "@attribute":
                attribute = self._parse_attribute(tokens[1:], depth)
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise DataError("two attributes have this name; rename one")
            elif keyword == "@relation" and not attributes and not depth:
                self._relation = _relation_name(tokens[1:]) if tokens[1:] else self._relation
            elif keyword in ("@outputs", "@output"):
                self._outputs = [text_of(token) for token in tokens[1:]]
            elif keyword not in ("@inputs", "@input"):
                raise DataError(_unexpected_message(tokens[0], closing, bool(attributes)))
        self._attribute = None
        if not tokens:
            if not self._count:
                raise DataError(
                    "the file is empty" if self._line < 2 else "it declares no attribute"
                )
            raise DataError(f"the file ends before its {closing} line; is it cut short?")
        if not attributes:
            raise DataError(f"no attribute is declared before {closing}; add @attribute lines")
        return tuple(attributes.values())

    def _parse_attribute(self, tokens: list[str], depth: int) -> Attribute:
        self._count += 1
        if self._count > MAX_ATTRIBUTES:
            raise DataError(f"there are more attributes than the limit of {MAX_ATTRIBUTES:,}")
        if not tokens or tokens[0] in "{}":
            raise DataError("@attribute lacks a name; write @attribute NAME TYPE")
        name = self._attribute = text_of(tokens[0])
        if len(tokens) == 1:
            raise DataError("it has no type; add numeric, string, date or {labels}")
        if tokens[1] == "{":
            labels, rest = self._parse_labels(tokens[2:])
            return Attribute(name, Kind.NOMINAL, labels, weight=_parse_weight(rest))
        kind, rest = text_of(tokens[1]).lower(), tokens[2:]
        if _NUMBER_TYPE.fullmatch(kind):
            return Attribute(name, weight=_parse_weight(rest, after_range=True))
        if kind == "string":
            return Attribute(name, Kind.STRING, weight=_parse_weight(rest))
        if kind == "date":
            return _date_attribute(name, rest)
        if kind != "relational":
            raise DataError(_unknown_type_message(tokens))
        if depth == MAX_NESTING:
            raise DataError(f"relational attributes nest deeper than the limit of {MAX_NESTING}")
        children = self._parse_declarations(depth + 1)
        self._attribute = name
        return Attribute(name, Kind.RELATIONAL, weight=_parse_weight(rest), children=children)

    def _parse_labels(self, tokens: list[str]) -> tuple[tuple[str, ...], list[str]]:
        """Return the labels of a list that may span lines, and the tokens after it."""
        opened, raw = self._line, list[str]()
        while "}" not in tokens:
            raw += tokens
            tokens = self._next_tokens()
            if not tokens or tokens[0].lower() in _KEYWORDS or len(raw) > MAX_LABELS:
                cause = "its list of labels is never closed; add }, and quote labels with % or '"
                raise DataError(cause, self._file, opened, self._attribute)
        end = tokens.index("}")
        raw += tokens[:end]
        if "{" in raw:
            raise DataError("a { stands inside its list of labels; quote the label")
        labels = tuple(simple_texts(raw) or map(text_of, raw))
        if len(set(labels)) < len(labels):
            twice = Counter(labels).most_common(1)[0][0]
            raise DataError(
                f"the label {quote(twice)} is listed twice; remove one, or quote labels with spaces"
            )
        return labels, tokens[end + 1 :]


def _relation_name(tokens: list[str]) -> str:
    if len(tokens) == 1 and is_quoted(tokens[0]) and tokens[0].count(tokens[0][0]) == 1:
        return tokens[0][1:]
    return " ".join(map(text_of, tokens))


def _date_attribute(name: str, rest: list[str]) -> Attribute:
    end = rest.index("{") if "{" in rest else len(rest)
    pattern = repaired(" ".join(map(text_of, rest[:end]))) or ISO_DATE_TIME
    DatePattern(pattern)
    return Attribute(name, Kind.DATE, date_format=pattern, weight=_parse_weight(rest[end:]))


def _parse_weight(tokens: list[str], after_range: bool = False) -> float:
    """Return the weight that may end a declaration. After a number type, other text is ignored."""
    has_weight = tokens[-3::2] == ["{", "}"]
    if tokens[: -3 if has_weight else None] and not after_range:
        raise DataError(f"{quote(tokens[0])} follows its type; remove it, or start it with %")
    try:
        weight = float(tokens[-2]) if has_weight else 1.0
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise DataError(f"its weight {quote(tokens[-2])} is not a number of at least 0; correct it")
    return weight


def _unknown_type_message(tokens: list[str]) -> str:
    if any(token == "{" or token.lower() in _TYPES for token in tokens[2:]):
        return f"{quote(tokens[1])} is not a type; put a name that has spaces in quotes"
    remedy = did_you_mean(tokens[1], _TYPES, "use numeric, string, date, relational or {labels}")
    return f"{quote(tokens[1])} is not a type{remedy}"


def _unexpected_message(token: str, closing: str, has_attributes: bool) -> str:
    found = f"expected @attribute or {closing}, not {quote(token)}"
    if token.lower() in _KEYWORDS or closing == "@end":
        return f"{found}; is an {closing} line missing?"
    if token.startswith("@"):
        return found + did_you_mean(token, _KEYWORDS, "start a comment with %")
    if has_attributes:
        return f"{found}; put @data before the rows, and % before a comment"
    return f"{found}; start a comment with %, or if this is CSV give --input-format csv"
