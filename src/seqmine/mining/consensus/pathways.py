"""Pathways that have been found, read at some strengths, as tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from seqmine.compute.blocks import run_blocks
from seqmine.data.alphabet import Alphabet
from seqmine.data.columns import listed, pattern_column
from seqmine.data.conforming import conformed_to
from seqmine.data.distinct import Distinct
from seqmine.data.ragged import Integers, offsets_of, parts_at, ranges
from seqmine.data.sequences import Sequences
from seqmine.mining.consensus.aligning import Alignment, Cells, as_sequences
from seqmine.mining.consensus.finding import Found
from seqmine.mining.consensus.fitting import NO_PATHWAY, as_itemsets, distances_to
from seqmine.models.profile import without_dashes


@dataclass(frozen=True, eq=False)
class Pathways:
    """Pathway `n` is cluster `n + 1` in the tables.

    Attributes:
        data: The sequences, with no empty itemset.
        distinct: Which are identical. The clusters list those, and an empty sequence is among none of them.
        strengths: For each pathway, the strength that its pattern is read at.
    """

    data: Sequences
    distinct: Distinct
    found: Found
    strengths: tuple[float, ...]
    variation: float
    min_count: int

    @cached_property
    def cells(self) -> list[Cells]:
        """The items of each pattern."""
        return [one.strong(self.strengths[at], self.min_count) for at, one in enumerate(self.found.clusters)]

    @cached_property
    def variation_cells(self) -> list[Cells]:
        bars = np.minimum(self.strengths, self.variation)
        return [one.strong(bars[at], self.min_count) for at, one in enumerate(self.found.clusters)]

    @cached_property
    def patterns(self) -> Sequences:
        return as_sequences(self.cells, self._alphabet)

    @cached_property
    def sizes(self) -> Integers:
        return np.array([cluster.size for cluster in self.found.clusters], np.int64)

    @cached_property
    def labels(self) -> Integers:
        """The pathway of each sequence, or `NO_PATHWAY`."""
        labels = np.full(len(self.distinct.rows), NO_PATHWAY)
        for at, cluster in enumerate(self.found.clusters):
            labels[cluster.rows] = at
        return labels[self.distinct.which]

    @cached_property
    def steps(self) -> pl.DataFrame:
        """A row for each item of each pattern, with the median wait since the step before."""
        patterns = self.patterns
        assert patterns.item_offsets is not None
        steps = np.arange(patterns.offsets[-1]).repeat(np.diff(patterns.item_offsets))
        owners = np.arange(len(patterns)).repeat(patterns.lengths)[steps]
        counts = np.concatenate([np.empty(0, np.int64), *(cells.weights for cells in self.cells)])
        table = pl.DataFrame(
            {
                "cluster": owners + 1,
                "step": steps - patterns.offsets[owners],
                "item": self._alphabet.column().gather(patterns.values),
                "count": counts,
                "strength": counts / self.sizes[owners],
            }
        )
        return table if self.data.times is None else table.with_columns(wait=self._waits.gather(steps))

    def overview(self) -> pl.DataFrame:
        patterns = self.patterns
        assert patterns.item_offsets is not None
        columns = {
            "cluster": np.arange(len(patterns)) + 1,
            "size": self.sizes,
            "share": self.sizes / len(self.data),
            "pattern": pattern_column(patterns),
            "variation": pattern_column(as_sequences(self.variation_cells, self._alphabet)),
            "strengths": listed(self.steps["strength"], patterns.item_offsets, patterns.offsets),
        }
        if self.data.times is not None:
            columns["waits"] = listed(self._waits, patterns.offsets).list.slice(1)
        scores = run_blocks(self._sum_of_pairs, self.found.clusters, "Scoring")
        return pl.DataFrame(columns | {"sum_of_pairs": np.array(scores, float)})

    def members(self) -> pl.DataFrame:
        return self._memberships(self.data, self.labels)

    def assign(self, other: Sequences) -> pl.DataFrame:
        """The pathway that each of some other sequences fits, as if they had been in the data without changing it."""
        other = conformed_to(self._baskets, without_blanks(other, self._alphabet.caseless))
        return self._memberships(other, self.found.assign(other))

    def weighted(self) -> pl.DataFrame:
        """A row for each item in each column of each weighted sequence."""
        parts = [pl.DataFrame(schema=dict.fromkeys(("cluster", "column", "item", "count", "used"), pl.Int64))]
        for at, cluster in enumerate(self.found.clusters):
            columns, items, counts = cluster.cells
            values = np.full(len(items), at + 1), columns, items, counts, cluster.used[columns]
            parts.append(pl.DataFrame(values, schema=parts[0].schema, orient="col"))
        table = pl.concat(parts)
        strengths = table["count"] / self.sizes[table["cluster"].to_numpy() - 1]
        return table.with_columns(item=self._alphabet.column().gather(table["item"]), strength=strengths)

    def alignment(self, rows: Integers | None = None) -> pl.DataFrame:
        """Some members, by default all, with an itemset for each column of their pathway: empty for a gap."""
        rows = self.in_order() if rows is None else rows
        widths = np.array([len(cluster.used) for cluster in self.found.clusters], np.int64)[self.labels[rows]]
        elements, offsets = ranges(self.data.offsets[rows], self.data.lengths[rows]), offsets_of(widths)
        items, edges = self._items_of(elements)
        sizes = np.zeros(offsets[-1], np.int64)
        sizes[offsets[:-1].repeat(self.data.lengths[rows]) + self._columns[elements]] = np.diff(edges)
        aligned = pattern_column(Sequences(items, offsets, offsets_of(sizes), self._alphabet))
        return pl.DataFrame({"cluster": self.labels[rows] + 1, "id": self.data.id_column(rows), "aligned": aligned})

    def in_order(self) -> Integers:
        """The members by pathway, each in the order that it was aligned."""
        turns = np.zeros(len(self.distinct.rows), np.int64)
        for cluster in self.found.clusters:
            turns[cluster.rows] = np.arange(len(cluster.rows))
        order = np.lexsort((turns[self.distinct.which], self.labels))
        return order[self.labels[order] != NO_PATHWAY]

    def _memberships(self, data: Sequences, labels: Integers) -> pl.DataFrame:
        distances = np.full(len(data), np.nan)
        for at in np.unique(labels[labels != NO_PATHWAY]):
            rows = np.flatnonzero(labels == at)
            distances[rows] = distances_to(self.patterns.take([at]), as_itemsets(data), rows)[0]
        clusters = pl.Series(labels + 1).replace(NO_PATHWAY + 1, None)
        columns = {"id": data.id_column(np.arange(len(data))), "cluster": clusters, "distance": distances}
        return pl.DataFrame(columns, nan_to_null=True)

    @cached_property
    def _columns(self) -> Integers:
        """The column of each element of the data that is in a pathway."""
        lengths = self.data.lengths[self.distinct.rows]
        starts, columns = offsets_of(lengths), np.zeros(lengths.sum(), np.int64)
        for cluster in self.found.clusters:
            columns[ranges(starts[cluster.rows], lengths[cluster.rows])] = cluster.columns
        return columns[ranges(starts[self.distinct.which], self.data.lengths)]

    @cached_property
    def _waits(self) -> pl.Series:
        """For each step of each pattern, the median time since the one before, among members that have both."""
        times, patterns = self.data.flat_times(), self.patterns
        values = times.values.astype("datetime64[us]") if times.dated else times.values.astype(float)
        reached = np.full(len(values), NO_PATHWAY)
        for at, cells in enumerate(self.cells):
            rows = np.flatnonzero(self.labels == at)
            elements = ranges(self.data.offsets[rows], self.data.lengths[rows])
            items, edges = self._items_of(elements)
            elements, size = elements.repeat(np.diff(edges)), len(self._alphabet)
            elements = elements[np.isin(self._columns[elements] * size + items, cells.columns * size + cells.items)]
            reached[elements] = patterns.offsets[at] + np.unique(cells.columns).searchsorted(self._columns[elements])
        at_step = np.flatnonzero(reached != NO_PATHWAY)
        owners = np.arange(len(self.data)).repeat(self.data.lengths)[at_step]
        waits = pl.DataFrame({"step": reached[at_step][1:], "wait": np.diff(values[at_step])})
        waits = waits.filter((np.diff(owners) == 0) & (np.diff(reached[at_step]) == 1)).group_by("step").median()
        every = pl.DataFrame({"step": np.arange(patterns.offsets[-1])})
        return every.join(waits, "step", "left", maintain_order="left")["wait"]

    def _sum_of_pairs(self, cluster: Alignment) -> float:
        """The cost of the alignment between each pair of members, summed, without going through the pairs.

        In a column, each pair with an itemset on either side costs 1, less 2 / (|X| + |Y|) for each item in both.
        """
        rows = self.distinct.rows[cluster.rows]
        items, edges = self._items_of(ranges(self.data.offsets[rows], self.data.lengths[rows]))
        sizes, copies = np.diff(edges), self.distinct.copies[cluster.rows].repeat(self.data.lengths[rows])
        cells = {"cell": cluster.columns.repeat(sizes) * len(self._alphabet) + items, "size": sizes.repeat(sizes)}
        counts = pl.DataFrame(cells | {"count": copies.repeat(sizes)}).group_by("cell", "size").sum()
        by_sum = counts.join(counts, "cell").group_by(both=pl.col("size") + pl.col("size_right"))
        both, shared = by_sum.agg((pl.col("count") * pl.col("count_right")).sum()).sort("both").to_numpy().T
        # Those are ordered pairs, and each member is paired with itself too, at no cost.
        unused = cluster.size - cluster.used.astype(float)
        return max(float((cluster.size**2 - unused**2).sum() - (2 * shared / both).sum()) / 2, 0.0)

    def _items_of(self, elements: Integers) -> tuple[Integers, Integers]:
        assert self._baskets.item_offsets is not None
        return parts_at(self._baskets.values, self._baskets.item_offsets, elements)

    @cached_property
    def _baskets(self) -> Sequences:
        return as_itemsets(self.data)

    @property
    def _alphabet(self) -> Alphabet:
        return self.found.guides.patterns.alphabet or Alphabet(())


def without_blanks(data: Sequences, residues: bool = False) -> Sequences:
    """Without empty itemsets, or the gaps of DNA and proteins that come aligned."""
    if data.alphabet is not None and data.kind == "symbols" and (residues or data.alphabet.caseless):
        return without_dashes(data)
    if data.item_offsets is None or (filled := np.diff(data.item_offsets) > 0).all():
        return data
    return data.gathered(np.flatnonzero(filled), offsets_of(filled)[data.offsets])
