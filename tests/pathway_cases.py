"""Random sequences for the tests of pathways, over few items so that ties abound."""

import numpy as np

import seqmine as sm


def random_sets(seed, count, longest=5, largest=3, items=5):
    """Distinct sequences, each a list of sorted lists."""
    random, made = np.random.default_rng(seed), {}
    while len(made) < count:
        sizes = random.integers(1, largest + 1, random.integers(1, longest + 1))
        sequence = [sorted(f"i{item}" for item in random.choice(items, size, replace=False)) for size in sizes]
        made[repr(sequence)] = sequence
    return list(made.values())


def collection(sequences):
    """As symbols if every itemset has one item."""
    single = all(len(items) == 1 for sequence in sequences for items in sequence)
    return sm.read([[items[0] for items in sequence] for sequence in sequences] if single else sequences)
