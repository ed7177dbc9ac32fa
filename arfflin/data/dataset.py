"""The columnar table that everything else works on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arfflin.common.arrays import Floats, Integers, Mask, integer_codes, read_only
from arfflin.common.errors import DataError
from arfflin.common.parallel import thread_map
from arfflin.data import fingerprint
from arfflin.data.attribute import Attribute, categories, decode, find_column
from arfflin.data.dependence import Dependence
from arfflin.data.history import History
from arfflin.data.origin import Origin
from arfflin.data.roles import Role, Roles

if TYPE_CHECKING:
    import pandas as pd

BLOCK_CELLS = 1_500_000
LONG_COLUMN = 200_000
"""From so many rows on, copying a column is worth a task in a thread."""
MAX_DENSE_CELLS = 500_000_000
"""The most cells that sparse data, or labels, may be expanded to: 4 GB."""
MAX_DENSE_FRAME_CELLS = 20_000_000
"""Sparse data with more cells than this stays sparse in a DataFrame."""

Changes = Mapping[int, Sequence[tuple[Attribute, Floats]]]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """An immutable table of weighted rows.

    Every cell is a float, and NaN is missing. A nominal cell is its label's index, a date is
    milliseconds since 1970, and a string or nested table is an index into its attribute's pool.
    """

    relation: str
    attributes: tuple[Attribute, ...]
    values: Any
    """The cells, of shape (rows, attributes): a numpy array, or a scipy CSC array if sparse."""
    weights: Floats
    """The weight of each row, of shape (rows,)."""
    target_index: int | None
    """The index of the class attribute, or None if there is no class."""
    pools: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The strings or nested tables that a column's cells index, by the column's name."""
    source: str = ""
    """The file that the rows came from, for messages."""
    origin: Origin = field(default_factory=Origin)
    roles: Roles = field(default_factory=dict)
    """The roles that have been decided; see `role`. They are decided once for a training set, so
    that all folds and inner learners agree."""
    dependence: Dependence | None = None
    """Each row's group or time, if the rows have one."""
    history: History = field(default_factory=History)
    """What has been done to the rows. A model that is fitted on them keeps that."""
    terms: Mapping[str, tuple[str, ...]] | None = None
    """If a formula made the columns, the variables whose product each computed column's term is,
    by the column's name. A column that is absent is a term of its own."""

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.weights), len(self.attributes)):
            raise DataError(
                f"values of shape {self.values.shape} do not fit {len(self.weights)} weights "
                f"and {len(self.attributes)} attributes"
            )
        if not self.origin.fits(len(self)):  # The rows were replaced, and not by `take`.
            object.__setattr__(
                self, "origin", replace(self.origin, exact={}, rows=None, index=None)
            )
        if self.dependence and len(self.dependence.values) != len(self):
            object.__setattr__(self, "dependence", None)
        object.__setattr__(self, "weights", read_only(self.weights))
        if not self.is_sparse:
            object.__setattr__(self, "values", read_only(self.values))

    @classmethod
    def from_columns(
        cls,
        attributes: Sequence[Attribute],
        columns: Sequence[ArrayLike],
        *,
        relation: str = "data",
        weights: ArrayLike | None = None,
        pools: Mapping[str, Sequence[Any]] | None = None,
    ) -> "Dataset":
        """Return a dataset whose class is its last column.

        `columns` has one array of shape (rows,) for each attribute. `weights` has that shape too,
        and is all ones by default.
        """
        values = np.array(columns, dtype=float, ndmin=2).T
        weights = np.ones(len(values)) if weights is None else np.array(weights, dtype=float)
        if not np.all(np.isfinite(weights) & (weights >= 0)):
            raise DataError("row weights must be finite and at least 0")
        return cls(relation, tuple(attributes), values, weights, len(attributes) - 1, pools or {})

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Dataset {self.relation!r}: {len(self)} rows, {len(self.attributes)} attributes>"

    @property
    def is_sparse(self) -> bool:
        """Whether `values` is a scipy sparse array."""
        return not isinstance(self.values, np.ndarray)

    @property
    def is_weighted(self) -> bool:
        """Whether any row has a weight other than 1."""
        return bool((self.weights != 1).any())

    def __getstate__(self) -> dict[str, Any]:
        """Pickle no cached values, which another thread may be adding meanwhile."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def has_open_labels(self) -> bool:
        """Whether the labels came from the cells of a table or a DataFrame, and from no header."""
        return not (self.source and self.origin.declares_labels)

    @cached_property
    def has_missing(self) -> Mask:
        """Whether each attribute has a missing value, of shape (attributes,)."""
        return np.asarray(
            np.isnan(
                abs(self.values).sum(axis=0)
                if self.is_sparse
                else self.values.min(axis=0, initial=0)
            )
        )

    @cached_property
    def has_infinity(self) -> bool:
        """Whether any cell is infinite."""
        if self.is_sparse:
            return bool(np.isinf(self.values.data).any())
        return any(list(self.map_blocks(lambda part: np.isinf(part.values).any())))

    @cached_property
    def ranges(self) -> Floats:
        """Each column's least and greatest value, or else NaN, of shape (2, attributes)."""
        if self.is_sparse and len(self):
            ends = self.values.nanmin(axis=0), self.values.nanmax(axis=0)
            return np.array([end.toarray().ravel() for end in ends])
        values = self.to_numpy() if self.is_sparse else self.values
        return np.array([end.reduce(values, axis=0, initial=np.nan) for end in (np.fmin, np.fmax)])

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names of the attributes, in order."""
        return tuple(attribute.name for attribute in self.attributes)

    def index(self, attribute: int | str) -> int:
        """Return the index of an attribute given by name or by index, which may be negative."""
        if not isinstance(attribute, str):
            return range(len(self.attributes))[attribute]
        if attribute in self.names:
            return self.names.index(attribute)
        return find_column(self.names, attribute, self.source)

    @property
    def target(self) -> Attribute:
        """The class attribute."""
        return self.attributes[self.class_index]

    @property
    def class_index(self) -> int:
        """The index of the class attribute. A DataError is raised if there is no class."""
        if self.target_index is None:
            raise DataError("no attribute is set as the class; choose one with -c", self.source)
        return self.target_index

    @property
    def predictor_places(self) -> list[int]:
        """The indices of all attributes but the class."""
        return [index for index in range(len(self.attributes)) if index != self.target_index]

    @property
    def predictors(self) -> tuple[Attribute, ...]:
        """The attributes of the columns of `X`."""
        return tuple(self.attributes[index] for index in self.predictor_places)

    def role(self, attribute: int | str) -> Role:
        """Return what a column, given by name or index, is for. By default it is a predictor."""
        if (index := self.index(attribute)) == self.target_index:
            return Role.CLASS
        return self.roles.get(self.names[index], Role.PREDICTOR)

    @cached_property
    def unused(self) -> dict[str, Role]:
        """The role of each column that is neither a predictor nor the class, by its name."""
        if not self.roles:
            return {}
        found = ((self.names[i], self.roles.get(self.names[i])) for i in self.predictor_places)
        return {name: role for name, role in found if role not in (None, Role.PREDICTOR)}

    @property
    def used_places(self) -> list[int]:
        """The indices of the columns whose role is that of a predictor."""
        return [index for index in self.predictor_places if self.names[index] not in self.unused]

    def with_roles(self, roles: Mapping[str, Role | None]) -> "Dataset":
        """Return the same data with other roles for the named columns. None leaves one open."""
        if not roles:
            return self
        merged = {name: role for name, role in {**self.roles, **roles}.items() if role}
        return self._pass_on_scans(replace(self, roles=merged))

    def with_history(self, **facts: Any) -> "Dataset":
        """Return the same data, with these fields of `History` added to what was done to it."""
        return self._pass_on_scans(replace(self, history=self.history | History(**facts)))

    @cached_property
    def X(self) -> Floats:
        """Every column but the class, as a dense read-only array of shape (rows, predictors)."""
        if self.target_index == len(self.attributes) - 1 and not self.is_sparse:
            return self.values[:, :-1]
        if self.is_sparse and len(self) * len(self.attributes) > MAX_DENSE_CELLS:
            cause = "this learner needs the sparse data dense, and that would not fit in memory"
            raise DataError(f"{cause}; try NaiveBayes, or leave attributes out", self.source)
        return read_only(self.matrix(self.predictor_places))

    @cached_property
    def y(self) -> NDArray[Any]:
        """The class column, of shape (rows,).

        A numeric class is floats, with NaN for missing. A nominal class is the integer indices of
        its labels, with -1 for missing.
        """
        column = self.column(self.class_index)
        return read_only(integer_codes(column) if self.target.is_nominal else column)

    def column(self, attribute: int | str) -> Floats:
        """Return the floats of an attribute given by name or index, of shape (rows,)."""
        index = self.index(attribute)
        if not self.is_sparse:
            return self.values[:, index]
        stored = slice(*self.values.indptr[index : index + 2])
        column = np.zeros(len(self))
        column[self.values.indices[stored]] = self.values.data[stored]
        return column

    def matrix(self, indices: Sequence[int] | Integers) -> Floats:
        """Return a dense copy of the columns at `indices`, of shape (rows, len(indices))."""
        chosen = self.values[:, np.asarray(indices, dtype=np.intp)]
        return chosen.toarray(order="F") if self.is_sparse else chosen

    def cells(self, attribute: int | str) -> NDArray[np.object_]:
        """Return a nominal, string or relational column as objects, with None for missing.

        The result has the shape (rows,).
        """
        index = self.index(attribute)
        return decode(self.column(index), categories(self.attributes[index], self.pools))

    def take(self, rows: Integers | Mask | slice) -> "Dataset":
        """Return a dataset of the rows that indices, a Boolean mask or a slice select."""
        rows = rows if isinstance(rows, slice) else _as_indices(rows)
        beside = self._beside(rows)  # This also checks the indices.
        is_indexed = isinstance(rows, slice) or self.is_sparse
        values = self.values[rows] if is_indexed else self._copy_rows(rows)
        return self._pass_on_scans(replace(self, values=values, **beside))

    def _beside(self, rows: Integers | slice) -> dict[str, Any]:
        """Return the fields that have an entry for each row besides its cells, for some rows."""
        return {
            "weights": self.weights[rows],
            "origin": self.origin.take(rows, len(self)),
            "dependence": self.dependence and self.dependence.take(rows),
        }

    def _pass_on_scans(self, part: "Dataset") -> "Dataset":
        """Return `part`, some of these rows, which is finite if these are known to be."""
        if vars(self).get("has_infinity") is False:
            vars(part)["has_infinity"] = False
        return part

    def _copy_rows(self, indices: Any) -> Floats:
        if self.values.flags.f_contiguous:
            return self.values.T.take(indices, axis=1).T
        # Here `take` would first copy every row.
        values = np.empty((len(indices), len(self.attributes)), order="F")
        for column, taken in zip(self.values.T, values.T, strict=True):
            column.take(indices, out=taken, mode="wrap")
        return values

    def mask_target(self, rows: Integers | None = None) -> "Dataset":
        """Return the rows at the indices `rows`, or all rows, with every class value missing."""
        if rows is None and np.isnan(self.column(self.class_index)).all():
            return self
        if self.is_sparse:
            data = self if rows is None else self.take(rows)
            return data.with_columns(
                {self.class_index: [(self.target, np.full(len(data), np.nan))]}
            )
        # One copy both selects and masks.
        values = self.values.copy(order="F") if rows is None else self._copy_rows(rows)
        values[:, self.class_index] = np.nan
        beside = {} if rows is None else self._beside(rows)
        return self._pass_on_scans(replace(self, values=values, **beside))

    def labelled(self) -> "Dataset":
        """Return the rows whose class is not missing."""
        missing = np.isnan(self.column(self.class_index))
        return self.take(~missing) if missing.any() else self

    def blocks(self, cells: int = BLOCK_CELLS) -> Iterator[tuple[slice, "Dataset"]]:
        """Yield consecutive blocks of about `cells` cells, each as its slice and its rows."""
        step = max(256, cells // len(self.attributes))
        # Each slice of sparse columns would go through all their cells.
        is_turned = self.is_sparse and len(self) > 2 * step
        whole = replace(self, values=self.values.tocsr()) if is_turned else self
        for start in range(0, max(len(self), 1), step):
            rows = slice(start, start + step)
            block = self if step >= len(self) else whole.take(rows)
            yield rows, replace(block, values=block.values.tocsc()) if is_turned else block

    def frozen(self) -> "Dataset":
        """Return the same data with read-only arrays, since pickling makes them writable."""
        return replace(self)

    @property
    def header(self) -> "Dataset":
        """The dataset itself; see `Rows`."""
        return self

    @property
    def classes(self) -> "Dataset":
        """The dataset itself; see `Rows`."""
        return self

    def sample(self) -> "Dataset":
        """Return the dataset itself; see `Rows`."""
        return self

    def with_attributes(self, attributes: tuple[Attribute, ...]) -> "Dataset":
        """Return the same cells under other descriptions of the columns."""
        return self._pass_on_scans(replace(self, attributes=attributes))

    def mapped(self, change: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """Return `change(self)`; see `Rows`."""
        return change(self)

    def map_class(self, change: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """Return `change(self)`; see `Rows`."""
        return change(self)

    def map_blocks(self, work: Callable[..., Any], *columns: Any, what: str = "") -> Iterator[Any]:
        """Apply `work` to each block of rows, in threads; see `Rows`."""
        return thread_map(
            lambda pair: work(pair[1], *(column[pair[0]] for column in columns)), self.blocks()
        )

    def select(
        self, indices: Sequence[int], cells: Mapping[int, Floats] | None = None
    ) -> "Dataset":
        """Return the columns at `indices`, in that order. The class stays if it is among them.

        `cells` gives other values, of shape (rows,), for some positions in the result.
        """
        target = indices.index(self.target_index) if self.target_index in indices else None
        attributes = tuple(self.attributes[index] for index in indices)
        decided = [a.name for a in attributes if a.name in self.roles] if self.roles else []
        return replace(
            self,
            attributes=attributes,
            roles={name: self.roles[name] for name in decided},
            values=self._selected_values(np.array(indices, dtype=np.intp), cells),
            target_index=target,
        )

    def _selected_values(self, columns: Integers, cells: Mapping[int, Floats] | None) -> Any:
        width = len(self.attributes)
        if cells:
            columns %= width
            columns[list(cells)] = width + np.arange(len(cells))
            return self._stack_columns(list(cells.values()), columns)
        # A run of most columns needs no copy. A view of a few would hold the memory of all.
        is_run = 2 * len(columns) > width and columns[0] >= 0 and (np.diff(columns) == 1).all()
        return self.values[:, slice(columns[0], columns[-1] + 1) if is_run else columns]

    def with_target(self, attribute: int | str | None) -> "Dataset":
        """Return the same data with another class, given by name or index, or with none."""
        return replace(self, target_index=None if attribute is None else self.index(attribute))

    def with_columns(self, changes: Changes) -> "Dataset":
        """Return a dataset in which some columns are replaced.

        `changes` maps a column's index to any number of pairs that replace it, each an attribute
        and its values of shape (rows,). What replaces a group or a time has that role too.
        """
        if not changes:
            return self
        return self._with_columns(changes).with_roles(self._inherited_roles(changes))

    def _inherited_roles(self, changes: Changes) -> Roles:
        roles: dict[str, Role] = {}
        for index, pairs in changes.items() if self.dependence else ():
            names = [attribute.name for attribute, _ in pairs]
            if self.role(index).divides_rows and self.names[index] not in names:
                roles |= dict.fromkeys(names, self.role(index))
        return roles

    def _with_columns(self, changes: Changes) -> "Dataset":
        width = len(self.attributes)
        if self.is_sparse and len(changes) == 1:  # As for the class, with no step for each column.
            [(index, pairs)] = changes.items()
            if len(pairs) == 1:
                attributes = (*self.attributes[:index], pairs[0][0], *self.attributes[index + 1 :])
                is_same = pairs[0][0] is self.attributes[index]
                values = self._stack_columns([pairs[0][1]], np.r_[:index, width, index + 1 : width])
                return replace(
                    self, attributes=self.attributes if is_same else attributes, values=values
                )
        added = [pair for pairs in changes.values() for pair in pairs]
        next_index = iter(range(width, width + len(added)))
        new_indices = {index: [next(next_index) for _ in pairs] for index, pairs in changes.items()}
        groups = [new_indices.get(index, [index]) for index in range(width)]
        order = [index for group in groups for index in group]
        attributes = (*self.attributes, *(attribute for attribute, _ in added))
        target = self.target_index
        return replace(
            self,
            attributes=tuple(attributes[index] for index in order),
            values=self._stack_columns([column for _, column in added], order),
            target_index=sum(map(len, groups[:target])) if target is not None else None,
        )

    def _stack_columns(self, added: list[Floats], order: list[int] | Integers) -> Any:
        if self.is_sparse:
            from scipy import sparse

            extra = [sparse.csc_array(np.reshape(column, (-1, 1))) for column in added]
            return sparse.hstack([self.values, *extra], format="csc")[:, order]
        columns = [*self.values.T, *added]
        values = np.empty((len(self), len(order)), order="F")
        each = thread_map if len(self) > LONG_COLUMN else map
        list(each(lambda at: np.copyto(values[:, at], columns[order[at]]), range(len(order))))
        return values

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the attributes, cells and weights."""
        # In blocks, pools and sparse columns would be gone through again and again.
        blocks = [(slice(0, len(self)), self)] if self.pools or self.is_sparse else self.blocks()
        sums = thread_map(lambda pair: fingerprint.column_sums(pair[1], pair[0].start), blocks)
        return fingerprint.digest(self.attributes, len(self), np.sum(list(sums), axis=0))

    def _columns(self) -> Iterator[tuple[Attribute, Floats]]:
        return ((attribute, self.column(index)) for index, attribute in enumerate(self.attributes))

    def to_pandas(self) -> "pd.DataFrame":
        """Return a DataFrame, with nominal attributes as Categorical and dates as UTC datetimes."""
        from arfflin.data import exchange

        sparse = self.is_sparse and len(self) * len(self.attributes) > MAX_DENSE_FRAME_CELLS
        frame = exchange.to_pandas(self._columns(), self.pools, sparse)
        return frame if self.origin.index is None else frame.set_axis(self.origin.index)

    def to_numpy(self) -> Floats:
        """Return a dense copy of shape (rows, attributes), with labels as their indices."""
        return self.matrix(range(len(self.attributes)))

    def to_liac(self) -> dict[str, Any]:
        """Return the dictionary that liac-arff's `dump` takes."""
        from arfflin.data import exchange

        if self.is_weighted:
            raise DataError("liac-arff's dictionary cannot hold the rows' weights", self.source)
        document = exchange.to_liac(self._columns(), self.pools, self.source)
        return {"relation": self.relation, **document}

    @staticmethod
    def from_pandas(
        frame: "pd.DataFrame",
        target: str | None = None,
        *,
        weights: ArrayLike | str | None = None,
        relation: str = "data",
    ) -> "Dataset":
        """Return a DataFrame as a dataset whose class is `target`, or else the last column.

        Text, Boolean and Categorical columns become nominal, and durations become seconds.
        `weights` is an array of shape (rows,), or the name of a column, which is then no attribute.
        """
        from arfflin.data import exchange

        if isinstance(weights, str):
            frame, weights = exchange.pop_weights(frame, weights)
        attributes, columns = zip(*exchange.from_pandas(frame), strict=True)
        data = Dataset.from_columns(attributes, columns, relation=relation, weights=weights)
        data = replace(data, origin=Origin(declares_labels=False))
        return data if target is None else data.with_target(str(target))

    @staticmethod
    def from_numpy(
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        weights: ArrayLike | None = None,
    ) -> "Dataset":
        """Return a dataset of `X`, of shape (rows, columns), and the class `y`, of shape (rows,).

        The columns are called x1, x2, ... and y unless `names` are given. The class is nominal
        unless it holds numbers. `weights` has the shape (rows,).
        """
        from arfflin.data import exchange

        return Dataset.from_pandas(exchange.numpy_frame(X, y, names), weights=weights)

    @staticmethod
    def from_liac(document: Mapping[str, Any]) -> "Dataset":
        """Return a dataset of the dictionary that liac-arff's `load` gives."""
        from arfflin.data import exchange

        pairs, pools = exchange.from_liac(document)
        attributes, columns = zip(*pairs, strict=True)
        relation = document.get("relation", "data")
        return Dataset.from_columns(attributes, columns, relation=relation, pools=pools)


def _as_indices(rows: Integers | Mask) -> Integers:
    given = np.asarray(rows)
    return np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp, copy=False)


MapBlocks = Callable[[Callable[[Dataset], Any]], Iterable[Any]]
"""Each call applies a function to every part of a dataset, wherever that part is."""
