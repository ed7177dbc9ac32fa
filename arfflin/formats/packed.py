"""Many texts in Arrow's memory, for free text that may only be passed from a reader to a writer.

A million Python strings take longer to make, to search and to free than their file takes to parse.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from arfflin.common.arrays import Mask
from arfflin.formats import arrow

WHITE_SPACE = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
)
"""What `str.strip` removes."""


@dataclass(frozen=True, eq=False)
class PackedTexts(Sequence[str]):
    """A sequence of texts that become Python's strings only when one of them is looked at."""

    column: arrow.Column
    """Strings, without nulls."""

    @cached_property
    def _texts(self) -> list[str]:
        return list(self.column.to_pylist())

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, index: Any) -> Any:
        return self._texts[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __eq__(self, other: object) -> bool:
        return self._texts == other

    def stripped(self) -> "PackedTexts":
        """Return the texts without the white space around them."""
        import pyarrow as pa
        import pyarrow.compute as pc

        # In Arrow's own pool, each small result would keep a parser's megabytes from being reused.
        pool = pa.system_memory_pool()
        return PackedTexts(pc.utf8_trim(self.column, WHITE_SPACE, memory_pool=pool))

    def among(self, choices: Collection[str]) -> Mask:
        """Return whether each text is one of `choices`, of shape (texts,)."""
        import pyarrow.compute as pc

        return arrow.to_mask(pc.is_in(self.column, arrow.from_texts(list(choices))))


def as_array(texts: Sequence[str]) -> Any:
    """Return any sequence of texts as one Arrow array."""
    if isinstance(texts, PackedTexts):
        return texts.column.combine_chunks()
    return arrow.from_texts(texts)


def has_apostrophe(texts: Sequence[str]) -> bool:
    """Tell whether any of `texts` holds an apostrophe."""
    if isinstance(texts, PackedTexts):
        return any(b"'" in arrow.text_bytes(array) for array in texts.column.chunks)
    return "'" in "".join(texts)


def concatenated(parts: Sequence[Sequence[str]]) -> Sequence[str]:
    """Return the texts of all `parts`, which are packed if those of any part are."""
    if not any(isinstance(part, PackedTexts) for part in parts):
        return list(chain.from_iterable(parts))
    import pyarrow as pa

    return PackedTexts(pa.chunked_array([as_array(part) for part in parts]))
