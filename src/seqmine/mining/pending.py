"""The rules that the next event of each sequence could complete.

A mark is put just after each sequence, and each antecedent is matched with the mark as one more step. The time
limits then hold exactly as they do in mining, and the match that is found is the latest.
"""

from dataclasses import replace

import numpy as np

from seqmine.compute.blocks import row_blocks, run_blocks
from seqmine.data.ragged import Integers, offsets_of, part_of, ranges
from seqmine.data.sequences import frozen
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.matching import Matcher
from seqmine.mining.patterns.tree import Patterns

_PAIRS_AT_ONCE = 1 << 20


def pending(events: Events, antecedents: list[list[list[int]]], items: Integers) -> tuple[Integers, Integers]:
    """Rule `r` expects `items[r]` after `antecedents[r]`, and is pending where that has not come since.

    Returns pairs of a row and a rule, with only the first pending rule for each row and item.
    """
    size, marked = len(events.taxonomy.alphabet), _marked(events)
    patterns, which = Patterns.of([[*steps, [size]] for steps in antecedents]).distinct()
    found = Matcher(marked, patterns).matches(2)
    ends = found.places[::2, 1]
    rows, firsts = part_of(marked.offsets, ends), offsets_of(found.counts)
    elements = np.arange(len(marked.ticks)).repeat(np.diff(marked.item_starts))
    held, latest = np.unique((part_of(marked.offsets, elements) * (size + 1) + marked.items)[::-1], return_index=True)
    latest = elements[::-1][latest]

    def match(block: slice) -> Integers:
        counts = found.counts[which[block]]
        rules, matches = np.arange(block.start, block.stop).repeat(counts), ranges(firsts[which[block]], counts)
        keys = rows[matches] * (size + 1) + items[rules]
        # Every row holds the mark, which has the highest code, so no key is past the end.
        places = held.searchsorted(keys)
        return _firsts(np.array([keys, rules])[:, (held[places] != keys) | (latest[places] <= ends[matches])])

    blocks = row_blocks(offsets_of(found.counts[which]), _PAIRS_AT_ONCE)
    keys, rules = _firsts(np.hstack(run_blocks(match, blocks, "Predicting")))
    return keys // (size + 1), rules


def _firsts(pairs: Integers) -> Integers:
    return pairs[:, np.unique(pairs[0], return_index=True)[1]]


def _marked(events: Events) -> Events:
    """With a mark after each sequence, at the earliest time that a next step could come."""
    ends, taxonomy = events.offsets[1:], events.taxonomy
    name = "?" * (max(map(len, taxonomy.alphabet.symbols)) + 1)
    items = np.insert(events.items, events.item_starts[ends], len(taxonomy.alphabet))
    return replace(
        events,
        taxonomy=taxonomy.extended([name]),
        items=frozen(items),
        item_starts=frozen(offsets_of(np.insert(np.diff(events.item_starts), ends, 1))),
        offsets=frozen(events.offsets + np.arange(len(events.offsets))),
        ticks=frozen(np.insert(events.ticks, ends, events.ticks[ends - 1] + max(events.limits.min_gap, 1))),
        usable=np.ones(len(items), bool),
    )
