"""Weka's Remove."""

from arfflin import Dataset, Filter, Keep, SummaryColumn, UsageError, find_columns, option, register
from arfflin.filters.columns import WEKA_PACKAGE, Fitted, named_indices


@register
class Remove(Filter):
    """Removes columns, or keeps only those named."""

    weka_name = WEKA_PACKAGE + "Remove"
    is_stateless = True

    invert: bool = option("-V", "Keep the columns instead, in the order listed.", default=False)
    columns: str | None = option("-R", "Names, numbers or ranges.", default=None, metavar="COLUMNS")

    def fit(self, data: Dataset) -> Keep:
        """Return the transform that keeps the remaining columns of `data`."""
        return self._keep(data)

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform, and the summary's remaining columns."""
        return (step := self._keep(header)), [columns[index] for index in step.indices]

    def _keep(self, data: Dataset) -> Keep:
        columns = self.columns or ""
        kept = (
            find_columns(data.names, columns, data.source)
            if self.invert
            else named_indices(data, columns, True)
        )
        if not kept:
            raise UsageError(f"{self} would leave no column")
        return Keep(indices=tuple(kept))
