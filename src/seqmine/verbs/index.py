"""`Index` and `load`."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, counted, option, printable
from seqmine.files import expanded
from seqmine.io import store
from seqmine.io.reading import Data, read, unreadable
from seqmine.models.saving import load_model
from seqmine.signatures import Between, Count
from seqmine.transforms.bases import LARGEST_SIZE, Transform
from seqmine.transforms.normalizing import Normalize
from seqmine.verbs.checks import check_normalize, check_one_length, check_some_as_long
from seqmine.verbs.verb import verb

if TYPE_CHECKING:
    import polars as pl

    from seqmine.retrieval.indexing import TransformIndex

Size = Annotated[int, Between(1, LARGEST_SIZE)]


class Index:
    """Prepare data for many searches. `search`, `find` and `pairs` take an index in place of the data.

    It serves the euclidean distance on numbers, and hamming on symbols. The answers are exactly those of a scan. An
    index keeps the data itself without copying it, so do not change an array while an index on it is in use.

    >>> index = Index(sm.sample("walks"), normalize="zscore")
    >>> sm.search(index, like="7", k=3).stats["method"]
    'index'

    Args:
        data: A file of numbers or symbols, or anything else that `read` takes.
        transform: The transform whose first coefficients stand for a sequence. The default is cosine, or for
            symbols walsh.
        size: How many coefficients to keep. By default 32, or more for noisy data or many channels.
        normalize: How searches will normalise: not at all, by subtracting the mean, or to z-scores.
        window: Index every stretch of this many points, for `find`, instead of whole sequences.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine index sample:walks --normalize zscore --out walks.index
        seqmine index sample:pulse --window 80 --normalize zscore --out pulse.index
    """

    @verb
    def __init__(
        self,
        data: Data,
        *,
        transform: Transform | None = None,
        size: Size | None = None,
        normalize: Normalize = "none",
        window: Count | None = None,
        threads: Count | None = None,
    ) -> None:
        from seqmine.retrieval.indexing import build_index

        sequences = opened(data)[0].untied()
        if sequences.kind == "itemsets" or not sequences.values.size:
            raise InputError(f"An index takes numbers or symbols, and {sequences.source.name} holds none.")
        check_normalize(sequences, normalize)
        if window is None:
            check_one_length(sequences, "An index of whole sequences", f"Pass {option('window')} to index stretches.")
        else:
            check_some_as_long(sequences, window, "The window")
        self._index = build_index(sequences, transform, size, normalize, window)

    @property
    def data(self) -> Sequences:
        return self._index.data

    @property
    def transform(self) -> str:
        return self._index.projection.transform

    @property
    def size(self) -> int:
        """How many coefficients are kept: the number asked for, or all that a short sequence has."""
        return self._index.projection.size

    @property
    def normalize(self) -> str:
        return self._index.normalize

    @property
    def window(self) -> int | None:
        return self._index.window

    @property
    def nbytes(self) -> int:
        """The memory that the index takes beside the data."""
        return int(sum(array.nbytes for array in self._index.tree) + self._index.projection.matrix.nbytes)

    @verb
    def coefficients(self) -> pl.DataFrame:
        """A row for each sequence or window, with the coefficients that stand for it. Those with gaps have none."""
        from seqmine.verbs.explaining import coefficient_table

        return coefficient_table(self.data, self._index.spans(), self._index.projection, self.window is not None)

    @verb
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index and its data to one file, for `load` or for any verb to open."""
        from seqmine.io.packing import pack

        facts, arrays = pack(self.data)
        facts = {"type": "index", "data": facts, "projection": asdict(self._index.projection), "window": self.window}
        store.save(Path(path), facts, arrays | self._index.tree._asdict())

    def __repr__(self) -> str:
        of = f"every {self.window:,} points of " if self.window else ""
        kept = counted(self.size, f"{self.transform} coefficient")
        return f"<Index of {of}{self.data.describe()}: {kept}, normalize {self.normalize}>"


@verb
def load(path: str | os.PathLike[str], *, verify: bool = True, name: str | None = None) -> Any:
    """Open a saved index or model, or a HMMER3 text profile. An index is memory-mapped, so it may exceed memory.

    Args:
        path: A file written by the `save` of an index or a model, or by HMMER.
        name: Which profile to take from a HMMER file that holds several.
        verify: Check a saved index's copy of the data for damage, which reads all of it. The rest is always checked.
    """
    if store.is_store(file := expanded(path)):
        return _load_index(file, verify)
    return load_model(file, name)


def _load_index(file: Path, verify: bool) -> Index:
    from seqmine.io.packing import unpack
    from seqmine.retrieval.indexing import TransformIndex
    from seqmine.retrieval.tree import Tree
    from seqmine.transforms.projecting import Projection

    try:
        facts, arrays = store.load(file, unchecked=() if verify else ("values",))
    except OSError as error:
        raise unreadable(file, error) from None
    index = object.__new__(Index)
    index._index = TransformIndex(
        unpack(facts["data"], arrays, Source(printable(file.name), ("a saved index",))),
        Projection(**facts["projection"]),
        facts["window"],
        Tree(*(arrays[name] for name in Tree._fields)),
    )
    return index


def opened(data: Data) -> tuple[Sequences, TransformIndex | None]:
    """The sequences behind a verb's first argument, and the index if it is one."""
    if isinstance(data, str | os.PathLike) and store.is_store(expanded(data)):
        data = load(data)
    return (data.data, data._index) if isinstance(data, Index) else (read(data), None)
