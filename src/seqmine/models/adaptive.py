"""The bits of a Markov chain that learns within each sequence, found for all elements at once by sorting."""

import numpy as np

from seqmine.compute.blocks import row_blocks, run_blocks, slices
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, part_of
from seqmine.data.sequences import Sequences
from seqmine.models.grams import Grams, distinct, grams_at


def learned_bits(data: Sequences, coder: Array, order: int, prior: Floats, at_once: int) -> Floats:
    """Each gram also holds its sequence. Only a long sequence has several parts, between which counts carry over."""
    bits = np.zeros(len(data.values))

    def learn(rows: slice) -> None:
        offsets = data.offsets[rows.start : rows.stop + 1]
        parts, seen = slices(offsets[0], offsets[-1], 2 * at_once), Grams.none(order + 1)
        with Task("Scoring", len(parts)) as task:
            for part in parts:
                task.step(1)
                owners = part_of(offsets, np.arange(part.start, part.stop)).astype(np.int32)
                grams = np.vstack([owners, grams_at(data, coder, part, order, len(prior))])
                known = grams[-1] < len(prior)
                found, numbers = distinct(grams[:, known])
                contexts, context_numbers = distinct(found[:-1])
                counts = _earlier_copies(numbers) + (seen.look_up(found)[0] + prior[found[-1]])[numbers]
                sums = (seen.contexts.look_up(contexts)[0] + prior.sum())[context_numbers][numbers]
                bits[part][known] = np.log2((sums + _earlier_copies(context_numbers[numbers])) / counts)
                if part is not parts[-1]:
                    seen += Grams(found, np.bincount(numbers).astype(np.float64))

    run_blocks(learn, row_blocks(data.offsets, at_once), "Scoring")
    return bits


def _earlier_copies(numbers: Integers) -> Integers:
    """How often each value has occurred before.

    >>> _earlier_copies(np.array([0, 1, 0, 0, 1])).tolist()
    [0, 0, 1, 2, 1]
    """
    counts = np.bincount(numbers)
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = (numbers.astype(np.uint16) if len(counts) <= 1 << 16 else numbers).argsort(kind="stable")
    copies = np.empty_like(numbers)
    copies[order] = np.arange(len(numbers)) - (counts.cumsum() - counts).repeat(counts)
    return copies
