"""From version 1 to 2: the example plugins Lasso and LDA of release 0.1.0 are built in."""

from collections.abc import Callable

import numpy as np

from arfflin.storage.migrations.documents import Document, learners, models
from arfflin.storage.values import stored

_OPTIONS = {"Lasso": {"alpha"}, "LDA": set()}
_FIELDS = {
    "Lasso": ("arfflin.Equation", {"title", "target", "coefficients", "intercept"}),
    "LDA": ("Discriminants", {"names", "labels", "centre", "slopes", "offsets"}),
}


def adopt_former_plugins(document: Document, has_plugin: Callable[[str], bool]) -> None:
    """Give the models of those two plugins to the built-in learners.

    A model stays a plugin's if `has_plugin` finds one of that name, or if its options or fields
    show that other code made it.
    """
    for name, options in _OPTIONS.items():
        named = [learner for learner in learners(document) if learner["name"] == name]
        fitted = [m["parameters"] for m in models(document) if m["learner"]["name"] == name]
        is_ours = all(learner["options"].keys() == options for learner in named) and all(
            (fields["$type"], fields.keys() - {"$type"}) == _FIELDS[name] for fields in fitted
        )
        if not (named and is_ours) or has_plugin(name):
            continue
        for learner in named:
            learner["built_in"] = True
        for fields in fitted if name == "LDA" else ():
            _convert_discriminants(fields)


def _convert_discriminants(fields: Document) -> None:
    """The file's preparation has made each column a number, so they are the predictors in order."""
    names = fields.pop("names")
    fields["$type"] = "arfflin.DiscriminantModel"
    fields["columns"] = {
        "$type": "arfflin.Columns",
        "names": names,
        "predictors": stored(np.arange(len(names))),
        "labels": stored(np.full(len(names), -1)),
        "means": fields.pop("centre"),
        "deviations": stored(np.zeros(len(names))),  # They were not stored, and only set decimals.
    }
