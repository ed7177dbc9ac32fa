"""Attributes and their columns of floats, to and from pandas, numpy and liac-arff."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arfflin.common.arrays import Floats, integer_codes
from arfflin.common.errors import DataError, note, quote
from arfflin.data.attribute import Attribute, Kind, Pools, categories, decode, find_column

Column = tuple[Attribute, Floats]
"""An attribute and its values, of shape (rows,), coded as in a Dataset."""

_SPELT_CELLS = (bytes, UUID, list, tuple, dict, np.ndarray)


def to_pandas(columns: Iterable[Column], pools: Pools, sparse: bool) -> pd.DataFrame:
    """Return the columns as a DataFrame, whose numeric columns are sparse if `sparse` is true."""
    return pd.DataFrame({a.name: _series(a, column, pools, sparse) for a, column in columns})


def _series(attribute: Attribute, column: Floats, pools: Pools, sparse: bool) -> Any:
    if attribute.is_nominal:
        return pd.Categorical.from_codes(integer_codes(column), categories=list(attribute.labels))
    if attribute.kind is Kind.DATE:
        return pd.Series(column.astype("M8[ms]")).dt.tz_localize("UTC")
    if attribute.is_pooled:
        cells = decode(column, pools[attribute.name])
        return pd.Series(cells, dtype=object if attribute.children else "string")
    return pd.arrays.SparseArray(column, fill_value=0.0) if sparse else column


def pop_weights(frame: pd.DataFrame, name: str) -> tuple[pd.DataFrame, Floats]:
    """Return `frame` without the column `name`, and that column as weights of shape (rows,)."""
    names = [str(column) for column in frame.columns]
    index = names.index(name) if name in names else find_column(names, name)
    attribute, weights = _encode(names[index], frame.iloc[:, index])
    if attribute.kind is not Kind.NUMERIC:
        raise DataError("row weights must be numbers; name another column", attribute=names[index])
    return frame.iloc[:, np.arange(len(names)) != index], weights


def from_pandas(frame: pd.DataFrame) -> list[Column]:
    """Return each column of a DataFrame as an attribute and its values."""
    names = list(map(str, frame.columns.tolist()))
    if not names:
        raise DataError("the DataFrame has no columns")
    if len(set(names)) < len(names):
        repeated = names[pd.Index(names).duplicated().argmax()]
        raise DataError(f"two columns are called {quote(repeated)}; rename one")
    plain = _plain_numbers(frame)
    return [
        (Attribute(name), plain[index]) if index in plain else _encode(name, frame.iloc[:, index])
        for index, name in enumerate(names)
    ]


def _plain_numbers(frame: pd.DataFrame) -> dict[int, Floats]:
    """Return the columns of numpy's numbers that floats hold, by index, taken out all at once."""
    kinds = [dtype.kind if isinstance(dtype, np.dtype) else "O" for dtype in frame.dtypes.tolist()]
    indices = [index for index, kind in enumerate(kinds) if kind in "fiu"]
    numbers = frame if len(indices) == len(kinds) else frame.iloc[:, indices]
    return {
        index: column
        for index, column in zip(indices, numbers.to_numpy(dtype=float).T, strict=True)
        if kinds[index] == "f" or np.abs(column).max(initial=0) < 2**53
    }


def _encode(name: str, series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.ArrowDtype | pd.IntervalDtype) or _needs_arrow(series):
        series = _from_arrow(name, series)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _nominal(name, series.cat.codes.to_numpy(), series.cat.categories)
    content = pd.api.types.infer_dtype(series)
    if content in ("floating", "integer", "mixed-integer-float", "decimal", "empty"):
        return Attribute(name), series.to_numpy(dtype=float, na_value=np.nan)
    if content in ("datetime64", "datetime", "date"):
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("M8[ms]")
        return Attribute(name, Kind.DATE), np.where(np.isnat(moments), np.nan, moments.view("i8"))
    if content in ("timedelta64", "timedelta"):
        return Attribute(name), pd.to_timedelta(series).dt.total_seconds().to_numpy()
    if content in ("string", "boolean"):
        return _nominal(name, *pd.factorize(series))
    if all(isinstance(cell, _SPELT_CELLS) for cell in series.dropna()):
        from arfflin.data.arrow_types import cell_text

        return _nominal(name, *pd.factorize(series.map(cell_text, na_action="ignore")))
    cause = f"its cells are {content}; make them all numbers, all dates or all text"
    raise DataError(cause, attribute=name)


def _needs_arrow(series: pd.Series) -> bool:
    """Tell whether a column holds times of day, or whole numbers that floats may merge."""
    content = pd.api.types.infer_dtype(series)
    if content != "integer" or isinstance(series.dtype, pd.SparseDtype):
        return bool(content == "time")
    sizes = np.abs(series.to_numpy(dtype=float, na_value=np.nan))
    return bool(2**53 <= np.fmax.reduce(sizes, initial=0) <= 2**64)


def _from_arrow(name: str, series: pd.Series) -> pd.Series:
    """Return a column in one of pandas' own dtypes, such as Categorical for a dictionary."""
    import pyarrow as pa

    from arfflin.data import arrow_types

    try:
        cells = pa.array(series)
    except OverflowError:  # These are Python's own integers, which have no bound.
        cells = pa.array(series, pa.decimal128(38))
    column = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    column = arrow_types.simplify(column, name)
    if arrow_types.floats_would_merge(column):
        note(f"{arrow_types.long_numbers_note(name)} (make them floats to round them)")
        column = column.cast("string")
    return arrow_types.as_floats(column).to_pandas()


def _nominal(name: str, codes: Any, labels: Any) -> Column:
    attribute = Attribute(name, Kind.NOMINAL, tuple(map(str, labels)))
    return attribute, np.where(codes < 0, np.nan, codes)


def numpy_frame(X: ArrayLike, y: ArrayLike | None, names: Sequence[str] | None) -> pd.DataFrame:
    """Return `X`, of shape (rows, columns), and `y`, of shape (rows,), as one DataFrame."""
    try:
        frame = pd.DataFrame(np.asarray(X, dtype=float), copy=False)
    except ValueError:
        raise DataError("X must be a table of numbers; for text, use from_pandas") from None
    frame.columns = pd.Index([f"x{at + 1}" for at in range(frame.shape[1])], dtype=object)
    if y is not None:
        if np.shape(y) != (len(frame),):
            raise DataError(f"y has the shape {np.shape(y)}, and X has {len(frame)} rows")
        frame["y"] = np.asarray(y)
    if names is not None:
        if len(names) > frame.shape[1]:
            raise DataError(f"there are {len(names)} names for {frame.shape[1]} columns")
        frame.columns = [*names, *frame.columns[len(names) :]]
    return frame


def to_liac(columns: Iterable[Column], pools: Pools, source: str) -> dict[str, Any]:
    """Return the "attributes" and "data" of liac-arff's dictionary. Errors name `source`."""
    declarations: list[tuple[str, Any]] = []
    cells = []
    for attribute, column in columns:
        if attribute.children:
            cause = "liac-arff's dictionary cannot hold a relational attribute"
            raise DataError(cause, source, attribute=attribute.name)
        if attribute.is_number:
            cells.append(np.where(np.isnan(column), np.array(None), column))
            declarations.append((attribute.name, "NUMERIC"))
        else:
            cells.append(decode(column, categories(attribute, pools)))
            declared = list(attribute.labels) if attribute.is_nominal else "STRING"
            declarations.append((attribute.name, declared))
    return {"attributes": declarations, "data": np.transpose(cells).tolist()}


def from_liac(document: Mapping[str, Any]) -> tuple[list[Column], Pools]:
    """Return the columns of liac-arff's dictionary, and the pools of its string columns."""
    names = [name for name, _ in document["attributes"]]
    frame = pd.DataFrame(list(document["data"]), columns=names, dtype=object)
    for name, declared in document["attributes"]:
        if not isinstance(declared, str):
            if not frame[name].dropna().isin(declared).all():
                raise DataError("a cell is not one of its labels", attribute=name)
            frame[name] = pd.Categorical(frame[name], categories=declared)
        else:
            frame[name] = frame[name].astype("string" if declared.upper() == "STRING" else float)
    columns, pools = from_pandas(frame), {}
    for index, (attribute, column) in enumerate(columns):
        if frame.dtypes.iloc[index] == "string":
            pools[attribute.name] = attribute.labels
            columns[index] = Attribute(attribute.name, Kind.STRING), column
    return columns, pools
