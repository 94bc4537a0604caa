"""The verbs that the faces offer, by family."""

from collections.abc import Callable
from typing import Any

from seqmine.verbs.aligning import align
from seqmine.verbs.contrasting import contrast
from seqmine.verbs.converting import convert
from seqmine.verbs.decoding import decode
from seqmine.verbs.describing import info
from seqmine.verbs.episodes import episodes
from seqmine.verbs.families import multialign
from seqmine.verbs.index import Index
from seqmine.verbs.modelling import fit, generate
from seqmine.verbs.pairing import distance, distances, pairs
from seqmine.verbs.pathways import consensus, evaluate
from seqmine.verbs.patterns import matches, patterns
from seqmine.verbs.predicting import predict
from seqmine.verbs.rules import rules
from seqmine.verbs.scoring import score
from seqmine.verbs.searching import find, search

FAMILIES: dict[str, tuple[Callable[..., Any], ...]] = {
    "Look at and prepare data": (info, convert),
    "Search": (search, find, pairs, Index),
    "Compare": (align, distance, distances),
    "Mine patterns": (patterns, matches, rules, episodes, contrast),
    "Find pathways": (consensus, evaluate),
    "Model": (fit, score, decode, predict, generate, multialign),
}
