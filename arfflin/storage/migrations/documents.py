"""Finding the models and records in a model file's JSON document."""

from collections.abc import Iterator
from typing import Any

from arfflin.storage.values import stored

Document = dict[str, Any]


def stored_record(name: str, fields: dict[str, Any]) -> Document:
    """Return the JSON of a built-in record. A field that is a dict is a record's JSON already."""
    values = {key: v if isinstance(v, dict) else stored(v) for key, v in fields.items()}
    return {"$type": f"arfflin.{name}"} | values


def models(document: Document) -> Iterator[Document]:
    """Yield each nested `$model`, innermost first, and then the document itself.

    Each has the keys `learner`, `data`, `schema`, `preparation` and `parameters`.
    """
    yield from (item["$model"] for item in _objects(document) if "$model" in item)
    yield document


def records(document: Document, *types: str) -> Iterator[Document]:
    """Yield each record of these types, such as "arfflin.Term", or every record if none is given.

    Those of nested models are included. A record comes after all that it holds, so the caller
    may change it in place.
    """
    for item in _objects(document):
        if "$type" in item and (not types or item["$type"] in types):
            yield item


def learners(document: Document) -> Iterator[Document]:
    """Yield the `name` and `options` of every learner and filter, nested ones included."""
    return (
        item for item in _objects(document) if item.keys() - {"built_in"} == {"name", "options"}
    )


def attributes(document: Document) -> Iterator[Document]:
    """Yield the fields of every attribute, in the schemas and in the parameters."""
    for model in models(document):
        yield from (model["schema"] or {}).get("attributes", ())
    yield from (item["$attribute"] for item in _objects(document) if "$attribute" in item)


def _objects(value: Document | list[Any]) -> Iterator[Document]:
    """Yield every JSON object, innermost first, without visiting the cells of numeric arrays."""
    if isinstance(value, dict) and "$array" in value and value["$array"]["dtype"] != "object":
        return
    for item in list(value.values()) if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            yield from _objects(item)
    if isinstance(value, dict):
        yield value
