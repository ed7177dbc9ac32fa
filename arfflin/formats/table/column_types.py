"""Deciding what a column is, from all of its cells and never from their order.

Where the cells leave doubt, the user is asked.
"""

import unicodedata

import numpy as np

from arfflin.common.arrays import Floats, distinct
from arfflin.common.errors import quote, quote_list
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.spelling import Spelling
from arfflin.formats.table.cells import ISO_DATE, WHOLE, Texts, among, chosen, matches
from arfflin.formats.table.column import FEW_VALUES, Column, ColumnType, Context, TextsNeededError
from arfflin.formats.table.date_column import holds_dates, read_dates
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.missing import BLANK, MAY_MEAN_MISSING, PUNCTUATION
from arfflin.formats.table.number_column import read_numbers
from arfflin.formats.table.numbers import MANY_CODES, are_codes, fragile_digits

MANY_WORDS = 10
MANY_LABELS = 1000
_LETTERED_CODE = r"[0-9]+[A-Da-d]|[A-Za-z][0-9]+|[0-9]{5,}[A-Za-z]{1,2}"
_EXTENDED_CODE = r"[0-9]{5,}-[0-9]{1,4}"
"""As in a postcode. It is neither a slip of the hand, nor a range, whose end would be larger."""


def column_type(column: Column, context: Context) -> ColumnType:
    """Return the type that is wanted of a column, or else the one that its cells suggest."""
    wanted, forms = column.wanted, column.tally.forms
    kind = wanted.kind if wanted else _inferred_kind(column, context)
    fitting = {Kind.NUMERIC: {WHOLE, ".", ","}, Kind.DATE: {ISO_DATE}}.get(kind, set())
    if not forms <= fitting:
        raise TextsNeededError
    if kind is Kind.NUMERIC:
        return read_numbers(column, context)
    if kind is Kind.DATE:
        return read_dates(column, context)
    if kind is Kind.NOMINAL:
        return _read_labels(column, context)
    # Text that is only passed through keeps an NA, unlike text that the user asks for.
    asked = tuple(sorted(context.marks.among_text)) if context.options.string else ()
    attribute = Attribute(column.name, Kind.STRING, spelling=Spelling(missing=asked))
    return ColumnType(attribute, dict.fromkeys(asked or (*BLANK, *context.options.missing), np.nan))


def _inferred_kind(column: Column, context: Context) -> Kind:
    tally, given = column.tally, column.given
    if holds_dates(column, context):
        return Kind.DATE
    if not given:
        has_labels = not tally.parsed_count and not context.marks.among_text >= set(column.texts)
        return Kind.NOMINAL if has_labels else Kind.NUMERIC
    if tally.forms <= {WHOLE} and (fragile := fragile_digits(given)):
        if tally.forms:
            raise TextsNeededError
        numbers = chosen(column.texts, column.is_number)
        if 2 * len(numbers) > len(given) and are_codes(numbers):
            example = f"codes such as {quote(fragile[0])}"
            column.tell(context, f"has {example}, so it is read as labels; see --numeric")
            return Kind.NOMINAL
    return Kind.NOMINAL if _are_labels(column, context) else Kind.NUMERIC


def _are_labels(column: Column, context: Context) -> bool:
    """Tell whether a column is labels, and not numbers or times with any strays among them."""
    if column.holds_times:
        is_value, read = ~np.isnan(column.seconds), column.seconds
    else:
        is_value, read = column.is_number, np.fmin(*column.numbers.by_mark.values())
    if not (words := chosen(column.texts, column.is_given & ~is_value)):
        return False
    values = distinct(np.r_[read[is_value], column.tally.sample])
    if not len(values):
        return True
    are_stars = len(words) > 1 and len(values) == 1 and matches(words, PUNCTUATION).all()
    if matches(words, MAY_MEAN_MISSING).all() and not are_stars:
        return False
    are_many = len(words) >= len(values) or (
        len(words) >= MANY_WORDS and 10 * len(words) > len(values)
    )
    are_strays = len(values) > FEW_VALUES and column.is_nearly_all(is_value)
    if not (_are_categories(values, words) or (are_many and not are_strays)):
        return False  # More numbers, among the parsed cells, could not change that.
    if column.tally.forms:
        raise TextsNeededError
    column.tell(context, f"has numbers and words ({quote_list(words, 3)}), so it is read as labels")
    return True


def _are_categories(values: Floats, words: list[str]) -> bool:
    """Tell whether sorted, distinct `values` only name things, as the `words` among them do."""
    if (np.floor(values) != values).any():
        return False
    is_run = values[0] in (0, 1) and values[-1] - values[0] < len(values) <= 3 * FEW_VALUES
    if len(values) <= FEW_VALUES or is_run:
        return True
    lettered, extended = (matches(words, code).sum() for code in (_LETTERED_CODE, _EXTENDED_CODE))
    could_be_slips = len(values) >= MANY_LABELS and lettered < MANY_CODES and not extended
    return bool(2 * (lettered + extended) > len(words) and not could_be_slips)


def _read_labels(column: Column, context: Context) -> ColumnType:
    """Each distinct text that is not missing is a label. A label of the training data stays one."""
    trained, texts = column.wanted.labels if column.wanted else (), column.texts
    are_numbers = (
        bool(column.given)
        and matches(column.given[:1], r"[-+.\d].*")[0]
        and bool(column.is_number.sum() == len(column.given))
    )
    marks = (context.marks.among_values if are_numbers else context.marks.among_text) - set(trained)
    if are_numbers:  # pandas writes the code 1 as 1.0 once a column has a missing value.
        is_whole = matches(texts, r"-?[0-9]+\.0+").tolist()
        texts = [
            text.partition(".")[0] if whole else text
            for text, whole in zip(texts, is_whole, strict=True)
        ]
    is_label = ~among(texts, marks)
    labels = Texts.of(_normalized(chosen(texts, is_label)))
    values = np.full(len(texts), np.nan)
    values[is_label] = labels.codes
    found = chosen(texts, ~is_label)
    if words := sorted(set(found) - {*BLANK, *context.options.missing}):
        context.missing_words.setdefault(words[0], []).append(column.name)
    spelling = Spelling(missing_mark=found[0] if len(found) == 1 and words else None)
    return column.typed(
        Attribute(column.name, Kind.NOMINAL, tuple(labels.distinct), spelling=spelling), values
    )


def _normalized(texts: list[str]) -> list[str]:
    """Return `texts` with composed accents, and without the apostrophes that guard formulas."""
    whole = "".join(texts)
    if whole.isascii() and "'" not in whole:
        return texts
    return [unicodedata.normalize("NFC", restored(text)) for text in texts]
