"""Parquet files from other programs."""

import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import arfflin


@pytest.mark.parametrize("store_schema", [True, False])
def test_int96_dates_reach_from_the_year_1_to_9999(store_schema, cli, workdir):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 2)]
    table = pa.table({"until": days, "y": [1.5, 2.5]})
    pq.write_table(
        table, "d.parquet", use_deprecated_int96_timestamps=True, store_schema=store_schema
    )
    wanted = np.array(["9999-12-31", "0001-01-02"], "M8[ms]").astype(float).tolist()
    assert arfflin.load("d.parquet").column(0).tolist() == wanted
    with arfflin.stream("d.parquet") as stream:
        assert stream.sample().column(0).tolist() == wanted


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [text])


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--stream"])
@pytest.mark.parametrize("shape", ["text", "list", "delta", "number"])
def test_the_expansion_limit_holds_for_decoded_cells(shape, flags, cli):
    texts, options = repeated("long " * 2000, 8000), {}
    if shape == "delta":
        texts = texts.cast("string")
        options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    elif shape == "list":
        texts = pa.ListArray.from_arrays([0, len(texts)], texts)
    elif shape == "number":
        texts = np.zeros(9_000_000, np.int8)
    pq.write_table(pa.table({"a": texts}), "d.parquet", store_schema=False, **options)
    assert "500 times its size" in cli(f"run LinearRegression -t d.parquet {flags}").error


def test_a_text_may_repeat_within_the_limit(workdir):
    pq.write_table(pa.table({"a": repeated("long " * 200, 8000)}), "d.parquet", store_schema=False)
    assert arfflin.load("d.parquet").cells(0).tolist() == ["long " * 200] * 8000
