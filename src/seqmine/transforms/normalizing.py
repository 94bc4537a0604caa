"""The ways to normalise a series before it is compared."""

from typing import Literal, get_args

Normalize = Literal["none", "shift", "zscore"]

NONE, SHIFT, ZSCORE = range(3)
MODES: dict[str, int] = {name: mode for mode, name in enumerate(get_args(Normalize))}
