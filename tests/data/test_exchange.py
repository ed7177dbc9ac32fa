import datetime as dt
import pickle
from decimal import Decimal
from types import SimpleNamespace

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import ROOT, columns, contents, dataset, random_data

from arfflin import DataError, Dataset, load, save
from arfflin.data.rows import as_dataset, with_dependence


def test_a_dataframe_keeps_label_order_dates_and_missing_values():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["S", None], categories=["L", "S"]),
            "when": pd.to_datetime(["1970-01-02", None], utc=True).as_unit("ms"),
            "count": [1.0, None],
        }
    )
    data = Dataset.from_pandas(frame, "size")
    assert data.target.labels == ("L", "S")
    assert columns(data) == {"size": ["S", None], "when": [86_400_000, None], "count": [1, None]}
    pd.testing.assert_frame_equal(data.to_pandas(), frame)


def test_mixed_cells_are_refused():
    with pytest.raises(DataError, match="attribute 'x'"):
        Dataset.from_pandas(pd.DataFrame({"x": [1, "two"]}))


def test_numpy_arrays():
    data = Dataset.from_numpy([[1, 2], [3, 4]], ["u", "v"], names=["a", "b"])
    assert data.names == ("a", "b", "y")
    assert data.to_numpy().tolist() == [[1, 2, 0], [3, 4, 1]]


@pytest.mark.parametrize("name", ["weather.numeric.arff", "iris.arff", "diabetes.arff"])
def test_liac_arff_reads_what_we_read(name):
    theirs = arff.loads((ROOT / "datasets" / name).read_text())
    assert contents(Dataset.from_liac(theirs)) == contents(dataset(name))
    assert dataset(name).to_liac()["data"] == theirs["data"]


def test_strings_survive_liacs_dictionary():
    document = {"relation": "r", "attributes": [("s", "STRING")], "data": [["a b"], [None]]}
    assert Dataset.from_liac(document).to_liac() == document


def test_weights_may_be_a_column():
    frame = pd.DataFrame({"x": [1, 2], "y": ["a", "b"], "w": [0.5, 3]})
    data = Dataset.from_pandas(frame, weights="w")
    assert (data.names, data.target.name, data.weights.tolist()) == (("x", "y"), "y", [0.5, 3])
    with pytest.raises(DataError, match="must be numbers"):
        Dataset.from_pandas(frame, weights="y")
    with pytest.raises(DataError, match="no attribute 'mass'"):
        Dataset.from_pandas(frame, weights="mass")


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        ("a", pa.dictionary(pa.int32(), pa.string()), "a"),
        ("a", pa.dictionary(pa.uint32(), pa.large_string()), "a"),
        ("a", pa.string_view(), "a"),
        (True, pa.bool_(), "True"),
        (3, pa.uint8(), 3),
        (None, pa.null(), None),
        (Decimal("1.5"), pa.decimal128(4, 1), 1.5),
        (dt.date(1970, 1, 2), pa.date32(), 86_400_000),
        (2, pa.timestamp("s", "Europe/Paris"), 2000),
        (1500, pa.duration("ms"), 1.5),
    ],
)
def test_arrow_types(value, dtype, expected):
    cells = pa.array([value, None], getattr(dtype, "value_type", dtype))
    if pa.types.is_dictionary(dtype):
        cells = pa.DictionaryArray.from_arrays(pa.array([0, None], dtype.index_type), cells[:1])
    table = pa.table({"x": cells})
    for frame in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert columns(as_dataset(frame)) == {"x": [expected, None]}


def test_a_polars_frame():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(
        {"e": ["S", None], "c": ["u", None], "d": [dt.date(1970, 1, 2), None]},
        schema_overrides={"e": pl.Enum(["L", "S"]), "c": pl.Categorical},
    )
    for given in (frame, frame.to_pandas(use_pyarrow_extension_array=True)):
        data = as_dataset(given)
        assert data.attributes[0].labels == ("L", "S")
        assert columns(data) == {"e": ["S", None], "c": ["u", None], "d": [86_400_000, None]}


def test_periods_and_nullable_types():
    frame = pd.DataFrame({"n": [1, None], "b": [True, None]}).convert_dtypes()
    frame["p"] = pd.PeriodIndex(["1970-01-02", None], freq="D")
    expected = {"n": [1, None], "b": ["True", None], "p": [86_400_000, None]}
    assert columns(as_dataset(frame)) == expected


def test_only_the_named_columns_are_converted():
    frame = pd.DataFrame({"Size": [1, 2], "tags": [["a"], []]})
    data = as_dataset(frame, columns=["size", "price"])
    assert columns(data) == {"Size": [1, 2]}
    assert as_dataset(data, columns=["price"]) is data
    with pytest.raises(DataError, match="none of the columns 'price'"):
        as_dataset(frame, columns=["price"])


def test_a_dataframe_can_be_saved_and_give_a_file_its_types(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2], "code": ["7", "8"]})
    save(frame, tmp_path / "a.csv")
    assert columns(load(tmp_path / "a.csv", like=frame)) == {"x": [1.5, 2], "code": ["7", "8"]}


@pytest.mark.parametrize("first_write", [1, 3, 5, 7])
def test_a_dataset_may_be_used_while_it_is_sent_to_a_worker(first_write):
    data = with_dependence(random_data(1, rows=30_000), group="d")
    pieces = []

    def write(piece):
        pieces.append(bytes(piece))
        if len(pieces) == first_write:
            assert data.has_missing.shape and data.dependence.codes.shape

    pickle.dump(data, SimpleNamespace(write=write), 4)
    assert np.array_equal(pickle.loads(b"".join(pieces)).values, data.values)
