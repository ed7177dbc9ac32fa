"""Deciding what a column is. Where its cells leave doubt, the user is asked, not guessed for."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Flags, Floats
from arfflin.common.errors import DataError, counted, listed, note, shown
from arfflin.common.text import shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.date_pattern import DatePattern, repaired
from arfflin.formats.options import ReadOptions
from arfflin.formats.table import foot
from arfflin.formats.table.cells import Strings, Texts, among, matches
from arfflin.formats.table.dates import ORDERS, order_of
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.numbers import CURRENCIES, MEANS_MISSING, is_known_unit, not_available
from arfflin.formats.table.tally import Tally

FEW_CODES = 12
MANY_WORDS = 10


@dataclass(frozen=True)
class ColumnType:
    """A column's attribute, and the number that stands for each of its texts.

    Free text is not listed here, apart from the marks of a missing cell.
    """

    attribute: Attribute
    texts: Strings
    values: Floats

    @cached_property
    def _lookup(self) -> dict[str, float]:
        return dict(zip(self.texts.tolist(), self.values.tolist(), strict=True))

    def read_strings(self, column: Texts) -> tuple[Floats, list[str]]:
        """Each cell's place among the block's own texts, and those."""
        places = np.where(
            among(column.distinct, self.texts), np.nan, np.arange(len(column.distinct))
        )
        return places[column.codes], list(map(restored, column.distinct))

    def read(self, column: Texts | Floats) -> Floats:
        if not isinstance(column, Texts):
            return column
        distinct = column.distinct
        return np.fromiter(map(self._lookup.__getitem__, distinct), float, len(distinct))[
            column.codes
        ]


@dataclass(frozen=True)
class Customs:
    """What the table as a whole shows of how it writes numbers and dates."""

    mark: str | None
    order: str | None
    delimiter: str

    @classmethod
    def of(cls, tallies: list[Tally], delimiter: str) -> "Customs":
        marks, orders = set(), set()
        for tally in tallies:
            numbers = tally.numbers
            if tally.parsed_count or numbers.is_number.sum() > len(tally.texts) / 2:
                marks |= {mark for mark in ".," if numbers.only_with(mark).any()}
            elif tally.dates.is_date.any() and len(likely := tally.dates.likely_orders()) == 1:
                orders |= set(likely) - {"ymd"} if tally.dates.separator == "/" else set()
        mark = marks.pop() if len(marks) == 1 else None
        return cls(mark, orders.pop() if len(orders) == 1 else None, delimiter)


@dataclass(frozen=True)
class Column:
    name: str
    tally: Tally
    options: ReadOptions
    customs: Customs
    file: str

    @cached_property
    def _is_missing(self) -> Flags:
        return among(self.tally.texts, ["", "?", *self.options.missing])

    @cached_property
    def _is_given(self) -> Flags:
        """The cells that a column of numbers or dates would have to read."""
        return ~self._is_missing & ~not_available(self.tally.texts)

    def typed(self, wanted: Attribute | None) -> ColumnType:
        """As `wanted`, from the user or the training data, or else as the cells suggest."""
        kind = wanted.kind if wanted else self._inferred_kind()
        if kind is Kind.NUMERIC:
            return ColumnType(Attribute(self.name), self.tally.texts, self._numbers())
        if kind is Kind.DATE:
            return self._dates(wanted.date_format if wanted else None)
        if kind is Kind.NOMINAL:
            if wanted is None or wanted.labels:
                self._look_for_stray_rows(wanted.labels if wanted else ())
            return self._labels(wanted.labels if wanted else ())
        marks = np.array(["", "?", *self.options.missing], dtype=object)
        return ColumnType(Attribute(self.name, Kind.STRING), marks, np.full(len(marks), np.nan))

    def _fault(self, cells: Flags, cause: str) -> DataError:
        """An error at the first of `cells`, whose text takes the place of {cell} in `cause`."""
        text, line = self.tally.first(cells)
        return DataError(cause.replace("{cell}", shown(text)), self.file, line, self.name)

    def _inferred_kind(self) -> Kind:
        tally = self.tally
        words = self._is_given & ~self._is_number
        if tally.parsed_count or not words.any():
            return Kind.DATE if self._fits_date_format() else Kind.NUMERIC
        dates = self._is_given & tally.dates.is_date
        has_long_years = matches(tally.texts[dates], r".*[0-9]{4}.*").any()
        is_mostly_dates = has_long_years and tally.rows(dates) > tally.rows(self._is_given) / 2
        are_versions = (
            not has_long_years and matches(tally.texts[dates], r"[0-9]\..*|.*\.[0-9]\..*").any()
        )
        are_all_dates = not (self._is_given & ~dates).any() and not are_versions
        if is_mostly_dates or are_all_dates or self._fits_date_format():
            return Kind.DATE
        numbers = self._is_given & self._is_number
        if not numbers.any() or (
            tally.rows(words) > tally.rows(numbers) and words.sum() > numbers.sum()
        ):
            return Kind.NOMINAL
        if not self._is_mixture_of_labels(numbers, words):
            return Kind.NUMERIC
        note(
            f"{self.file}: {shown(self.name)} has numbers and words "
            f"({listed(tally.texts[words].tolist(), 3)}), so it is read as labels"
        )
        return Kind.NOMINAL

    def _fits_date_format(self) -> bool:
        if not (self.options.date_format and self._is_given.any()) or self.options.date:
            return False
        pattern = DatePattern(repaired(self.options.date_format))
        return not np.isnan(pattern.parse(self.tally.texts[self._is_given].tolist())).any()

    @cached_property
    def _is_number(self) -> Flags:
        """A word after a number is its unit if we know it, or if every cell has the same."""
        numbers = self.tally.numbers
        units = numbers.units[self._is_given & numbers.is_number]
        if len(units) > max(1, 0.9 * self._is_given.sum()) and (units == units[0]).all():
            return numbers.is_number
        return numbers.is_number & ((numbers.units == "") | is_known_unit(numbers.units))

    def _is_mixture_of_labels(self, numbers: Flags, words: Flags) -> bool:
        """Codes such as 2, 3, 4, more; or identifiers, some of which happen to be all digits."""
        tally = self.tally
        are_whole = matches(tally.texts[numbers], "-?[0-9]+").all()
        if not are_whole or matches(tally.texts[words], MEANS_MISSING).all():
            return False
        are_codes = numbers.sum() <= FEW_CODES and (
            (tally.counts[words] > 1).all() or tally.rows(words) >= tally.rows(numbers)
        )
        return bool(are_codes) or bool(
            words.sum() >= MANY_WORDS and tally.rows(words) > tally.rows(numbers) / 10
        )

    def _numbers(self) -> Floats:
        values = np.where(self._is_number, self.tally.numbers.by_mark[self._decimal_mark()], np.nan)
        if (strays := self._is_given & np.isnan(values)).any():
            raise self._fault(
                strays,
                "{cell} is not a number like the others; correct it, or give --missing {cell} "
                f"if it means missing, or --nominal {shown(self.name)} to read labels",
            )
        self._check_units(values)
        return np.where(self._is_given, values, np.nan)

    def _decimal_mark(self) -> str:
        numbers, tally = self.tally.numbers, self.tally
        if self.options.decimal:
            return self.options.decimal
        evidence = {mark: tally.rows(self._is_given & numbers.only_with(mark)) for mark in ".,"}
        if any(evidence.values()):
            return max(evidence, key=evidence.__getitem__)
        unsure = self._is_given & numbers.is_ambiguous
        if not unsure.any():
            return "."
        if mark := self.customs.mark or self._mark_by_habit(unsure):
            return mark
        raise self._fault(
            unsure, "{cell} could have decimals or thousands; give --decimal . or --decimal ,"
        )

    def _mark_by_habit(self, unsure: Flags) -> str | None:
        """For a column whose every mark is followed by exactly three digits."""
        texts, delimiter = self.tally.texts, self.customs.delimiter
        whole = np.abs(self.tally.numbers.by_mark["."][self._is_given & ~unsure])
        if matches(texts[unsure], ".*[$£¥].*").all():
            return "."
        if not matches(texts[unsure], "[^,]*").all():
            return "." if delimiter == "," and (whole >= 100).any() else None
        # Beside 256, 16.000 is likely to be a larger number and not a smaller one.
        largest = np.abs(self.tally.numbers.by_mark["."][unsure]).max()
        is_suspect = (whole > max(largest, 99)).any() and matches(texts[unsure], r".*0\D*").any()
        return None if delimiter == ";" or is_suspect else "."

    def _check_units(self, values: Floats) -> None:
        units = self.tally.numbers.units
        counts = self._is_given & (values != 0)
        if not (marked := counts & (units != "")).any():
            return
        unit = units[marked][0]
        may_be_bare = matches([unit], CURRENCIES)[0]
        others = counts & (units != unit) & (marked | (not may_be_bare))
        if others.any() or (self.tally.parsed_count and not may_be_bare):
            odd = marked if self.tally.rows(others) >= self.tally.rows(marked & ~others) else others
            raise self._fault(
                odd & ~others if odd is marked else odd,
                "{cell} is not in the same unit as the other cells; write them all alike, "
                f"or give --nominal {shown(self.name)} to read labels",
            )
        example = self.tally.first(marked)[0]
        note(
            f"{self.file}: {shown(self.name)} is read without its unit, "
            f"so {shown(example)} is {shortest(values[marked][0])}"
        )

    def _dates(self, trained_pattern: str | None) -> ColumnType:
        texts, given = self.tally.texts, self._is_given
        pattern = repaired(self.options.date_format or "") or trained_pattern
        moments = DatePattern(pattern).parse(texts.tolist()) if pattern else None
        if self.options.date_order or moments is None or np.isnan(moments[given]).any():
            order = self._date_order(order_of(pattern or ""))
            guessed = self.tally.dates.by_order[order]
            if moments is None or np.isnan(guessed).sum() <= np.isnan(moments).sum():
                moments, pattern = guessed, self.tally.dates.pattern(order, guessed)
        if (strays := given & np.isnan(moments)).any():
            raise self._fault(
                strays,
                "{cell} is not a real date like the others; correct it, or give --missing {cell}, "
                f"--date-format, or --nominal {shown(self.name)} to read labels",
            )
        attribute = Attribute(self.name, Kind.DATE, date_format=pattern)
        return ColumnType(attribute, texts, np.where(given, moments, np.nan))

    def _date_order(self, trained_order: str) -> str:
        dates = self.tally.dates
        likely, asked = dates.likely_orders(), self.options.date_order
        if asked and not np.isnan(dates.by_order[asked]).all():
            return asked
        if len(likely) == 1:
            self._note_short_years(likely[0])
            return likely[0]
        for known in (trained_order.replace("ymd", ""), self.customs.order):
            if known in likely:
                return str(known)
        readings = [dates.by_order[order] for order in ORDERS if order in likely]
        raise self._fault(
            dates.is_date & (readings[0] != readings[-1])
            | dates.is_date & (readings[0] != readings[1]),
            "{cell} could be day-first or month-first; give "
            + " or ".join(f"--date-order {order}" for order in likely),
        )

    def _note_short_years(self, order: str) -> None:
        """24/01/05 could also start with its year, which few who use slashes do."""
        moments, other = (self.tally.dates.by_order[name] for name in (order, "ymd"))
        known = ~np.isnan(moments)
        if order != "ymd" and known.any() and not np.isnan(other[known]).any():
            day = DatePattern("yyyy-MM-dd").format(moments[known][:1])[0]
            example = shown(self.tally.first(known)[0])
            note(f"{self.file}: {example} is read as {day}; --date-order ymd puts the year first")

    def _labels(self, trained: tuple[str, ...]) -> ColumnType:
        texts = self.tally.texts
        missing = self._is_missing
        if self._is_given.any() and not (self._is_given & ~self.tally.numbers.is_number).any():
            # Among numeric codes, NA is no label.
            missing = missing | (~self._is_given & ~among(texts, trained))
            texts = _same_codes_alike(texts, self.tally.numbers.by_mark["."])
        spelt = [unicodedata.normalize("NFC", restored(text)) for text in texts[~missing]]
        labels = Texts.of(spelt)
        values = np.full(len(texts), np.nan)
        values[~missing] = labels.codes
        attribute = replace(Attribute(self.name, Kind.NOMINAL), labels=tuple(labels.distinct))
        return ColumnType(attribute, self.tally.texts, values)

    def _look_for_stray_rows(self, trained: tuple[str, ...]) -> None:
        """Comments and subtotals that have as many cells as the data has."""
        tally = self.tally
        is_new = ~among(tally.texts, trained)
        comments = is_new & matches(tally.texts, "# .* .*|# [a-z]{3,}")
        if 0 < tally.rows(comments) <= comments.sum() <= tally.counts.sum() / 3:
            line = tally.first(comments)[1]
            remedy = f"give --skip-lines {line}, or --nominal {shown(self.name)} if it is data"
            raise self._fault(comments, "{cell} looks like a comment; " + remedy)
        groups = matches(tally.texts, ".+ Total") & (tally.counts == 1)
        found = is_new & (matches(tally.texts, foot.TOTAL) | groups)
        if self.options.keep_totals or not found.any():
            return
        label, line = tally.first(found)
        if (rows := tally.rows(found)) == found.sum() or "sub" in label.lower():
            raise foot.unsure_total(label, line, self.file)
        note(
            f"{self.file}: {counted(rows, 'row')} with {shown(label)} in {shown(self.name)} count "
            "as data; leave totals out with --skip-lines"
        )


def _same_codes_alike(texts: Strings, values: Floats) -> Strings:
    """pandas writes the code 1 as 1.0 once a column has a gap."""
    is_whole = matches(texts, r"-?[0-9]+\.0+")
    respelt = texts.copy()
    respelt[is_whole] = [shortest(value) for value in values[is_whole]]
    return respelt
