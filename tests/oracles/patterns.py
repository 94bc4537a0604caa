"""Sequential patterns straight from their definitions.

A sequence is a list of (time, set of items). A pattern is a tuple of steps, each a sorted tuple of items.
"""

from collections import Counter
from itertools import combinations, product
from math import inf


def ancestors(item, taxonomy):
    return {above for parent in (taxonomy or {}).get(item, ()) for above in (parent, *ancestors(parent, taxonomy))}


def widened(items, taxonomy):
    return {name for item in items for name in (item, *ancestors(item, taxonomy))}


def placements(sequence, min_gap=0, max_gap=inf, max_span=inf, window=None, contiguous=False):
    """Every list of (first, last) elements that steps may take."""
    times = [time for time, _ in sequence]

    def after(chosen):
        for low in range(chosen[-1][1] + 1 if chosen else 0, len(times)):
            for high in range(low, len(times) if window is not None else low + 1):
                fits = times[high] - times[low] <= (window or 0)
                fits &= times[high] - times[chosen[0][0] if chosen else low] <= max_span
                if chosen:
                    fits &= times[low] - times[chosen[-1][1]] >= min_gap
                    fits &= times[high] - times[chosen[-1][0]] <= max_gap
                    fits &= not contiguous or low == chosen[-1][1] + 1
                if fits:
                    yield [*chosen, (low, high)]
                    yield from after([*chosen, (low, high)])

    return after([])


def items_at(sequence, place, taxonomy=None):
    return widened({item for _, items in sequence[place[0] : place[1] + 1] for item in items}, taxonomy)


def held(sequence, taxonomy=None, **limits):
    def steps(place):
        items = sorted(items_at(sequence, place, taxonomy))
        every = (step for size in range(1, len(items) + 1) for step in combinations(items, size))
        return [step for step in every if not any(ancestors(item, taxonomy) & set(step) for item in step)]

    return {pattern for places in placements(sequence, **limits) for pattern in product(*map(steps, places))}


def occurrences(sequence, pattern, taxonomy=None, **limits):
    return [
        places
        for places in placements(sequence, **limits)
        if len(places) == len(pattern)
        and all(set(step) <= items_at(sequence, place, taxonomy) for step, place in zip(pattern, places, strict=True))
    ]


def minimal(found):
    """The (first, last) elements of the occurrences that have no other inside them."""
    spans = {(places[0][0], places[-1][1]) for places in found}
    return sorted((a, b) for a, b in spans if not any(a <= c and d <= b and (a, b) != (c, d) for c, d in spans))


def most_apart(spans):
    subsets = (some for size in range(len(spans), -1, -1) for some in combinations(spans, size))
    return next(some for some in subsets if all(a[1] < b[0] for a, b in combinations(some, 2)))


def length(pattern):
    return sum(map(len, pattern))


def contains(long, short, taxonomy=None):
    steps = iter(long)
    return all(any(set(step) <= widened(other, taxonomy) for other in steps) for step in short)


def selected(counts, min_count, keep="all", taxonomy=None, min_length=1, max_length=inf, **wishes):
    def wanted(pattern):
        items = widened([item for step in pattern for item in step], taxonomy)
        ends = {"starts_with": pattern[0], "ends_with": pattern[-1]}
        return (
            min_length <= length(pattern) <= max_length
            and set(wishes.get("contains", ())) <= items
            and not set(wishes.get("excludes", ())) & items
            and all(set(wishes[name]) & widened(ends[name], taxonomy) for name in ends if name in wishes)
        )

    full = {pattern: count for pattern, count in counts.items() if count >= min_count and wanted(pattern)}
    return {
        pattern: count
        for pattern, count in full.items()
        if keep == "all"
        or not any(
            (keep == "maximal" or count == others) and other != pattern and contains(other, pattern, taxonomy)
            for other, others in full.items()
        )
    }


def counted(sequences, taxonomy=None, **limits):
    return Counter(pattern for sequence in sequences for pattern in held(sequence, taxonomy, **limits))


def windows(sequence, width):
    """The events of each half-open window that reaches the sequence."""
    starts = range(sequence[0][0] - width + 1, sequence[-1][0] + 1)
    return [[event for event in sequence if start <= event[0] < start + width] for start in starts]


def episodes_in(sequence, order, **limits):
    if order == "serial":
        return {pattern for pattern in held(sequence, **limits) if length(pattern) == len(pattern)}
    return {pattern for pattern in held(sequence, window=inf, **limits) if len(pattern) == 1}
