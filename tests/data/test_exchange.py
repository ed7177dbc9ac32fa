import arff
import pandas as pd
import pytest
from support import ROOT, columns, contents, dataset

from arfflin import DataError, Dataset


def test_a_dataframe_keeps_label_order_dates_and_gaps():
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
