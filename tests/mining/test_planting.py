"""The generator plants what it says, and the evaluation counts as defined."""

import numpy as np
import polars as pl
import pytest

import seqmine as sm
from seqmine.cli.main import main
from tests.oracles import pathways as oracle


def planted_in(data):
    return [
        [[step.split(" + ") for step in text.split(" -> ")] for text in texts.split("; ")]
        for texts in data.attributes["planted"]
    ]


def holds(sequence, pattern):
    rest = iter(sequence)
    return all(any(set(step) <= set(items) for items in rest) for step in pattern)


@pytest.mark.parametrize("interleaved", [False, True])
def test_undamaged_patterns_are_in_their_sequences(interleaved):
    data = sm.Baskets(kept=1, interleaved=interleaved).generate(200)
    assert all(holds(sequence, one) for sequence, some in zip(data, planted_in(data), strict=True) for one in some)
    assert (max(map(len, planted_in(data))) > 1) == interleaved
    assert all(items == sorted(set(items)) and items for sequence in data for items in sequence)


def test_sizes_damage_and_outliers_have_the_means_asked_for():
    data = sm.Baskets(patterns=0, length=6, itemset_size=3, items=1000).generate(5000)
    assert (data.lengths.mean(), np.diff(data.item_offsets).mean()) == pytest.approx((6, 3), rel=0.02)
    assert sm.Baskets(outliers=0.3).generate(5000).attributes["planted"].null_count() == pytest.approx(1500, rel=0.1)
    data = sm.Baskets(patterns=1, items=10_000, length=4, pattern_length=4, kept=0.8, noise=0.25).generate(300, 2)
    pattern = planted_in(data)[0][0]
    survivors = np.mean([oracle.shared_items(sequence, pattern) for sequence in data]) / sum(map(len, pattern))
    assert survivors == pytest.approx(0.6, abs=0.04)


def test_a_seed_fixes_the_data_and_its_patterns():
    assert list(sm.Baskets().generate(50, 1)) == list(sm.Baskets().generate(50, 1)) != list(sm.Baskets().generate(50))
    few, many = sm.Baskets(noise=0.2).generate(50, 1), sm.Baskets().generate(30_000, 1)
    assert {*few.attributes["planted"]} <= {*many.attributes["planted"]}


@pytest.mark.parametrize(
    "make",
    [
        lambda: sm.Baskets(noise=2),
        lambda: sm.Baskets(length=0),
        lambda: sm.Baskets().generate(0),
        lambda: sm.Baskets().generate(10, -1),
        lambda: sm.Baskets().generate(10**13),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(sm.InputError):
        make()


def labelled(*planted):
    return sm.read(
        pl.DataFrame({"id": np.arange(len(planted)).repeat(2), "item": "a", "planted": np.repeat(planted, 2)})
    )


def test_the_criteria_by_hand():
    data = labelled(*["a + b -> c -> d"] * 3, "x -> y")
    patterns = ["a -> c", "a + b -> q -> d", "x -> q -> r", "y -> x", None]
    result = sm.evaluate(data, found=pl.DataFrame({"pattern": patterns}))
    assert result.table.row(0) == (4, pytest.approx(0.75 * 3 / 4 + 0.25 / 2), pytest.approx(4 / 11), 1, 1)
    verdicts = result.found["planted", "spurious", "redundant"].rows()
    assert verdicts == [(0, False, True), (0, False, False), (1, True, False), (1, False, False)]
    assert result.plot().layout.title.text


def test_the_truth_can_be_typed_and_consensus_is_the_default_miner():
    result = sm.evaluate("sample:baskets", planted="camera->bag +  card -> lens -> boots;tent -> boots; ")
    assert result.planted["items", "shared"].rows() == [(5, 4), (2, 2)]
    assert result.table["patterns", "recoverability"].row(0) == (3, pytest.approx(0.9))


def test_finding_nothing_recovers_nothing():
    data = sm.Baskets().generate(100)
    assert sm.evaluate(data, found=sm.consensus(data, strength=1, min_count=101)).table.row(0) == (0, 0, 0, 0, 0)


@pytest.mark.parametrize(("data_as", "found_as"), [("csv", "csv"), ("parquet", "parquet"), ("tsv", "json")])
def test_the_truth_travels_through_files(data_as, found_as, tmp_path, capsys):
    data = sm.Baskets(interleaved=True, outliers=0.1).generate(300)
    sm.convert(data, source := str(tmp_path / f"data.{data_as}"))
    assert main(["consensus", source, "--out", found := str(tmp_path / f"found.{found_as}")]) == 0
    assert main(["evaluate", source, "--found", found]) == 0
    assert capsys.readouterr().out == sm.evaluate(data, found=sm.consensus(data)).table.write_csv()


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_the_result_of_patterns_is_taken_too(form, tmp_path):
    data = sm.Baskets(patterns=1, kept=1, pattern_length=3).generate(100)
    (found := sm.patterns(data, min_support=1)).save(path := tmp_path / f"found.{form}")
    assert sm.evaluate(data, found=found).table.row(0) == (len(found), 1, 0, 0, len(found) - 1)
    assert sm.evaluate(data, found=path).table.equals(sm.evaluate(data, found=found).table)


def test_evaluation_says_what_it_lacks(tmp_path):
    data = sm.Baskets().generate(20)
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    (tmp_path / "broken.parquet").write_text("no")
    with pytest.raises(sm.InputError, match="which patterns were planted"):
        sm.evaluate(["ab"], found=sm.consensus(["ab"]))
    for found, message in {
        sm.info(data): "takes the result",
        tmp_path / "other.csv": "no column of patterns",
        tmp_path / "absent.csv": "cannot be read",
        tmp_path / "broken.parquet": "is damaged",
    }.items():
        with pytest.raises(sm.InputError, match=message):
            sm.evaluate(data, found=found)


def test_typed_patterns_are_read_as_matches_reads_them(tmp_path):
    (path := tmp_path / "dna.fasta").write_text(">a\nACGT\n>b\nACGT\n")
    for data, typed in ((path, "acgt"), (path, "a->c->g->t"), ("sample:baskets", "camera -> bag+card -> lens")):
        assert sm.evaluate(data, planted=typed).planted["items", "shared"].rows() == [(4, 4)]
    for typed, message in {"camra -> lens": 'mean "camera"', "camera -> -> lens": "no item", " ; ": "is empty"}.items():
        with pytest.raises(sm.InputError, match=message):
            sm.evaluate("sample:baskets", planted=typed)


def test_a_pattern_that_shares_nothing_belongs_to_none():
    result = sm.evaluate(labelled("a -> b"), pl.DataFrame({"pattern": ["a", "x"]}))
    assert result.found["planted", "spurious"].rows() == [(0, False), (None, True)]


def test_a_pandas_table_is_taken_too():
    pytest.importorskip("pandas")
    found = sm.consensus(data := sm.Baskets(patterns=2).generate(100))
    assert sm.evaluate(data, found.to_pandas()).table.equals(sm.evaluate(data, found).table)
