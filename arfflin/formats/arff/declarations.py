"""The text of an ARFF header."""

from collections.abc import Iterator, Sequence

from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.arff.tokens import quoted


def header_text(relation: str, attributes: Sequence[Attribute]) -> str:
    """Return the ARFF header that declares `attributes`, up to and including the @data line."""
    return "\n".join(
        [f"@relation {quoted(relation)}", "", *_declarations(attributes), "", "@data\n"]
    )


def _declarations(attributes: Sequence[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        kind = str(attribute.kind)
        if attribute.is_nominal:
            kind = "{" + ",".join(map(quoted, attribute.labels)) + "}"
        elif attribute.kind is Kind.DATE:
            kind += " " + quoted(attribute.date_format or "")
        weight = "" if attribute.weight == 1 else f" {{{format_shortest(attribute.weight)}}}"
        yield f"@attribute {quoted(attribute.name)} {kind}{weight}"
        if attribute.children:
            yield from _declarations(attribute.children)
            yield f"@end {quoted(attribute.name)}"
