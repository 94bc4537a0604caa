"""Runs the recursions of a profile over a collection. A sequence costs O(its length * the profile's) time.

Local scoring follows HMMER's: any number of hits, each of which may begin and end at any node, among flanks whose
expected length is the sequence's own. Whatever underflows there can be begun afresh at a bounded cost, so float32 is
safe. Globally it may not be, so the sums are taken in float64 with two different floors, and where those disagree,
in logarithms.
"""

from functools import cached_property
from math import log

import numpy as np

from seqmine.compute.blocks import row_blocks, run_blocks, slices
from seqmine.compute.memory import Array, aligned, check_fits
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.models.emissions import logs_of
from seqmine.models.kernels import profiles
from seqmine.models.kernels.profiles import DELETE, INSERT, LANES, MATCH
from seqmine.models.symbols import totals

_CELLS_AT_ONCE = 1 << 22


class Scorer:
    """A profile as the kernels take it. In `codes`, the size of the alphabet stands for an unknown symbol."""

    def __init__(self, emissions: Floats, transitions: Floats, background: Floats, *, local: bool) -> None:
        self._local, self._transitions, self._nodes = local, transitions, len(transitions)
        self._odds = np.ones((self._nodes, max(len(background) + 1, profiles.NARROW)))
        self._odds[1:, : len(background)] = emissions / background
        self._moves, self._entries = np.array(transitions), np.zeros(self._nodes)
        if local:
            self._moves[[0, -1]] = 0
            used = occupancy(transitions)
            self._entries[1:] = used / np.maximum(used @ np.arange(len(used), 0, -1), 1e-300)
        self._rows_at_once = max(_CELLS_AT_ONCE // self._nodes, 1)

    def log_odds(self, codes: Array, offsets: Integers) -> Floats:
        """What each element adds to its sequence's log-odds, in bits."""
        lengths = np.diff(offsets)
        if self._local:
            bits = self._summed(codes, offsets, np.float32, 1e-30)
            # The flanks of the model and of the null model, whose lengths are geometric.
            sizes = lengths[lengths > 0]
            bits += np.log2((sizes + 1) / (sizes + 3)).repeat(sizes)
            bits[offsets[1:][lengths > 0] - 1] += np.log2(3 * (sizes + 1) / (sizes + 3))
            return bits
        bits, check = (self._summed(codes, offsets, np.float64, floor) for floor in (1e-280, 1e-250))
        doubted = np.flatnonzero(~(totals(np.abs(bits - check), offsets) < 1e-9))

        def redo(row: int) -> None:
            bits[offsets[row] : offsets[row + 1]] = self._in_logs(codes[offsets[row] : offsets[row + 1]])

        run_blocks(redo, doubted.tolist(), "Scoring")
        return bits

    def empty_log_odds(self) -> float:
        return -np.inf if self._local else float(self._opening[0, -1] / log(2))

    def paths(self, codes: Array, offsets: Integers) -> tuple[Array, Floats]:
        """The slot of each element on its sequence's best path, and that path's log-odds in bits."""
        check_fits(int(np.diff(offsets).max()) * self._nodes // 4, "Cut the sequences into shorter ones.")
        slots, scores = np.empty(len(codes), np.int32), np.empty(len(offsets) - 1)

        def align(rows: slice) -> None:
            for row in range(rows.start, rows.stop):
                own = slice(offsets[row], offsets[row + 1])
                scores[row] = self._path(codes[own], slots[own])

        run_blocks(align, row_blocks(offsets, self._rows_at_once // 4 + 1), "Aligning")
        return slots, scores

    def _path(self, codes: Array, slots: Array) -> float:
        """Fill in the slots of one sequence, if it can occur."""
        odds, moves, entries = self._logs
        entries = entries + log(3 / (len(codes) + 3))
        choices, exits = np.empty((len(codes) + 1, self._nodes), np.uint8), np.empty((len(codes) + 1, 2), np.int32)
        flows, after = np.full((2, self._nodes), -np.inf), -np.inf
        with Task("Aligning", len(choices)) as task:
            for rows in slices(0, len(choices), self._rows_at_once):
                task.step(self._rows_at_once)
                after = profiles.best(
                    odds, moves, entries, codes, (rows.start, rows.stop), flows, after, choices, exits
                )
        if (score := after if self._local else flows[0, -1]) > -np.inf or self._local:
            profiles.trace(choices, exits, self._local, slots)
        return float(score / log(2))

    def _summed(self, codes: Array, offsets: Integers, dtype: type, floor: float) -> Floats:
        odds = aligned(self._odds.shape, dtype)
        odds[:] = self._odds
        moves, entries = self._moves.astype(odds.dtype), self._entries.astype(odds.dtype)
        lengths, ratios = np.diff(offsets), np.empty(len(codes))
        order = np.argsort(-lengths, kind="stable")
        starts, sizes = (
            np.pad(values[order], (0, -len(order) % LANES)).reshape(-1, LANES) for values in (offsets, lengths)
        )
        outsides = np.zeros((len(sizes), 6, LANES))
        outsides[:, 0], outsides[:, 2], outsides[:, 3] = self._local, 1, 3 / (sizes + 3)
        outsides[:, 4] = (sizes + 3) / sizes.clip(1) if self._local else 1
        opening = np.exp(self._opening)[:, :, None] * (not self._local)

        def sweep(groups: slice) -> None:
            flows, letters = aligned((2, self._nodes, LANES), dtype), np.empty(LANES, np.int32)
            with Task("Scoring", sizes[groups, 0].sum()) as task:
                for group in range(groups.start, groups.stop):
                    flows[:] = opening
                    for rows in slices(0, int(sizes[group, 0]), self._rows_at_once):
                        task.step(rows.stop - rows.start)
                        given = codes, starts[group], sizes[group], (rows.start, rows.stop), float(self._local), floor
                        profiles.forward(odds, moves, entries, *given, flows, outsides[group], letters, ratios)

        run_blocks(sweep, row_blocks(np.append(0, sizes[:, 0].cumsum()), self._rows_at_once // 8 + 1), "Scoring")
        return np.log2(ratios.clip(1e-300))

    def _in_logs(self, codes: Array) -> Floats:
        (odds, moves, _), flows, ratios = self._logs, self._opening.copy(), np.empty(len(codes))
        with Task("Scoring", len(codes)) as task:
            for rows in slices(0, len(codes), self._rows_at_once // 8 + 1):
                task.step(rows.stop - rows.start)
                profiles.forward_in_logs(odds, moves, codes[rows], flows, ratios[rows])
        ratios[-1] += flows[0, -1]
        return ratios / log(2)

    @cached_property
    def _logs(self) -> tuple[Floats, ...]:
        return tuple(logs_of(values.copy()) for values in (self._odds, self._moves, self._entries))

    @cached_property
    def _opening(self) -> Floats:
        """The log of what flows to each match and insert state before any element, through the deletes."""
        moves = logs_of(np.array(self._transitions))
        deletes = np.append(moves[0, MATCH, DELETE], moves[1:-1, DELETE, DELETE]).cumsum()
        return np.vstack([moves[0, MATCH], deletes[:, None] + moves[1:, DELETE]]).T[[MATCH, INSERT]].copy()


def occupancy(transitions: Floats) -> Floats:
    """The probability that a global path uses each match state."""
    leaving = transitions[:, INSERT, MATCH] + transitions[:, INSERT, DELETE]
    onward = transitions[:, INSERT, MATCH] / np.where(leaving > 0, leaving, 1)
    to_match = (transitions[:, :, MATCH] + transitions[:, :, INSERT] * onward[:, None]).tolist()
    used = [1.0]
    for from_match, _, from_delete in to_match[:-1]:
        used.append(used[-1] * from_match + (1 - used[-1]) * from_delete)
    return np.array(used[1:])
