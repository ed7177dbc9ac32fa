"""The filters that choose rows or rearrange columns, beside Weka's recorded output."""

import numpy as np
import pytest
from support import RECORDED, columns, dataset

import arfflin
from arfflin import Filter, Learner

LINES = (RECORDED / "more-filters.tsv").read_text().splitlines()
COMMANDS = dict(line.split("\t") for line in LINES)
SMALL = "x,k,y\n1,p,a\n2,q,b\n3,p,a\n4,q,\n1,p,a\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_the_output_is_wekas(cli, name):
    command = COMMANDS[name].replace("-i ", f"-i {RECORDED}/")
    assert cli(f"filter {command} --as-weka -o out.arff").status == 0
    ours, theirs = arfflin.load("out.arff"), arfflin.load(RECORDED / f"filtered/{name}.arff")
    assert (ours.attributes, ours.is_sparse) == (theirs.attributes, theirs.is_sparse)
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=2e-6, nan_ok=True)
    assert ours.pools == theirs.pools
    assert ours.weights == pytest.approx(theirs.weights, abs=1e-6)


@pytest.mark.parametrize(
    ("spec", "second"),
    [
        ("RemoveWithValues -C k -L p", [2, 4]),
        ("RemoveWithValues -C k -L p -F", [1, 2, 3, 4, 1]),
        ("Resample -Z 40", [1, 2, 3, 4, 1]),
        ("RemoveDuplicates", [1, 2, 3, 4, 1]),
    ],
)
def test_what_becomes_of_the_second_file(cli, write, spec, second):
    write("d.csv", SMALL)
    assert cli(f"filter {spec} -b -i d.csv -o a.csv -r d.csv -s b.csv").status == 0
    assert len(arfflin.load("a.csv")) < 5
    assert columns(arfflin.load("b.csv"))["x"] == second


def test_a_test_row_that_would_be_removed_is_unclassified_only_as_in_weka():
    data = dataset("weather.nominal.arff")
    spec = "FilteredClassifier -F 'RemoveWithValues -C 1 -L sunny' -W ZeroR"
    assert Learner.from_spec(spec).fit(data).predict(data).any(axis=1).all()
    predicted = Learner.from_spec(f"{spec} --as-weka").fit(data).predict(data)
    assert (~predicted.any(axis=1)).tolist() == (data.cells(0) == "sunny").tolist()


@pytest.mark.parametrize(
    ("flags", "seed"),
    [
        ("-F Resample", 855601580),
        ("-F 'Resample -S 5'", 5),
        ("-F 'Resample -S 5' --as-weka", 855601580),
    ],
)
def test_the_seed_inside_a_learner_is_wekas_unless_one_is_given(flags, seed):
    model = Learner.from_spec(f"FilteredClassifier {flags} -W ZeroR").fit(
        dataset("weather.numeric.arff")
    )
    assert f"Resample -S {seed} " in model.text()


def test_rows_without_a_class_are_no_part_of_the_first_class(cli, write):
    data = arfflin.load(write("d.csv", SMALL))
    balanced = Filter.from_spec("ClassBalancer").fit(data).apply_to_training(data)
    assert balanced.weights == pytest.approx([2 / 3, 2, 2 / 3, 1, 2 / 3])
    drawn = Filter.from_spec("SupervisedResample -B 1").fit(data).apply_to_training(data)
    assert drawn.y.tolist() == [0, 0, 1, 1, -1]
    assert "--as-weka" in cli("filter ClassBalancer -i d.csv").err
    assert np.isnan(Filter.from_spec("NonSparseToSparse -M").fit(data).apply(data).column("y")[3])


def test_duplicates_useless_columns_and_dense_rows(cli, write):
    write("d.csv", "x,same,name,y\n1,7,a,\n1,7,b,2\n,7,c,2\n1,7,d,\n")
    steps = "-F NonSparseToSparse -F RemoveUseless -F RemoveDuplicates -F SparseToNonSparse"
    assert cli(f"filter MultiFilter {steps} -i d.csv").out.endswith("y numeric\n\n@data\n?\n2\n")
    assert (
        cli("filter MultiFilter -F 'ClassAssigner -C 1' -F Center -i d.csv --to csv").out.split()[2]
        == "1,0,b,0"
    )


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("Resample -V", "needs -no-replacement"),
        ("Resample -Z 1e15", "would not fit"),
        ("RemoveFolds -N 9", "cannot make 9 folds"),
        ("RemoveRange -R 0", "takes rows"),
        ("RemoveWithValues -C k -L r", "not among its labels"),
        ("MakeIndicator -C x", "needs labels"),
        ("AddID -N x", "already"),
        ("RemoveByName -E (", "no regular expression"),
    ],
)
def test_refusals(cli, write, spec, cause):
    write("d.csv", SMALL)
    assert cause in cli(f"filter {spec} -i d.csv").error


def test_a_class_of_measurements_is_not_resampled_by_label(cli, write):
    write("d.csv", "x,y\n1,0.5\n2,1.5\n3,2\n")
    assert "needs a nominal class" in cli("filter SupervisedResample -i d.csv").error
