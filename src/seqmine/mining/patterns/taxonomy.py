"""Categories above items. An event counts as its own item and as each of that item's ancestors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Integers, offsets_of, parts_at
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, listing


@dataclass(frozen=True)
class Taxonomy:
    """The data's alphabet followed by the categories. `lineage` lists each code itself and then its ancestors."""

    alphabet: Alphabet
    lineage: Integers
    offsets: Integers

    @classmethod
    def of(cls, alphabet: Alphabet, links: Iterable[tuple[str, str]] = ()) -> "Taxonomy":
        """`links` pair an item or a category with one above it. Those that no item of the data leads to are ignored."""
        parents: dict[str, set[str]] = {}
        for child, parent in links:
            if child != parent:
                parents.setdefault(child, set()).add(parent)
        if not parents:
            return cls(alphabet, np.arange(len(alphabet)), np.arange(len(alphabet) + 1))
        above: dict[str, set[str]] = {}
        try:
            for name in TopologicalSorter(parents).static_order():
                above[name] = {a for parent in parents.get(name, ()) for a in (parent, *above[parent])}
        except CycleError as error:
            raise InputError(f"The taxonomy goes round in a circle: {listing(error.args[1])}. Remove a link.") from None
        wider = alphabet.extended(sorted({name for item in alphabet.symbols for name in above.get(item, ())}))
        lines = [[name, *above.get(name, ())] for name in wider.symbols]
        return cls(wider, wider.encode(list(chain(*lines))).astype(np.int64), offsets_of(list(map(len, lines))))

    @property
    def flat(self) -> bool:
        return len(self.lineage) == len(self.alphabet)

    def describe(self, items: int) -> str:
        """For the first so many codes, which are the data's own."""
        placed = np.count_nonzero(np.diff(self.offsets[: items + 1]) > 1)
        above = len(np.unique(np.delete(self.lineage, self.offsets[:-1])))
        return f"{placed:,} of {counted(items, 'item')} in {counted(above, 'category', 'categories')}"

    def extended(self, items: Iterable[str]) -> "Taxonomy":
        """With any of these that it lacks, in no category."""
        wider = self.alphabet.extended(items)
        more = np.arange(len(self.alphabet), len(wider))
        return Taxonomy(
            wider, np.append(self.lineage, more), offsets_of(np.append(np.diff(self.offsets), [1] * len(more)))
        )

    def under(self, codes: Iterable[int]) -> Array:
        """For each code, whether it is one of these or lies below one."""
        return np.logical_or.reduceat(np.isin(self.lineage, list(codes)), self.offsets[:-1])

    def widened(self, data: Sequences) -> Sequences:
        """The same sequences with every item's ancestors beside it."""
        if self.flat:
            return data
        items, offsets = parts_at(self.lineage, self.offsets, data.values.astype(np.int64))
        sizes = np.diff(offsets if data.item_offsets is None else offsets[data.item_offsets])
        keys = np.unique(np.arange(len(sizes)).repeat(sizes) * len(self.alphabet) + items)
        elements, values = np.divmod(keys, len(self.alphabet))
        item_offsets = offsets_of(np.bincount(elements, minlength=len(sizes)))
        return replace(data, values=values, item_offsets=item_offsets, alphabet=self.alphabet, tied=None)
