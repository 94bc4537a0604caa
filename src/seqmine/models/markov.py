"""Markov chains of any order.

A symbol's probability is (count + prior) / (total + all priors) in its context. The bits of learning those counts
while coding the data are a Dirichlet-multinomial, so the cost of the parameters is known exactly: it is what that
costs above coding with the final counts.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, log2
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, Integers, offsets_of
from seqmine.data.sequences import Sequences, frozen
from seqmine.errors import InputError, LimitError, counted, option
from seqmine.io.reading import read
from seqmine.models import stepping
from seqmine.models.adaptive import learned_bits
from seqmine.models.grams import Grams, distinct, grams_at
from seqmine.models.model import Model
from seqmine.models.probabilities import Learned, Square, labels_of, long_run, numbers, probabilities
from seqmine.models.stepping import Belief
from seqmine.models.symbols import GAP, alphabet_of, checked_alphabet, coder
from seqmine.results.matrices import MOST_CELLS_A_SIDE, Matrix
from seqmine.signatures import Between, check_fields

if TYPE_CHECKING:
    import polars as pl

_HIGHEST_TRIED, _MOST_CONTEXTS = 16, 4096
_SMOOTHINGS = 2.0 ** np.arange(-20, 12)
_CODES_AT_ONCE = 1 << 20
_BEGINNING = "^"


@dataclass(frozen=True, eq=False, repr=False)
class Markov(Model):
    """Each symbol depends on the few before it.

    A context that was never seen gives way to its longest part that was. After a gap, the context starts afresh.

    >>> Markov(transitions=[[0.5, 0.5], [0.25, 0.75]], start=[1, 0], alphabet="ab").bits("aba")
    3.0

    Args:
        order: How many symbols before it. By default, the number that gives the shortest message.
        adaptive: Keep no counts, but learn within each sequence while pricing it.
        smoothing: Add this to every count. By default it is chosen by message length, and shared out by how common
            each symbol is; for an adaptive chain it is 1.
        alphabet: The symbols, such as "ACGT" or "sun,rain". By default, those of the data.
        transitions: The probabilities of the next symbol, a row for each symbol or each context in sorted order.
        start: The probabilities of the first symbol. By default, its share in the long run.
    """

    order: Annotated[int, Between(0, 255)] | None = None
    adaptive: bool = False
    smoothing: Annotated[float, Between(0, 1e9)] | None = None
    alphabet: Any = None
    transitions: Square = None
    start: Any = None
    counts: Learned = None
    shares: Learned = None

    def __post_init__(self) -> None:
        check_fields(self)
        given, fields = self.transitions, vars(self)
        if self.alphabet is not None or labels_of(given):
            fields["alphabet"] = checked_alphabet(self.alphabet or _symbols_in(given))
        if self.adaptive and (self.smoothing == 0 or given is not None):
            raise InputError(f"An adaptive chain takes no {option('transitions')}, and smoothing only above 0.")
        if isinstance(self.counts, Mapping):
            fields["counts"] = Grams.of(np.array(self.counts["codes"], np.int32), np.array(self.counts["counts"]))
        if self.counts is not None:
            codes, size = self.counts.codes, len(self.symbols)
            if len(codes) != self._order + 1 or codes.min(initial=0) < 0 or codes[-1].max(initial=0) >= size:
                raise InputError("The counts are for another order or alphabet. Fit the chain again.")
        if self.shares is not None:
            fields["shares"] = probabilities(self.shares, "shares", (len(self.symbols),))
        if given is None:
            if self.start is not None:
                raise InputError(f"{option('start')} goes with {option('transitions')}.")
            return
        rows = np.atleast_2d(numbers(given, "transitions", self.alphabet, self.alphabet))
        symbols = fields["alphabet"] = self.alphabet or checked_alphabet(range(rows.shape[-1]))
        if self.order is None:
            fields["order"] = round(log(len(rows), len(symbols))) if len(symbols) > 1 else 1
        fields["transitions"] = probabilities(rows, "transitions", (len(symbols) ** self._order, len(symbols)))
        if self.start is not None:
            fields["start"] = probabilities(self.start, "start", (len(symbols),), symbols)

    @cached_property
    def ready(self) -> bool:
        settled = self.adaptive and self.order is not None and self.alphabet is not None
        return settled or self.counts is not None or self.transitions is not None

    @cached_property
    def background(self) -> Floats:
        return self._smoothed(self._grams.following((), len(self.symbols)))

    def describe(self) -> str:
        order = "" if self.order is None else f" of order {self.order}"
        over = "" if self.alphabet is None else f" over {counted(len(self.alphabet), 'symbol')}"
        return f"{'adaptive ' * self.adaptive}Markov chain{order}{over}"

    def distributions(self, steps: int, after: Iterable[str] = ()) -> Floats:
        """The probability of each symbol at each of so many steps, from the start or after some symbols."""
        self._check_ready()
        after = list(after)
        state = self.last_states(read([after], kind="symbols"))[0] if after else self.begin()
        return stepping.ahead(self, state, steps)

    def stationary(self) -> Floats:
        """The share of each symbol in the long run."""
        self._check_ready()
        size, order = len(self.symbols), self._order
        if size**order > _MOST_CONTEXTS:
            raise LimitError(f"The long run is worked out for up to {_MOST_CONTEXTS:,} contexts. Use a lower order.")
        contexts = list(np.ndindex((size,) * order))
        rows = np.array([self.predict((context[::-1], None)) for context in contexts])
        reached = [(self.begin(), 1.0)]
        for _ in range(order):
            reached = self.among(reached, np.ones(size, bool))
        chances = {state[0][::-1]: weight for state, weight in reached}
        return _context_shares(rows, np.array([chances.get(context, 0) for context in contexts])) @ rows

    def surprise(self, data: Sequences) -> Floats:
        self._check_ready()
        table = coder(self.symbols, data)
        if self.adaptive:
            return learned_bits(data, table, self._order, self._prior, self._at_once)
        bits = np.empty(len(data.values))

        def price(part: slice) -> None:
            grams, numbers = distinct(grams_at(data, table, part, self._order, len(self.symbols)))
            bits[part] = stepping.bits_of(self._chances(grams)).take(numbers)

        run_blocks(price, slices(0, len(bits), self._at_once), "Scoring")
        return bits

    def _chances(self, grams: Array) -> Floats:
        chances, left = np.ones(grams.shape[1]), np.flatnonzero(grams[-1] < len(self.symbols))
        for depth in range(self._order, -1, -1):
            if len(left):
                table = self._tables[depth] = self._tables.get(depth) or self._grams.shortened(depth)
                sums, seen = table.contexts.look_up(grams[:depth, left])
                done, left = left[seen | (depth == 0)], left[~seen]
                counts = table.look_up(grams[[*range(depth), -1]][:, done])[0] + self._prior[grams[-1, done]]
                sums = sums[seen | (depth == 0)] + self._prior.sum()
                chances[done] = np.divide(counts, sums, np.full(len(done), 1 / len(self.symbols)), where=sums > 0)
        return chances

    def begin(self) -> Any:
        """The context, latest symbol first, and for an adaptive chain the counts so far."""
        return (len(self.symbols) + 1,) * self._order, {} if self.adaptive else None

    def predict(self, state: Any) -> Floats:
        context, learned = state
        return self._smoothed(learned.get(context, 0) if learned else self._grams.following(context, len(self.symbols)))

    def step(self, state: Any, element: str) -> Any:
        (context, learned), code = state, self.symbols.codes[element]
        if learned is not None:
            learned = learned | {context: learned.get(context, 0) + (np.arange(len(self.symbols)) == code)}
        return (code, *context)[: self._order], learned

    def skip(self, state: Any) -> Any:
        return (len(self.symbols),) * self._order, state[1]

    def among(self, belief: Belief, allowed: Array) -> Belief:
        """Contexts that differ only in their oldest symbol lead to the same ones, so they are added up first."""
        if self.adaptive or not self._order:
            return super().among(belief, allowed)
        onward: dict[Any, Any] = {context[:-1]: 0 for (context, _), _ in belief}
        stepping.check_branches(self, len(onward) * int(allowed.sum()))
        for state, weight in belief:
            onward[state[0][:-1]] += weight * allowed * self.predict(state)
        whole = sum(chances.sum() for chances in onward.values())
        return [
            (((code, *kept), None), chances[code] / whole)
            for kept, chances in onward.items()
            for code in np.flatnonzero(chances).tolist()
        ] or belief

    def last_states(self, data: Sequences) -> list[Any]:
        if self.adaptive:
            return super().last_states(data)
        ends = data.cut(np.arange(len(data)), (data.lengths - self._order).clip(0), data.lengths)
        coder(self.symbols, data)
        return super().last_states(ends)

    def sample(self, lengths: Integers, random: np.random.Generator) -> Sequences:
        if self.adaptive:
            return super().sample(lengths, random)
        grams = self._grams if self._prior.any() else self._grams.where(self._grams.counts > 0)
        return stepping.sampled(self, grams.drawn(self._prior, offsets_of(lengths), random), lengths)

    def candidates(self, data: Sequences) -> Iterable[Model]:
        form = replace(self, alphabet=self.alphabet or alphabet_of(data), transitions=None, start=None, counts=None)
        form = form if self.shares is None else replace(form, smoothing=None, shares=None)
        highest = min(_HIGHEST_TRIED, max(int(data.lengths.max()) - 1, 0))
        return [replace(form, order=order) for order in range(highest + 1)] if self.order is None else [form]

    def initial(self, data: Sequences, random: np.random.Generator) -> Markov:
        # Smoothing that was chosen for all of the data could flatten what sets a part of it apart.
        return self if self.shares is None else replace(self, smoothing=min(self.smoothing or 1, 1))

    def tally(self, data: Sequences, weights: Floats) -> Grams:
        table, size = coder(self.symbols, data), len(self.symbols)

        def count(part: slice) -> Grams:
            grams = Grams.of(grams_at(data, table, part, self._order, size), weights[part])
            return grams.where(grams.codes[-1] < size)

        parts = run_blocks(count, slices(0, len(data.values), self._at_once), "Counting")
        while len(parts) > 1:
            parts = run_blocks(Grams.merged, [parts[some] for some in slices(0, len(parts), 8)], "Counting")
        return parts[0] if parts else Grams.none(self._order)

    def refitted(self, statistics: Grams) -> Markov:
        if self.adaptive:
            return self
        model = replace(self, counts=statistics, transitions=None, start=None)
        if self.smoothing is not None:
            return model
        common = statistics.following((), len(self.symbols)) + 0.5
        # With no context, the counts are themselves how common each symbol is.
        shares = common / common.sum() if self.order else np.full(len(common), 1 / len(common))
        lengths = [statistics.learning_bits(smoothing * len(shares) * shares) for smoothing in _SMOOTHINGS]
        return replace(model, smoothing=float(_SMOOTHINGS[np.argmin(lengths)]), shares=shares)

    @cached_property
    def prior_bits(self) -> float:
        if self.counts is None or not self.smoothing:
            return 0.0
        # Every context pays for every symbol. Those that it never had differ only by their priors.
        grams, prior = self._grams, self._prior
        own = prior[grams.codes[-1]]
        sums = prior.sum() * np.log2(grams.contexts.counts + prior.sum()).sum()
        return float(sums - len(grams.contexts) * (prior @ np.log2(prior)) - own @ np.log2(1 + grams.counts / own))

    def stating_bits(self, elements: float) -> float:
        if self.counts is None:
            return 0.0
        grams, size = self._grams, len(self.symbols)
        bits = grams.learning_bits(self._prior if self.smoothing else np.full(size, 0.5)) - grams.bits(self._prior)
        if self.shares is not None:
            bits += log2(len(_SMOOTHINGS))
            if self.order:
                plain = replace(self, order=0, counts=grams.shortened(0), smoothing=0.5, shares=None)
                bits += plain.stating_bits(elements)
        return max(float(bits), 0.0)

    def matrices(self) -> Iterator[Matrix]:
        contexts = self._grams.contexts
        rows = np.sort(np.argsort(-contexts.counts, kind="stable")[:MOST_CELLS_A_SIDE])
        columns = np.sort(np.argsort(-self.background, kind="stable")[:MOST_CELLS_A_SIDE])
        shown = [tuple(context) for context in contexts.codes[:, rows].T.tolist()] or [self.begin()[0]]
        shown.sort(key=lambda context: context[::-1])
        values = np.array([self.predict((context, None))[columns] for context in shown])
        cut = len(rows) < len(contexts) or len(columns) < len(self.symbols)
        title = "transitions" + ", among the commonest" * cut
        yield Matrix(title, list(map(self._spelled, shown)), self.symbols.decode(columns), values)

    @property
    def table(self) -> pl.DataFrame:
        """Each context and each symbol that was seen after it. ^ stands for the start, and ? for a gap."""
        import polars as pl

        self._check_ready()
        grams = self._grams.where(np.lexsort(self._grams.codes[[-1, *range(self._order)]]))
        contexts, numbers = distinct(grams.codes[:-1])
        names = pl.Series([self._spelled(context) for context in contexts.T.tolist()], dtype=pl.String)
        columns = {"context": names[numbers], "symbol": self.symbols.column()[grams.codes[-1]]}
        counts = {} if self.counts is None else {"count": grams.counts}
        return pl.DataFrame(columns | counts | {"probability": self._chances(grams.codes)})

    def _spelled(self, context: Iterable[int]) -> str:
        size, codes = len(self.symbols), list(context)
        reach = next((at + 1 for at, code in enumerate(codes) if code >= size), len(codes))
        names = [self.alphabet[code] if code < size else (GAP, _BEGINNING)[code - size] for code in codes[:reach]]
        return ("" if self.symbols.letters else " -> ").join(names[::-1])

    def _smoothed(self, counts: Any) -> Floats:
        weights = counts + self._prior
        return weights / total if (total := weights.sum()) else np.full(len(weights), 1 / len(weights))

    @cached_property
    def _order(self) -> int:
        assert self.order is not None
        return self.order

    @cached_property
    def _at_once(self) -> int:
        return _CODES_AT_ONCE // (self._order + 4)

    @cached_property
    def _tables(self) -> dict[int, Grams]:
        return {}

    @cached_property
    def _prior(self) -> Floats:
        size = len(self.symbols)
        smoothing = 0.0 if self.transitions is not None else 1.0 if self.smoothing is None else self.smoothing
        return frozen(np.full(size, smoothing) if self.shares is None else smoothing * size * self.shares)

    @cached_property
    def _grams(self) -> Grams:
        """Given probabilities stand in as counts, with each context as common as it is in the long run."""
        if self.transitions is None:
            return Grams.none(self._order) if self.counts is None else self.counts
        rows, size, order = self.transitions, len(self.symbols), self._order
        even = np.full(len(rows), 1 / len(rows))
        weights = (_context_shares(rows, even) if len(rows) <= _MOST_CONTEXTS else even) + 1e-9
        codes = np.indices((size,) * (order + 1), np.int32).reshape(order + 1, -1)[[*range(order - 1, -1, -1), -1]]
        grams = Grams.of(codes, (rows * weights[:, None]).ravel())
        if self.start is not None and order:
            first = np.vstack([np.full((order, size), size + 1), np.arange(size)]).astype(np.int32)
            grams += Grams(first, self.start * 1e-9)
        return grams.where(grams.counts > 0)


def _symbols_in(transitions: Any) -> tuple[str, ...]:
    """Those of the columns, unless a row is of a symbol that nothing leads to."""
    rows, columns = labels_of(transitions) or (), labels_of(transitions, of_columns=True) or ()
    return columns if set(rows) <= set(columns) else tuple(dict.fromkeys(rows + columns))


def _context_shares(rows: Floats, start: Floats) -> Floats:
    """The long run of a chain whose states are contexts, given a row of next symbols for each in sorted order."""
    count, size = rows.shape
    moves = np.zeros((count, count))
    np.add.at(moves, (np.arange(count).repeat(size), np.arange(count * size) % count), rows.ravel())
    return long_run(moves, start)
