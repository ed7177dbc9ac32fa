from dataclasses import replace

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RECORDED, columns, contents

import arfflin
from arfflin import Attribute, Dataset, Kind

TEXT = st.text(st.sampled_from("ab ,'\"%{}\\?\n\r\t\x1e=é😀@"), max_size=5) | st.text(max_size=3)
MOMENTS = st.integers(-(2**41), 2**42).map(lambda n: n // 1000 * 1000)


@st.composite
def datasets(draw, nested=False):
    rows = draw(st.integers(0, 4))
    attributes, cells, pools = [], [], {}
    for name in draw(st.lists(TEXT, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from([k for k in Kind if not nested or k is not Kind.RELATIONAL]))
        attribute = Attribute(name, kind, weight=draw(st.sampled_from([1, 0.1])))
        values = st.floats() if kind is Kind.NUMERIC else MOMENTS
        if kind is Kind.RELATIONAL:
            inner = draw(datasets(nested=True))
            attribute, pools[name] = replace(attribute, children=inner.attributes), [inner]
            values = st.just(0)
        elif not attribute.is_number:
            texts = draw(st.lists(TEXT, min_size=1, max_size=3, unique=True))
            attribute = replace(attribute, labels=tuple(texts) * attribute.is_nominal)
            pools[name], values = texts, st.integers(0, len(texts) - 1)
        attributes.append(attribute)
        cells.append(draw(st.lists(values | st.just(np.nan), min_size=rows, max_size=rows)))
    weights = draw(st.lists(st.sampled_from([1, 0, 1 / 3]), min_size=rows, max_size=rows))
    return Dataset.from_columns(
        attributes, cells, relation=draw(TEXT), weights=weights, pools=pools
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"), [("d.arff", {}), ("d.arff.gz", {"sparse": True}), ("d.parquet", {})]
)
@given(data=datasets())
def test_every_value_and_all_metadata_come_back(tmp_path, name, options, data):
    arfflin.save(data, tmp_path / name, **options)
    assert contents(arfflin.load(tmp_path / name, encoding="utf-8")) == contents(data)


def test_arff_is_spelt_as_weka_spells_it_but_unrounded(cli, write):
    text = (
        "@relation 'a b'\n\n@attribute x numeric\n@attribute c {'50\\%',é}\n\n"
        "@data\n1e-7,é,{2}\n?,'50\\%'\n"
    )
    assert cli(f"convert {write('d.arff', text)} -").out == text


def test_a_date_pattern_that_would_lose_the_time_is_replaced(tmp_path):
    data = Dataset.from_columns([Attribute("d", Kind.DATE, date_format="yyyy")], [[1234.0]])
    arfflin.save(data, tmp_path / "d.arff")
    assert arfflin.load(tmp_path / "d.arff").column(0).tolist() == [1234]


def test_csv_keeps_formulas_as_text_and_reads_them_back(tmp_path):
    texts = ["=1+1", "@cmd", "-x", "'=quoted", "-", 'a "b", c', "two\nlines"]
    data = Dataset.from_pandas(pd.DataFrame({"=name": texts, "n": -np.arange(7.0) - 1}))
    arfflin.save(data, tmp_path / "d.csv")
    theirs = pd.read_csv(tmp_path / "d.csv")
    assert theirs["'=name"].tolist()[:5] == ["'=1+1", "'@cmd", "'-x", "''=quoted", "-"]
    assert columns(arfflin.load(tmp_path / "d.csv")) == columns(data)


def test_csv_never_drops_weights_in_silence(cli, workdir):
    weighted = RECORDED / "orchard-weighted.arff"
    assert "--weights column" in cli(f"convert {weighted} out.csv").error
    assert not (workdir / "out.csv").exists()
    outcome = cli(f"convert {weighted} out.csv --weights column")
    assert "order of labels" in outcome.err
    assert pd.read_csv("out.csv")["weight"].tolist() == arfflin.load(weighted).weights.tolist()


@pytest.mark.parametrize("flag", ["", "--sparse"])
def test_portable_arff_is_read_by_liac_arff(cli, write, workdir, flag):
    write("d.csv", 'when,it\'s,text\n2024-01-31,0,a b\n2024-02-01,2.5,"c,d"\n')
    assert "milliseconds" in cli(f"convert d.csv out.arff --portable {flag}").err
    assert arff.loads((workdir / "out.arff").read_text())["data"][1] == [1706745600000, 2.5, "c,d"]


def test_portable_refuses_what_liac_arff_lacks(cli, write, workdir):
    write("bags.arff", "@attribute b relational\n@attribute v numeric\n@end b\n@data\n1\n")
    assert "--ignore 'b'" in cli("convert bags.arff out.arff --portable").error
    assert not (workdir / "out.arff").exists()


def test_foreign_parquet(tmp_path):
    pd.DataFrame({"n": [1, 2], "t": ["b", "a"]}, index=[5, 9]).to_parquet(tmp_path / "d.parquet")
    assert columns(arfflin.load(tmp_path / "d.parquet")) == {"n": [1, 2], "t": ["b", "a"]}


def test_convert_does_not_overwrite_its_input(cli, write):
    write("d.csv", "x,y\n1,2\n")
    assert "also an input" in cli("convert d.csv ./d.csv").error


def test_info(cli):
    text = cli("info datasets/weather.numeric.arff").out
    assert "Num Instances:  14" in text
    assert "64 to 85, mean 73.5714, deviation 6.57167" in text
    assert "sunny (5), overcast (4), rainy (5)" in text


def test_info_counts_the_zeros_of_a_sparse_file(cli, write):
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b,c}\n@data\n"
    write("s.arff", header + "{0 6,1 b},{2}\n{}\n{},{3}\n{0 ?}\n")
    x, c = cli("info s.arff --format json").json["attributes"]
    assert (x["missing"], x["unique"], x["distinct"], x["minimum"], x["mean"]) == (1, 1, 2, 0, 2)
    assert x["deviation"] == pytest.approx(((2 * 16 + 4 * 4) / 5) ** 0.5)
    assert c["labels"] == {"a": 3, "b": 1, "c": 0}
