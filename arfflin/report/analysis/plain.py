"""An analysis in the layout of Weka's Experimenter."""

import textwrap

from arfflin.common.text import format_table, shorten
from arfflin.report.analysis.sheet import Sheet

NAME_WIDTH = 25
LINE_WIDTH = 110
MAX_LEARNER_COLUMNS = 6


def plain_text(sheet: Sheet) -> str:
    """Return the sheet as plain text with its means, differences and ranks."""
    table = sheet.table
    head = [
        f"Analysing:  {sheet.title}",
        f"Datasets:   {len(table.datasets)}, with a {table.kind} class",
        f"Resultsets: {len(table.learners)}",
        f"Confidence: {sheet.analysis.options.significance:g} (two tailed)",
    ]
    key = ["Key:", *(sheet.numbered(n) for n in sheet.analysis.learners if n in table.learners)]
    legend = "\n".join([_wrapped(sheet.legend()), *sheet.remarks_on_missing])
    if len(table.learners) > max(MAX_LEARNER_COLUMNS, len(table.datasets)):
        parts = ["\n".join(head), _transposed_matrix(sheet), legend]
    else:
        parts = ["\n".join(head), _matrix(sheet), legend, "\n".join(key)]
    if differences := sheet.differences:
        title = f"Differences from {sheet.numbered(table.learners[0])}:"
        parts.append(f"{title}\n{format_table(differences, left=(0, 1, len(differences[0]) - 1))}")
    if sheet.ranks:
        parts += [format_table(sheet.ranks), _wrapped(sheet.friedman)]
    return "\n\n".join(parts) + "\n"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _matrix(sheet: Sheet) -> str:
    """Return the table of means, with a row for each dataset and a column for each learner."""
    table = sheet.table
    name_width = max(NAME_WIDTH, *(len(name) + 1 for name in table.datasets))
    row_names = [f"{name:<{name_width}}{f'({sheet.count(name)})':>5}" for name in table.datasets]
    max_width = (LINE_WIDTH - name_width - 7) // len(table.learners) - 1
    columns = [["Dataset", *row_names, ""]]
    for index, learner in enumerate(table.learners):
        cells = [
            f"  {sheet.mean(d, learner)}" + (f" {sheet.mark(d, learner):1}" if index else "")
            for d in table.datasets
        ]
        footer = sheet.tally(learner) if index else "(v/ /*)"
        width = max(9, len(footer), *map(len, cells))
        heading = shorten(sheet.numbered(learner), max(width, max_width))
        width = max(width, len(heading))
        bar = "" if index else " |"
        columns.append([cell.rjust(width) + bar for cell in (heading, *cells, footer)])
    heading, *rows, footer = format_table(list(zip(*columns, strict=True)), gap=1).split("\n")
    rule = "-" * max(len(heading), len(footer))
    return "\n".join([heading, rule, *rows, rule, footer])


def _transposed_matrix(sheet: Sheet) -> str:
    """Return the table of means with a row for each learner, for when there are many learners."""
    datasets, base = sheet.table.datasets, sheet.table.learners[0]
    rows = [
        [
            sheet.numbered(learner),
            *(f"{sheet.mean(name, learner)} {sheet.mark(name, learner):1}" for name in datasets),
            "base" if learner == base else sheet.tally(learner),
        ]
        for learner in sheet.table.learners
    ]
    names = ["Learner", *(f"{name}  " for name in datasets), "(v/ /*)"]
    counts = ["", *(f"({sheet.count(name)})  " for name in datasets), ""]
    first, second, *body = format_table([names, counts, *rows]).split("\n")
    return "\n".join([first, second, "-" * len(first), *body])
