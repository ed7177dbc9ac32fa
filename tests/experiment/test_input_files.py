"""The files that options name are part of a job's key, and no command writes over them."""

import shlex

import pytest
from support import QUANTILE

import arfflin

TEXTS = "@relation notes\n@attribute text string\n@attribute c {a,b}\n@data\n" + (
    "'red apple',a\n'green pear',b\n" * 6
)
LISTED = QUANTILE.replace("import Dataset,", "import InputFile, Dataset,").replace(
    "    q: float",
    '    lists: tuple[InputFile, ...] = option("-L", "Word lists.", default=())\n    q: float',
)
COSTS = "2 2\n0 1\n5 0\n"
WEATHER = "datasets/weather.nominal.arff"
WORDS = "StringToWordVector -stopwords-handler 'WordsFromFile -stopwords input'"
STACKED = "AddClassification -classification -serialized input"
WRAPPER = "WrapperSubsetEval -E 'total_cost -m input'"

CASES = {
    "stop words": ("notes.arff", f'FilteredClassifier -F "{WORDS}" -W NaiveBayes', "input"),
    "model": (WEATHER, f"Bagging -I 2 -W FilteredClassifier -- -F '{STACKED}' -W OneR", "input"),
    "costs": (WEATHER, "Vote -B 'CostSensitiveClassifier -C input' --as-weka", "input"),
    "costs by name": ("notes.arff", "CostSensitiveClassifier -N costs", "costs/notes.cost"),
    "measure": (
        WEATHER,
        "CVParameterSelection -E 'total_cost -m input' -P 'K 1,3' -W IBk",
        "input",
    ),
    "evaluator": (WEATHER, f'AttributeSelectedClassifier -E "{WRAPPER}" -W OneR', "input"),
    "plugin": ("datasets/cpu.arff", "Quantile -L other -L input", "input"),
    "folder": ("datasets/cpu.arff", "Quantile -L costs", "costs/notes.cost"),
    "grid": ("datasets/cpu.arff", "CVParameterSelection -P 'L other,input' -W Quantile", "input"),
}


@pytest.fixture
def prepare(write):
    """Writes the files of a case. Its own input has another content for each `version`."""

    def prepared(case, version=5):
        write("notes.arff", TEXTS)
        write("quantile.py", LISTED)
        write("other", "pear")
        file = write(CASES[case][2], COSTS.replace("5", str(version)))
        if case == "model":
            arfflin.learner("IBk", k=version).fit(arfflin.load(WEATHER)).save(file)
        return file

    return prepared


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_a_changed_file_runs_its_jobs_again(cli, experiment, prepare, case):
    data, learner, _ = CASES[case]
    experiment(datasets=[data], learners=[learner, "ZeroR"], runs=1, folds=2)

    def notes(version):
        prepare(case, version)
        outcome = cli("experiment e.toml --plugin quantile.py")
        assert outcome.status == 0, outcome.err
        return outcome.err

    assert "already" not in notes(5)
    assert "has 2 of 2 jobs" in notes(5)
    assert "has 1 of 2 jobs" in notes(3)


@pytest.mark.parametrize("case", CASES)
def test_no_learners_file_is_written_over(cli, experiment, prepare, case):
    data, learner, name = CASES[case]
    before = (file := prepare(case)).read_bytes()
    experiment(datasets=[data], learners=[learner])
    for line in (f"run -t {data} -d {name} {learner}", f"experiment e.toml --html {name}"):
        assert f"{name} is also a" in cli(f"{line} --plugin quantile.py").error
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        f"filter {WORDS} -i notes.arff --to arff -o input",
        f"weka.filters.unsupervised.attribute.{WORDS} -i notes.arff --to arff -o ./input",
        f"filter MultiFilter -F {shlex.quote(STACKED)} -i notes.arff --to arff -o input",
        "run ZeroR -t notes.arff -m input --html input",
        "run ZeroR -t notes.arff --measure 'total_cost -m input' -d input",
        "weka.classifiers.meta.CostSensitiveClassifier -t notes.arff -C input -d input",
        "run ZeroR -t notes.arff --plugin . -d quantile.py",
    ],
)
def test_no_command_writes_over_an_input(cli, prepare, line):
    file = prepare("costs")
    assert "is also an input" in cli(line).error
    assert (file.read_text(), file.with_name("quantile.py").read_text()) == (COSTS, LISTED)


def test_an_input_of_one_command_may_be_the_output_of_the_next(cli, prepare):
    prepare("costs")
    assert cli("run CostSensitiveClassifier -t notes.arff -C input").status == 0
    assert cli("run ZeroR -t notes.arff -d input").status == 0


def test_an_input_file_may_be_given_as_a_path(prepare):
    file = prepare("model")
    assert arfflin.filter("AddClassification", serialized=file).serialized == str(file)
