import numpy as np
import pytest

import seqmine as sm
from seqmine.data.durations import duration

KINDS = {
    "numbers": {"007": [1.0, 2, 3], "7": [4.0], "NA": [5.0, 6]},
    "symbols": {"007": ["in", "out", "in"], "7": [], "NA": ["wait", "out"]},
    "itemsets": {"007": [["a", "b"], ["c"], ["a"]], "7": [], "NA": [["b"], ["a", "c"]]},
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_back_what_went_in(kind):
    given, data = KINDS[kind], sm.read(KINDS[kind])
    assert (data.kind, data.ids) == (kind, ("007", "7", "NA"))
    assert [list(sequence) for sequence in data] == list(given.values())
    assert list(data[-1]) == list(data["NA"]) == given["NA"]
    cut = data.cut(np.array([2, 0]), np.array([1, 0]), np.array([2, 2]))
    assert (cut.ids, [list(sequence) for sequence in cut]) == (("NA", "007"), [given["NA"][1:], given["007"][:2]])


def test_a_cut_keeps_its_times_and_attributes():
    cut = sm.sample("gapminder").cut(np.array([1]), np.array([2]), np.array([4]))
    assert (cut.ids, cut.times.values.tolist(), cut.attributes["label"][0]) == (("Albania",), [1962, 1967], "Europe")


def test_it_cannot_be_changed_and_leaves_its_source_alone():
    array = np.zeros((2, 3))
    data = sm.read(array)
    with pytest.raises(ValueError, match="read-only"):
        data[0][0] = 1
    with pytest.raises(AttributeError):
        data.missing = 1
    assert array.flags.writeable


@pytest.mark.parametrize(
    ("data", "id", "remedy"),
    [
        ("sample:stocks", "msft", 'Did you mean "MSFT"'),
        ([[1], [2]], "01", "row numbers, 0 to 1"),
        ([[1]], -1, "row numbers"),
    ],
)
def test_an_unknown_id_gets_a_hint(data, id, remedy):
    with pytest.raises(sm.InputError, match=f"no sequence with the id .*{remedy}"):
        sm.read(data).row(id)


def test_a_large_alphabet():
    words = [f"w{number}" for number in range(70_000)]
    assert sm.read([words])[0] == words


@pytest.mark.parametrize(("text", "seconds"), [("2d", 172800), ("1.5 Hours", 5400), ("1min30s", 90), ("250ms", 0.25)])
def test_durations(text, seconds):
    assert duration(text, "length") / np.timedelta64(1, "s") == seconds


@pytest.mark.parametrize(
    "text", ["1M", "6m", "1d " * 40 + "!", np.timedelta64(1, "M"), "1y", "3 months", "d", "-1d", "9" * 30 + "w", 2.5]
)
def test_bad_durations(text):
    with pytest.raises(sm.InputError, match="not a duration"):
        duration(text, "length")
