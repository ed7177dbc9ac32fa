"""A first look at a dataset."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from arfflin.common.text import escape_controls
from arfflin.data.dataset import Dataset
from arfflin.data.rows import as_dataset
from arfflin.report.info import describe, info_text


@dataclass(frozen=True, repr=False)
class Info:
    """A summary of `data`, which prints as a table and shows itself in a notebook as a page."""

    data: Dataset

    @cached_property
    def description(self) -> dict[str, Any]:
        """The statistics, as `arfflin info --format json` prints them."""
        return describe(self.data)

    def html(self, whole_page: bool = True) -> str:
        """Return the page's HTML, or only a fragment for a notebook unless `whole_page`."""
        from arfflin.report.html.data_page import data_page  # It needs matplotlib.

        return data_page(self.data, self.description["attributes"], whole_page)

    def __repr__(self) -> str:
        return escape_controls(info_text(self.description))

    def _repr_html_(self) -> str:
        return self.html(whole_page=False)


def info(data: Any, target: int | str | None = None) -> Info:
    """Return a summary of a Dataset or a DataFrame, as `arfflin info` gives.

    `target` is the class, by name or by index from 0.
    """
    return Info(as_dataset(data, target))
