"""An analysis as Markdown or LaTeX tables, with the names of learners and datasets escaped."""

import re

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


def _tally_row(sheet: Sheet) -> list[str]:
    """Return the row that counts each learner's wins, ties and losses against the baseline."""
    return ["Better/same/worse", "", *(sheet.tally(n)[1:-1] for n in sheet.table.learners[1:])]


def _markdown_table(rows: list[list[str]], names: int = 1) -> str:
    """Return a header and rows as an escaped table, whose first `names` columns align left."""
    header, *body = (list(map(_escape_markdown, row)) for row in rows)
    rule = ["---"] * names + ["---:"] * (len(header) - names)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


def markdown(sheet: Sheet) -> str:
    """Return the sheet as a Markdown section with its means, differences and ranks."""

    learners = sheet.table.learners
    body = [
        [dataset, *(f"{sheet.mean(dataset, n)} {sheet.mark(dataset, n)}" for n in learners)]
        for dataset in sheet.table.datasets
    ]
    parts = [
        f"## {_escape_markdown(sheet.title)}",
        _markdown_table([["Dataset", *map(sheet.numbered, learners)], *body, _tally_row(sheet)]),
        _escape_markdown(" ".join([sheet.legend(), *sheet.remarks_on_missing])),
    ]
    if sheet.differences:
        parts.append(_markdown_table(sheet.differences, names=2))
    if sheet.ranks:
        parts += [_markdown_table(sheet.ranks), _escape_markdown(sheet.friedman)]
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
    heading = ["Dataset", *map(sheet.number, table.learners)]
    body = [[_escape_latex(d), *(cell(d, n) for n in table.learners)] for d in table.datasets]
    footer = [_tally_row(sheet)]
    remarks = [sheet.legend(*_LATEX_MARKS.values()), *map(_escape_latex, sheet.remarks_on_missing)]
    if table.ranking:
        footer.append(
            ["Average rank", *(f"{table.ranking.average_ranks[n]:.2f}" for n in table.learners)]
        )
        if table.ranking.datasets > 1:
            remarks.append(_escape_latex(sheet.friedman))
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
