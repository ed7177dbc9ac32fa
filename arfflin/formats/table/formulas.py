"""Keeping text from being run as a formula by a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-].)|'*[\t\r]", re.S)
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[\s#%]|\s$')
_NUMBER = re.compile(r"[+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
PLAIN_CELL = r"-[0-9]+\.?[0-9]*|[0-9A-Za-z](?:[0-9A-Za-z ./:@_+-]*[0-9A-Za-z.])?"
"""Common texts that `csv_cell` leaves as they are, so that it need not see each of them."""


def escape_formula(text: str) -> str:
    """With the leading apostrophe by which spreadsheets know text, if it needs one."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def restored(text: str) -> str:
    """The inverse of `escape_formula`."""
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def csv_cell(text: str) -> str:
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
