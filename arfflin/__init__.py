"""Weka's linear models, flags and reports in Python.

The names here are the public API. Each is imported on first use, so that a command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from arfflin.common.version import __version__ as __version__

_EXPORTS = {
    "common.errors": ("ArfflinError", "DataError", "PluginError", "UsageError"),
    "common.options": ("option",),
    "common.records": ("Record",),
    "common.text": ("format_number", "full_precision"),
    "data.attribute": ("Attribute", "Kind"),
    "data.dataset": ("Dataset",),
    "data.transform": ("Transform",),
    "diagnostics.diagnose": ("diagnose",),
    "evaluation.evaluate": ("evaluate",),
    "evaluation.predict": ("with_predictions",),
    "evaluation.result": ("Result",),
    "experiment.analysis": ("analyse",),
    "experiment.runner": ("run_experiment",),
    "formats.load": ("load",),
    "formats.save": ("save",),
    "formats.streaming.stream": ("stream",),
    "core.equation": ("Equation",),
    "estimators.base": ("ScikitLearner",),
    "linear.design": ("Design", "Term"),
    "linear.summary": ("Summary",),
    "authoring.checks": ("check_learner",),
    "core.filter": ("Filter",),
    "core.learner": ("Learner", "MetaLearner", "SummaryLearner"),
    "core.model": ("Model",),
    "storage.model_file": ("load_model",),
    "core.register": ("filter", "learner", "register"),
    "registry.sources": ("use_plugins",),
    "report.html.result_page": ("write_html", "write_plots"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from arfflin.authoring.checks import check_learner as check_learner
    from arfflin.common.errors import ArfflinError as ArfflinError
    from arfflin.common.errors import DataError as DataError
    from arfflin.common.errors import PluginError as PluginError
    from arfflin.common.errors import UsageError as UsageError
    from arfflin.common.options import option as option
    from arfflin.common.records import Record as Record
    from arfflin.common.text import format_number as format_number
    from arfflin.common.text import full_precision as full_precision
    from arfflin.core.equation import Equation as Equation
    from arfflin.core.filter import Filter as Filter
    from arfflin.core.learner import Learner as Learner
    from arfflin.core.learner import MetaLearner as MetaLearner
    from arfflin.core.learner import SummaryLearner as SummaryLearner
    from arfflin.core.model import Model as Model
    from arfflin.core.register import filter as filter
    from arfflin.core.register import learner as learner
    from arfflin.core.register import register as register
    from arfflin.data.attribute import Attribute as Attribute
    from arfflin.data.attribute import Kind as Kind
    from arfflin.data.dataset import Dataset as Dataset
    from arfflin.data.transform import Transform as Transform
    from arfflin.diagnostics.diagnose import diagnose as diagnose
    from arfflin.estimators.base import ScikitLearner as ScikitLearner
    from arfflin.evaluation.evaluate import evaluate as evaluate
    from arfflin.evaluation.predict import with_predictions as with_predictions
    from arfflin.evaluation.result import Result as Result
    from arfflin.experiment.analysis import analyse as analyse
    from arfflin.experiment.runner import run_experiment as run_experiment
    from arfflin.formats.load import load as load
    from arfflin.formats.save import save as save
    from arfflin.formats.streaming.stream import stream as stream
    from arfflin.linear.design import Design as Design
    from arfflin.linear.design import Term as Term
    from arfflin.linear.summary import Summary as Summary
    from arfflin.registry.sources import use_plugins as use_plugins
    from arfflin.report.html.result_page import write_html as write_html
    from arfflin.report.html.result_page import write_plots as write_plots
    from arfflin.storage.model_file import load_model as load_model
else:
    __all__ = sorted(_HOMES.keys() - {"filter"})  # A star import must not hide the built-in.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'arfflin' has no attribute {name!r}")
        return getattr(importlib.import_module(f"arfflin.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted(_HOMES)
