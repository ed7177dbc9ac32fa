"""A regression's coefficient table, as part of a model's text."""

import math
import textwrap

from arfflin.common.errors import pluralize
from arfflin.common.text import format_p_value, format_statistic, format_table
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.significance import Estimate, Significance

ROW_LENGTH = 4
"""A row of the table is about as long as so many lines of an equation."""


def significance_text(tests: Significance) -> str:
    """Return the coefficient table, the overall statistics and any remarks as text."""
    mark = "*" if tests.caveats else ""
    level = f"{100 * tests.confidence:g}%"
    error = "HC3 error" if tests.robust else "Std. error"
    rows = [["", "Estimate", error, "t", f"p{mark}", f"{level} from", "to"]]
    intercept = [("(intercept)", tests.intercept)] if tests.intercept else []
    estimates = list(tests.coefficients.values())
    shown, cut = largest_terms(list(tests.coefficients), [row.t for row in estimates], ROW_LENGTH)
    named = [(name, estimates[index]) for index, name in shown.items()]
    rows += [[name, *_cells(row)] for name, row in [*named, *intercept]]
    df = f"{tests.model_df} and {tests.residual_df} degrees of freedom"
    f_test = (
        f" on {df}, p{mark} {format_p_value(tests.f_p, '= ')}" if math.isfinite(tests.f) else ""
    )
    about_zero = "" if tests.intercept else " (about 0, as there is no intercept)"
    lines = [
        format_table(rows),
        *filter(None, [cut]),
        "",
        f"Residual deviation  {format_statistic(tests.residual_deviation)} "
        f"on {pluralize(tests.residual_df, 'degree')} of freedom",
        f"R^2                 {format_statistic(tests.r2, 4)}{about_zero}",
        f"Adjusted R^2        {format_statistic(tests.adjusted_r2, 4)}",
        f"F                   {format_statistic(tests.f)}{f_test}",
    ]
    return "\n".join([*lines, *("\n" + textwrap.fill(text, 88) for text in remarks(tests))])


def _cells(row: Estimate) -> list[str]:
    return [
        format_statistic(row.estimate),
        format_statistic(row.standard_error),
        format_statistic(row.t, 4),
        format_p_value(row.p),
        format_statistic(row.lower),
        format_statistic(row.upper),
    ]


def remarks(tests: Significance) -> list[str]:
    """Return sentences that say why the tests are undefined or approximate, if they are."""
    sentences = []
    if tests.undefined_because:
        which = "Some" if math.isfinite(tests.f) else "The"
        sentences.append(f"{which} tests are undefined because {tests.undefined_because}.")
    if tests.caveats:
        reasons = "; ".join(tests.caveats)
        sentences.append(f"* Errors, p-values and intervals are approximate, not exact: {reasons}.")
    return sentences
