"""Warping, editing and scoring by whole tables, one cell at a time; and by listing every alignment."""

from fractions import Fraction
from math import ceil, inf

BOTH, ONLY_A, ONLY_B = range(3)


def radius_of(m, n, radius=None, band=None):
    return ceil(Fraction(str(band)) * max(m, n)) if band is not None else inf if radius is None else radius


def warp(a, b, price, radius=inf):
    """The least summed price, and its path. Ties prefer a step in both, then in `a` alone."""
    m, n = len(a), len(b)
    table = {(-1, -1): 0}

    def before(i, j):
        return min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=lambda at: table.get(at, inf))

    for i in range(m):
        for j in range(n):
            if -radius - max(m - n, 0) <= j - i <= radius + max(n - m, 0):
                table[i, j] = price(a[i], b[j]) + table.get(before(i, j), inf)
    path, at = [], (m - 1, n - 1)
    while m and n and at != (-1, -1):
        path.append(at)
        at = before(*at)
    return table.get((m - 1, n - 1), inf), path[::-1]


def overlap(x, y):
    return len(set(x) ^ set(y)) / max(len(set(x)) + len(set(y)), 1)


def tables(a, b, price, opening, extending, free_a=False, free_b=False, local=False):
    """For each cell, and each kind of last step, the least cost and the (i, j, kind) before it; None at a start."""
    table = {}
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            cell = table[i, j] = [(inf, None)] * 3
            if (i == 0 and (free_b or j == 0)) or (j == 0 and free_a):
                cell[BOTH] = (0, None)
                continue
            for kind, at in enumerate([(i - 1, j - 1), (i - 1, j), (i, j - 1)]):
                if at in table:
                    steps = [extending if last == kind else opening for last in range(3)]
                    steps = [price(a[i - 1], b[j - 1])] * 3 if kind == BOTH else steps
                    options = [(table[at][last][0] + steps[last], (*at, last)) for last in range(3)]
                    if local and kind == BOTH:
                        options.insert(0, (steps[0], (*at, None)))
                    cell[kind] = min(options, key=lambda option: option[0])
    return table


def traced(table, i, j):
    """The least cost at a cell, where its path starts, and the path."""
    kind, path = min(range(3), key=lambda kind: table[i, j][kind][0]), []
    cost = table[i, j][kind][0]
    while kind is not None and table[i, j][kind][1] is not None:
        path.append((None if kind == ONLY_B else i - 1, None if kind == ONLY_A else j - 1))
        i, j, kind = table[i, j][kind][1]
    return cost, (i, j), path[::-1]


def gapped(a, b, price, opening, extending, mode="global"):
    """The least cost, and its path."""
    m, n, free = len(a), len(b), mode != "global"
    table = tables(a, b, price, opening, extending, free, free, mode == "local")
    ends = [(m, n)]
    if mode == "local":
        ends = sorted(table)
    elif free:
        ends = sorted([(m, j) for j in range(n + 1)] + [(i, n) for i in range(m + 1)], key=lambda at: (-sum(at), at))
    end = min(ends, key=lambda at: min(cost for cost, _ in table[at]))
    cost, (i, j), path = traced(table, *end)
    if mode != "local":
        path = [(at, None) for at in range(i)] + [(None, at) for at in range(j)] + path
        path += [(at, None) for at in range(end[0], m)] + [(None, at) for at in range(end[1], n)]
    return cost, path


def rescored(a, b, path, price, opening, extending, free_ends=False):
    """The cost of a path. With `free_ends`, its first and last gap cost nothing."""
    kinds = [ONLY_B if i is None else ONLY_A if j is None else BOTH for i, j in path]
    cost = 0
    for step, ((i, j), kind) in enumerate(zip(path, kinds, strict=True)):
        if kind == BOTH:
            cost += price(a[i], b[j])
        elif not (free_ends and {kind} in (set(kinds[: step + 1]), set(kinds[step:]))):
            cost += extending if step and kinds[step - 1] == kind else opening
    return cost


def every_path(m, n):
    if not (m or n):
        yield []
    for step, rest in (((m - 1, n - 1), (m - 1, n - 1)), ((m - 1, None), (m - 1, n)), ((None, n - 1), (m, n - 1))):
        if min(rest) >= 0:
            yield from ([*path, step] for path in every_path(*rest))


def occurrences(query, texts, price, opening, extending, local, limit=inf, k=None, own=None):
    """(row, start, end, cost): each end's best match, chosen best first so that none is half shared with a better.

    After a local match is chosen, the text that follows it offers its weaker matches afresh.
    """

    def offered(row, begin, worse_than):
        text = texts[row][begin:]
        table = tables(query, text, price, opening, extending, local, True, local)
        for j in range(1, len(text) + 1):
            rows = range(len(query) + 1) if local else [len(query)]
            cost, (_, start), _ = traced(table, min(rows, key=lambda i: min(c for c, _ in table[i, j])), j)
            if start < j and worse_than < cost <= limit and (cost < 0 or not local):
                yield cost, abs(j - start - len(query)), row, begin + start, begin + j

    candidates = {one for row in range(len(texts)) for one in offered(row, 0, -inf)}
    candidates.update(offered(own[0], own[2], -inf) if own and local else [])
    taken, chosen = [own] if own else [], []
    while candidates and len(chosen) != k:
        candidates.remove(best := min(candidates))
        cost, _, row, start, end = best
        if all(row != r or 2 * (min(end, e) - max(start, s)) <= min(end - start, e - s) for r, s, e in taken):
            taken.append((row, start, end))
            chosen.append((row, start, end, cost))
            candidates.update(offered(row, end, cost) if local else [])
    return chosen
