"""Notes on data and results that a user could easily misread."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.departures import AS_WEKA_HINT
from arfflin.common.errors import pluralize, quote, quote_list
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.component import nested
from arfflin.core.incomplete import incomplete_notes
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.data.attribute import Attribute, Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.evaluation.result import Evaluation

SENTENCE_WORDS = 5
SAMPLE_ROWS = 2000
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|key|index|idx|serial|no|nr|number)\W?|id[\W_].*)|.*[a-z]I[dD]|I[dD][A-Z].*"
)
_TIME_NAME = re.compile(r"(?i)t|x|.*(?:time|year|month|week|day|hour|age|period|step).*")
_TESTS = {
    "cross_validation": "under cross-validation",
    "split": "on the test split",
    "test": "on the test set",
}


def weight_notes(learner: Learner, data: Dataset) -> list[str]:
    name, notes = type(learner).__name__, []
    if data.is_weighted and not learner.uses("weights"):
        notes.append(
            f"the rows have weights, which {name} does not declare that it uses; "
            "the figures are weighted, but the model may not be"
        )
    if any(a.weight != 1 for a in data.predictors) and not learner.uses("attribute weights"):
        notes.append(f"attribute weights have no meaning for {name}, and are ignored")
    return notes


def group_notes(rows: Rows) -> list[str]:
    """Return a note if some rows lack their group."""
    known = rows.dependence
    if not known or known.is_time or not (count := int(np.isnan(known.values).sum())):
        return []
    lacking = f"the group is missing in {pluralize(count, 'row')}, which count as one group"
    return [f"{lacking}; --where {quote(f'{known.name}!=?')} leaves them out"]


def caveats(learner: Learner) -> list[str]:
    """Return the caveat of `learner` and of each learner inside it, once."""
    return list(dict.fromkeys(filter(None, (getattr(p, "caveat", "") for p in nested(learner)))))


def split_notes(percent: float | None) -> list[str]:
    if percent is None or percent >= 1:
        return []
    return [f"the split is a percentage, so only {percent:g}% of the rows are trained on"]


def departure_notes(
    reasons: Iterable[str], told: Sequence[str] = (), prefix: str = ""
) -> list[str]:
    """A note for each departure from Weka's answer that the notes in `told` do not cover."""
    untold = [reason for reason in sorted(reasons) if not any(reason in note for note in told)]
    return [f"{prefix}{reason}; {AS_WEKA_HINT}" for reason in untold]


def text_notes(data: Dataset, left_out: Container[str]) -> list[str]:
    """A note on a column of whole sentences that was left out as an identifier."""
    for attribute in data.predictors:
        if attribute.name in left_out and not attribute.children:
            texts = categories(attribute, data.pools)[:100]
            if sum(text.count(" ") for text in texts) > SENTENCE_WORDS * len(texts):
                remedy = "put the learner behind FilteredClassifier -F StringToWordVector"
                return [f"{quote(attribute.name)} holds text; to learn from its words, {remedy}"]
    return []


def identifier_notes(data: Dataset, texts: Container[str] = ()) -> list[str]:
    """Notes on the columns that may be identifiers, but were not left out or read as `texts`."""
    sample = data.take(slice(SAMPLE_ROWS))
    names = [
        attribute.name
        for index, attribute in zip(data.predictor_places, data.predictors, strict=True)
        if not data.is_sparse
        and attribute.name not in data.unused
        and attribute.name not in texts
        and _is_identifier(attribute, sample.column(index))
        and _seldom_repeats(data.column(index))  # The first rows alone may differ by chance.
    ]
    if len(names) > 2:
        return [
            f"{quote_list(names, 4)} look like identifiers, as they differ from row to row; "
            "an identifier says nothing about new rows, so give it to --ignore"
        ]
    return [
        f"{name} looks like an identifier, as it differs from row to row; if it is one, it says "
        f"nothing about new rows, so give --ignore {name}"
        for name in map(quote, names)
    ]


def spelling_notes(data: Dataset) -> list[str]:
    """Return one note if labels of a column differ only in case, width or a final full stop."""
    columns = [a for a in data.attributes if a.is_nominal and a.name not in data.unused]
    found = [(a.name, alike) for a in columns if (alike := _alike_labels(a.labels))]
    if not found:
        return []
    (name, alike), others = found[0], [name for name, _ in found[1:]]
    more = f" (likewise in {quote_list(others, 3)})" if others else ""
    return [
        f"{quote_list(alike, 4)} count as different labels of {quote(name)}{more}; "
        "if they mean the same, spell them alike in the file"
    ]


def _alike_labels(labels: Sequence[str]) -> list[str]:
    """Return the first group of `labels` that are spellings of one word, or an empty list."""
    keys = [normalize("NFKC", label).casefold().rstrip(".。") or label for label in labels]
    if len(set(keys)) == len(keys):
        return []
    repeated = next(key for key, count in Counter(keys).items() if count > 1)
    return [label for label, key in zip(labels, keys, strict=True) if key == repeated]


def _is_identifier(attribute: Attribute, column: Floats) -> bool:
    if len(column) and column[0] % 1 > 0:  # Most measurements show themselves at once.
        return False
    values = column[~np.isnan(column)]
    if len(values) < 5 or attribute.kind not in (Kind.NOMINAL, Kind.NUMERIC) or (values % 1).any():
        return False
    if attribute.is_nominal:
        return _seldom_repeats(values)
    steps = np.diff(np.sort(values))
    counts_rows = (steps == 1).all()
    is_long = 1e7 <= values.min() > values.max() / 10 and (values % 10).any()
    values_tell = len(values) >= 20 and not _TIME_NAME.fullmatch(attribute.name)
    is_named_so = _IDENTIFIER_NAME.fullmatch(attribute.name)
    return bool(steps.all() and (is_named_so or (values_tell and (counts_rows or is_long))))


def _seldom_repeats(column: Floats) -> bool:
    values = np.sort(column[~np.isnan(column)])
    return bool((values[1:] > values[:-1]).mean() >= 0.9)


def model_notes(
    learner: Learner, model: Model, data: Dataset, evaluations: Mapping[str, Evaluation]
) -> list[str]:
    """Return the model's own notes, and one if it is no better than ZeroR on held-out rows."""
    with plugin_errors(f"{type(learner).__name__} failed to give its notes"):
        notes = [*model.notes(), *model.training_notes(data, evaluations["training"])]
    notes = incomplete_notes(model.training_history) + notes
    for name in evaluations.keys() & _TESTS.keys():
        if not learner.is_baseline and (evidence := _no_better(evaluations[name])):
            notes.append(f"{_TESTS[name]} the model is no better than ZeroR, {evidence}")
    return notes


def _no_better(evaluation: Evaluation) -> str:
    if evaluation.data.target.is_nominal:
        ours, theirs = evaluation.accuracy, evaluation.baseline_accuracy
        evidence = f"which guesses the most common class: {ours:.1%} correct against {theirs:.1%}"
        return evidence if ours <= theirs + 1e-12 else ""
    relative = evaluation.root_relative_squared_error
    evidence = f"which guesses the mean: its root squared error is {relative:.0%} of ZeroR's"
    return evidence if 1 - 1e-9 <= relative < np.inf else ""
