"""A Dataset to and from pandas, numpy and liac-arff's dictionary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset

DENSE_CELLS = 20_000_000
"""Sparse data with more cells than this stays sparse in a DataFrame."""


def to_pandas(data: Dataset) -> pd.DataFrame:
    stay_sparse = data.is_sparse and len(data) * len(data.attributes) > DENSE_CELLS
    columns = {name: _series(data, index, stay_sparse) for index, name in enumerate(data.names)}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(data)))


def _series(data: Dataset, index: int, stay_sparse: bool) -> Any:
    attribute, column = data.attributes[index], data.column(index)
    if attribute.is_nominal:
        codes = np.nan_to_num(column, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, categories=list(attribute.labels))
    if attribute.kind is Kind.DATE:
        return pd.Series(column.astype("M8[ms]")).dt.tz_localize("UTC")
    if attribute.is_pooled:
        return pd.Series(data.cells(index), dtype=object if attribute.children else "string")
    return pd.arrays.SparseArray(column, fill_value=0.0) if stay_sparse else column


def from_pandas(frame: pd.DataFrame, weights: ArrayLike | None, relation: str) -> Dataset:
    names = pd.Index([str(name) for name in frame.columns])
    if not len(names):
        raise DataError("the DataFrame has no columns")
    if names.has_duplicates:
        raise DataError(f"two columns are called {quote(names[names.duplicated()][0])}; rename one")
    pairs = [_typed(name, frame.iloc[:, index]) for index, name in enumerate(names)]
    attributes, columns = zip(*pairs, strict=True)
    return Dataset.from_columns(attributes, columns, relation=relation, weights=weights)


def _typed(name: str, series: pd.Series) -> tuple[Attribute, Floats]:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _nominal(name, series.cat.codes.to_numpy(), series.cat.categories)
    content = pd.api.types.infer_dtype(series)
    if content in ("floating", "integer", "mixed-integer-float", "decimal", "empty"):
        return Attribute(name), series.to_numpy(dtype=float, na_value=np.nan)
    if content in ("datetime64", "datetime", "date"):
        moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("M8[ms]")
        return Attribute(name, Kind.DATE), np.where(np.isnat(moments), np.nan, moments.view("i8"))
    if content in ("string", "boolean"):
        return _nominal(name, *pd.factorize(series))
    cause = f"its cells are {content}; make them all numbers, all dates or all text"
    raise DataError(cause, attribute=name)


def _nominal(name: str, codes: Any, labels: Any) -> tuple[Attribute, Floats]:
    attribute = Attribute(name, Kind.NOMINAL, tuple(map(str, labels)))
    return attribute, np.where(codes < 0, np.nan, codes)


def from_numpy(
    X: ArrayLike, y: ArrayLike | None, names: Sequence[str] | None, weights: ArrayLike | None
) -> Dataset:
    try:
        frame = pd.DataFrame(np.asarray(X, dtype=float)).rename(columns=lambda at: f"x{at + 1}")
    except ValueError:
        raise DataError("X must be a table of numbers; for text, use from_pandas") from None
    if y is not None:
        if np.shape(y) != (len(frame),):
            raise DataError(f"y has the shape {np.shape(y)}, and X has {len(frame)} rows")
        frame["y"] = np.asarray(y)
    if names is not None:
        if len(names) > frame.shape[1]:
            raise DataError(f"there are {len(names)} names for {frame.shape[1]} columns")
        frame.columns = [*names, *frame.columns[len(names) :]]
    return from_pandas(frame, weights, "data")


def to_liac(data: Dataset) -> dict[str, Any]:
    if data.is_weighted:
        raise DataError("liac-arff's dictionary cannot hold the rows' weights", data.source)
    table = np.empty((len(data), len(data.attributes)), dtype=object)
    types: list[Any] = []
    for index, attribute in enumerate(data.attributes):
        if attribute.children:
            cause = "liac-arff's dictionary cannot hold a relational attribute"
            raise DataError(cause, data.source, attribute=attribute.name)
        if attribute.is_number:
            column = data.column(index)
            table[:, index] = np.where(np.isnan(column), np.array(None), column)
            types.append("NUMERIC")
        else:
            table[:, index] = data.cells(index)
            types.append(list(attribute.labels) if attribute.is_nominal else "STRING")
    attributes = list(zip(data.names, types, strict=True))
    return {"relation": data.relation, "attributes": attributes, "data": table.tolist()}


def from_liac(document: Mapping[str, Any]) -> Dataset:
    names = [name for name, _ in document["attributes"]]
    frame = pd.DataFrame(list(document["data"]), columns=names, dtype=object)
    for name, declared in document["attributes"]:
        if not isinstance(declared, str):
            if not frame[name].dropna().isin(declared).all():
                raise DataError("a cell is not one of its labels", attribute=name)
            frame[name] = pd.Categorical(frame[name], categories=declared)
        else:
            frame[name] = frame[name].astype("string" if declared.upper() == "STRING" else float)
    data = from_pandas(frame, None, document.get("relation", "data"))
    strings = [name for name in names if frame[name].dtype == "string"]
    return replace(
        data,
        attributes=tuple(
            Attribute(a.name, Kind.STRING) if a.name in strings else a for a in data.attributes
        ),
        pools={name: data.attributes[data.index(name)].labels for name in strings},
    )
