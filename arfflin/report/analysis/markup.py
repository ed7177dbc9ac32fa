"""An analysis as Markdown or LaTeX tables, with the names of learners and datasets escaped."""

import re

from arfflin.experiment.analysis import BETTER, WORSE
from arfflin.report.analysis.layout import Panel, blocks_of, has_row_per_learner
from arfflin.report.analysis.sheet import Sheet
from arfflin.report.markup import (
    LATEX_NAME_WIDTH,
    LATEX_TABLE_LINES,
    escape_latex,
    escape_markdown,
    latex_name,
    markdown_table,
    one_line,
)

LATEX_LINE = 80
"""About so many small characters fit across the text of the article class."""
_LATEX_MARKS = {BETTER: r"$\circ$", WORSE: r"$\bullet$"}


def _tally_row(sheet: Sheet) -> list[str]:
    """Return the row that counts each learner's wins, ties and losses against the baseline."""
    return ["Better/same/worse", "", *(sheet.tally(n)[1:-1] for n in sheet.table.learners[1:])]


def markdown(sheet: Sheet) -> str:
    """Return the sheet as a Markdown section with its means, differences and ranks."""

    learners = sheet.table.learners
    body = [
        [dataset, *(f"{sheet.mean(dataset, n)} {sheet.mark(dataset, n)}" for n in learners)]
        for dataset in sheet.table.datasets
    ]
    parts = [
        f"## {escape_markdown(sheet.title)}",
        markdown_table([["Dataset", *map(sheet.numbered, learners)], *body, _tally_row(sheet)]),
        escape_markdown(" ".join([sheet.legend(), *sheet.remarks_on_missing])),
    ]
    if sheet.differences:
        parts.append(markdown_table(sheet.differences, names=2))
    if sheet.ranks:
        parts += [markdown_table(sheet.ranks), escape_markdown(sheet.friedman)]
    return "\n\n".join(parts) + "\n"


def latex(sheet: Sheet) -> str:
    """Return the sheet as a LaTeX table that needs no package, continued in others if long."""
    table, title = sheet.table, escape_latex(sheet.title.replace("_", " "))
    remarks = [sheet.legend(*_LATEX_MARKS.values()), *map(escape_latex, sheet.remarks_on_missing)]
    if table.ranking and table.ranking.datasets > 1:
        remarks.append(escape_latex(sheet.friedman))
    usual = has_row_per_learner(sheet)
    layouts = (_latex_tabulars(sheet, is_transposed) for is_transposed in (usual, not usual))
    tabulars, needs_key = min(layouts, key=lambda layout: len(layout[0]))
    floats = [tabulars[0]]
    for tabular in tabulars[1:]:
        if (floats[-1] + tabular).count(r"\\") > LATEX_TABLE_LINES:
            floats.append(tabular)
        else:
            floats[-1] += f"\n\\par\\medskip\n{tabular}"
    if needs_key:
        key = "; ".join(escape_latex(sheet.numbered(name)) for name in table.learners)
        floats[-1] += f"\n\\par\\smallskip {key}."
    captions = [f"{title}. {' '.join(remarks)}", *[f"{title}, continued."] * (len(floats) - 1)]
    return "\n".join(
        f"\\begin{{table}}[thbp]\n\\caption{{{caption}}}\n\\smallskip\\centering\\footnotesize\n"
        f"{content}\n\\end{{table}}\n"
        for caption, content in zip(captions, floats, strict=True)
    )


def _latex_tabulars(sheet: Sheet, is_transposed: bool) -> tuple[list[str], bool]:
    """Return the means as `tabular`s that each fit the page, and whether a key is needed.

    Each learner has a row if `is_transposed`, or else a column. A key gives in one piece the names
    that the headings wrap.
    """
    table, learners = sheet.table, sheet.table.learners
    rows = [["Dataset", *map(sheet.numbered, learners)]]
    rows += [[d, *(_latex_mean(sheet, d, n) for n in learners)] for d in table.datasets]
    rows.append(_tally_row(sheet))
    if table.ranking:
        rows.append(["Average rank", *(f"{table.ranking.average_ranks[n]:.2f}" for n in learners)])
    body = len(table.datasets)
    if is_transposed:
        rows[0][0], body = "Learner", len(learners)
        rows = [list(column) for column in zip(*rows, strict=True)]
    names, *columns = zip(*rows, strict=True)
    widths = [max(len(re.sub(r"\\rlap.*|\$", "", cell)) for cell in c[1:]) for c in columns]
    room = LATEX_LINE - min(max(map(len, names)), LATEX_NAME_WIDTH) - 3
    headings = [one_line(column[0]) for column in columns]
    blocks = blocks_of(headings, widths, room, gap=3, repeated=0 if is_transposed else 1)
    needs_key = not is_transposed and any(len(block.headings) > 1 for block in blocks)
    return [_tabular(block, rows, body) for block in blocks], needs_key


def _latex_mean(sheet: Sheet, dataset: str, learner: str) -> str:
    """Return a mean whose mark hangs in the margin of its column, so that the digits line up."""
    mark = _LATEX_MARKS.get(sheet.verdict(dataset, learner))
    mean = sheet.mean(dataset, learner).replace("-", "$-$")
    return mean + (rf"\rlap{{\,{mark}}}" if mark else "")


def _tabular(block: Panel, rows: list[list[str]], body: int) -> str:
    """Return a block of `rows`, which are a heading, `body` rows of means and then a footer."""
    lines = [
        [rows[0][0] if number == 0 else "", *map(escape_latex, line)]
        for number, line in enumerate(block.headings)
    ]
    means = [[latex_name(row[0]), *(row[1 + i] for i in block.columns)] for row in rows[1:]]
    parts = (
        "\n".join(" & ".join(line) + r" \\" for line in part)
        for part in (lines, means[:body], means[body:])
        if part
    )
    start = rf"\begin{{tabular}}{{l{'r' * len(block.columns)}@{{\quad}}}}"
    return "\n\\hline\n".join([start, *parts, r"\end{tabular}"])
