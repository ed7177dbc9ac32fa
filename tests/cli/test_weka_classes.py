"""`arfflin` in place of `java -cp weka.jar`."""

import gzip
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import RECORDED, columns

import arfflin
from arfflin.registry import substitutes
from arfflin.registry.weka_classes import CLASSES, classes_called

SCRIPTS = dict(line.split("\t") for line in (RECORDED / "scripts.tsv").read_text().splitlines())
OURS_ALONE = ("Time taken", "Mean squared error", "Coefficient of determination")
CONVERTERS = "weka.core.converters"
FILTERS = "weka.filters.unsupervised.attribute"
MAPPED = "weka.classifiers.misc.InputMappedClassifier"
IRIS = "-t datasets/iris.arff"


def lines(text):
    return [line.rstrip() for line in text.splitlines() if not line.startswith(OURS_ALONE)]


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTS)
def test_a_line_prints_what_weka_did(name, cli, monkeypatch):
    monkeypatch.chdir(RECORDED)
    outcome = cli(SCRIPTS[name])
    if name == "vote-median":
        assert "--as-weka" in outcome.err
        outcome = cli(f"{SCRIPTS[name]} --as-weka")
    assert outcome.status == 0, outcome.err
    assert lines(outcome.out) == lines((RECORDED / f"scripts/{name}.txt").read_text())


@pytest.mark.parametrize(
    "start",
    [
        "java -Xmx1g -cp /a/weka.jar:. -Dfile.encoding=utf-8 weka.classifiers.rules.OneR",
        "--add-opens java.base/java.lang=ALL-UNNAMED -classpath x weka.Run -no-load OneR",
        "weka.Run -match-anywhere rules.One",
        "weka.classifiers.Evaluation weka.classifiers.rules.OneR",
        "weka.classifiers.OneR",
        "weka.classifiers.rules.OneR -i",
    ],
)
def test_ways_to_name_a_learner(cli, start):
    assert lines(cli(f"{start} {IRIS}").out) == lines(cli(f"run OneR {IRIS}").out) != []


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("weka.clusterers.SimpleKMeans -N 3", "does no clustering"),
        ("weka.Run .Apriori", "finds no association rules"),
        (f"run SimpleKMeans {IRIS}", "does no clustering"),
        ("EM", "does no clustering"),
        ("weka.gui.explorer.Explorer", "`arfflin explore`"),
        ("-jar weka.jar", "`arfflin explore`"),
        ("weka.core.WekaPackageManager -list-packages all", "cannot use Weka's packages"),
        (f"weka.classifiers.trees.LMT {IRIS}", "lacks Weka's LMT"),
        (f"run LWL {IRIS}", "lacks Weka's LWL"),
        (f"run Normalize {IRIS}", "Normalize is no learner"),
        (f"{FILTERS}.NumericTransform", "lacks Weka's NumericTransform"),
        (f"{CONVERTERS}.C45Saver", "lacks Weka's C45Saver"),
        ("weka.core.Utils", "has no class weka.core.Utils"),
        ("weka.Run .Discretize", "give more of the name"),
        ("weka.core.Instances merge datasets/iris.arff datasets/cpu.arff", "as many in both"),
        ("weka.core.Instances append datasets/iris.arff datasets/cpu.arff", "Different number"),
        (f"{CONVERTERS}.CSVLoader datasets/iris.csv -L last:a,b", "add that to -L"),
        (f"{CONVERTERS}.ArffSaver -i datasets/iris.arff -o datasets/iris.arff", "also an input"),
        (f"{CONVERTERS}.CSVSaver -i {RECORDED}/orchard-few.arff", "cannot hold its rows' weights"),
        (f"{CONVERTERS}.TextDirectoryLoader -dir absent", "no such folder"),
    ],
)
def test_a_refusal_is_true_and_guesses_nothing(cli, line, told):
    error = cli(line).error
    assert told in error
    assert "did you mean" not in error


def test_a_misspelling_still_gets_a_suggestion(cli):
    assert "'NaiveBayes'" in cli(f"weka.classifiers.bayes.NaiveBays {IRIS}").error
    assert f"{CONVERTERS}.CSVLoader?" in cli("weka.core.CsvLoader a.csv").error


@pytest.mark.parametrize(
    ("kind", "table"),
    [(arfflin.Learner, substitutes.LEARNERS), (arfflin.Filter, substitutes.FILTERS)],
)
def test_the_lists_of_names_agree_with_what_there_is(kind, table):
    found = kind.registry.everything()[0]
    assert {each.weka_name for each in found} - {""} <= set(CLASSES)
    assert all(map(classes_called, table))
    assert not table.keys() & {each.__name__ for each in found}


def test_a_filter_has_no_class_and_loses_no_digits(cli, write):
    write("a.csv", "given,tiny,y\n0.123456789,1e-8,1\n?,?,2\n1,2e-8,?\n2,6e-8,2\n3,?,2\n")
    outcome = cli(f"{FILTERS}.ReplaceMissingValues -i a.csv -o filled.txt")
    assert "--as-weka" in outcome.err
    filled = columns(arfflin.load("filled.txt"))
    assert filled["given"][:2] == [0.123456789, 1.530864]
    assert filled["tiny"][:2] == pytest.approx([1e-8, 3e-8], rel=1e-12, abs=0)
    assert filled["y"][2] == 1.75
    assert "\n0.123457,0,1\n" in cli(f"{FILTERS}.ReplaceMissingValues -i a.csv --as-weka").out


def test_a_table_without_names_takes_declared_labels(cli, write):
    write("a.csv", "5;a;x y\n2;b;z\n")
    out = cli(f"{CONVERTERS}.CSVLoader a.csv -H -F ';' -N 1 -L 2:c,b,a -S last").out
    assert "att1 {5,2}\n@attribute att2 {c,b,a}\n@attribute att3 string\n" in out
    assert out.endswith("\n5,a,'x y'\n2,b,z\n")


def test_files_are_joined_by_rows_and_by_columns(cli, write):
    (
        write("a.csv", "x,c\n1,p\n2,q\n"),
        write("b.csv", "x,c\n3,r\n4,p\n"),
        write("c.csv", "z\n7\n8\n"),
    )
    assert cli("weka.core.Instances append a.csv b.csv").out.endswith("1,p\n2,q\n3,r\n4,p\n")
    assert cli("weka.core.Instances merge a.csv c.csv").out.endswith("@data\n1,p,7\n2,q,8\n")


def test_savers_compress_and_keep_formulas_text(cli, write, workdir):
    write("a.arff", "@relation a\n@attribute t string\n@data\n=1+1\n'a,b'\n")
    assert cli(f"{CONVERTERS}.ArffSaver -i a.arff -o b.arff -compress").status == 0
    assert b"'a,b'" in gzip.decompress((workdir / "b.arff.gz").read_bytes())
    _, formula, split = cli(f"{CONVERTERS}.CSVSaver -i a.arff").out.splitlines()
    assert (formula[0], split) == ("'", '"a,b"')


def test_a_folder_of_texts(cli, write):
    write("mail/spam/1", "café\n", "latin-1"), write("mail/ham/2", "it's\nfine")
    write("mail/ham/.DS_Store", b"\0\1")
    write("all.arff", cli(f"{CONVERTERS}.TextDirectoryLoader -dir mail -F").out)
    found = columns(arfflin.load("all.arff"))
    assert (found["text"], found["@@class@@"]) == (["it's\nfine", "café\n"], ["ham", "spam"])
    assert Path(found["filename"][0]).match("mail/ham/2")
    refused = cli(f"{CONVERTERS}.TextDirectoryLoader -dir mail -charset UTF-8")
    assert str(Path("mail/spam/1")) in refused.error


def test_a_saved_model_is_mapped_or_run_under_any_name(cli, write):
    cli(f"weka.classifiers.rules.OneR {IRIS} -d one.model")
    write("new.csv", "class,petalwidth\nIris-setosa,0.2\nIris-virginica,1\n")
    outcome = cli(f"{MAPPED} -L one.model -T new.csv -M")
    assert "Model sourced from: one.model" in outcome.out
    assert "Attribute mappings" not in outcome.out
    assert "lacks 'sepallength', 'sepalwidth', 'petallength'" in outcome.err
    # One row of two is wrong, and ZeroR's mean absolute error is 4/9.
    relative = "Relative absolute error 75 %"
    assert relative in " ".join(cli(f"{MAPPED} -L one.model {IRIS} -T new.csv -v").out.split())
    assert "also an input" in cli(f"{MAPPED} -L one.model -T new.csv -d one.model").error
    outcome = cli("weka.classifiers.rules.ZeroR -l one.model -T datasets/iris.arff")
    assert "144/150" in outcome.out
    assert "has no effect" in outcome.err


def test_xml_predictions_keep_users_text(cli, write):
    write("a.csv", "n<,c\n1,<b>\n2,<b>\n3,a&b\n")
    assert cli(
        "run ZeroR -t a.csv -no-cv -classifications 'XML -p 1 -distribution -file p.xml'"
    ).out
    last = ElementTree.parse("p.xml").getroot()[-1]
    assert [part.text for part in last[:3]] == ["a&b", "<b>", "yes"]
    assert [part.text for part in last.find("distribution")] == ["0.6", "0.4"]
    assert last.find("attributes/attribute").attrib == {
        "index": "1",
        "name": "n<",
        "type": "numeric",
    }
