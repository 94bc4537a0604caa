"""From the options that the pattern verbs share to a search, and from its outcome to words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import TYPE_CHECKING, Any

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError, counted, option, quote, suggestion
from seqmine.io.reading import Data
from seqmine.mining.patterns.limits import FOREVER, Clock, Limits
from seqmine.mining.patterns.taxonomy import Taxonomy
from seqmine.verbs.index import opened
from seqmine.verbs.queries import listed

if TYPE_CHECKING:
    from seqmine.mining.patterns.events import Events
    from seqmine.mining.patterns.ranking import Choose, Found
    from seqmine.mining.patterns.searching import Search
    from seqmine.mining.patterns.selection import Wishes

Items = str | Sequence[str]
Portion = float | str
"""A share, as 0.05 or "5%"."""

MAX_PATTERNS = 2_000_000
USUAL_TOP = 100
LIMITS = ("min_gap", "max_gap", "max_span", "window", "contiguous")


def events_in(data: Data, verb: str) -> Sequences:
    sequences, _ = opened(data)
    if sequences.alphabet is None:
        raise InputError(
            f"{verb} takes symbols or events, and {sequences.source.name} holds numbers. If they are codes, "
            f"read it with {option('kind', 'symbols')}. If they are measurements, symbolize them first."
        )
    if not len(sequences.values):
        raise InputError(f"{sequences.source.name} holds no events.")
    return sequences


def taxonomy_of(data: Sequences, taxonomy: Any) -> Taxonomy:
    assert data.alphabet is not None
    if taxonomy is None:
        return Taxonomy.of(data.alphabet)
    from seqmine.io.listings import read_taxonomy

    return Taxonomy.of(data.alphabet, read_taxonomy(taxonomy, data.alphabet))


def limited(data: Sequences, taxonomy: Taxonomy, **limits: Any) -> Events:
    from seqmine.mining.patterns.events import Events

    return Events.of(clock := Clock.of(data), taxonomy, Limits.of(clock, **limits))


def code_of(item: object, alphabet: Alphabet, place: str) -> int:
    text = str(item).upper() if alphabet.caseless and str(item) not in alphabet.codes else str(item)
    if text not in alphabet.codes:
        raise InputError(f"{place}: the data has no item {quote(item)}. {suggestion(text, alphabet.symbols)}")
    return alphabet.codes[text]


def wishes_for(events: Events, min_length: int, max_length: int | None, **items: Items | None) -> Wishes:
    from seqmine.mining.patterns.selection import MOST_CONTAINED, Wishes

    alphabet, codes = events.taxonomy.alphabet, {}
    for name, given in items.items():
        if isinstance(given, str) and given not in alphabet.codes:
            given = [part.strip() for part in given.split(",")]
        if given is not None:
            codes[name] = tuple(sorted({code_of(item, alphabet, option(name)) for item in listed(given, name)}))
    wishes = replace(Wishes(min_length, max_length or FOREVER), **codes)  # type: ignore[arg-type]
    if wishes.min_length > wishes.max_length:
        raise InputError(f"Nothing can have {min_length} items or more and also {option('max_length', max_length)}.")
    if len(wishes.contains) > MOST_CONTAINED:
        raise LimitError(f"{option('contains')} takes at most {MOST_CONTAINED} items.")
    if both := set(wishes.excludes) & {*wishes.contains, *wishes.starts_with, *wishes.ends_with}:
        raise InputError(f"{quote(alphabet.symbols[min(both)])} is both asked for and excluded. Choose one.")
    return wishes


def share_of(value: Portion, name: str) -> Fraction:
    """Exactly the decimal that was written."""
    text = str(value).strip().replace(",", ".")
    try:
        share = Fraction(text[:-1].strip()) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        share = Fraction(-1)
    if not 0 <= share <= 1:
        hint = f" For a count, use {option('min_count')}." * (name == "min_support" and share > 1)
        raise InputError(f'{option(name)} takes a share from 0 to 1, such as 0.05 or "5%", not {quote(value)}.{hint}')
    # A float that is written out in full, such as 1 / 3, stands for the simple fraction that it is nearest to.
    return share.limit_denominator(10**9) if isinstance(value, float) else share


def percent(share: float | Fraction) -> str:
    """With three digits, or as many as tell it from 100%."""
    text = f"{float(share) * 100:.3g}"
    return f"{f'{float(share) * 100:.7g}' if text == '100' else text}%"


@dataclass(frozen=True)
class Quota:
    """How often a pattern must occur among `total` things called `noun`, and how many patterns to give."""

    total: int
    noun: str
    share: Fraction | None
    min_count: int | None
    top: int | None
    most: int
    has_keep: bool = True
    patience: int = FOREVER

    @classmethod
    def of(
        cls, total: int, noun: str, min_support: Portion | None, min_count: int | None, top: int | None, most: int
    ) -> Quota:
        share = None if min_support is None else share_of(min_support, "min_support")
        return cls(total, noun, share, min_count, USUAL_TOP if min_support is min_count is top is None else top, most)

    @property
    def given(self) -> bool:
        return not (self.share is None and self.min_count is None)

    @property
    def least(self) -> int:
        return min(max(ceil((self.share or 0) * self.total), self.min_count or 1), FOREVER)

    def find(self, search: Search, choose: Choose | None = None) -> Found:
        """By default, the patterns that the search is to `keep`."""
        from seqmine.mining.patterns.condensing import condensed
        from seqmine.mining.patterns.ranking import Found, frequent, most_frequent

        def kept(keep: Any) -> Choose:
            return choose or (lambda tree: condensed(tree, keep, search.events.taxonomy))

        least = self.least
        with self._refusal(search):
            if search.keep == "maximal" and self.top and not self.given:
                closed = replace(search, keep="closed")
                least = most_frequent(closed, self.top, least, kept("closed"), self.most).threshold
            if self.top is not None and search.keep != "maximal":
                return most_frequent(
                    search,
                    self.top,
                    least,
                    kept(search.keep),
                    self.most,
                    all_wanted=choose is None,
                    patience=self.patience,
                )
            found = frequent(search, least, kept(search.keep), self.most)
        return Found(found.tree, found.nodes[: self.top], least)

    def account(self, found: int, noun: str, least: int, limits: str) -> str:
        """What was found, and the count that the threshold came to."""
        what = (
            counted(found, noun)
            if found != self.top
            else f"The {found:,} most frequent {noun}s,"
            if found > 1
            else f"The most frequent {noun},"
        )
        if not self.total:
            return f"{what} with at least {counted(least, self.noun)}{limits}."
        if least > self.total:
            return f"{what}: a count of {least:,} is more than there are {self.noun}s, which is {self.total:,}."
        share = self.share if self.share and ceil(self.share * self.total) == least else least / self.total
        return f"{what} in at least {least:,} of {counted(self.total, self.noun)}, or {percent(share)}{limits}."

    @contextmanager
    def _refusal(self, search: Search) -> Iterator[None]:
        from seqmine.mining.patterns.scheduling import TooMany

        try:
            yield
        except TooMany:
            name = "min_count" if self.share is None else "min_support"
            remedies = [f"{'Raise' if self.given else 'Set'} {option(name)}"]
            remedies += [f"ask for the most frequent with {option('top', USUAL_TOP)}"] * (self.top is None)
            could_skip = self.has_keep and search.keep == "all" and replace(search, keep="closed").skips
            remedies += [f"leave out the redundant with {option('keep', 'closed')}"] * could_skip
            remedies += [f"use {option('algorithm', 'auto')}"] * (search.algorithm != "auto")
            where = f"At a count of {self.least:,}" if self.top is None else f"On the way to the top {self.top:,}"
            raise LimitError(
                f"{where}, the search meets over {self.most:,} patterns. {', '.join(remedies)}, or lower "
                f"{option('max_length')}. {option('max_patterns')} lifts the limit."
            ) from None
