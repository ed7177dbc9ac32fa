"""What each diagnostic means for this model, in plain words."""

import math
from dataclasses import dataclass

import numpy as np

from arfflin.common.errors import pluralize, quote_list
from arfflin.common.text import format_p_value, format_statistic
from arfflin.data.roles import Role
from arfflin.diagnostics.fit import NOT_LEAST_SQUARES
from arfflin.diagnostics.statistics import Test
from arfflin.diagnostics.summary import DiagnosticSummary
from arfflin.numerics.scaling import root_mean_square

LEVEL = 0.05
HIGH_VIF = 5
HIGH_CONDITION = 30
HIGH_COOK = 0.5
FEW_ROWS = 30
ROWS_NAMED = 10


@dataclass(frozen=True)
class Reading:
    """The interpretation of one diagnostic.

    Attributes:
        name: The name of the statistic.
        value: Its value, as text.
        explanation: What that value means for this model.
        is_worrying: Whether it casts doubt on an assumption.
    """

    name: str
    value: str
    explanation: str
    is_worrying: bool = False


def interpret(summary: DiagnosticSummary) -> list[Reading]:
    """Return a reading of each statistic in `summary`, in the order of the report."""
    family = summary.fit.view.family
    of_family = {"binomial": [_calibration], "poisson": [_overdispersion]}
    interpreters = [_vif, _conditioning]
    interpreters += of_family.get(family.name, []) if family else [_normality, _heteroscedasticity]
    interpreters += [_autocorrelation, _influence]
    interpreters += [_leverage_one] if summary.leverage_one_rows else []
    interpreters += [] if family else [_leave_one_out]
    return [read(summary) for read in interpreters]


def _test_text(test: Test) -> str:
    return format_statistic(test.statistic, 4) + (
        "" if math.isnan(test.p) else f", p {format_p_value(test.p, '= ')}"
    )


def _undefined(name: str, summary: DiagnosticSummary, otherwise: str) -> Reading:
    reason = otherwise if summary.fit.has_errors else summary.fit.inference.why_undefined
    return Reading(name, "undefined", f"It is undefined because {reason}.")


def _vif(summary: DiagnosticSummary) -> Reading:
    name = "Largest VIF"
    if not summary.vif:
        return Reading(name, "undefined", "The model has no attributes.")
    value = format_statistic(float(np.max(list(summary.vif.values()))), 4)
    if high := [term for term, factor in summary.vif.items() if not factor <= HIGH_VIF]:
        explanation = (
            f"Other terms largely explain {quote_list(high)}, so the coefficients are unsure."
        )
        return Reading(name, value, explanation + " Predictions need not suffer.", True)
    return Reading(name, value, "No term is close to a combination of the others.")


def _conditioning(summary: DiagnosticSummary) -> Reading:
    scaled = summary.scaled_condition_number
    value = format_statistic(summary.condition_number, 4)
    value += f" (columns scaled: {format_statistic(scaled, 4)})"
    if scaled <= HIGH_CONDITION or not summary.vif:
        return Reading(
            "Condition number", value, "Small changes in the data move the coefficients little."
        )
    explanation = (
        "Some terms nearly follow from the others or from the intercept, so small changes in the "
        "data can move the coefficients a lot."
    )
    return Reading("Condition number", value, explanation, True)


def _low_power_remark(summary: DiagnosticSummary) -> str:
    return " With so few rows the test could miss much." if len(summary.fit.rows) < FEW_ROWS else ""


def _normality(summary: DiagnosticSummary) -> Reading:
    name, test = "Jarque-Bera", summary.jarque_bera
    if math.isnan(test.p):
        return _undefined(name, summary, "the residuals are all equal")
    if test.p >= LEVEL:
        return Reading(
            name,
            _test_text(test),
            "The residuals could well be normal." + _low_power_remark(summary),
        )
    explanation = (
        f"The residuals are not normal (skewness {summary.skewness:.2f} and kurtosis "
        f"{summary.kurtosis:.2f}, against 0 and 3), so prediction intervals are doubtful."
    )
    return Reading(name, _test_text(test), explanation, True)


def _heteroscedasticity(summary: DiagnosticSummary) -> Reading:
    name, test = "Breusch-Pagan", summary.breusch_pagan
    if math.isnan(test.p):
        return _undefined(name, summary, "no term varies, or the residuals are all of one size")
    if test.p >= LEVEL:
        return Reading(
            name, _test_text(test), "The residuals' spread looks even." + _low_power_remark(summary)
        )
    explanation = (
        "The residuals' spread changes with the attributes, which misleads the usual errors."
    )
    if summary.inference.robust:
        explanation += " The table's errors allow for that."
    elif NOT_LEAST_SQUARES not in summary.fit.inference.caveats:
        explanation += " --robust allows for that."
    return Reading(name, _test_text(test), explanation, True)


def _overdispersion(summary: DiagnosticSummary) -> Reading:
    name, test = "Dispersion", summary.overdispersion
    if math.isnan(test.p):
        return _undefined(name, summary, "there are no residuals")
    if test.p >= LEVEL:
        return Reading(name, _test_text(test), "The counts vary no more than Poisson counts do.")
    is_classical = summary.fit.inference.errors.kind == "classical"
    errors = "So classical errors are too small." if is_classical else "The errors allow for that."
    explanation = f"The counts vary more than Poisson counts do. {errors}"
    return Reading(name, _test_text(test), explanation, is_classical)


def _calibration(summary: DiagnosticSummary) -> Reading:
    name, test = "Hosmer-Lemeshow", summary.hosmer_lemeshow
    if math.isnan(test.p):
        return _undefined(name, summary, "the model gives too few distinct probabilities")
    if test.p >= LEVEL:
        explanation = "The probabilities agree with the classes." + _low_power_remark(summary)
        return Reading(name, _test_text(test), explanation)
    explanation = "The probabilities are too high or too low in places, so a term may be missing."
    return Reading(name, _test_text(test), explanation, True)


def _autocorrelation(summary: DiagnosticSummary) -> Reading:
    name, statistic, errors = "Durbin-Watson", summary.durbin_watson, summary.fit.inference.errors
    if math.isnan(statistic):
        return _undefined(name, summary, "there is no series of residuals")
    is_timed = errors.role == Role.TIME
    residuals = "Residuals at neighbouring times" if is_timed else "Neighbouring rows' residuals"
    if summary.series_length < len(summary.fit.rows):
        residuals = f"Taken together for each of the {summary.series_length:,} times, residuals"
        pooled = " If the same subjects recur, --group allows for what this cannot see."
    else:
        pooled = ""
    # For independent residuals it is near 2, with a deviation of about 2/√n.
    if abs(statistic - 2) <= max(4 / math.sqrt(summary.series_length), 0.1):
        explanation = f"{residuals} look unrelated." + (pooled or _low_power_remark(summary))
        return Reading(name, format_statistic(statistic, 4), explanation)
    meaning = "If the rows are in order of time, give --time; if sorted, a term may be missing."
    if errors.allows_dependence:
        meaning = f"The table's errors are {errors}."
    elif is_timed:
        meaning = "That misleads the usual errors."
    explanation = f"{residuals} {'are alike' if statistic < 2 else 'alternate'}. {meaning}"
    return Reading(name, format_statistic(statistic, 4), explanation, True)


def _influence(summary: DiagnosticSummary) -> Reading:
    name = "Largest Cook's distance"
    if not summary.influential:
        return _undefined(name, summary, "the model has no coefficient that a row could move")
    value = format_statistic(summary.influential[0].cooks_distance, 4)
    if rows := [str(row.row) for row in summary.influential if not row.cooks_distance <= HIGH_COOK]:
        subject = f"Row {rows[0]} moves" if len(rows) == 1 else f"Rows {', '.join(rows)} each move"
        return Reading(name, value, f"{subject} the fit markedly; check the data there.", True)
    if summary.leverage_one_rows:
        return Reading(name, value, "No row of leverage below 1 moves the fit much.")
    return Reading(name, value, "No single row moves the fit much.")


def _leverage_one(summary: DiagnosticSummary) -> Reading:
    rows = summary.leverage_one_rows
    named = ", ".join(map(str, rows[:ROWS_NAMED]))
    if len(rows) > ROWS_NAMED:
        named += f" and {len(rows) - ROWS_NAMED} more"
    subject = f"Row {named} decides" if len(rows) == 1 else f"Rows {named} each decide"
    explanation = (
        f"{subject} a coefficient alone, as the only row with some label does. The fit passes "
        "through such a row, so it has no Cook's distance."
    )
    return Reading("Rows of leverage 1", str(len(rows)), explanation, True)


def _leave_one_out(summary: DiagnosticSummary) -> Reading:
    name, error, fit = "Leave-one-out RMSE", summary.leave_one_out_rmse, summary.fit
    if math.isnan(error):
        explanation = "It is undefined because a row decides a coefficient all alone."
        others = ~fit.has_leverage_one
        if fit.has_errors and others.any():
            error = root_mean_square(fit.left_out_residuals[others], fit.weights[others])
            rest = pluralize(int(others.sum()), "other row")
            explanation += f" Over the {rest} it is {format_statistic(error)}."
        return Reading(name, "undefined", explanation)
    if not fit.has_errors:
        return Reading(name, "0", "Each row follows exactly from the others.")
    training = root_mean_square(fit.residuals, fit.weights)
    error_in = f"error in {fit.view.data.target.name}" if fit.view.inverses else "error"
    explanation = (
        f"Expect this {error_in} on new rows: {error / training:.2f} times that on the training "
        "rows."
    )
    if summary.inference.caveats:
        explanation += (
            " It takes the model's terms as given, so cross-validation is the fairer estimate."
        )
    return Reading(name, format_statistic(error), explanation, error > 1.25 * training)
