"""Weka's linear models, flags and reports in Python.

The names here are the public API. Each is imported on first use, so that a command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from arfflin.common.version import __version__ as __version__

_EXPORTS = {
    "api.analyse": ("analyse",),
    "api.evaluate": ("evaluate",),
    "api.info": ("info",),
    "api.pages": ("write_html",),
    "authoring.checks": ("check_learner",),
    "common.arrays": ("Floats", "Integers", "Mask"),
    "common.departures": ("AS_WEKA_HINT", "record_departure"),
    "common.errors": (
        "ArfflinError",
        "DataError",
        "PluginError",
        "UsageError",
        "capture_notes",
        "did_you_mean",
        "note",
        "pluralize",
        "quote",
        "quote_list",
    ),
    "common.flags": ("format_option",),
    "common.input_files": ("InputFile", "NamesFiles"),
    "common.options": ("Option", "option", "options_of"),
    "common.records": ("Record",),
    "common.text": (
        "format_equation",
        "format_number",
        "format_p_value",
        "format_shortest",
        "format_statistic",
        "format_table",
        "full_precision",
    ),
    "core.capabilities": ("require_finite", "require_room"),
    "core.component": ("weka_text", "with_option_at"),
    "core.constant": ("fit_constant",),
    "core.costs": ("cost_matrix", "cost_text", "format_costs"),
    "core.equation": ("Equation",),
    "core.filter": ("Filter", "fit_filters", "fit_filters_to_summary"),
    "core.learner": (
        "Learner",
        "MetaLearner",
        "SummaryLearner",
        "check_attributes",
        "fit_model",
        "refine_model",
        "summary_fit_of",
    ),
    "core.loading": ("load_model",),
    "core.measure": ("Measure", "apply_measure", "require_measurable"),
    "core.model": ("Model",),
    "core.predictions": ("Predictions", "predicted_classes"),
    "core.register": ("filter", "learner", "register"),
    "core.resampling": ("Resampling", "Splits"),
    "core.summary_fit": ("SummaryFit",),
    "core.tree": ("Tree",),
    "core.tree_view": ("TreeView",),
    "core.view": ("LinearView",),
    "data.attribute": ("Attribute", "Kind", "find_columns", "unique_name"),
    "data.cut_points": ("mdl_cuts",),
    "data.dataset": ("MAX_DENSE_CELLS", "Dataset", "MapBlocks"),
    "data.dependence": ("Dependence",),
    "data.roles": ("Role",),
    "data.history": ("History",),
    "data.retype": ("factorize", "with_kind"),
    "data.rows": ("Rows",),
    "data.schema": ("recode",),
    "data.transform": ("Chain", "FillMissing", "Indicators", "Keep", "Transform"),
    "diagnostics.diagnose": ("diagnose",),
    "scikit_models.base": ("ScikitLearner",),
    "scikit_models.interruptible": ("interruptibly",),
    "evaluation.predict": ("with_predictions",),
    "evaluation.random": ("JavaRandom",),
    "evaluation.resample": ("Resampler", "resample"),
    "evaluation.resamplings": ("CrossValidation", "stratified_order"),
    "evaluation.result": ("Result",),
    "evaluation.row_seed": ("random_for_rows",),
    "experiment.runner": ("run_experiment",),
    "formats.arff.declarations": ("header_text",),
    "formats.arff.tokens": ("quoted",),
    "formats.date_pattern": ("DatePattern",),
    "formats.load": ("load",),
    "formats.save": ("save",),
    "formats.streaming.stream": ("stream",),
    "linear.designs.design": ("Design", "Term"),
    "linear.summaries.summary": ("Summary",),
    "linear.summaries.by_attribute": ("SummaryColumn",),
    "linear.solvers.tuning": ("TuningPath",),
    "registry.sources": ("use_plugins",),
    "report.html.result_page": ("write_plots",),
    "selection.base": (
        "AttributeEvaluator",
        "Candidates",
        "Evaluator",
        "Found",
        "Scorer",
        "Search",
        "SubsetEvaluator",
    ),
    "selection.result": ("Selection",),
    "selection.run": ("search_for", "select_attributes"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from arfflin.api.analyse import analyse as analyse
    from arfflin.api.evaluate import evaluate as evaluate
    from arfflin.api.info import info as info
    from arfflin.api.pages import write_html as write_html
    from arfflin.authoring.checks import check_learner as check_learner
    from arfflin.common.arrays import Floats as Floats
    from arfflin.common.arrays import Integers as Integers
    from arfflin.common.arrays import Mask as Mask
    from arfflin.common.departures import AS_WEKA_HINT as AS_WEKA_HINT
    from arfflin.common.departures import record_departure as record_departure
    from arfflin.common.errors import ArfflinError as ArfflinError
    from arfflin.common.errors import DataError as DataError
    from arfflin.common.errors import PluginError as PluginError
    from arfflin.common.errors import UsageError as UsageError
    from arfflin.common.errors import capture_notes as capture_notes
    from arfflin.common.errors import did_you_mean as did_you_mean
    from arfflin.common.errors import note as note
    from arfflin.common.errors import pluralize as pluralize
    from arfflin.common.errors import quote as quote
    from arfflin.common.errors import quote_list as quote_list
    from arfflin.common.flags import format_option as format_option
    from arfflin.common.input_files import InputFile as InputFile
    from arfflin.common.input_files import NamesFiles as NamesFiles
    from arfflin.common.options import Option as Option
    from arfflin.common.options import option as option
    from arfflin.common.options import options_of as options_of
    from arfflin.common.records import Record as Record
    from arfflin.common.text import format_equation as format_equation
    from arfflin.common.text import format_number as format_number
    from arfflin.common.text import format_p_value as format_p_value
    from arfflin.common.text import format_shortest as format_shortest
    from arfflin.common.text import format_statistic as format_statistic
    from arfflin.common.text import format_table as format_table
    from arfflin.common.text import full_precision as full_precision
    from arfflin.core.capabilities import require_finite as require_finite
    from arfflin.core.capabilities import require_room as require_room
    from arfflin.core.component import weka_text as weka_text
    from arfflin.core.component import with_option_at as with_option_at
    from arfflin.core.constant import fit_constant as fit_constant
    from arfflin.core.costs import cost_matrix as cost_matrix
    from arfflin.core.costs import cost_text as cost_text
    from arfflin.core.costs import format_costs as format_costs
    from arfflin.core.equation import Equation as Equation
    from arfflin.core.filter import Filter as Filter
    from arfflin.core.filter import fit_filters as fit_filters
    from arfflin.core.filter import fit_filters_to_summary as fit_filters_to_summary
    from arfflin.core.learner import Learner as Learner
    from arfflin.core.learner import MetaLearner as MetaLearner
    from arfflin.core.learner import SummaryLearner as SummaryLearner
    from arfflin.core.learner import check_attributes as check_attributes
    from arfflin.core.learner import fit_model as fit_model
    from arfflin.core.learner import refine_model as refine_model
    from arfflin.core.learner import summary_fit_of as summary_fit_of
    from arfflin.core.loading import load_model as load_model
    from arfflin.core.measure import Measure as Measure
    from arfflin.core.measure import apply_measure as apply_measure
    from arfflin.core.measure import require_measurable as require_measurable
    from arfflin.core.model import Model as Model
    from arfflin.core.predictions import Predictions as Predictions
    from arfflin.core.predictions import predicted_classes as predicted_classes
    from arfflin.core.register import filter as filter
    from arfflin.core.register import learner as learner
    from arfflin.core.register import register as register
    from arfflin.core.resampling import Resampling as Resampling
    from arfflin.core.resampling import Splits as Splits
    from arfflin.core.summary_fit import SummaryFit as SummaryFit
    from arfflin.core.tree import Tree as Tree
    from arfflin.core.tree_view import TreeView as TreeView
    from arfflin.core.view import LinearView as LinearView
    from arfflin.data.attribute import Attribute as Attribute
    from arfflin.data.attribute import Kind as Kind
    from arfflin.data.attribute import find_columns as find_columns
    from arfflin.data.attribute import unique_name as unique_name
    from arfflin.data.cut_points import mdl_cuts as mdl_cuts
    from arfflin.data.dataset import MAX_DENSE_CELLS as MAX_DENSE_CELLS
    from arfflin.data.dataset import Dataset as Dataset
    from arfflin.data.dataset import MapBlocks as MapBlocks
    from arfflin.data.dependence import Dependence as Dependence
    from arfflin.data.history import History as History
    from arfflin.data.retype import factorize as factorize
    from arfflin.data.retype import with_kind as with_kind
    from arfflin.data.roles import Role as Role
    from arfflin.data.rows import Rows as Rows
    from arfflin.data.schema import recode as recode
    from arfflin.data.transform import Chain as Chain
    from arfflin.data.transform import FillMissing as FillMissing
    from arfflin.data.transform import Indicators as Indicators
    from arfflin.data.transform import Keep as Keep
    from arfflin.data.transform import Transform as Transform
    from arfflin.diagnostics.diagnose import diagnose as diagnose
    from arfflin.evaluation.predict import with_predictions as with_predictions
    from arfflin.evaluation.random import JavaRandom as JavaRandom
    from arfflin.evaluation.resample import Resampler as Resampler
    from arfflin.evaluation.resample import resample as resample
    from arfflin.evaluation.resamplings import CrossValidation as CrossValidation
    from arfflin.evaluation.resamplings import stratified_order as stratified_order
    from arfflin.evaluation.result import Result as Result
    from arfflin.evaluation.row_seed import random_for_rows as random_for_rows
    from arfflin.experiment.runner import run_experiment as run_experiment
    from arfflin.formats.arff.declarations import header_text as header_text
    from arfflin.formats.arff.tokens import quoted as quoted
    from arfflin.formats.date_pattern import DatePattern as DatePattern
    from arfflin.formats.load import load as load
    from arfflin.formats.save import save as save
    from arfflin.formats.streaming.stream import stream as stream
    from arfflin.linear.designs.design import Design as Design
    from arfflin.linear.designs.design import Term as Term
    from arfflin.linear.solvers.tuning import TuningPath as TuningPath
    from arfflin.linear.summaries.by_attribute import SummaryColumn as SummaryColumn
    from arfflin.linear.summaries.summary import Summary as Summary
    from arfflin.registry.sources import use_plugins as use_plugins
    from arfflin.report.html.result_page import write_plots as write_plots
    from arfflin.scikit_models.base import ScikitLearner as ScikitLearner
    from arfflin.scikit_models.interruptible import interruptibly as interruptibly
    from arfflin.selection.base import AttributeEvaluator as AttributeEvaluator
    from arfflin.selection.base import Candidates as Candidates
    from arfflin.selection.base import Evaluator as Evaluator
    from arfflin.selection.base import Found as Found
    from arfflin.selection.base import Scorer as Scorer
    from arfflin.selection.base import Search as Search
    from arfflin.selection.base import SubsetEvaluator as SubsetEvaluator
    from arfflin.selection.result import Selection as Selection
    from arfflin.selection.run import search_for as search_for
    from arfflin.selection.run import select_attributes as select_attributes
else:
    __all__ = sorted(_HOMES.keys() - {"filter"})  # A star import must not hide the built-in.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'arfflin' has no attribute {name!r}")
        return getattr(importlib.import_module(f"arfflin.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted(_HOMES)
