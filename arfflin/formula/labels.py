"""Expressions that go between numbers and labels: tests of a column's label, and R's `cut`."""

from itertools import pairwise

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.attribute import categories
from arfflin.data.dataset import Dataset
from arfflin.data.schema import recode
from arfflin.formula.expressions import Expression, non_missing

MAX_DIGITS = 17


class LabelTest(Expression, stored_as="FormulaLabelTest"):
    """Whether its operand, a column of labels or text, has one of `labels`."""

    operator: str = "=="
    labels: tuple[str, ...]

    def values(self, data: Dataset, strict: bool = True) -> Floats:
        """Return 1, 0 or NaN for each row, of shape (rows,)."""
        index, wanted = self.indices[0], set(self.labels)
        texts = categories(data.attributes[index], data.pools)
        return recode(data.column(index), [text in wanted for text in texts])


class Cut(Expression, stored_as="FormulaCut"):
    """The index of the interval that its operand lies in.

    Attributes:
        count: The number of intervals of equal width, or 0 if the formula gives the breaks.
        breaks: The sorted ends of the intervals.
        is_right: Whether an interval has its right end, and not its left.
        includes_lowest: Whether the outer end that would be open is closed too.
        digits: The fewest digits of a break in a label.
        labels: The labels, if the formula gives them.
    """

    operator: str = "cut"
    count: int
    breaks: Floats
    is_right: bool
    includes_lowest: bool
    digits: int
    labels: tuple[str, ...]

    @property
    def learns_values(self) -> bool:
        """Whether the breaks or the operand depend on the training rows."""
        return self.count > 0 or super().learns_values

    def fitted(self, data: Dataset) -> Expression:
        """Return it with its breaks. Learned ones reach a thousandth beyond the range, as in R."""
        operand = self.operands[0].fitted(data)
        if len(self.breaks):
            return self.changed(operands=(operand,))
        known = non_missing(operand.values(data))
        low, high = (known.min(), known.max()) if len(known) else (0.0, 0.0)
        margin = (high - low or abs(low) or 1) / 1000
        breaks = np.linspace(low - margin, high + margin, self.count + 1)
        if low < high:
            breaks[1:-1] = np.linspace(low, high, self.count + 1)[1:-1]
        return self.changed(operands=(operand,), breaks=breaks)

    def values(self, data: Dataset, strict: bool = True) -> Floats:
        """Return each row's interval, of shape (rows,), or NaN outside breaks that were given."""
        values = self.operands[0].values(data, strict)
        codes = self.breaks[1:-1].searchsorted(values, "left" if self.is_right else "right")
        is_inside = ~np.isnan(values)
        if not self.count:
            is_inside = (self.breaks[0] <= values) & (values <= self.breaks[-1])
            if not self.includes_lowest:
                is_inside &= values != self.breaks[0 if self.is_right else -1]
        return np.where(is_inside, codes, np.nan)

    def as_labels(self, values: Floats) -> list[str]:
        """Return the label of each interval in `values`."""
        labels = self.labels or self._ranges()
        return [labels[int(code)] for code in values]

    def _ranges(self) -> list[str]:
        """Return R's labels, which have as many digits as it takes to tell the breaks apart."""
        infinity = " Inf" if self.breaks[0] == -np.inf else "Inf"
        for digits in range(self.digits, MAX_DIGITS + 1):
            ends = [f"{end:.{digits}g}".replace("-inf", "-Inf") for end in self.breaks + 0.0]
            if len(set(ends)) == len(ends):
                break
        form = "({},{}]" if self.is_right else "[{},{})"
        ranges = [form.format(low, high.replace("inf", infinity)) for low, high in pairwise(ends)]
        if self.includes_lowest:
            closed = 0 if self.is_right else -1
            ranges[closed] = f"[{ranges[closed][1:-1]}]"
        return ranges
