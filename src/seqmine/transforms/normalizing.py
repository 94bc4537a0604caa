"""The ways to normalise a series before it is compared."""

from typing import Literal, get_args

Normalize = Literal["none", "shift", "zscore"]

NONE, SHIFT, ZSCORE = range(3)
ONE_HOT = 3
"""How an index stages symbols: a channel for each, with 1 where it occurs and 0 elsewhere."""
MODES: dict[str, int] = {name: mode for mode, name in enumerate(get_args(Normalize))}
