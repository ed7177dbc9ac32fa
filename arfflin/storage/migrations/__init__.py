"""Upgrades of model files from earlier format versions.

A step edits the JSON document in place, after its checksum has been verified and before any
object is built from it. To change what a file stores, add a step to the latest list in `_STEPS`,
or start a new list if that version has been released.
"""

from collections.abc import Callable

from arfflin.storage.migrations.built_ins import mark_built_ins
from arfflin.storage.migrations.cart_trees import store_cart_as_tree
from arfflin.storage.migrations.column_roles import gather_roles
from arfflin.storage.migrations.documents import Document
from arfflin.storage.migrations.former_plugins import adopt_former_plugins
from arfflin.storage.migrations.scikit_families import store_plain_arrays
from arfflin.storage.migrations.standard_errors import name_standard_errors
from arfflin.storage.migrations.table_rules import record_spellings
from arfflin.storage.migrations.training_records import add_training_records

_STEPS: dict[int, list[Callable[[Document], None]]] = {
    1: [mark_built_ins, store_plain_arrays, record_spellings],
    2: [store_cart_as_tree, gather_roles, add_training_records, name_standard_errors],
}
"""For each version, the steps that lead to the next, in order."""

VERSION = max(_STEPS) + 1
"""The format version that this release writes."""


def upgrade(document: Document, has_plugin: Callable[[str], bool] = lambda _: False) -> None:
    """Bring a model file's document to the current version, in place.

    `has_plugin` tells whether an outside learner of some name is available.
    """
    if document["version"] == 1:
        adopt_former_plugins(document, has_plugin)
    for version in range(document["version"], VERSION):
        for step in _STEPS[version]:
            step(document)
        document["version"] = version + 1
