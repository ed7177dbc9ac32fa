"""Numbers as Weka prints them, and text made safe for a terminal."""

import math
import re
from collections.abc import Container, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask

_EXACT = Context(prec=1200, rounding=ROUND_HALF_UP)
_EXACT_POWER = 22
"""The greatest power of ten that a float holds exactly."""
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def format_number(value: float, decimals: int = 4, width: int = 0) -> str:
    """Return `value` rounded half up, without trailing zeros.

    With a `width`, the text is padded so that decimal points line up.
    """
    text = _round_half_up(float(value), decimals)
    whole, point, fraction = text.partition(".")
    whole_width = width - decimals - 1 if decimals else width
    if len(whole) > whole_width:
        return text
    return (whole.rjust(whole_width) + point + fraction).ljust(width)


def scaled_integers(values: Floats, decimals: int) -> tuple[Integers, Mask]:
    """Return the sizes of `values` (rows,) in units of the last decimal, and which are sure.

    Those are rounded as in `format_number`, and the others are 0.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = np.abs(values) * 10.0 ** min(decimals, _EXACT_POWER)
        rounded = np.rint(scaled)
        # A product never crosses a tie, but may land on one. Then only exact arithmetic will do.
        is_sure = (scaled < 1e15) & (np.abs(scaled - rounded) != 0.5) & (decimals <= _EXACT_POWER)
    rounded[~is_sure] = 0
    return rounded.astype(np.int64), is_sure


def round_numbers(values: Floats, decimals: int) -> Floats:
    """Return the numbers that `format_number` writes for `values`, of shape (rows,)."""
    scaled, is_sure = scaled_integers(values, decimals)
    rounded = np.where(is_sure, np.copysign(scaled / 10.0**decimals, values), values)
    unsure = np.flatnonzero(~is_sure)
    unsure = unsure[values[unsure] > np.floor(values[unsure])]
    distinct, codes = np.unique(values[unsure], return_inverse=True)
    rounded[unsure] = np.array([float(format_number(value, decimals)) for value in distinct])[codes]
    return rounded


def _round_half_up(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return full_precision(value)
    number = Decimal(repr(value))
    if -int(number.as_tuple().exponent) > decimals:
        number = Decimal(value).quantize(Decimal(1).scaleb(-decimals), context=_EXACT)
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def full_precision(value: float) -> str:
    """Return the shortest text that reads back as `value`, in Java's style: 971.0, 1.0E-8."""
    value = float(value)
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    mantissa, exponent = f"{Decimal(repr(value)).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def escape_controls(text: str) -> str:
    """Return `text` with escapes for the control characters that a terminal would obey."""
    if _is_plain(text):
        return text
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def escape_json_controls(text: str) -> str:
    """Return equivalent JSON in which terminal control characters are escaped."""
    return text if _is_plain(text) else _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _is_plain(text: str) -> bool:
    """Tell whether a long text is ASCII without controls, far sooner than a search would."""
    if len(text) < 10_000 or not text.isascii():
        return False
    codes = np.frombuffer(text.encode(), np.uint8)
    is_space = codes - np.uint8(ord("\t")) <= ord("\n") - ord("\t")
    return "\x7f" not in text and np.count_nonzero(codes < ord(" ")) == np.count_nonzero(is_space)


def format_shortest(value: float) -> str:
    """Return the shortest text that reads back as `value`, such as 971 or 1e-08."""
    return repr(float(value)).removesuffix(".0")


def format_table(rows: Sequence[Sequence[str]], left: Container[int] = (0,), gap: int = 2) -> str:
    """Return rows of texts as a table with `gap` spaces between its columns.

    Columns are aligned right, except those whose indices are in `left`.
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        (" " * gap)
        .join(
            cell.ljust(width) if index in left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        .rstrip()
        for row in rows
    )


def format_statistic(value: float, digits: int = 6) -> str:
    """Return `value` to `digits` significant digits, or "undefined" if it is not finite."""
    if not math.isfinite(value):
        return "undefined"
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"


def format_p_value(p: float, equals: str = "") -> str:
    """Return a p-value to three digits after the prefix `equals`, or "< 1e-15"."""
    return "< 1e-15" if p < 1e-15 else equals + format_statistic(p, 3)


def shorten(text: str, width: int) -> str:
    """Return `text` cut to `width` in the middle, since similar names often differ at the end."""
    end = width // 3
    return text if len(text) <= width else text[: width - end - 1] + "…" + text[len(text) - end :]
