"""Arrow's types in Parquet files and in frames."""

import datetime as dt
import decimal
import io
import struct
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import columns

import arfflin
from arfflin.data.rows import as_dataset

KEY = "12345678-9abc-4def-8123-456789abcdef"
IDS = [2**60 + 1, 2**60 + 2]
CASES = {
    "uuid": (pa.array([None, uuid.UUID(KEY).bytes], pa.uuid()), KEY),
    "time32": (pa.array([None, dt.time(1, 2, 3)], pa.time32("ms")), 3723),
    "time64": (pa.array([None, dt.time(0, 0, 1, 500_000)], pa.time64("ns")), 1.5),
    "duration": (pa.array([None, dt.timedelta(days=-1)]), -86_400),
    "decimal": (pa.array([None, decimal.Decimal("1.10")]), 1.1),
    "date": (pa.array([None, dt.date(1970, 1, 2)]), 86_400_000),
    "period": (pa.array(pd.Series([None, "1970-01-02"], dtype="period[D]")), 86_400_000),
    "bytes": (pa.array([None, b"\xff\x00"]), "0xff00"),
    "text bytes": (pa.array([None, "é".encode()]), "é"),
    "boolean": (pa.array([None, True]), "True"),
    "list": (pa.array([None, [1, 2]]), "[1, 2]"),
    "struct": (pa.array([None, {"a": "é", "b": [1.5]}]), '{"a": "é", "b": [1.5]}'),
    "map": (pa.array([None, [("k", 1)]], pa.map_(pa.string(), pa.int8())), '[["k", 1]]'),
}
if hasattr(pa, "json_"):  # It came with pyarrow 19.
    CASES["json"] = pa.array([None, "{}"], pa.json_()), "{}"


def streamed(path, **options):
    with arfflin.stream(path, **options) as stream:
        return stream.sample()


def cells(data):
    return (data.column(0) if data.attributes[0].is_number else data.cells(0)).tolist()


@pytest.mark.parametrize("case", CASES)
def test_a_type_is_read_alike_from_everywhere(case, workdir):
    column, wanted = CASES[case]
    table = pa.table({"a": column, "y": [1.0, 2.0]})
    pq.write_table(table, "d.parquet", row_group_size=1)
    frames = [table, table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype)]
    if case == "uuid" and isinstance(frames[1]["a"][1], bytes):
        del frames[1]  # Older pyarrow gives pandas plain bytes, which are no longer a UUID.
    for data in [arfflin.load("d.parquet"), streamed("d.parquet"), *map(as_dataset, frames)]:
        assert np.isnan(data.column(0)[0])
        assert cells(data)[1] == wanted
        assert (data.attributes[0].kind == "date") == (case in ("date", "period"))


def test_a_polars_frame_is_read_alike():
    frame = pl.DataFrame({"id": [*IDS, None], "t": [dt.time(0, 1)] * 3, "l": [[1, None]] * 3})
    data = as_dataset(frame)
    assert data.attributes[0].labels == tuple(map(str, IDS))
    assert (data.column(1)[0], data.cells(2)[0]) == (60, "[1, null]")


@pytest.mark.parametrize("read", [arfflin.load, streamed])
def test_an_ignored_column_is_not_decoded(read, workdir):
    pq.write_table(pa.table({"a": [["u"], ["v"]], "n": [None, None], "y": [1, 2]}), "d.parquet")
    chunk = pq.read_metadata("d.parquet").row_group(0).column(0)
    with Path("d.parquet").open("r+b") as file:
        file.seek(4)
        file.write(b"\xff" * chunk.total_compressed_size)
    with pytest.raises(arfflin.DataError, match="damaged"):
        read("d.parquet")
    data = read("d.parquet", ignore="1")
    assert (data.names, data.column(1).tolist()) == (("n", "y"), [1, 2])


@pytest.mark.parametrize("kind", [pa.int64(), pa.uint64(), pa.decimal128(20)])
def test_long_numbers_stay_apart(kind, cli):
    table = pa.table({"id": pa.array(IDS, kind), "y": [1.0, 2.0]})
    pq.write_table(table, "d.parquet", row_group_size=1)
    assert cli("convert d.parquet own.parquet").status == 0
    found = [read(n) for read in (arfflin.load, streamed) for n in ("d.parquet", "own.parquet")]
    for data in [*found, as_dataset(table), as_dataset(pd.DataFrame({"id": IDS}))]:
        assert cells(data) == list(map(str, IDS))
    assert "read as labels" in cli("info d.parquet").err
    assert cells(arfflin.load("d.parquet", numeric="id")) == [2.0**60] * 2
    assert cli("run ZeroR -t d.parquet --ignore id -no-cv -d m.json").status == 0
    assert cli("predict -l m.json -T d.parquet -o out.parquet").status == 0
    assert pq.read_table("out.parquet")["id"].equals(table["id"])


def test_sql_intervals_are_seconds(write):
    cells = [struct.pack("<3I", 0, 0, 90_500), None, struct.pack("<3I", 13, 2, 0)]
    saved = io.BytesIO()
    pq.write_table(pa.table({"d": pa.array(cells, pa.binary(12))}), saved, store_schema=False)
    # Arrow cannot write the type, so the footer gets it by hand: the converted type 21.
    plain, typed = b"\x18\x01d\x00", b"\x18\x01d\x25\x2a\x00"
    data = saved.getvalue()
    assert data.count(plain) == 1
    size = int.from_bytes(data[-8:-4], "little") + len(typed) - len(plain)
    path = write("d.parquet", data.replace(plain, typed)[:-8] + struct.pack("<I", size) + b"PAR1")
    expected = {"d": [90.5, None, (365.25 + 30 + 2) * 86_400]}
    assert columns(arfflin.load(path)) == expected
    with arfflin.stream(path) as stream:
        assert list(stream.map_blocks(columns)) == [expected]


def test_arrows_intervals_are_seconds():
    table = pa.table({"d": pa.array([(9, 9, 9), (-1, 1, 5 * 10**8)], pa.month_day_nano_interval())})
    assert as_dataset(table.slice(1)).column(0).tolist() == [-29 * 86_400 + 0.5]


def test_a_type_that_arrow_lacks_is_named(tmp_path):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"y": [1], "big": polars.Series([2**100], dtype=polars.Int128)})
    frame.write_parquet(path := tmp_path / "d.parquet")
    with pytest.raises(arfflin.DataError, match="attribute 'big': its type Int128 cannot be read"):
        arfflin.load(path)
