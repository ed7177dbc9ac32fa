"""What format version 3 keeps of the training rows, for models that were saved without it."""

from arfflin.storage.migrations.documents import Document, models


def add_training_records(document: Document) -> None:
    """Give each model an empty history, and no ranges of its predictors."""
    for model in models(document):
        model |= {"history": {}, "ranges": None}
