"""Errors and notes name keywords to a Python caller, and flags on the command line."""

import inspect
import pickle
import re

import pandas as pd
import pytest
from support import dataset

import arfflin
from arfflin import ArfflinError, options_of
from arfflin.common import keywords
from arfflin.experiment.analysis import AnalysisOptions
from arfflin.formats.options import ReadOptions, WriteOptions

CPU, IRIS = "datasets/cpu.arff", "datasets/iris.arff"


def message(call, *arguments, **options):
    with pytest.raises(ArfflinError) as caught:
        call(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "options", "flags", "words"),
    [
        (f"Logistic {CPU}", {}, "--nominal 'class'", "nominal='class'"),
        (f"Ridge {IRIS}", {}, "class with -c", "class with target="),
        (f"ZeroR {CPU} -x 1", {"folds": 1}, "folds (-x) must", "folds= must"),
        (f"ZeroR {CPU} -preserve-order", {"preserve_order": True}, "needs -split", "needs split="),
        (f"ZeroR {CPU} --repeats 0", {"repeats": 0}, "(--repeats) must", "repeats= must"),
        (f"ZeroR {CPU} --positive a", {"positive": "a"}, "--positive names", "positive= names"),
        (
            f"ZeroR {CPU} --importance -no-cv",
            {"importance": True, "cross_validate": False},
            "--importance needs held-out rows; leave out -no-cv",
            "importance=True needs held-out rows; leave out cross_validate=False",
        ),
        (
            f"ZeroR {CPU} --group MYCT --time MMIN",
            {"group": "MYCT", "time": "MMIN"},
            "--group and --time",
            "group= and time=",
        ),
    ],
)
def test_a_command_gets_flags_and_python_keywords(cli, line, options, flags, words):
    learner, file, *rest = line.split()
    assert flags in cli(f"run {learner} -t {file} {' '.join(rest)}").error
    text = message(arfflin.evaluate, learner, arfflin.load(file), **options)
    assert words in text
    assert not re.search(r"[ (]--?[a-z]", text)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("Ridge", {"ridge": -1}, "ridge= must be a number"),
        ("Ridge", {"ridge": 1, "one_standard_error": True}, "and ridge= sets it"),
        ("Lasso", {"penalty": 1, "alpha": 1}, "penalty= and alpha= both set"),
        ("PLS", {"standardize": False, "standardize_indicators": True}, "and standardize=False"),
        ("J48", {"unpruned": True, "reduced_error": True}, "and reduced_error=True chooses"),
        ("Bagging", {"base": {"name": "Ridge", "ridge": -1}}, "ridge= must be a number"),
        ("Lasso -L 1 -A 1", {}, "-L and -A both set"),
        ("Ridge -R", {}, "-R needs a value"),
        ("Ridge -c 1", {}, "Ridge has no option -c"),
        ("Bagging", {"base": "Ridge -R -1"}, "ridge (-R) must"),
    ],
)
def test_options_are_named_as_the_user_gave_them(name, options, words):
    assert words in message(arfflin.learner, name, **options)


def test_every_bounded_option_of_every_learner_and_filter_is_named_by_its_keyword():
    kinds = [*arfflin.Learner.registry.everything()[0], *arfflin.Filter.registry.everything()[0]]
    bounded = [(k, s) for k in kinds for s in options_of(k) if s.bounds[0] is not None]
    assert len(bounded) > 50
    for kind, spec in bounded:
        if not any(other.required for other in options_of(kind)):
            text = message(kind.create, {spec.name: spec.bounds[0] - 1})
            assert text.startswith(f"{spec.name}= must"), text


def test_a_remedy_has_its_value_and_says_whose_keyword_it_is(write):
    text = message(arfflin.evaluate, "LeastSquares", dataset("iris.arff"), formula="class ~ .")
    assert "arfflin.load" not in text
    text = message(arfflin.evaluate, "Logistic", dataset("cpu.arff"))
    assert text.endswith("(arfflin.load takes nominal=)")
    text = message(arfflin.load, write("a.csv", "a,b\n1,2\n"), header=False, header_line=1)
    assert text == "header_line= and header=False contradict each other; choose one"
    text = message(arfflin.learner("Vote", rule="MAJ", learners=["ZeroR"]).fit, dataset("cpu.arff"))
    assert "Vote -R MAJ is not" in text
    assert text.endswith("use rule='AVG'")


def test_users_text_stays(workdir):
    frame = pd.DataFrame({"x": range(20), "it's -c": ["a", "b"] * 10})
    text = message(arfflin.evaluate, "Ridge", frame)
    assert '"it\'s -c"' in text
    assert text.endswith("target=")
    assert "'-c'" in message(arfflin.evaluate, "Ridge", frame, target="-c")
    assert "x -c" in message(arfflin.evaluate, "Ridge", frame, formula="x ~ (x -c")
    assert "old -c --time.csv" in message(arfflin.load, "old -c --time.csv")
    assert "no/a -c b.arff" in message(arfflin.save, frame, "no/a -c b.arff")


def test_an_error_travels_with_its_flags():
    with pytest.raises(ArfflinError) as caught:
        arfflin.evaluate("Ridge", dataset("iris.arff"))
    assert pickle.loads(pickle.dumps(caught.value)).cause.endswith("class with -c")


def test_a_note_has_keywords_for_python_only(cli, write, caplog):
    file = write("shops.csv", "shop,sales\na,1\nb,2\nc,4\nTotal,7\n")
    arfflin.load(file)
    assert "keep_totals=True keeps it" in caplog.text
    assert "--keep-totals keeps it" in cli("info shops.csv").err


def test_each_keyword_of_the_tables_exists():
    def names(kind):
        return {spec.name for spec in options_of(kind)}

    def keywords_in(table):
        return {keyword.partition("=")[0] for keyword in table.values()}

    assert keywords_in(keywords.READING) <= names(ReadOptions)
    for function, table in keywords.BY_FUNCTION.items():
        assert keywords_in(table) <= set(inspect.signature(getattr(arfflin, function)).parameters)
    kinds = ReadOptions, WriteOptions, AnalysisOptions, type(arfflin.learner("LeastSquares"))
    functions = arfflin.evaluate, arfflin.stream
    known = set().union(*map(names, kinds), *(inspect.signature(f).parameters for f in functions))
    assert keywords_in(keywords.KEYWORDS) <= known
