"""A result as strict JSON, at full precision. An undefined value is null."""

from typing import Any

import msgspec
import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.text import escape_json_controls
from arfflin.common.version import __version__
from arfflin.core.documents import to_document
from arfflin.core.predictions import predicted_classes
from arfflin.core.training import require_training
from arfflin.data.attribute import Attribute, decode
from arfflin.evaluation.result import Evaluation, Result


def result_document(
    result: Result, with_predictions: bool = False, per_fold: bool = False
) -> dict[str, Any]:
    """Return `result` as a dict for `json_text`, with each row's and each fold's part if asked."""
    target, provenance = result.model.schema.target, require_training(result.model).provenance
    document: dict[str, Any] = {
        "arfflin": __version__,
        "learner": to_document(result.learner),
        "data": {
            "relation": provenance.relation,
            "rows": provenance.rows,
            "class": target.name,
            "class_kind": target.kind,
        },
        "model": {**result.model.details(), "text": result.model.text()},
        "evaluations": {name: _evaluation(e, per_fold) for name, e in result.evaluations.items()},
        "notes": result.notes,
    }
    if with_predictions:
        document["predictions"] = _predictions(result.main)
        if "cross_validation" in result.evaluations:
            document["predictions"] = _in_row_order(document["predictions"], result)
    return document


def _evaluation(evaluation: Evaluation, per_fold: bool) -> dict[str, Any]:
    document = evaluation.as_dict()
    if evaluation.repeats > 1:
        document["repeats"] = evaluation.repeats
    if per_fold and evaluation.splits:
        document |= {"by_fold": evaluation.by_fold, "fold_spread": evaluation.fold_spread}
    if importance := evaluation.importance:
        about = {"measure": str(importance.measure), "rows": importance.rows}
        document["importance"] = about | {"attributes": importance.as_dict()}
    return document


def _in_row_order(columns: dict[str, Any], result: Result) -> dict[str, Any]:
    """Give each repeat one entry a row, which is null where no fold tests it.

    Folds that test a row twice keep their order, and name each prediction's row instead.
    """
    splits, size = result.main.splits, len(result.data)
    rows = [np.arange(size) if each.scored is None else each.scored for each in splits]
    positions = np.concatenate([repeat * size + part for repeat, part in enumerate(rows)])
    if np.bincount(positions).max() > 1:
        return columns | {"row": positions % size + 1}
    if any(each.scored is not None for each in splits):
        columns = {name: _spread(c, positions, size * len(splits)) for name, c in columns.items()}
        columns["actual"] = np.tile(_actual(result.data.target, _classes(result)), len(splits))
    if len(splits) > 1:
        columns["repeat"] = np.repeat(np.arange(len(splits)) + 1, size)
    return columns


def _classes(result: Result) -> Floats:
    return result.data.column(result.data.class_index)


def _spread(column: Any, positions: Integers, size: int) -> Any:
    spread = np.full(size, None, dtype=object)
    spread[positions] = np.fromiter(column.tolist(), dtype=object, count=len(column))
    return spread


def _actual(target: Attribute, column: Floats) -> Any:
    return decode(column, target.labels) if target.is_nominal else column


def _predictions(evaluation: Evaluation) -> dict[str, Any]:
    """Return the columns of the predictions by name, in the order of the scored rows."""
    predictions = evaluation.predictions
    columns: dict[str, Any] = {"actual": predictions.actual, "predicted": predictions.predicted}
    if predictions.target.is_nominal:
        labels = np.array([*predictions.target.labels, None], dtype=object)
        columns = {
            "actual": _actual(predictions.target, predictions.actual),
            "predicted": labels[predicted_classes(predictions.predicted)],
            "probabilities": predictions.predicted,
        }
    return columns | {"fold": predictions.folds.astype(int) + 1}


def json_text(document: Any) -> str:
    """Return `document`, which may hold numpy arrays, as indented JSON."""
    encoded = msgspec.json.encode(document, enc_hook=_to_builtin)
    return escape_json_controls(msgspec.json.format(encoded, indent=2).decode()) + "\n"


def _to_builtin(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
