"""The text of a formula as a tree. Nothing here knows the data, and nothing is evaluated."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from lark import LarkError

from arfflin.common.errors import UsageError, quote
from arfflin.formula.grammar import tree

DOT = "_dot"
"""What stands for `.` in a tree."""
EXAMPLE = '"log(price) ~ area + rooms * district"'

_LETTER = r"""[^\s+\-*/^:()~,=<>!%|&{}\[\]'"`;$@\\#?]"""
_TOKEN = re.compile(
    rf"""(?P<quoted>`[^`]*`|"[^"]*"|'[^']*')
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?!{_LETTER}))
    |(?P<dot>\.(?!{_LETTER}))
    |(?P<name>{_LETTER}+(?:[ ]+(?!\.(?!{_LETTER})){_LETTER}+)*)
    |(?P<operator>%in%|[<>=!]=|\*\*|[-+*/^:()~,=<>{{}}&|!])
    |(?P<space>\s+)
    |(?P<other>.)""",
    re.VERBOSE,
)
ALIAS = re.compile(rf"_[nq](\d+)|{DOT}")
QUOTED = "_q"
"""How the alias of a text in quotes starts, which may be a label as well as a column."""


@dataclass(frozen=True)
class Formula:
    """A parsed formula.

    Every name and quoted text in the trees is an alias such as `_n0`, so the parser sees only
    aliases, numbers and operators, whatever the columns are called.

    Attributes:
        text: The formula as the user wrote it.
        left: The expression before `~`, or None if there is none.
        right: The terms after it.
        names: The text that each alias stands for.
    """

    text: str
    left: ast.expr | None
    right: ast.expr
    names: tuple[str, ...]

    def spelled(self, aliased: str) -> str:
        """Return `aliased` with the user's names in place of the aliases."""
        return ALIAS.sub(lambda match: self.names[int(match[1])] if match[1] else ".", aliased)

    def error(self, cause: str) -> UsageError:
        """Return the error for a fault in this formula."""
        return _error(self.text, cause)


def _error(text: str, cause: str) -> UsageError:
    return UsageError(f"in the formula {quote(text)}, {cause}")


@lru_cache(maxsize=256)
def parse(text: str) -> Formula:
    """Return the trees of a formula, or raise a `UsageError` that says what is wrong with it."""
    aliased, names = _with_aliases(text)
    if aliased.count("~") != 1:
        raise _error(text, f"there must be one ~, with the class before it, as in {EXAMPLE}")
    left, right = map(str.strip, aliased.split("~"))
    if not right:
        raise _error(text, "nothing follows the ~; write . for all other columns")
    if any(side.count("(") != side.count(")") for side in (left, right)):
        raise _error(text, "the brackets do not pair up")
    try:
        return Formula(text, tree(left) if left else None, tree(right), names)
    except (LarkError, ValueError):
        cause = "an operator or a name is missing or out of place"
        raise _error(text, f"{cause}; terms are joined by + - * : / ^, as in {EXAMPLE}") from None


def _with_aliases(text: str) -> tuple[str, tuple[str, ...]]:
    """Return `text` with an alias for each name, and the names in the order of their aliases."""
    names: dict[str, int] = {}
    parts = []
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match[0]
        if kind == "other":
            cause = "is never closed" if token in "`'\"" else "has no meaning"
            remedy = "a name with such a sign in it goes in backticks or quotes"
            raise _error(text, f"the {quote(token)} {cause}; {remedy}")
        if kind in ("name", "quoted"):
            name = token[1:-1] if kind == "quoted" else token
            prefix = QUOTED if token[0] in "'\"" else "_n"
            # The space keeps two neighbouring names from becoming one alias.
            parts.append(f" {prefix}{names.setdefault(name, len(names))}")
        elif kind == "space":
            parts.append(" ")
        else:
            parts.append(f" {DOT} " if kind == "dot" else token)
    return "".join(parts), tuple(names)
