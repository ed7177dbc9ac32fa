import json

import pytest
from support import QUANTILE


@pytest.fixture
def experiment(write):
    """Writes an experiment file from its keys, over small defaults."""

    def toml(value):
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
        return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)

    def written(name="e.toml", **keys):
        defaults = {
            "datasets": ["datasets/cpu.arff"],
            "learners": ["ZeroR"],
            "runs": 2,
            "results": "r.csv",
        }
        return write(name, "".join(f"{k} = {toml(v)}\n" for k, v in (defaults | keys).items()))

    return written


@pytest.fixture
def plugin(write):
    """Writes a plugin whose `fit` first runs some code."""

    def written(name, code):
        text = QUANTILE.replace("Quantile", name).replace(
            "return Constant", f"{code}\n        return Constant"
        )
        return write(f"{name.lower()}.py", "import os, pathlib, time\n" + text).name

    return written
