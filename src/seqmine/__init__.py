"""Exact, fast mining of anything that comes in order: measurements, symbols and events."""

from seqmine.compute.progress import Watcher, watch
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError
from seqmine.io.reading import read
from seqmine.io.samples import sample
from seqmine.measures.affine import Affine
from seqmine.measures.dtw import DTW
from seqmine.measures.edit import Edit
from seqmine.measures.euclidean import Euclidean
from seqmine.measures.hamming import Hamming
from seqmine.measures.lcs import LCS
from seqmine.measures.manhattan import Manhattan
from seqmine.measures.measure import Measure
from seqmine.measures.scoring import Scoring
from seqmine.mining.planting import Baskets
from seqmine.models.catalog import AR, ARIMA, HMM, Mapped, Markov, Mixture, Periodic, ProfileHMM, Regressor
from seqmine.models.model import Model
from seqmine.results.result import Result
from seqmine.verbs.aligning import align
from seqmine.verbs.contrasting import contrast
from seqmine.verbs.converting import convert
from seqmine.verbs.decoding import decode
from seqmine.verbs.describing import info
from seqmine.verbs.episodes import episodes
from seqmine.verbs.families import multialign
from seqmine.verbs.index import Index, load
from seqmine.verbs.modelling import fit, generate
from seqmine.verbs.pairing import distance, distances, pairs
from seqmine.verbs.pathways import consensus, evaluate
from seqmine.verbs.patterns import matches, patterns
from seqmine.verbs.predicting import predict
from seqmine.verbs.preparing import collapse, cut, interpolate, normalize, resample, select, symbolize, visits
from seqmine.verbs.rules import rules
from seqmine.verbs.scoring import score
from seqmine.verbs.searching import find, search
from seqmine.version import __version__

__all__ = [
    "AR",
    "ARIMA",
    "DTW",
    "HMM",
    "LCS",
    "Affine",
    "Baskets",
    "Edit",
    "Euclidean",
    "Hamming",
    "Index",
    "InputError",
    "LimitError",
    "Manhattan",
    "Mapped",
    "Markov",
    "Measure",
    "Mixture",
    "Model",
    "Periodic",
    "ProfileHMM",
    "Regressor",
    "Result",
    "Scoring",
    "Sequences",
    "Watcher",
    "__version__",
    "align",
    "collapse",
    "consensus",
    "contrast",
    "convert",
    "cut",
    "decode",
    "distance",
    "distances",
    "episodes",
    "evaluate",
    "find",
    "fit",
    "generate",
    "info",
    "interpolate",
    "load",
    "matches",
    "multialign",
    "normalize",
    "pairs",
    "patterns",
    "predict",
    "read",
    "resample",
    "rules",
    "sample",
    "score",
    "search",
    "select",
    "symbolize",
    "visits",
    "watch",
]
