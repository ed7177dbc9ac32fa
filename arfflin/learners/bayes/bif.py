"""A Bayesian network in the XML form of the Bayesian Interchange Format, version 0.3."""

from collections.abc import Iterator, Sequence
from html import escape

from arfflin import Attribute, Floats, full_precision, quoted

PROLOGUE = """<?xml version="1.0"?>
<!-- DTD for the XMLBIF 0.3 format -->
<!DOCTYPE BIF [
\t<!ELEMENT BIF ( NETWORK )*>
\t      <!ATTLIST BIF VERSION CDATA #REQUIRED>
\t<!ELEMENT NETWORK ( NAME, ( PROPERTY | VARIABLE | DEFINITION )* )>
\t<!ELEMENT NAME (#PCDATA)>
\t<!ELEMENT VARIABLE ( NAME, ( OUTCOME |  PROPERTY )* ) >
\t      <!ATTLIST VARIABLE TYPE (nature|decision|utility) "nature">
\t<!ELEMENT OUTCOME (#PCDATA)>
\t<!ELEMENT DEFINITION ( FOR | GIVEN | TABLE | PROPERTY )* >
\t<!ELEMENT FOR (#PCDATA)>
\t<!ELEMENT GIVEN (#PCDATA)>
\t<!ELEMENT TABLE (#PCDATA)>
\t<!ELEMENT PROPERTY (#PCDATA)>
]>

"""


def bif_text(
    name: str,
    nodes: Sequence[Attribute],
    parents: Sequence[Sequence[int]],
    tables: Sequence[Floats],
) -> str:
    """Return the document. `tables` has each node's probabilities, as (combinations, labels)."""
    lines = [PROLOGUE, '<BIF VERSION="0.3">', "<NETWORK>", _element("NAME", name)]
    for node in nodes:
        lines += ['<VARIABLE TYPE="nature">', _element("NAME", node.name)]
        lines += [*(_element("OUTCOME", label) for label in node.labels), "</VARIABLE>"]
    for node, given, table in zip(nodes, parents, tables, strict=True):
        lines += _definition(node, [nodes[index] for index in given], table)
    return "\n".join([*lines, "</NETWORK>", "</BIF>\n"])


def _definition(node: Attribute, parents: Sequence[Attribute], table: Floats) -> Iterator[str]:
    yield from ("<DEFINITION>", _element("FOR", node.name))
    yield from (_element("GIVEN", parent.name) for parent in parents)
    yield "<TABLE>"
    yield from (" ".join([*map(full_precision, row), ""]) for row in table.tolist())
    yield from ("</TABLE>", "</DEFINITION>")


def _element(tag: str, text: str) -> str:
    """Weka's reader expects names to be quoted as they are in ARFF."""
    return f"<{tag}>{escape(quoted(text)).replace('&#x27;', '&apos;')}</{tag}>"
