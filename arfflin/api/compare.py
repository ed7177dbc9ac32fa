"""The way to set models side by side, from Python and from the command line."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arfflin.common.errors import UsageError, pluralize
from arfflin.common.options import Options, option
from arfflin.core.loading import load_model
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.diagnostics.compared import ComparedModel
from arfflin.diagnostics.nested_tests import NestedTest
from arfflin.evaluation.result import Result
from arfflin.report.comparison import formats
from arfflin.report.comparison.table import ModelTable

if TYPE_CHECKING:
    import pandas as pd


class CompareOptions(Options):
    """What the table holds:"""

    names: tuple[str, ...] = option(
        "", "The headings of the columns, with commas between them.", default=(), metavar="A,B"
    )
    digits: int = option("", "The decimals of the estimates.", default=3, minimum=0, maximum=15)
    omit: tuple[str, ...] = option(
        "",
        "Leave out the rows of these terms or variables; * stands for any text.",
        default=(),
        metavar="A,B",
    )


@dataclass(frozen=True, repr=False)
class Comparison:
    """Models side by side. It prints as a table, and shows itself as one in a notebook."""

    _table: ModelTable

    def text(self, format: str = "text") -> str:
        """Return the table as "text", "markdown", "latex", "html", "csv" or "json"."""
        if format not in formats.FORMATS:
            raise UsageError(f"there is no format {format!r}; use {', '.join(formats.FORMATS)}")
        return formats.FORMATS[format](self._table)

    @property
    def table(self) -> "pd.DataFrame":
        """The printed cells, with a column for each model."""
        import pandas as pd

        rows = formats.plain_rows(self._table)
        return pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], self._table.names)

    @property
    def coefficients(self) -> "pd.DataFrame":
        """The unrounded figures, with a row for each model, class and term."""
        import pandas as pd

        return pd.DataFrame(
            {"model": name} | row
            for index, name in enumerate(self._table.names)
            for row in formats.coefficient_rows(self._table, index)
        )

    @property
    def tests(self) -> "pd.DataFrame":
        """The test of each model against the one before it, or the `reason` why there is none."""
        import pandas as pd

        columns = [field.name for field in fields(NestedTest)]
        frame = pd.DataFrame(map(asdict, self._table.tests), columns=columns)
        return frame.astype(dict.fromkeys(["df", "denominator_df", "statistic", "p"], float))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return formats.html(self._table, whole_page=False)


def compare(models: Sequence[Any] | Mapping[str, Any], **options: Any) -> Comparison:
    """Set models side by side as a paper's table, and test each against the one before it.

    Parameters:
        models: Models, results or the paths of model files. A dict's keys head the columns.
        names: The headings, if `models` is a list.
        digits: The decimals of the estimates, 3 by default.
        omit: The terms or variables whose rows are left out.

    Returns:
        A `Comparison`, which prints as the table. `text(format)` gives the other formats, and
        `table`, `coefficients` and `tests` are DataFrames.
    """
    checked = CompareOptions.create(options)
    if isinstance(models, str | os.PathLike | Model | Result):
        models = [models]
    given = list(models.values() if isinstance(models, Mapping) else models)
    if not given:
        raise UsageError("there are no models to compare; give a list of them")
    names = list(checked.names) if len(checked.names) == len(given) else _split(checked.names)
    names = names or ([*map(str, models)] if isinstance(models, Mapping) else _headings(given))
    if len(names) != len(given) or len(set(names)) != len(names):
        raise UsageError(f"give a different name for each of the {pluralize(len(given), 'model')}")
    columns = [ComparedModel(name, _model(item)) for name, item in zip(names, given, strict=True)]
    terms = {term for column in columns for _, term in column.coefficients}
    omit = [part for text in checked.omit for part in ([text] if text in terms else _split([text]))]
    table = ModelTable(columns, checked.digits, omit)
    table.keys  # noqa: B018  A wrong name is refused now.
    return Comparison(table)


def _split(texts: Sequence[str]) -> list[str]:
    """Return the parts between commas, other than those within brackets, as in poly(x, 2)."""
    parts = (part.strip() for text in texts for part in re.split(r",(?![^(]*\))", text))
    return list(filter(None, parts))


def _headings(given: list[Any]) -> list[str]:
    """Return the files' names, or else numbers if those are not all different."""
    stems = {Path(item).stem: None for item in given if isinstance(item, str | os.PathLike)}
    return [*stems] if len(stems) == len(given) else [f"({n + 1})" for n in range(len(given))]


def _model(item: Any) -> Model:
    if isinstance(item, str | os.PathLike):
        return load_model(item)
    model = item.model if isinstance(item, Result) else item
    if not isinstance(model, Model):
        raise UsageError(f"compare takes models, results or paths, not {type(item).__name__}")
    require_training(model)
    return model
