"""Users' text made safe for Markdown and LaTeX, and the parts that all their tables share."""

import re
import textwrap

from arfflin.common.text import escape_controls

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
        "*": "{*}",
    }
)  # fmt: skip
LATEX_NAME_WIDTH = 30
LATEX_TABLE_LINES = 36
"""A float cannot break across pages, so blocks beyond so many lines start another."""


def one_line(text: str) -> str:
    """Spell out control characters now, so that their backslashes are escaped with the rest."""
    return escape_controls(" ".join(text.split()))


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#$&~!]", r"\\\g<0>", one_line(text))


def escape_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def markdown_table(rows: list[list[str]], names: int = 1) -> str:
    """Return a header and rows as an escaped table, whose first `names` columns align left."""
    header, *body = (list(map(escape_markdown, row)) for row in rows)
    rule = ["---"] * names + ["---:"] * (len(header) - names)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def latex_name(name: str) -> str:
    """Return the escaped name of a row, on several lines if it is long."""
    lines = textwrap.wrap(one_line(name), LATEX_NAME_WIDTH, break_on_hyphens=False)
    text = r"\\\quad ".join(map(escape_latex, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text
