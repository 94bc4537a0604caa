"""Seeded numbers with the features that break fast paths."""

import numpy as np
from hypothesis import strategies as st

SHAPES = ("walk", "noise", "ties", "flat", "spikes", "levels", "periodic")
FRAMES = {"plain": (1, 0), "offset": (1, 1e9), "tiny": (1e-8, 0), "huge": (1e60, 0), "minute": (1e-120, 0)}

randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
normalizations = st.sampled_from(["none", "shift", "zscore"])


def numbers(random, count, length, width=1, shape=None, frame=None, gaps=None):
    """An array of series by time by channel. Whatever is not given is drawn."""
    size = (count, length, width)
    shape = shape or random.choice(SHAPES)
    x = random.standard_normal(size)
    if shape != "noise":
        x = x.cumsum(axis=1)
    if shape == "ties":
        x = random.integers(0, 3, (3, length, width))[random.integers(0, 3, count)].astype(float)
    elif shape == "flat":
        x = np.round(x / 8) * 0.1
    elif shape == "spikes":
        x[random.random(size) < 0.01] *= 1e7
    elif shape == "levels":
        x += 10.0 ** random.integers(0, 9, (count, 1, 1)) * (np.arange(length) > length // 3)[:, None]
    elif shape == "periodic":
        x = np.resize(x[0, :7], size)
    scale, offset = FRAMES[frame or random.choice(list(FRAMES))]
    x = x * scale + offset
    if random.random() < 0.3 if gaps is None else gaps:
        x[(random.random(size) < 0.15 / width) & (random.random((count, 1, 1)) < 0.3 + 1 / count)] = np.nan
    narrow = scale in (1, 1e-8) and random.random() < 0.25
    return x.astype(np.float32) if narrow else x


def words(random, count, longest, letters="ACGT", shortest=0):
    """Mutated pieces of one text, so that they align in interesting ways, with some copies among them."""
    text = random.choice(list(letters), 2 * longest + 1)

    def one():
        piece = text[random.integers(longest // 4 + 1) :][: random.integers(shortest, longest + 1)]
        noise = random.random(len(piece)) < random.choice([0, 0.1, 0.6])
        piece = np.where(noise, random.choice(list(letters), len(piece)), piece)
        return "".join(piece if shortest else piece[random.random(len(piece)) > 0.05])

    made = [one() for _ in range(count)]
    return [made[random.integers(count)] if random.random() < 0.2 else word for word in made]
