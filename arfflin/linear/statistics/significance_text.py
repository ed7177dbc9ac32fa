"""A coefficient table and the tests below it, as part of a model's text."""

import math
import textwrap
from collections.abc import Mapping

from arfflin.common.errors import pluralize, quote_list
from arfflin.common.text import format_p_value, format_statistic, format_table
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.statistics.estimates import INTERCEPT, Estimate, JointTest
from arfflin.linear.statistics.significance import Significance

ROW_LENGTH = 4
"""A row of the table is about as long as so many lines of an equation."""


def significance_text(tests: Significance) -> str:
    """Return each equation's coefficient table, the overall statistics and any remarks as text."""
    labels = tests.estimates.labels
    titles = [f"{label} against {labels[-1]}" for label in labels[:-1]] or [""]
    pairs = zip(titles, tests.equations, strict=True)
    tables = [coefficient_table(title, rows, headings(tests), len(titles)) for title, rows in pairs]
    return "\n\n".join([*tables, statistics_text(tests)])


def _p(tests: Significance) -> str:
    return "p*" if tests.inference.all_caveats else "p"


def headings(tests: Significance) -> list[str]:
    """Return the headings of the columns of `Estimate`, or only the first if there are no tests."""
    inference, level = tests.inference, f"{100 * tests.confidence:g}%"
    error = "HC3 error" if inference.errors.kind == "hc3" else "Std. error"
    statistic = "z" if math.isinf(inference.test_df) else "t"
    found = ["Estimate", error, statistic, _p(tests), f"{level} from", "to"]
    return found[:1] if inference.withheld else found


def coefficient_table(
    title: str, rows: Mapping[str, Estimate], columns: list[str], tables: int
) -> str:
    """Return one of so many `tables`, with some `columns` of the `rows`. A long list is cut."""
    slopes = [name for name in rows if name != INTERCEPT]
    shown, cut = largest_terms(slopes, [rows[name].t for name in slopes], ROW_LENGTH * tables)
    named = [(name, rows[slopes[index]]) for index, name in shown.items()]
    named += [(INTERCEPT, rows[INTERCEPT])] if INTERCEPT in rows else []
    cells = [[name, *_cells(row)[: len(columns)]] for name, row in named]
    return "\n".join(filter(None, [format_table([[title, *columns], *cells]), cut]))


def _cells(row: Estimate) -> list[str]:
    return [
        format_statistic(row.estimate),
        format_statistic(row.standard_error),
        format_statistic(row.t, 4),
        format_p_value(row.p),
        format_statistic(row.lower),
        format_statistic(row.upper),
    ]


def statistics_text(tests: Significance) -> str:
    """Return the overall statistics, the tests that were asked for, and any remarks as text."""
    tables = [format_table(overall_rows(tests), left=(0, 1))]
    tables += [format_table(rows) for rows in test_tables(tests)]
    return "\n\n".join([*tables, *(textwrap.fill(text, 88) for text in remarks(tests))])


def overall_rows(tests: Significance) -> list[list[str]]:
    """Return the name and the text of each statistic of the whole model."""
    inference, overall = tests.inference, tests.overall
    residual_df = f"on {pluralize(inference.residual_df, 'degree')} of freedom"
    rows = {} if inference.withheld else {"Standard errors": str(inference.errors)}
    rows["Rows"] = str(inference.rows)
    if inference.family:
        rows["Deviance"] = f"{format_statistic(inference.deviance)} {residual_df}"
        rows["Null deviance"] = format_statistic(inference.null_deviance)
        if math.isfinite(inference.dispersion):
            rows["Dispersion"] = format_statistic(inference.dispersion, 4)
    else:
        about_zero = "" if inference.has_intercept else " (about 0, as there is no intercept)"
        deviation = format_statistic(inference.residual_deviation)
        rows["Residual deviation"] = f"{deviation} {residual_df}"
        rows["R^2"] = format_statistic(inference.r2, 4) + about_zero
        rows["Adjusted R^2"] = format_statistic(inference.adjusted_r2, 4)
        rows["Deviance"] = format_statistic(inference.deviance)
    df = f"{overall.df} and {inference.test_df} degrees"
    df = pluralize(overall.df, "degree") if inference.family else df
    p = f" on {df} of freedom, {_p(tests)} {format_p_value(overall.p, '= ')}"
    rows[_name(overall)] = format_statistic(overall.statistic) + p * math.isfinite(overall.p)
    rows["Log-likelihood"] = format_statistic(inference.log_likelihood)
    rows |= {"AIC": format_statistic(inference.aic), "BIC": format_statistic(inference.bic)}
    return [list(row) for row in rows.items()]


def _name(test: JointTest) -> str:
    return test.test[0].upper() + test.test[1:]


def test_tables(tests: Significance) -> list[list[list[str]]]:
    """Return the cells of the table of type II tests and of that of hypotheses, where asked for."""
    tables = {"Type II tests": tests.anova, "Hypothesis": tests.hypotheses}
    return [
        [
            [title, "df", _name(next(iter(found.values()))), _p(tests)],
            *(
                [name, str(test.df), format_statistic(test.statistic), format_p_value(test.p)]
                for name, test in found.items()
            ),
        ]
        for title, found in tables.items()
        if found
    ]


def remarks(tests: Significance) -> list[str]:
    """Return sentences on the units, and on why the tests are undefined or approximate."""
    inference, estimates, sentences = tests.inference, tests.estimates, []
    if dates := [n for n, unit in zip(estimates.names, estimates.units, strict=True) if unit > 1]:
        sentences.append(f"The table gives the slope of {quote_list(dates)} per day.")
    if inference.withheld:
        return [*sentences, f"There are no tests because {inference.withheld}."]
    if tests.undefined_because:
        which = "The" if inference.why_undefined else "Some"
        sentences.append(f"{which} tests are undefined because {tests.undefined_because}.")
    if inference.all_caveats:
        reasons = "; ".join(inference.all_caveats)
        sentences.append(f"* Errors, p-values and intervals are approximate, not exact: {reasons}.")
    return sentences
