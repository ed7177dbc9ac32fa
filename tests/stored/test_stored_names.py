"""The names in a model file stay, however the code is renamed."""

import dataclasses
import json

import numpy as np
from support import ROOT, random_data

import arfflin
from arfflin import Attribute, Filter, Learner, Model
from arfflin.common.options import options_of
from arfflin.common.records import record_classes, stored_names

RECORDED_NAMES = ROOT / "tests" / "stored" / "names.json"


def names_in_use():
    """The fields of each built-in record, and the options of each learner and filter."""
    found = {"$attribute": [field.name for field in dataclasses.fields(Attribute)]}
    for base in (Learner, Filter):
        for kind in base.registry.everything()[0]:
            found[kind.__name__] = [option.name for option in options_of(kind)]
    for name, (kind, *_) in record_classes().items():
        if name.startswith("arfflin.") and (fields := dataclasses.fields(kind)):
            found[name] = [stored_names(kind).fields.get(f.name, f.name) for f in fields]
    return {name: sorted(found[name]) for name in sorted(found)}


def test_the_stored_names_are_the_recorded_ones():
    """After a rename, give `stored_as` or `stored_fields`. Only new names may join the file."""
    assert arfflin.Equation and arfflin.ScikitLearner
    assert names_in_use() == json.loads(RECORDED_NAMES.read_text("utf-8"))


def test_a_plugin_can_rename_its_model_and_its_fields(tmp_path):
    class Before(Model):
        level: float

        def predict(self, data):
            return np.full(len(data), self.level)

    @arfflin.register
    class Seven(Learner):
        targets = {"numeric"}

        def fit(self, data):
            return Before(level=7.0)

    Seven().fit(random_data(0)).save(tmp_path / "model.json")

    class After(Model, stored_as="Before", stored_fields={"value": "level"}):
        value: float

    assert arfflin.load_model(tmp_path / "model.json").value == 7
