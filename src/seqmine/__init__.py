"""Exact, fast mining of anything that comes in order: measurements, symbols and events."""

from seqmine.compute.progress import Watcher, watch
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError
from seqmine.io.reading import read
from seqmine.io.samples import sample
from seqmine.measures.affine import Affine
from seqmine.measures.euclidean import Euclidean
from seqmine.measures.manhattan import Manhattan
from seqmine.measures.measure import Measure
from seqmine.results.result import Result
from seqmine.verbs.describing import info
from seqmine.verbs.index import Index, load
from seqmine.verbs.pairing import distance, distances, pairs
from seqmine.verbs.searching import find, search
from seqmine.version import __version__

__all__ = [
    "Affine",
    "Euclidean",
    "Index",
    "InputError",
    "LimitError",
    "Manhattan",
    "Measure",
    "Result",
    "Sequences",
    "Watcher",
    "__version__",
    "distance",
    "distances",
    "find",
    "info",
    "load",
    "pairs",
    "read",
    "sample",
    "search",
    "watch",
]
