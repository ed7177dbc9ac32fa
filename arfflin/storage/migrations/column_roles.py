"""Moving the marks that attributes had in format version 2 to their schema's table of roles."""

from arfflin.storage.migrations.documents import Document, attributes, models, records


def gather_roles(document: Document) -> None:
    """Give each schema the roles of its unused columns, and take the marks off the attributes."""
    for schema in (model["schema"] for model in models(document)):
        schema["unused"] = _roles(schema["attributes"])
    for schema in records(document, "arfflin.Schema"):
        roles = _roles([item["$attribute"] for item in schema["attributes"]])
        schema["unused"] = {"$dict": list(map(list, roles.items()))}
    for attribute in attributes(document):
        for mark in ("is_identifier", "is_omitted", "role"):
            attribute.pop(mark, None)


def _roles(fields: list[Document]) -> dict[str, str]:
    return {
        a["name"]: a.get("role") or ("omitted" if a.get("is_omitted") else "identifier")
        for a in fields
        if a.get("is_identifier")
    }
