"""A result as strict JSON, at full precision. An undefined value is null."""

from typing import Any

import msgspec
import numpy as np

from arfflin.common.text import escape_json_controls
from arfflin.common.version import __version__
from arfflin.core.documents import to_document
from arfflin.core.predictions import predicted_classes
from arfflin.core.training import require_training
from arfflin.evaluation.result import Evaluation, Result


def result_document(result: Result, with_predictions: bool = False) -> dict[str, Any]:
    """Return `result` as a dict for `json_text`, with each row's prediction if asked."""
    target, provenance = result.model.schema.target, require_training(result.model).provenance
    document = {
        "arfflin": __version__,
        "learner": to_document(result.learner),
        "data": {
            "relation": provenance.relation,
            "rows": provenance.rows,
            "class": target.name,
            "class_kind": target.kind,
        },
        "model": {**result.model.details(), "text": result.model.text()},
        "evaluations": {name: e.as_dict() for name, e in result.evaluations.items()},
        "notes": result.notes,
    }
    if with_predictions:
        document["predictions"] = _predictions(result.main)
    return document


def _predictions(evaluation: Evaluation) -> dict[str, Any]:
    """Return the columns of the predictions by name, in the order of the scored rows."""
    predictions = evaluation.predictions
    columns: dict[str, Any] = {"actual": predictions.actual, "predicted": predictions.predicted}
    if predictions.target.is_nominal:
        labels = np.array([*predictions.target.labels, None], dtype=object)
        columns = {
            "actual": labels[np.nan_to_num(predictions.actual, nan=-1).astype(np.intp)],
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
