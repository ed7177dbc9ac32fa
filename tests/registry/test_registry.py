import numpy as np
import pytest
from support import QUANTILE, dataset

import arfflin

RUN = "run Quantile -t datasets/cpu.arff"


def test_a_plugin_gets_flags_help_and_every_way_to_test(cli, write):
    write("quantile.py", QUANTILE)
    expected = np.quantile(dataset("cpu.arff").y, 0.9)
    for flags in ("-Q 0.9", "--q 0.9 -split-percentage 50", "-Q .9 -T datasets/cpu.arff"):
        assert (
            cli(f"{RUN} --plugin quantile.py {flags} --format json").json["model"]["value"]
            == expected
        )
    assert "Which quantile" in cli("run Quantile --plugin quantile.py --help").out
    assert "must be a number" in cli(f"{RUN} --plugin quantile.py -Q half").error
    nested = "run ClassificationViaRegression -t datasets/iris.arff -W Quantile -- -Q 0.9"
    assert (
        cli(f"{nested} --plugin quantile.py --format json").json["evaluations"]["training"][
            "correct"
        ]
        == 50
    )


def test_the_working_folder_is_not_searched(cli, write):
    write("quantile.py", QUANTILE)
    assert "there is no learner 'Quantile'" in cli(RUN).error


def test_only_the_needed_file_of_a_folder_is_imported(cli, write, monkeypatch, workdir):
    write("mine/quantile.py", QUANTILE)
    write(
        "mine/other.py", QUANTILE.replace("Quantile", "Other") + "open('imported', 'w').close()\n"
    )
    monkeypatch.setenv("ARFFLIN_PLUGINS", "mine")
    assert cli(RUN).status == 0
    assert not (workdir / "imported").exists()
    assert str(workdir / "mine" / "other.py") in cli("learners").out


@pytest.mark.parametrize(
    ("fault", "told"),
    [("def (", "SyntaxError"), ("import nothing_such", "nothing_such"), ("exit(3)", "SystemExit")],
)
def test_a_broken_plugin_is_located_and_disables_nothing(cli, write, fault, told):
    write("mine/quantile.py", QUANTILE)
    write("mine/broken.py", f"\n{fault}\n" + QUANTILE.replace("Quantile", "Broken"))
    assert cli(f"{RUN} --plugin mine").status == 0
    listing = cli("learners --plugin mine")
    assert "Quantile" in listing.out
    for message in (listing.err, cli("run Broken --plugin mine -t datasets/cpu.arff").error):
        assert "broken.py, line 2" in message
        assert told in message


def test_a_clash_names_both_origins(cli, write):
    write("mine/first.py", QUANTILE)
    write("mine/second.py", QUANTILE)
    message = cli(f"{RUN} --plugin mine").error
    assert "first.py" in message
    assert "second.py" in message


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ('"-Q"', '"-x"', "cannot have the flag -x"),
        ('{"numeric"}', '"numeric"', "must be a set"),
        ("np.full(len(data), self.value)", "np.zeros(3)", "Quantile's predictions have the shape"),
        ("len(data), self.value", "len(data), np.nan", "Quantile's predictions are not all finite"),
        ("data.y, self.q", "data.z", "quantile.py, line 20: AttributeError"),
        ("def fit(", "def require(self, data): 1 / 0\n    def fit(", "line 19: ZeroDivisionError"),
        ("def fit(", "def validate(self): 1 / 0\n    def fit(", "line 19: ZeroDivisionError"),
        ("value: float", "value: float\n    notes: str", "hides a method of Model"),
        ("return Constant(", "Constant(", "returned NoneType, not a Model"),
    ],
)
def test_a_plugins_fault_is_named(cli, write, old, new, told):
    write("quantile.py", QUANTILE.replace(old, new))
    assert told in cli(f"{RUN} --plugin quantile.py").error


def test_what_a_plugin_prints_does_not_spoil_json(cli, write):
    write("quantile.py", QUANTILE.replace("return Constant", "print('fitting'); return Constant"))
    assert cli(f"{RUN} --plugin quantile.py --format json").json["learner"]["name"] == "Quantile"


def test_registering_in_a_script_and_again_as_a_notebook_would():
    for _ in range(2):
        exec(QUANTILE, {"__name__": "__main__"})
    assert arfflin.learner("Quantile", q=1).fit(dataset("cpu.arff")).value == 1150
