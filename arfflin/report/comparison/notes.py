"""The footnotes of a table of models."""

from collections.abc import Iterator

from arfflin.common.errors import pluralize, quote_list
from arfflin.diagnostics.compared import ComparedModel
from arfflin.diagnostics.nested_tests import other_data
from arfflin.report.comparison.table import STARS, ModelTable, is_named

LEGEND = "Standard errors are in brackets. " + ", ".join(f"{s} p < {p}" for s, p in STARS.items())


def footnotes(table: ModelTable) -> list[str]:
    """Return what a reader of the table must know. Models with the same note share it."""
    owners: dict[str, list[str]] = {}
    for model in table.models:
        for text in _own_notes(model, table):
            owners.setdefault(text, []).append(model.name)
    has_errors = any("errors" in model.statistics for model in table.models)
    notes = [LEGEND] if has_errors else []
    for text, names in owners.items():
        is_common = len(names) == len(table.models)
        notes.append(text[0].upper() + text[1:] if is_common else f"{', '.join(names)}: {text}")
    for test in table.tests:
        if test.caveats:
            pair = f"{test.second} against {test.first}"
            notes.append(f"The test of {pair} is approximate: {'; '.join(test.caveats)}")
    return [f"{text}." for text in [*notes, *_criteria_notes(table)]]


def missing_tests(table: ModelTable) -> list[str]:
    """Return the cause and the remedy for each pair without a test. They are for the author."""
    untested = (test for test in table.tests if test.reason)
    return [f"No test of {test.second} against {test.first}: {test.reason}." for test in untested]


def _own_notes(model: ComparedModel, table: ModelTable) -> Iterator[str]:
    terms, history = {term for _, term in model.coefficients}, model.model.training_history
    if omitted := [p for p in table.omit if any(is_named(term, p) for term in terms)]:
        yield f"estimated but not shown: {', '.join(omitted)}"
    if dates := sorted(model.dates & terms):
        yield f"the slope of {quote_list(dates)} is per day"
    if history.left_out:
        yield f"left out {pluralize(history.left_out, 'row')} lacking {quote_list(history.lacking)}"
    if model.significance is None:
        yield "there are estimates only, without standard errors"
        return
    inference = model.significance.inference
    if inference.why_undefined:
        yield f"there are no tests, because {inference.why_undefined}"
        return
    if inference.errors.kind != "classical":
        yield f"standard errors are {inference.errors}"
    if cause := model.significance.undefined_because:
        yield f"some tests are undefined, because {cause}"
    if inference.all_caveats:
        yield f"errors and stars are approximate: {'; '.join(inference.all_caveats)}"
    if not inference.has_intercept and not inference.family:
        yield "without an intercept, R² is measured about 0"


def _criteria_notes(table: ModelTable) -> Iterator[str]:
    """Yield a warning if the likelihoods are not all of the same observations."""
    groups: list[list[ComparedModel]] = []
    for model in (model for model in table.models if model.significance):
        if alike := [group for group in groups if _share_a_scale(group[0], model)]:
            alike[0].append(model)
        else:
            groups.append([model])
    if len(groups) > 1:
        names = "; ".join(", ".join(model.name for model in group) for group in groups)
        yield (
            "Log-likelihood, AIC and BIC cannot be compared across these sets of models, "
            f"whose rows, weights or responses differ: {names}"
        )


def _share_a_scale(first: ComparedModel, second: ComparedModel) -> bool:
    """The likelihood of counts is a probability, which cannot be set against a density."""
    are_counts = {model.statistics.get("family") == "poisson" for model in (first, second)}
    return len(are_counts) == 1 and not other_data(first, second)
