"""Alignments, their scores and the items that patterns share equal their definitions."""

import numpy as np
import pytest

import seqmine as sm
from seqmine.data.distinct import distinct
from seqmine.mining.consensus import aligning
from seqmine.mining.consensus.fitting import as_itemsets
from seqmine.mining.recovery import shared_items
from tests.oracles import pathways as oracle
from tests.pathway_cases import collection, random_sets

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("largest", [1, 3])
@pytest.mark.parametrize("seed", range(8))
def test_alignment_equals_the_definition(largest, seed, monkeypatch):
    monkeypatch.setattr(aligning, "_CELLS_AT_ONCE", 200)
    sequences = random_sets(seed, 12, longest=7, largest=largest)
    data = as_itemsets(collection(sequences))
    made, rows = aligning.align(data, np.arange(12), np.ones(12, np.int64)), oracle.aligned(sequences)
    assert made.columns.tolist() == [j for row in rows for j, items in enumerate(row) if items]
    assert made.used.tolist() == [sum(map(bool, column)) for column in zip(*rows, strict=True)]
    for column, item, weight in zip(*made.cells, strict=True):
        assert weight == sum(data.alphabet.symbols[item] in row[column] for row in rows)
    assert made.cells.weights.sum() == len(data.values)


def test_the_table_widens_when_columns_keep_coming():
    sequences = [[[f"i{at}"] for at in range(start, start + 5)] for start in range(10)]
    copies = 10 ** np.arange(10)
    made = aligning.align(as_itemsets(collection(sequences)), np.arange(10), copies)
    assert made.columns.tolist() == [start + at for start in range(10) for at in range(5)]


@pytest.mark.parametrize("seed", range(4))
def test_the_sum_of_pairs_is_that_of_the_alignment_shown(seed):
    sequences = random_sets(seed, 20)
    found = sm.consensus(sequences + sequences[:6] * 2)
    for cluster, score in found.table["cluster", "sum_of_pairs"].rows():
        members = found.alignment.filter(cluster=cluster)
        rows = members["aligned"].to_list()
        assert score == pytest.approx(float(oracle.sum_of_pairs(rows)))
        originals = [(sequences + sequences[:6] * 2)[int(id)] for id in members["id"]]
        assert [[items for items in row if items] for row in rows] == originals


def test_shared_items_equal_the_definition():
    sequences = random_sets(1, 25)
    data = sm.read(sequences)
    assert shared_items(data, data).tolist() == [[oracle.shared_items(a, b) for b in sequences] for a in sequences]


@pytest.mark.parametrize("items", [3, 200, 300])
def test_copies_are_found_and_itemsets_are_told_from_their_items_in_a_row(items):
    sequences = [[[f"i{at}"] for at in range(items)], [["i0", "i1"]], [["i0"], ["i1"]], [], [["i0", "i1"]], []]
    same = distinct(sm.read(sequences))
    assert same.copies.tolist() == [2, 1, 1, 2]
    assert [sequences[row] for row in same.rows[same.which]] == sequences
