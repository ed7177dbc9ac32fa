"""What format version 3 says of a linear model's standard errors, for models saved without it."""

from arfflin.storage.migrations.documents import Document, records, stored_record


def name_standard_errors(document: Document) -> None:
    """Say that robust errors were HC3 and had been asked for, and that equal weights were 1."""
    for model in records(document):
        inference = model.get("inference")
        if not (isinstance(inference, dict) and inference.get("$type") == "arfflin.Inference"):
            continue
        if inference["weight"] == inference["rows"]:
            inference["log_weight"] = 0.0
        if inference.get("robust_spread"):
            inference["errors"] = stored_record("StandardErrors", {"kind": "hc3"})
            model["asked"] = stored_record("AskedTests", {})
