"""Identifiers and row names come out of a command as they went in."""

import csv
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

IDS = [str(2**60 + step) for step in (1, 2, 3, 5)]
CODES = ["00501", "7", "-012", "12345678901"]
ROWS = [f"{key},{code},{x},{x * x}\n" for x, (key, code) in enumerate(zip(IDS, CODES, strict=True))]
NAMES = ["id", "code", "x", "y"]
HEADERS = {
    "csv": ",".join(NAMES) + "\n",
    "arff": "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in NAMES) + "@data\n",
}


def columns(outcome):
    assert outcome.status == 0, outcome.err
    lines = [line for line in outcome.out.splitlines() if line and not line.startswith("===")]
    return {name: cells for name, *cells in zip(*csv.reader(lines), strict=True)}


@pytest.fixture
def files(cli, write):
    for suffix, header in HEADERS.items():
        write(f"d.{suffix}", header + "".join(ROWS))
    assert cli("convert d.csv d.parquet").status == 0
    assert cli("convert d.csv sparse.arff --sparse").status == 0
    assert cli("run LinearRegression -t d.csv --ignore id,code -d m.json").status == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["d.csv", "d.arff", "d.parquet", "sparse.arff"])
@pytest.mark.parametrize(
    "line",
    [
        "convert {} - --to csv",
        "convert {} - --to csv --string id,code",
        "convert {} - --to csv --nominal id,code",
        "filter Discretize -R x -i {} --to csv -decimal 2",
        "predict -l m.json -T {}",
        "predict -l m.json -T {} --ignore id",
        "predict -l m.json -T {} --stream --ignore 1",
        "run ZeroR -t {} -no-cv -classifications 'CSV -p id,code'",
        "run ZeroR -t {} -no-cv --ignore 1,2 -classifications 'CSV -p 1-2'",
        "run ZeroR -t d.csv -T {} --ignore id,code -classifications 'CSV -p id,code'",
        "run -l m.json -T {} -classifications 'CSV -p id,code'",
    ],
)
def test_identifiers_are_neither_rounded_nor_respelled(line, name, files, cli):
    found = columns(cli(line.format(name)))
    assert (found["id"], found["code"]) == (IDS, CODES)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", HEADERS)
@pytest.mark.parametrize("line", ["convert {}", "predict -l m.json --stream -T {} -o"])
def test_identifiers_deep_in_a_long_file_are_kept(line, suffix, files, cli, write, monkeypatch):
    monkeypatch.setattr("arfflin.formats.source.CHUNK_BYTES", 500_000)
    plain = "1,2,0.123456789012345,0.123456789012345\n" * 40_000
    write(f"long.{suffix}", HEADERS[suffix] + plain + "".join(ROWS) + plain)
    assert cli(line.format(f"long.{suffix}") + " out.parquet").status == 0
    table = pq.read_table("out.parquet").slice(39_999, 5)
    assert list(map(str, table["id"].to_pylist())) == ["1", *IDS]
    assert table["code"].to_pylist() == ["2", *CODES]


@pytest.mark.parametrize(
    "line", ["convert in.parquet", "predict -l m.json --stream -T in.parquet -o"]
)
def test_parquet_integers_and_decimals_keep_their_types(line, files, cli):
    given = pa.table(
        {
            "id": [2**60 + 1, None, 3],
            "hash": pa.array([1, 2**64 - 1, 2], "uint64"),
            "sum": [decimal.Decimal("12345678901234567890.12"), None, decimal.Decimal("0.10")],
            "x": [1.5, 2.5, 3.5],
        }
    )
    pq.write_table(given, "in.parquet", row_group_size=1)
    assert cli(f"{line} out.parquet").status == 0
    assert pq.read_table("out.parquet").select(given.column_names).equals(given)


def test_long_whole_numbers_are_text_in_parquet_or_int64_if_numeric(files, cli):
    assert pq.read_table("d.parquet")["id"].to_pylist() == IDS
    assert cli("convert d.csv n.parquet --numeric id").status == 0
    assert pq.read_table("n.parquet")["id"].to_pylist() == list(map(int, IDS))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", HEADERS)
def test_identifiers_come_back_from_a_cluster(suffix, files, cli, write, cluster):
    plain = "1,2,3,4\n" * 20_000
    write(f"long.{suffix}", HEADERS[suffix] + plain + "".join(ROWS) + plain)
    found = columns(cli(f"predict -l m.json -T long.{suffix} --scheduler {cluster.address}"))
    assert (found["id"][20_000:20_004], found["code"][20_000:20_004]) == (IDS, CODES)


def test_a_column_that_a_filter_changes_is_written_as_changed(cli, write):
    write("d.csv", "code,y\n00,1\n05,2\n010,3\n")
    found = columns(cli("filter Normalize -i d.csv --numeric code --to csv"))
    assert found["code"] == ["0", "0.5", "1"]


def test_filling_a_missing_cell_leaves_the_others_exact(cli, write):
    write("d.csv", "code,y\n01,1\n?,2\n03,3\n")
    assert cli("filter ReplaceMissingValues -i d.csv --numeric code -o out.parquet").status == 0
    assert pq.read_table("out.parquet")["code"].to_pylist() == ["01", "2", "03"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--stream", "--ignore 1"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_predictions_keep_row_names(suffix, flags, files, cli):
    frame = pd.DataFrame({"note": ["u", "v"], "x": [1.5, 2.5]}, index=["Fiat 128", "007"])
    getattr(frame, f"to_{suffix}")(f"new.{suffix}")
    found = columns(cli(f"predict -l m.json -T new.{suffix} {flags}"))
    assert list(found) == ["row_name", "note", "x", "predicted"]
    assert found["row_name"] == ["Fiat 128", "007"]


def test_an_index_of_long_numbers_stays_exact(files, cli):
    pd.DataFrame({"x": [1.5, 2.5, 0.5, 4.5]}, index=list(map(int, IDS))).to_parquet("new.parquet")
    assert columns(cli("predict -l m.json -T new.parquet"))["row_name"] == IDS


def test_an_ignored_column_is_no_input_to_a_saved_model(files, cli):
    assert "trained with 'x'" in cli("predict -l m.json -T d.csv --ignore x").error


@pytest.mark.parametrize("flags", ["-x 3", "-split-percentage 50"])
def test_keys_follow_their_rows_through_a_shuffle(flags, cli, write):
    write("d.csv", ",y,Id,x\n" + "".join(f"r{n},{n},k{n},{n % 5}\n" for n in range(12)))
    line = f"run LinearRegression -t d.csv -c 1 --ignore Id {flags}"
    found = columns(cli(f"{line} -classifications 'CSV -p Id,row_name'"))
    assert found["Id"] == [f"k{n}" for n in found["actual"]]
    assert found["row_name"] == [f"r{n}" for n in found["actual"]]
    assert found["predicted"] == columns(cli(f"{line} -classifications CSV"))["predicted"]
    assert f"({found['Id'][0]})" in cli(f"{line} -p Id").out
