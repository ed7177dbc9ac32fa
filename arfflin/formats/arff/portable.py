"""The subset of ARFF that liac-arff reads, and so scikit-learn and OpenML."""

import re
from dataclasses import replace
from typing import Any

import arff
import numpy as np

from arfflin.common.errors import DataError, note, quote
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset
from arfflin.formats.arff.writer import arff_pieces

_UNPORTABLE = re.compile(r"""[\x00-\x1f\x85\u2028\u2029'"\\%]""")
"""liac-arff undoes no escapes in the names of the relation and its attributes."""


def portable_arff(data: Dataset, sparse: bool) -> bytes:
    """Return `data` as the bytes of an ARFF file, after checking that liac-arff reads it back."""
    data = _make_portable(data)
    written = b"".join(arff_pieces([data], sparse))
    try:
        document = arff.loads(written.decode(), return_type=arff.LOD if sparse else arff.DENSE)
    except (arff.ArffException, ValueError, IndexError) as error:
        detail = f"{type(error).__name__} on line {getattr(error, 'line', '?')}"
        cause = (
            f"liac-arff cannot read the result ({detail}); simplify its labels, or drop --portable"
        )
        raise DataError(cause, data.source) from None
    _check_round_trip(data, document, sparse)
    return written


def _make_portable(data: Dataset) -> Dataset:
    taken: set[str] = set()
    attributes = []
    for attribute in data.attributes:
        quoted = quote(attribute.name)
        if attribute.children or (attribute.is_nominal and not attribute.labels):
            cause = f"liac-arff has no such type; leave it out with --ignore {quoted}"
            raise DataError(cause, data.source, attribute=attribute.name)
        name = unique_name(_UNPORTABLE.sub("_", attribute.name) or "_", taken)
        if name != attribute.name:
            note(f"{quoted} is renamed {quote(name)}, as liac-arff would misread it")
        if attribute.kind is Kind.DATE:
            note(f"liac-arff has no dates, so {quoted} is written as milliseconds since 1970")
        if attribute.weight != 1:
            note(f"liac-arff has no attribute weights, so that of {quoted} is left out")
        kind = Kind.NUMERIC if attribute.is_number else attribute.kind
        attributes.append(Attribute(name, kind, attribute.labels))
    renamed = dict(zip(data.names, attributes, strict=True))
    return replace(
        data,
        relation=_UNPORTABLE.sub("_", data.relation) or "data",
        attributes=tuple(attributes),
        pools={renamed[name].name: pool for name, pool in data.pools.items() if name in renamed},
    )


def _check_round_trip(data: Dataset, document: dict[str, Any], sparse: bool) -> None:
    columns: list[Any] = [{} for _ in data.attributes] if sparse else []
    for number, row in enumerate(document["data"] if sparse else ()):
        for index, cell in row.items():
            columns[index][number] = cell
    table = None if sparse else np.array(document["data"], dtype=object).reshape(data.values.shape)
    for index, (name, declared) in enumerate(document["attributes"]):
        attribute = data.attributes[index]
        if table is None:
            found = np.full(len(data), attribute.labels[0] if attribute.labels else 0, dtype=object)
            found[list(columns[index])] = list(columns[index].values())
        else:
            found = table[:, index]
        if attribute.is_number:
            same = np.array_equal(found.astype(float), data.column(index), equal_nan=True)
        else:
            same = np.array_equal(found, data.cells(index))
        labels = () if isinstance(declared, str) else tuple(declared)
        if not same or (name, labels) != (attribute.name, attribute.labels):
            cause = "liac-arff reads it back changed; simplify its text, or drop --portable"
            raise DataError(cause, data.source, attribute=attribute.name)
