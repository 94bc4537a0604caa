from itertools import pairwise
from random import Random
from statistics import median

import pytest

import seqmine as sm
from tests.event_cases import TAXONOMY, as_tuples, random_limits, random_log
from tests.oracles import patterns as oracle

pytestmark = pytest.mark.kernels


def first_match(found):
    """It ends first, and then from the last step back, each is as late and as tight as can be."""
    end = min(places[-1][1] for places in found)
    return max(
        (places for places in found if places[-1][1] == end), key=lambda p: [(low, -high) for low, high in p[::-1]]
    )


@pytest.mark.parametrize("seed", range(4))
def test_matches_waits_and_matrix_equal_brute_force(seed):
    random = Random(seed)
    for _ in range(30):
        data, logs = random_log(random)
        limits = random_limits(random) | ({"taxonomy": TAXONOMY} if seed == 0 and "a" in data.alphabet.codes else {})
        mined = sm.patterns(data, top=random.choice([8, 30]), min_length=random.randint(1, 2), **limits)
        firsts, tightest, waits, matrix = [], [], [], []
        for pattern in mined.table["pattern"].to_list():
            found = [oracle.occurrences(log, pattern, **limits) for log in logs]
            chosen = [(row, first_match(places)) for row, places in enumerate(found) if places]
            gaps = [[logs[row][b[0]][0] - logs[row][a[1]][0] for a, b in pairwise(p)] for row, p in chosen]
            firsts += [
                (pattern, row, [low for low, _ in p], p[-1][1] + 1, g) for (row, p), g in zip(chosen, gaps, strict=True)
            ]
            tightest += [
                (as_tuples(pattern), row, a, b + 1)
                for row, places in enumerate(found)
                for a, b in oracle.minimal(places)
            ]
            waits.append(list(map(median, zip(*gaps, strict=True))))
            matrix.append([int(bool(places)) for places in found])
        assert mined.matches().table.select("pattern", "row", "positions", "end", "waits").rows() == firsts
        assert mined.waits["waits"].to_list() == waits
        assert mined.matrix.toarray().T.tolist() == matrix
        every = sm.matches(data, mined, every=True).table.select("pattern", "row", "start", "end").rows()
        assert [(as_tuples(pattern), *rest) for pattern, *rest in every] == tightest


def test_more_matches_than_a_buffer_holds():
    found = sm.matches(["ab" * 200_000], "a -> b", every=True).table
    assert found["start"].to_list() == list(range(0, 400_000, 2))
