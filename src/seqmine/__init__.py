"""Exact, fast mining of anything that comes in order: measurements, symbols and events."""

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError
from seqmine.io.reading import read
from seqmine.io.samples import sample
from seqmine.version import __version__

__all__ = ["InputError", "LimitError", "Sequences", "__version__", "read", "sample"]
