"""The cells of a page's table of coefficients, and the remarks below it."""

from arfflin.common.errors import pluralize
from arfflin.common.text import format_p_value, format_statistic
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.linear.statistics.estimates import INTERCEPT, Estimate
from arfflin.linear.statistics.significance import Significance
from arfflin.linear.statistics.significance_text import headings, remarks
from arfflin.report.html.drawing import short_labels
from arfflin.report.html.effects import effects_of

MAX_TABLE_ROWS = 300

Cells = list[list[str]]


def regression_table(diagnostics: Diagnostics) -> tuple[Cells, list[str]]:
    """Return a row for each effect with its VIF, and sentences on how to read them."""
    tests, effects = diagnostics.inference, effects_of(diagnostics)
    columns = headings(tests)
    rows = [["Term", *columns, "VIF"]]
    names = short_labels([effect.name for effect in effects[:MAX_TABLE_ROWS]], 200)
    for name, effect in zip(names, effects, strict=False):
        vif = format_statistic(diagnostics.vif[effect.name], 3) if effect.is_term else ""
        rows.append([name, *_estimate_cells(effect.estimate)[: len(columns)], vif])
    if tests.intercept:
        rows.append([INTERCEPT, *_estimate_cells(tests.intercept)[: len(columns)], ""])
    sentences = _cut_remark(len(effects)) + remarks(tests)
    if any(effect.terms and not effect.is_term for effect in effects):
        sentences.insert(
            0,
            "A label's estimate is its difference from the reference: the sum of the terms that "
            "hold it in the equation below. Labels that the model does not tell apart share one.",
        )
    return rows, sentences


def odds_table(tests: Significance) -> tuple[Cells, list[str]]:
    """Return a row for each class and term of a logistic regression, and sentences on them."""
    columns, odds = headings(tests), named_rows(tests, with_intercept=True)
    rows = [["Term", *columns[:4], *(["Odds ratio", *columns[4:]] if columns[4:] else [])]]
    for name, row in zip(short_labels([*odds][:MAX_TABLE_ROWS], 200), odds.values(), strict=False):
        ratios = [format_statistic(value, 4) for value in row.ratios]
        rows.append([name, *_estimate_cells(row)[:4], *ratios][: len(rows[0])])
    *classes, reference = tests.estimates.labels
    against = f"The odds are of {classes[0] if len(classes) == 1 else 'each class'} against "
    return rows, [f"{against}{reference}.", *_cut_remark(len(odds)), *remarks(tests)]


def named_rows(tests: Significance, with_intercept: bool) -> dict[str, Estimate]:
    """Return the rows of all equations, with the class before each name if there are several."""
    has_several = len(tests.equations) > 1
    return {
        f"{label}: {name}" if has_several else name: row
        for label, rows in zip(tests.estimates.labels, tests.equations, strict=False)
        for name, row in rows.items()
        if with_intercept or name != INTERCEPT
    }


def _estimate_cells(e: Estimate | None) -> list[str]:
    if e is None:
        return ["0", "reference", "", "", "", ""]
    return [
        format_statistic(e.estimate, 5),
        format_statistic(e.standard_error, 4),
        format_statistic(e.t, 3),
        format_p_value(e.p),
        format_statistic(e.lower, 4),
        format_statistic(e.upper, 4),
    ]


def _cut_remark(rows: int) -> list[str]:
    left_out = pluralize(rows - MAX_TABLE_ROWS, "further row")
    remark = f"The table leaves out {left_out}; --format json has every coefficient."
    return [remark] if rows > MAX_TABLE_ROWS else []
