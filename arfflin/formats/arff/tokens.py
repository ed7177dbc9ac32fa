"""ARFF's one rule for tokens, which covers the header and the rows.

Tokens stay raw, quotes and all, so that `'?'` and `'{'` differ from `?` and `{`.
"""

import re

from arfflin.common.errors import DataError, quote

_CLOSED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_UNCLOSED = r"""['"].*+"""
_BARE = r"[^\x00-\x20,{}%]++"

ROW_TOKEN = re.compile(rf"({_CLOSED}|{_UNCLOSED}|{_BARE}(?:%.*+)?|[{{}}\n])|%.*+")
"""Finds tokens and line ends, and an empty text for a comment. A comment glued to a word stays
with it, because in a string it more likely is the rest of the text."""

_GLUED_KEYWORD = r"""(?i:@relation|@attribute|@end|date)(?=['"])"""
HEADER_TOKEN = re.compile(rf"({_CLOSED}|{_UNCLOSED}|{_GLUED_KEYWORD}|{_BARE}|[{{}}])|%.*+")

_IS_CLOSED = re.compile(_CLOSED).fullmatch
_SIMPLE_LINES = re.compile(r"""(?:(?:'[^'\\\n]*+'|[^\x00-\x20,{}%'"]++)\n)*+""")
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20,{}%'"\\\ufeff]""")
PLAIN_TOKEN = r"[0-9A-Za-z./:@_+-]+"
"""Common texts that `quoted` leaves as they are, so that it need not see each of them."""
_ESCAPES = str.maketrans(
    {chr(code): f"\\{code:03o}" for code in range(32)}
    | {"\n": "\\n", "\t": "\\t", "\r": "\\r"}
    | {character: "\\" + character for character in "\\'\"%"}
)


def is_quoted(token: str) -> bool:
    """Tell whether a raw token starts with a quote."""
    return token[0] in "'\""


def text_of(token: str) -> str:
    """Return the text that a raw token stands for, without quotes, escapes or a comment."""
    if not is_quoted(token):
        return token.partition("%")[0]
    if not _IS_CLOSED(token):
        raise DataError(f"the quote in {quote(token)} is never closed; close it on the same line")
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(_unescape, token[1:-1])
    # Java spells a character beyond U+FFFF as two escapes.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def simple_texts(tokens: list[str]) -> list[str] | None:
    """Return `text_of` each token if all are bare or in single quotes, without any escape."""
    lines = "\n".join([*tokens, ""])
    return lines.replace("'", "").split("\n")[:-1] if _SIMPLE_LINES.fullmatch(lines) else None


def _unescape(match: re.Match[str]) -> str:
    if match[3] is not None:
        return _CONTROLS.get(match[3], match[3])
    return chr(int(match[1], 16) if match[1] else int(match[2], 8))


def quoted(text: str) -> str:
    """Return `text` as one token, quoted where Weka would quote it."""
    needs_quotes = text in ("", "?") or _NEEDS_QUOTES.search(text)
    return f"'{text.translate(_ESCAPES)}'" if needs_quotes else text
