"""`consensus` as its users meet it."""

import pickle
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import seqmine as sm
from seqmine.verbs import pathways

TEN = "A BCY D, A X BC AE Z, AI Z K LM, AL DE, IJ B K L, IJ LM, IJ K JK L M, IM K KM LM, J K LM, V KW Z"


def short(patterns):
    return [" ".join(map("".join, pattern)) for pattern in patterns.to_list()]


def weighted(found, cluster):
    columns = (
        found.weighted.filter(cluster=cluster).group_by("column", maintain_order=True).agg("item", "count", "used")
    )
    return " ".join(
        f"({','.join(map('{}:{}'.format, items, counts))}):{used[0]}" for _, items, counts, used in columns.rows()
    )


@pytest.fixture(scope="module")
def baskets():
    return sm.Baskets(patterns=4, outliers=0.2).generate(600, 3)


def test_the_published_example():
    found = sm.consensus([list(map(list, text.split())) for text in TEN.split(", ")], neighbors=2, strength=0.4)
    assert short(found.table["pattern"]) == ["IJ K LM", "A BC DE"]
    assert found.members["cluster"].to_list() == [2, 2, 1, 2, 1, 1, 1, 1, 1, 1]
    assert weighted(found, 2) == "(A:3,L:1):3 (X:1):1 (B:2,C:2,Y:1):2 (A:1,D:2,E:2):3 (Z:1):1"
    assert weighted(found, 1) == "(A:1,I:5,J:4,M:1):6 (B:1,K:2,V:1,Z:1):5 (J:1,K:6,M:1,W:1):6 (L:6,M:4):6 (M:1,Z:1):2"
    assert short(found.table["variation"]) == ["IJ K K LM", "AL X BCY ADE Z"]


@pytest.mark.parametrize("other", ["XYZ", "AYZ"])
@pytest.mark.parametrize("strays", [[], ["ABD", "AB", "ABCC", "BC", "XABC", "YZ", "AZ"], ["ABD", "ABCC"] * 12])
def test_a_large_group_of_copies_is_not_swallowed(other, strays):
    found = sm.consensus(["ABC"] * 600 + [other] * 400 + strays)
    assert short(found.table["pattern"]) == ["A B C", " ".join(other)]


@pytest.mark.parametrize(
    ("data", "patterns", "clusters"),
    [
        (["abc"], ["a b c"], [1]),
        (["aaa"] * 80, ["a a a"], [1] * 80),
        (["", "ab", "ab", ""], ["a b"], [None, 1, 1, None]),
        (["abcde", "abde"], ["a b c d e"], [1, 1]),
        (["abc", "xyz"], ["a b c", "x y z"], [1, 2]),
        (["abc", "xyz", "abc"], ["a b c"], [1, None, 1]),
        ([[["a"], [], ["b"]], [[]], [["a"], ["b"]]], ["a b"], [1, None, 1]),
    ],
)
@pytest.mark.parametrize("neighbors", [None, 50])
def test_the_smallest_inputs(data, patterns, clusters, neighbors):
    found = sm.consensus(data, neighbors=neighbors)
    assert short(found.table["pattern"]) == patterns
    assert found.members["cluster"].to_list() == found.assign(data)["cluster"].to_list() == clusters
    assert ("too few distinct" in found.summary) == bool(neighbors)
    assert found.plot_alignment().layout.title.text


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1.5, 2]], {}, "symbolize"),
        (["", ""], {}, "holds no events"),
        (["a" * 10_001], {}, "at most 10,000"),
        (["ab"], {"strengths": "2=0.3"}, "no such pathway"),
        (["ab"], {"strengths": "1=30"}, "from 0 to 1"),
        (["ab"], {"strengths": 0.3}, "from 0 to 1"),
        (["ab"], {"sample": 5, "exact": True}, "does not go with"),
        (["ab"], {"new": [[1.5, 2]]}, "holds numbers"),
    ],
)
def test_mistakes_are_named(data, options, message):
    with pytest.raises(sm.InputError, match=message):
        sm.consensus(data, **options)


@pytest.mark.parametrize("options", [{}, {"sample": 200}])
def test_neither_the_order_of_the_rows_nor_the_threads_matter(baskets, options):
    data = baskets.take([*range(600)])
    shuffled = data.take(np.random.default_rng(0).permutation(600))
    a, b = sm.consensus(data, threads=1, **options), sm.consensus(shuffled, threads=4, **options)
    for name in ("pathways", "weighted", "members", "alignment"):
        assert_frame_equal(a.tables[name], b.tables[name], check_row_order=name == "pathways", check_exact=True)


@pytest.mark.parametrize(("interleaved", "least", "most"), [(False, 0.97, 0.01), (True, 0.925, 0.04)])
def test_the_papers_study(interleaved, least, most):
    samples = (sm.Baskets(interleaved=interleaved).generate(1000, seed) for seed in range(10))
    tables = [sm.evaluate(data, found=sm.consensus(data, neighbors=6, strength=0.3)).table for data in samples]
    _, recoverability, extraneous, spurious, redundant = pl.concat(tables).mean().row(0)
    assert (recoverability >= least, extraneous < most, spurious, redundant <= 2) == (True, True, 0, True)


@pytest.mark.parametrize("count", [100, 1000])
@pytest.mark.parametrize("fields", [{}, {"items": 15}, {"length": 30}])
def test_random_data_has_no_pathway(count, fields):
    found = sm.consensus(sm.Baskets(patterns=0, **fields).generate(count), neighbors=6, strength=0.3)
    assert (len(found), len(found.outliers), "chance" in found.summary) == (0, count, True)
    assert found.plot().layout.title.text
    assert [len(found.tables[name]) for name in ("steps", "weighted", "alignment")] == [0, 0, 0]


def test_outliers_fit_no_pathway(baskets):
    unfit, random = sm.consensus(baskets).members["cluster"].is_null(), baskets.attributes["planted"].is_null()
    assert unfit.filter(random).mean() > 0.9 > 0.1 > unfit.filter(~random).mean()


def test_a_pathway_is_kept_apart_from_its_beginning_and_from_two_in_a_row():
    data = ["abcdefgh"] * 50 + ["abc"] * 30 + ["uvwxyz"] * 20 + ["abcdefghuvwxyz"] * 10
    assert sm.consensus(data).table["size"].to_list() == [50, 30, 20, 10]
    near = ["abcdefgh"] * 50 + ["abcdefgx"] * 30
    assert [len(sm.consensus(near, merge=merge)) for merge in (0.15, 0)] == [1, 2]


def test_a_new_strength_equals_a_new_run_and_settings_repeat_it(baskets):
    found = sm.consensus(baskets)
    for changed in (
        found.at_strength(0.8),
        found.at_strength(0.8, cluster=2).at_strength(0.1, cluster=1, variation=0.05),
    ):
        assert_frame_equal(changed.table, sm.consensus(baskets, **changed.settings).table)
        assert not changed.table["pattern"].equals(found.table["pattern"])
    assert found.at_strength(0.8, cluster=2).table["pattern"][0].equals(found.table["pattern"][0])
    assert "no item is that strong" in found.at_strength(1).text
    for strength, cluster in ((2, None), (0.5, 99), (0.5, "a")):
        with pytest.raises(sm.InputError):
            found.at_strength(strength, cluster=cluster)


def test_new_sequences_are_assigned_as_the_members_were(baskets):
    found = pickle.loads(pickle.dumps(sm.consensus(baskets, baskets)))
    assert_frame_equal(found.assigned, found.members)
    new = {"same": found.table["pattern"][1].to_list(), "unknown": [["new", "other"]], "empty": []}
    assert found.assign(new).rows() == [("same", 2, 0), ("unknown", None, None), ("empty", None, None)]


def test_a_sample_is_taken_above_the_limit_and_says_so(baskets, monkeypatch):
    exact = sm.consensus(baskets)
    monkeypatch.setattr(pathways, "EXACT_UP_TO", 599)
    monkeypatch.setattr(pathways, "USUAL_SAMPLE", 300)
    rough = sm.consensus(baskets)
    assert ("Approximate" in rough.summary, rough.stats["exact"], exact.stats["exact"]) == (True, False, True)
    assert (rough.members["cluster"].eq_missing(exact.members["cluster"])).mean() > 0.9
    assert_frame_equal(sm.consensus(baskets, exact=True).table, exact.table)


@pytest.mark.parametrize(("start", "unit"), [(datetime(2024, 1, 1), timedelta(hours=1)), (0, 1)])
def test_waits_are_medians_among_members_with_both_steps(start, unit):
    cases = [
        {"a": 0, "b": 1, "c": 11},
        {"a": 5, "b": 7, "c": 37},
        {"a": 0, "b": 9, "c": 29},
        {"a": 0, "x": 50, "c": 99},
    ]
    rows = [(id, start + at * unit, item) for id, case in enumerate(cases) for item, at in case.items()]
    found = sm.consensus(pl.DataFrame(rows, ["id", "time", "item"], orient="row"))
    assert found.table["waits"].to_list() == [[2 * unit, 20 * unit]]
    assert found.table["strengths"].to_list() == [[[1], [0.75], [1]]]
    assert found.steps["wait"].to_list() == [None, 2 * unit, 20 * unit]


def test_runs_are_brief_and_a_users_text_stays_text():
    found = sm.consensus([[["<b>$x$"], ["\x1b[2J", "y"], ["\x1b[2J", "y"]]] * 3)
    assert found.table["brief"][0].endswith(" + y) \N{MULTIPLICATION SIGN}2")
    assert "\x1b" not in found.text
    for figure in (found.plot(), found.plot_alignment()):
        assert "<b>$x" not in str(figure.to_dict())


@pytest.mark.parametrize(("name", "expected"), [("sepsis", "ER Registration -> ER Triage"), ("mvad", "employment")])
def test_real_logs_give_a_handful(real_data, name, expected):
    found = sm.consensus(real_data / "events" / f"{name}.csv")
    assert 3 <= len(found) <= 8
    assert found.table["share"].sum() > 0.9
    assert found.table["brief"][0].startswith(expected)


def test_the_gaps_of_aligned_residues_are_not_steps(tmp_path):
    (path := tmp_path / "family.afa").write_text(">a\nAC--GT.A\n>b\nAC--GT.A\n>c\nACT-GT.A\n")
    found = sm.consensus(path)
    assert short(found.table["pattern"]) == ["A C G T A"]
    assert found.assign(["a-c-gta"])["distance"].to_list() == [0]
    assert short(sm.consensus(["a-b"]).table["pattern"]) == ["a - b"]


def test_each_pathway_has_a_figure_with_its_most_typical_members_first(baskets):
    found = sm.consensus(baskets)
    assert found.figures == ("pathways", *(f"alignment-{number}" for number in found.table["cluster"]))
    members = dict(found.members.filter(cluster=2)["id", "distance"].rows())
    distances = [members[id] for id in found.plot("alignment-2").layout.yaxis.ticktext]
    assert distances == sorted(distances)
    assert (distances[0], distances[-1]) == (min(members.values()), max(members.values()))
    for cluster, message in ((99, f"Choose from 1 to {len(found)}"), (np.arange(2), "whole number")):
        with pytest.raises(sm.InputError, match=message):
            found.plot_alignment(cluster)


def test_empty_sequences_do_not_raise_the_count_that_an_item_needs():
    assert sm.consensus([""] * 1000 + ["abc"] * 9).table["size"].to_list() == [9]


def test_the_summary_owns_up(baskets, tmp_path):
    assert "chance cannot be ruled out" in sm.consensus(sm.Baskets(patterns=0).generate(20)).summary
    assert "chance" not in sm.consensus(baskets).summary
    assert "Of 2 new sequences, 1 fits a pathway" in sm.consensus(["abc"] * 3, ["ab", "xy"]).summary
    nothing = sm.consensus(baskets, min_count=500)
    assert "at least 500 has more in common than chance would give. Lower min_count=" in nothing.summary
    nothing.save(path := tmp_path / "none.txt")
    assert path.read_text() == "No pathway stands out.\n"


def test_a_rare_family_is_not_swallowed_by_a_distant_relative():
    random = np.random.default_rng(0)

    def mutated(parent, share):
        return np.where(random.random(100) < share, random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 100), parent)

    common = mutated("A", 1)
    parents = [common] * 300 + [mutated(common, 0.7)] * 8
    assert sm.consensus(["".join(mutated(parent, 0.1)) for parent in parents]).table["size"].to_list() == [300, 8]
