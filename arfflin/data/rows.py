"""What evaluation needs of a table: a Dataset, a file in blocks, or pieces on a cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, Self, TypeVar

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.errors import DataError, UsageError, quote_list
from arfflin.data.attribute import Attribute, categories
from arfflin.data.dataset import Dataset
from arfflin.data.dependence import Dependence
from arfflin.data.roles import Role
from arfflin.data.schema import match_texts


class Rows(Protocol):
    """Rows that can be worked on block by block, wherever they are held."""

    def __len__(self) -> int: ...

    @property
    def header(self) -> Dataset:
        """A dataset with the attributes and the choice of class. It may have no rows."""

    @property
    def classes(self) -> Dataset:
        """A dataset with the class and the weight of every row. It may have no other column."""

    @property
    def dependence(self) -> Dependence | None:
        """The group or the time of every row, if the rows have one."""

    @property
    def has_infinity(self) -> bool:
        """Whether any cell is infinite."""

    @property
    def has_missing(self) -> Mask:
        """Whether each column has a missing value. A stream tells that of its file's columns."""

    @property
    def ranges(self) -> Floats:
        """The least and the greatest value of each column of numbers, of shape (2, attributes)."""

    @property
    def fingerprint(self) -> str:
        """A hash of the attributes, cells and weights, which does not depend on the blocks."""

    def sample(self) -> Dataset:
        """Return rows from all over the table, in memory."""

    def take(self, rows: Integers) -> Self:
        """Return the rows at some indices. Only a Dataset keeps their order; others sort them."""

    def with_attributes(self, attributes: tuple[Attribute, ...]) -> Self:
        """Return the same cells under other descriptions of the columns."""

    def with_target(self, attribute: int | str) -> "Rows":
        """Return the same rows with another class."""

    def mapped(self, change: Callable[[Dataset], Dataset]) -> Self:
        """Return the rows with `change` applied to each block. It keeps rows and class."""

    def map_class(self, change: Callable[[Dataset], Dataset]) -> Self:
        """Like `mapped`, for a change to the class alone, which `classes` then has too."""

    def map_blocks(self, work: Callable[..., Any], *columns: Any, what: str = "") -> Iterator[Any]:
        """Apply `work` to each block, on the worker that holds it, and yield the results in order.

        Each of `columns` has one entry a row, and `work` gets the block's slice of it after the
        block. `what` names the work on a progress bar.
        """


R = TypeVar("R", bound=Rows)


def with_roles(rows: R, roles: Mapping[str, Role | None]) -> R:
    """Return `rows` with other roles for the named columns, in the header and in every block."""
    return rows.mapped(partial(Dataset.with_roles, roles=roles)) if roles else rows


def with_dependence(rows: R, group: int | str | None = None, time: int | str | None = None) -> R:
    """Return `rows` with the values of one column, by name or index, as their group or time.

    That column is then no predictor.
    """
    require_one_dependence(group, time)
    role, column = (Role.GROUP, group) if time is None else (Role.TIME, time)
    if column is None:
        return rows
    return rows.mapped(partial(_with_dependence, role, rows.header.index(column)))


def require_one_dependence(group: object, time: object) -> None:
    """Raise a UsageError if both a group and a time are given."""
    if group is not None and time is not None:
        raise UsageError("--group and --time are different ways to make folds; choose one")


def _with_dependence(role: Role, index: int, block: Dataset) -> Dataset:
    attribute = block.attributes[index]
    if attribute.children:
        cause = "a relational attribute cannot divide the rows; name another column"
        raise DataError(cause, block.source, attribute=attribute.name)
    values, labels = block.column(index).copy(), categories(attribute, block.pools)
    former = {name: None for name, old in block.roles.items() if old.divides_rows}
    dependence = Dependence(role, attribute.name, block.source, values, labels)
    return replace(block, dependence=dependence).with_roles(former | {attribute.name: role})


def as_dataset(
    data: Any, target: int | str | None = None, *, columns: Sequence[str] | None = None
) -> Dataset:
    """Return a Dataset as it is, and convert a pandas or polars DataFrame or an Arrow table.

    With `columns`, only the frame's columns that match those names are converted, in the frame's
    order; the others may hold anything. `target` chooses the class among those that are converted.
    """
    if not isinstance(data, Dataset):
        frame = _as_frame(data)
        if not hasattr(frame, "columns"):
            kind = type(data).__name__
            remedy = "see arfflin.load and Dataset.from_numpy"
            raise DataError(f"the data must be a Dataset or a DataFrame, not {kind}; {remedy}")
        data = Dataset.from_pandas(frame if columns is None else _select(frame, columns))
    return data if target is None else data.with_target(target)


def _as_frame(data: Any) -> Any:
    """Return a polars or Arrow table as a DataFrame whose columns keep their Arrow types."""
    library = type(data).__module__.partition(".")[0]
    if library == "pyarrow" and hasattr(data, "schema"):
        import pandas as pd

        return data.to_pandas(types_mapper=pd.ArrowDtype)
    if not hasattr(data, "to_pandas"):
        return data
    return data.to_pandas(**({"use_pyarrow_extension_array": True} if library == "polars" else {}))


def _select(frame: Any, wanted: Sequence[str]) -> Any:
    names = list(map(str, frame.columns.tolist()))
    matched = {names[index] for index in match_texts(wanted, names) if index is not None}
    if not matched:
        raise DataError(
            f"the data has none of the columns {quote_list(wanted)}; add or rename them"
        )
    is_wanted = [name in matched for name in names]
    return frame if all(is_wanted) else frame.loc[:, is_wanted]


def as_rows(data: Any, target: int | str | None = None) -> Rows:
    """Like `as_dataset`, but let a stream pass too."""
    if isinstance(data, Dataset) or not hasattr(type(data), "map_blocks"):
        return as_dataset(data, target)
    if target is not None:
        raise DataError("a stream's class is chosen when it is opened; give target= there")
    return data
