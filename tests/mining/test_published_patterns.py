"""Counts on the public benchmark sets, which other miners agree on."""

import pytest

import seqmine as sm

TABLE = [
    ("zaki.cspade", 2, {}, 18, 47, None, None),
    ("SIGN.spmf", 73, {}, 110_417, 11_171_735, 109_743, 31_311),
    ("BMS1.spmf", 38, {}, 110_557, 4_793_614, None, None),
    ("LEVIATHAN.spmf", 88, {}, 65_598, 9_790_706, 63_688, 33_006),
    ("FIFA.seq", 3068, {}, 5_110, 18_889_717, None, None),
    ("MSNBC.seq", 636, {}, 9_682, 11_650_573, None, None),
    ("OnlineRetail_II_best.spmf", 550, {}, 4_618, 3_073_027, 201, 81),
    ("sepsis.csv", 315, {"max_span": "2d"}, 1_084, 511_129, None, None),
    ("sepsis.csv", 315, {"max_gap": "1h"}, 76, 58_196, None, None),
]


@pytest.mark.parametrize("algorithm", ["auto", "spade", "gsp"])
@pytest.mark.parametrize(("name", "least", "limits", "size", "total", "closed", "maximal"), TABLE)
def test_counts(real_data, algorithm, name, least, limits, size, total, closed, maximal):
    data = sm.read(real_data / "events" / name)
    counts = sm.patterns(data, min_count=least, algorithm=algorithm, **limits).table["count"]
    assert (len(counts), counts.sum()) == (size, total)
    for keep, kept in (("closed", closed), ("maximal", maximal)):
        if kept and algorithm != "gsp":
            assert len(sm.patterns(data, min_count=least, algorithm=algorithm, keep=keep)) == kept
