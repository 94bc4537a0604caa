"""Profile HMMs: a match, an insert and a delete state for each column of a family's alignment."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, quote
from seqmine.models import stepping
from seqmine.models.families import Family, estimates
from seqmine.models.model import Model
from seqmine.models.probabilities import Learned, numbers, probabilities
from seqmine.models.symbols import checked_alphabet, codes_of, totals
from seqmine.models.training import Plan, Sums, impossible, weighted
from seqmine.results.matrices import Matrix
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from seqmine.models.profile_scoring import Scorer

DASHES = ("-", ".")


@dataclass(frozen=True, eq=False, repr=False)
class ProfileHMM(Model):
    """A family of sequences, as the symbols of each column and the chances of inserting or deleting there.

    It is built from an alignment, or trained from sequences that are not aligned. Inserts emit the background.

    >>> family = sm.fit(["AGAAACT", "AGGAATT", "TGAATCT"], ProfileHMM("global", smoothing=0, weighting=False))
    >>> round(81 * 2 ** -family.bits("AGAAACT"), 9)
    16.0

    Args:
        mode: Match any parts of the profile to any parts of a sequence (local), or the whole to the whole (global).
        aligned: Whether the sequences are aligned already, with - or . for gaps. By default, if all have one length
            and either have gaps or gain nothing from them.
        matches: The columns of the alignment to make match states, from 0. By default, those that half fill.
        weighting: Count a sequence for less the more there are like it.
        smoothing: The strength of the priors, as a multiple of the usual. Those for proteins come from BLOSUM62.
        alphabet: The symbols, such as "ACGT" or "sun,rain". By default, those of the data.
    """

    mode: Literal["local", "global"] = "local"
    aligned: bool | None = None
    matches: Any = None
    weighting: bool = True
    smoothing: Annotated[float, Between(0, 1e9)] = 1.0
    alphabet: Any = None
    title: Learned = None
    frequencies: Learned = None
    emissions: Learned = None
    transitions: Learned = None
    counts: Learned = None

    def __post_init__(self) -> None:
        check_fields(self)
        fields = vars(self)
        if self.alphabet is not None:
            fields["alphabet"] = checked_alphabet(self.alphabet)
        if self.matches is not None:
            if ((columns := numbers(self.matches, "matches").ravel()) % 1).any() or columns.min() < 0:
                raise InputError(f'{option("matches")} takes columns such as "0,1,5", not {quote(self.matches)}.')
            fields["matches"] = tuple(sorted(set(map(int, columns))))
        if self.emissions is not None:
            length, size = len(self.emissions), len(self.symbols)
            fields["frequencies"] = probabilities(self.frequencies, "frequencies", (size,))
            fields["emissions"] = probabilities(self.emissions, "emissions", (length, size))
            fields["transitions"] = probabilities(self.transitions, "transitions", (length + 1, 3, 3))
            if self.frequencies.min() <= 0 or self.transitions[-1, :, 2].any() or self.transitions[:, 1, 1].max() == 1:
                raise InputError("A profile needs a background above 0, no delete after its last node, and a way out.")
        if self.counts is not None:
            fields["counts"] = {name: np.array(values, np.float64) for name, values in self.counts.items()}

    @cached_property
    def ready(self) -> bool:
        return self.emissions is not None

    @cached_property
    def background(self) -> Floats:
        return self.frequencies

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        return "outside", "match", "insert"

    @cached_property
    def free_parameters(self) -> int:
        return len(self.emissions) * (len(self.symbols) + 5)

    def stating_bits(self, elements: float) -> float:
        return super().stating_bits(elements / len(self.emissions))

    def describe(self) -> str:
        size = f" of {counted(len(self.emissions), 'column')}" if self.ready else ""
        return f"{self.mode} profile{f' {self.title}' if self.title else ''}{size}"

    def costs(self, data: Sequences) -> Floats:
        return np.where(data.lengths > 0, totals(self.surprise(data), data.offsets), -self._scorer.empty_log_odds())

    def surprise(self, data: Sequences) -> Floats:
        """The last element also pays for the ending. Dashes are left out, and cost nothing."""
        kept, bits = ~dashes(data), np.zeros(len(data.values))
        codes, offsets = self.residues(data)
        bits[kept] = np.append(stepping.bits_of(self.frequencies), 0).take(codes) - self._scorer.log_odds(
            codes, offsets
        )
        return bits

    def observed(self, data: Sequences) -> Array:
        return super().observed(data) & ~dashes(data)

    def decode(self, data: Sequences) -> Array:
        """A dash goes with the element before it."""
        slots, scores = self._scorer.paths(*self.residues(data))
        if self.mode == "global" and np.isinf(scores).any():
            raise impossible(self, data, int(scores.argmin()))
        return np.append(0, np.where(slots < 0, 0, 2 - slots % 2))[(~dashes(data)).cumsum()]

    def laid_out(self, data: Sequences) -> tuple[Family, Floats]:
        """The sequences along their best global paths, and the log-odds of those."""
        codes, offsets = self.residues(data)
        slots, scores = (self if self.mode == "global" else replace(self, mode="global"))._scorer.paths(codes, offsets)
        if np.isinf(scores).any():
            raise impossible(self, data, int(scores.argmin()))
        return Family(codes, offsets, len(self.symbols), slots, len(self.emissions)), scores

    def residues(self, data: Sequences) -> tuple[Array, Integers]:
        """The codes and the offsets of the sequences, without their dashes."""
        plain = without_dashes(data)
        return codes_of(self.symbols, plain), plain.offsets

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        """Whole members of the family, whose lengths are the profile's affair."""
        count, owners, codes, size = len(lengths), [], [], len(self.symbols)
        states = np.zeros(count, np.int64)
        with Task("Generating", len(self.transitions)) as task:
            for node, edges in enumerate(self.transitions.cumsum(axis=2)[:, :, :2]):
                task.step(1)
                here, moving = np.flatnonzero((states == 0) & (node > 0)), np.arange(count)
                chances = self.emissions[node - 1]
                while len(moving):
                    owners.append(here)
                    codes.append(random.choice(size, len(here), p=chances))
                    states[moving] = (random.random((len(moving), 1)) >= edges[states[moving]]).sum(axis=1)
                    here = moving = moving[states[moving] == 1]
                    chances = self.frequencies
        owner = np.concatenate(owners)
        return stepping.sampled(
            self, np.concatenate(codes)[owner.argsort(kind="stable")], np.bincount(owner, minlength=count)
        )

    def generate(self, count: int, seed: int = 0, length: int | None = None) -> Sequences:
        if length is not None:
            raise InputError(f"A profile's sequences have lengths of their own. Leave out {option('length')}.")
        return super().generate(count, seed)

    @cached_property
    def iterative(self) -> bool:
        return True

    def trained(self, data: Sequences, plan: Plan) -> ProfileHMM:
        from seqmine.models.profile_training import train_profile

        return train_profile(self, data, plan)[0]

    def statistics(self, data: Sequences, weights: Floats) -> Sums:
        """Counted along the best global paths, with the match states as they are."""
        family, scores = self.laid_out(data)
        plain = totals(np.append(stepping.bits_of(self.frequencies), 0)[family.codes], family.offsets)
        return replace(family.counts(weights), bits=weighted(plain - scores, weights))

    def refitted(self, statistics: Sums) -> ProfileHMM:
        emissions, moves = estimates(statistics, self.alphabet, self.frequencies, self.smoothing)
        counts = dict(zip(("moves", "matches", "inserts"), statistics.parts, strict=True))
        return replace(self, emissions=emissions, transitions=moves, counts=counts)

    def matrices(self) -> Iterator[Matrix]:
        nodes, moves = list(map(str, range(len(self.transitions)))), [f"{a}>{b}" for a in "MID" for b in "MID"]
        yield Matrix("emissions", nodes[1:], self.alphabet, self.emissions)
        yield Matrix("transitions", nodes, moves, self.transitions.reshape(-1, 9))

    def plot(self) -> Figure:
        """Its logo: a column is as tall as it differs from the background, and shared out by the probabilities."""
        from seqmine.results.logos import logo_figure

        self._check_ready()
        information = (self.emissions * np.log2((self.emissions / self.frequencies).clip(1e-300))).sum(axis=1)
        subtitle = f"{information.mean():.2f} bits a column above the background"
        return logo_figure(self.emissions * information[:, None], self.alphabet, self.describe(), subtitle)

    @cached_property
    def _scorer(self) -> Scorer:
        from seqmine.models.profile_scoring import Scorer

        self._check_ready()
        return Scorer(self.emissions, self.transitions, self.frequencies, local=self.mode == "local")


def dashes(data: Sequences) -> Array:
    """Whether each element is a gap in an alignment."""
    assert data.alphabet is not None
    marks = np.array([symbol in DASHES for symbol in data.alphabet.symbols], bool)
    return marks[data.values] if marks.any() else np.zeros(len(data.values), bool)


def without_dashes(data: Sequences) -> Sequences:
    if not (gaps := dashes(data)).any():
        return data
    return data.gathered(np.flatnonzero(~gaps), np.append(0, (~gaps).cumsum())[data.offsets])
