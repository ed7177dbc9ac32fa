"""The evaluators that score a predictor by its table against a nominal class.

The gain and the gain ratio are Quinlan's (1986), and the chi-squared statistic is Pearson's (1900).
"""

import math

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.options import option
from arfflin.core.register import register
from arfflin.data.dataset import Dataset
from arfflin.numerics.information import x_log_x
from arfflin.selection.base import WEKA_PACKAGE, AttributeEvaluator
from arfflin.selection.tables import (
    SMALL,
    Codes,
    class_tables,
    entropies,
    ratio,
    spread_missing,
    symmetrical_uncertainties,
)


class _TableEvaluator(AttributeEvaluator):
    """Numbers are cut by Fayyad and Irani's method, and missing values are shared out."""

    targets = {"nominal"}
    takes_unlabelled = True
    _title = ""

    missing_separate: bool = option(
        "-M", "Treat a missing value as a separate label.", default=False
    )

    def _tables(self, data: Dataset) -> tuple[Codes, Floats]:
        codes = Codes.of(data, self.as_weka)
        tables = class_tables(codes, data)
        return codes, tables if self.missing_separate else spread_missing(codes, tables)

    def describe(self, data: Dataset) -> str:
        missing = "\tMissing values treated as separate\n" if self.missing_separate else ""
        return f"\t{self._title}\n{missing}"


class _BinarizingEvaluator(_TableEvaluator):
    binarize: bool = option(
        "-B",
        "Binarise numeric attributes, as zero or nonzero, instead of discretising them.",
        default=False,
    )

    def _tables(self, data: Dataset) -> tuple[Codes, Floats]:
        codes = Codes.of(data, self.as_weka, self.binarize)
        tables = class_tables(codes, data)
        return codes, tables if self.missing_separate else spread_missing(codes, tables, True)

    def describe(self, data: Dataset) -> str:
        numbers = "\tNumeric attributes are just binarized\n" if self.binarize else ""
        return super().describe(data) + numbers


@register
class InfoGainAttributeEval(_BinarizingEvaluator):
    """Scores an attribute by its information gain about the class, in bits."""

    weka_name = WEKA_PACKAGE + "InfoGainAttributeEval"
    _title = "Information Gain Ranking Filter"

    def merits(self, data: Dataset) -> Floats:
        codes, tables = self._tables(data)
        rows = tables.cumsum(axis=1)[:, -1:]
        after = -codes.sum_in_order(np.c_[x_log_x(tables), -x_log_x(rows)])
        before, total = entropies(codes, tables)[2], codes.by_column(tables).cumsum(axis=1)[:, -1]
        bits = math.log(2)
        return ratio(before, total * bits) - ratio(after, codes.sum_in_order(rows) * bits)


@register
class GainRatioAttributeEval(_TableEvaluator):
    """Scores an attribute by its information gain divided by its entropy."""

    weka_name = WEKA_PACKAGE + "GainRatioAttributeEval"
    _title = "Gain Ratio feature evaluator"

    def merits(self, data: Dataset) -> Floats:
        gain, own, _ = entropies(*self._tables(data))
        return np.where(own < SMALL, 0, ratio(gain, own))


@register
class SymmetricalUncertAttributeEval(_TableEvaluator):
    """Scores an attribute by its information gain over the mean of its and the class's entropy."""

    weka_name = WEKA_PACKAGE + "SymmetricalUncertAttributeEval"
    _title = "Symmetrical Uncertainty Ranking Filter"

    def merits(self, data: Dataset) -> Floats:
        return symmetrical_uncertainties(*self._tables(data))


@register
class ChiSquaredAttributeEval(_BinarizingEvaluator):
    """Scores an attribute by Pearson's chi-squared statistic against the class."""

    weka_name = WEKA_PACKAGE + "ChiSquaredAttributeEval"
    _title = "Chi-squared Ranking Filter"

    def merits(self, data: Dataset) -> Floats:
        codes, tables = self._tables(data)
        columns = codes.by_column(tables)
        shares = ratio(columns, columns.sum(axis=1, keepdims=True))
        expected = tables.sum(axis=1, keepdims=True) * shares[codes.owners]
        statistics = codes.sum_in_order(ratio((tables - expected) ** 2, expected))
        return np.where(statistics < 1e-12, 0, statistics)
