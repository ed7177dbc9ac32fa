"""An analysis in the layout of Weka's Experimenter."""

import textwrap

from arfflin.common.text import format_table
from arfflin.report.analysis.layout import Panel, blocks_of, has_row_per_learner
from arfflin.report.analysis.sheet import Sheet

NAME_WIDTH = 25
LINE_WIDTH = 120
MIN_ROOM = 40
"""The columns get at least this width, however long the names of the rows are."""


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
    if has_row_per_learner(sheet):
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
    columns = [
        [
            *(
                f"  {sheet.mean(d, learner)}" + (f" {sheet.mark(d, learner):1}" if index else "")
                for d in table.datasets
            ),
            sheet.tally(learner) if index else "(v/ /*)",
        ]
        for index, learner in enumerate(table.learners)
    ]
    widths = [max(9, *map(len, column)) for column in columns]
    room = max(LINE_WIDTH - name_width - 7, MIN_ROOM)
    blocks = blocks_of([*map(sheet.numbered, table.learners)], widths, room, gap=2, repeated=1)
    return "\n\n".join(_matrix_block(block, row_names, columns) for block in blocks)


def _matrix_block(block: Panel, row_names: list[str], columns: list[list[str]]) -> str:
    """Return one block of the table, given all its `columns`, whose last cells are the footer."""
    cells = zip(*(columns[index] for index in block.columns), strict=True)
    names = ["Dataset", *[""] * (len(block.headings) - 1), *row_names, ""]
    rows = [
        [name, f"{base:>9} |", *(f" {cell:>8}" for cell in others)]
        for name, (base, *others) in zip(names, [*block.headings, *cells], strict=True)
    ]
    *lines, footer = format_table(rows, gap=1).split("\n")
    rule, height = "-" * max(map(len, [*lines, footer])), len(block.headings)
    return "\n".join([*lines[:height], rule, *lines[height:], rule, footer])


def _transposed_matrix(sheet: Sheet) -> str:
    """Return the table of means with a row for each learner, for when there are many learners."""
    datasets, learners = sheet.table.datasets, sheet.table.learners
    columns = [
        [f"({sheet.count(d)})  ", *(f"{sheet.mean(d, n)} {sheet.mark(d, n):1}" for n in learners)]
        for d in datasets
    ]
    names = ["", *map(sheet.numbered, learners)]
    tallies = ["", "base", *map(sheet.tally, learners[1:])]
    room = max(LINE_WIDTH - max(map(len, names)) - 12, MIN_ROOM)
    widths, texts = [max(map(len, column)) - 2 for column in columns], []
    for block in blocks_of(datasets, widths, room, gap=4):
        rows = [["", *(f"{text}  " for text in line), ""] for line in block.headings]
        rows[0][0], rows[0][-1] = "Learner", "(v/ /*)"
        rows += map(list, zip(names, *(columns[i] for i in block.columns), tallies, strict=True))
        is_last = block.columns[-1] == len(datasets) - 1
        lines = format_table([row if is_last else row[:-1] for row in rows]).split("\n")
        lines.insert(len(block.headings) + 1, "-" * max(map(len, lines)))
        texts.append("\n".join(lines))
    return "\n\n".join(texts)
