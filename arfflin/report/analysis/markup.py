"""An analysis as Markdown or LaTeX tables, with the names of learners and datasets escaped."""

import re
from collections.abc import Callable

from arfflin.common.text import escape_controls
from arfflin.experiment.analysis import BETTER, WORSE
from arfflin.report.analysis.sheet import Sheet

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
        "*": "{*}",
    }
)  # fmt: skip
_LATEX_MARKS = {BETTER: r"$\circ$", WORSE: r"$\bullet$"}


def _one_line(text: str) -> str:
    """Spell out control characters now, so that their backslashes are escaped with the rest."""
    return escape_controls(" ".join(text.split()))


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#$&~!]", r"\\\g<0>", _one_line(text))


def _escape_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def _rows(
    sheet: Sheet, cell: Callable[[str, str], str], escape: Callable[[str], str]
) -> list[list[str]]:
    """Return the header, a row for each dataset and the tally, with a column for each learner.

    `cell` formats the result of a dataset and a learner, and `escape` escapes a dataset's name.
    """
    base, *others = sheet.table.learners
    return [
        ["Dataset", *map(sheet.number, [base, *others])],
        *([escape(d), *(cell(d, name) for name in [base, *others])] for d in sheet.table.datasets),
        ["Better/same/worse", "", *(sheet.tally(name)[1:-1] for name in others)],
    ]


def markdown(sheet: Sheet) -> str:
    """Return the sheet as a Markdown section with its means, differences and ranks."""

    def cell(dataset: str, learner: str) -> str:
        return _escape_markdown(f"{sheet.mean(dataset, learner)} {sheet.mark(dataset, learner)}")

    def table(rows: list[list[str]], names: int = 1) -> str:
        rule = ["---"] * names + ["---:"] * (len(rows[0]) - names)
        return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])

    def escaped(rows: list[list[str]]) -> list[list[str]]:
        return [list(map(_escape_markdown, row)) for row in rows]

    main = _rows(sheet, cell, _escape_markdown)
    main[0][1:] = [_escape_markdown(sheet.numbered(name)) for name in sheet.table.learners]
    parts = [
        f"## {_escape_markdown(sheet.title)}",
        table(main),
        _escape_markdown(" ".join([sheet.legend(), *sheet.remarks_on_missing])),
    ]
    if sheet.differences:
        parts.append(table(escaped(sheet.differences), names=2))
    if sheet.ranks:
        parts += [table(escaped(sheet.ranks)), _escape_markdown(sheet.friedman)]
    return "\n\n".join(parts) + "\n"


def latex(sheet: Sheet) -> str:
    """Return the sheet as a LaTeX table that needs no package.

    A significance mark hangs in the margin of its column, so that the digits line up.
    """

    def cell(dataset: str, learner: str) -> str:
        mark = _LATEX_MARKS.get(sheet.verdict(dataset, learner))
        mean = sheet.mean(dataset, learner).replace("-", "$-$")
        return mean + (rf"\rlap{{\,{mark}}}" if mark else "")

    table = sheet.table
    heading, *body, tally = _rows(sheet, cell, _escape_latex)
    footer, remarks = (
        [tally],
        [sheet.legend(*_LATEX_MARKS.values()), *map(_escape_latex, sheet.remarks_on_missing)],
    )
    if table.ranking:
        footer.append(
            ["Average rank", *(f"{table.ranking.average_ranks[n]:.2f}" for n in table.learners)]
        )
        remarks += [_escape_latex(sheet.friedman)] * (table.ranking.datasets > 1)
    key = "; ".join(_escape_latex(sheet.numbered(name)) for name in table.learners)
    blocks = [
        "\n".join(" & ".join(row) + r" \\" for row in rows) for rows in ([heading], body, footer)
    ]
    return "\n".join(
        [
            r"\begin{table}[thb]",
            rf"\caption{{{_escape_latex(sheet.title.replace('_', ' '))}. {' '.join(remarks)}}}",
            r"\centering\footnotesize",
            rf"\begin{{tabular}}{{l{'r' * len(table.learners)}@{{\quad}}}}",
            "\n\\hline\n".join(["", *blocks, r"\end{tabular}"]).lstrip(),
            rf"\par\smallskip {key}.",
            "\\end{table}\n",
        ]
    )
