"""Folders of Parquet parts."""

import datetime as dt
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import columns

import arfflin


@pytest.fixture(params=["memory", "stream"])
def read(request, workdir):
    def streamed(path, **options):
        with arfflin.stream(path, **options) as stream:
            return pd.concat(stream.map_blocks(arfflin.Dataset.to_pandas))

    if request.param == "stream":
        return streamed
    return lambda path, **options: arfflin.load(path, **options).to_pandas()


def put(name, **columns):
    Path("t", name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), Path("t", name))


def test_parts_are_one_table_in_the_order_of_their_numbers(read):
    put("part-0.parquet", day=pa.array([], "double"))
    put("part-2.parquet", day=[None], c=pa.array(["u"]).dictionary_encode(), y=[2])
    put("part-9.parquet", c=["v"], day=[dt.date(2020, 1, 9)], y=[9.5])
    put("part-10.parquet", day=[dt.datetime(2020, 1, 10)], c=["w"], y=[10])
    put("_temporary/part-3.parquet", other=[1])
    for name in ("_SUCCESS", ".part-2.parquet.crc", "part-11.parquet"):
        Path("t", name).touch()
    frame = read("t")
    assert (list(frame.c), list(frame.y)) == (["u", "v", "w"], [2, 9.5, 10])
    assert list(frame.day.dt.day.fillna(0)) == [0, 9, 10]


@pytest.mark.slow
@pytest.mark.parametrize("writer", ["pandas", "polars", "dask"])
def test_partition_folders_become_columns(writer, read):
    town = "a b" if writer == "dask" else "a b/c"  # Dask does not escape a slash.
    given = {"y": [1.0, 2.0, 3.0], "year": [9, 10, 10], "town": [town, "d", None]}
    if writer == "polars":
        pl.DataFrame(given).write_parquet("t", partition_by=["year", "town"])
    elif writer == "dask":
        import dask.dataframe as dd

        dd.from_pandas(pd.DataFrame(given), 2).to_parquet("t", partition_on=["year", "town"])
    else:
        pd.DataFrame(given).to_parquet("t", partition_cols=["year", "town"])
    frame = read("t").sort_values("y")
    assert list(frame) == ["y", "year", "town"]
    assert (list(frame.year), list(frame.town.dropna())) == ([9, 10, 10], [town, "d"])


def test_our_own_parts_pool_their_labels(read):
    Path("t").mkdir()
    for label in "uv":
        arfflin.save(pd.DataFrame({"c": [label], "y": [1.0]}), f"t/{label}.parquet")
    assert list(read("t").c) == ["u", "v"]


def test_parts_that_differ_are_refused(read):
    put("a.parquet", x=[1], y=[1])
    put("b.parquet", z=[1], y=[2])
    with pytest.raises(arfflin.DataError, match=r"b\.parquet: .* lacks 'x' and adds 'z'"):
        read("t")
    put("b.parquet", x=["u"], y=[2])
    with pytest.raises(arfflin.DataError, match=r"string here but int64 in t[/\\]a\.parquet"):
        read("t")
    assert list(read("t", ignore="x").y) == [1, 2]


def test_a_folder_without_parts_is_refused(read):
    Path("t").mkdir()
    with pytest.raises(arfflin.DataError, match="no Parquet parts"):
        read("t")


@pytest.mark.parametrize(
    "line", ["convert t", "run ZeroR -t t -no-cv -d", "filter Normalize -i t -o"]
)
def test_no_output_replaces_a_part(line, cli):
    put("k=1/a.parquet", x=[1, 2])
    assert "a part of an input" in cli(f"{line} t/k=1/a.parquet").error


def test_a_padded_partition_key_is_a_label(tmp_path):
    for code in ("00501", "10001"):
        (folder := tmp_path / f"zip={code}" / "n=7").mkdir(parents=True)
        pq.write_table(pa.table({"y": [1.5]}), folder / "part.parquet")
    assert columns(arfflin.load(tmp_path)) == {
        "y": [1.5] * 2,
        "zip": ["00501", "10001"],
        "n": [7, 7],
    }
