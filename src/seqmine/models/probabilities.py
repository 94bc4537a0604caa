"""Probabilities as users give them, and the arithmetic of chains."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.data.sequences import frozen
from seqmine.errors import InputError, listing, option, quote

LEARNED = "a field that fitting fills in, which has no flag"
SQUARE = "a matrix that a command can also take from a file"
Learned = Annotated[Any, LEARNED]
Square = Annotated[Any, SQUARE]

_SLACK = 0.0015
"""Published tables are rounded, so their rows may miss 1 by this much."""


def labels_of(given: Any, *, of_columns: bool = False) -> tuple[str, ...] | None:
    """The names of the rows or the columns, if a matrix is given as a dict of dicts or a pandas frame."""
    if not isinstance(given := _unframed(given), Mapping):
        return None
    rows = [row for row in given.values() if isinstance(row, Mapping)] if of_columns else [given]
    return tuple(dict.fromkeys(str(key) for row in rows for key in row)) or None


def numbers(given: Any, name: str, *labels: Sequence[str] | None) -> Floats:
    """An array of its own from lists, from text such as "0.9 0.1; 0.2 0.8", or from dicts by `labels`."""
    try:
        if isinstance(given, str):
            rows = [re.split(r"[,\s]+", row.strip()) for row in given.strip().split(";")]
            given = rows[0] if len(rows) == 1 else rows
        values = np.array(_listed(_unframed(given), name, labels), np.float64)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        values = np.empty(0)
    if not values.size or not (np.abs(values) <= 1e200).all():
        raise InputError(
            f'{option(name)} takes finite numbers in rows of one length, such as "0.9 0.1; 0.2 0.8", '
            f"not {quote(given)}."
        )
    return frozen(values)


def probabilities(given: Any, name: str, shape: tuple[int, ...], *labels: Sequence[str] | None) -> Floats:
    """As `numbers`, of this shape, in rows that sum to 1."""
    values = numbers(given, name, *labels)
    if values.shape != shape and values.shape != shape[1:] * (shape[0] == 1):
        wanted, found = (" by ".join(map(str, sizes)) or "1" for sizes in (shape, values.shape))
        raise InputError(f"{option(name)} must have {wanted} numbers, but has {found}.")
    rows = values.reshape(-1, shape[-1])
    sums = rows.sum(axis=1)
    if (wrong := (rows < 0).any(axis=1) | (np.abs(sums - 1) > _SLACK)).any():
        row = int(wrong.argmax())
        cause = "has a number below 0" if rows[row].min() < 0 else f"sums to {sums[row]:.6g}"
        hint = " Its columns do, so transpose it." * bool(len(rows) > 1 and np.allclose(rows.sum(axis=0), 1))
        raise InputError(
            f"{f'Row {row} of ' * (len(rows) > 1)}{option(name)} {cause}. Probabilities must sum to 1.{hint}"
        )
    # Rows that are right but for the last digits stay as they are, so a saved model opens to the same bits.
    return frozen((rows / np.where(np.abs(sums - 1) < 1e-12, 1, sums)[:, None]).reshape(shape))


def estimated(counts: Floats, before: Floats, smoothing: float) -> Floats:
    """Probabilities from counts. What was impossible stays so, and a row with no counts stays as it was."""
    counts = counts + smoothing * (before > 0)
    sums = counts.sum(axis=-1, keepdims=True)
    return np.where(sums > 0, counts / np.where(sums > 0, sums, 1), before)


def smoothing_bits(smoothing: float, *matrices: Floats) -> float:
    """What `estimated` lowers beside the bits of the data."""
    return -smoothing * sum(float(np.log2(matrix[matrix > 0]).sum()) for matrix in matrices)


def freedom(*matrices: Floats) -> int:
    """How many of some probabilities are free to vary."""
    return sum(int((matrix > 0).sum()) - matrix.size // matrix.shape[-1] for matrix in matrices)


def long_run(transitions: Floats, start: Floats) -> Floats:
    """The share of all time that a chain spends in each state. That holds for periodic and reducible chains too.

    >>> long_run(np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([1.0, 0.0])).round(9).tolist()
    [0.75, 0.25]
    """
    # Inverse iteration, shifted just off the eigenvalue 1.
    shifted = np.eye(len(start)) * (1 + 1e-9) - transitions.T
    for _ in range(3):
        start = np.linalg.solve(shifted, start).clip(0)
        start /= start.sum()
    return start


def _unframed(given: Any) -> Any:
    """A pandas frame goes by its labels."""
    return given.to_dict("index") if type(given).__name__ == "DataFrame" and hasattr(given, "index") else given


def _listed(given: Any, name: str, labels: Sequence[Sequence[str] | None]) -> Any:
    if not (isinstance(given, Mapping) and labels and labels[0]):
        return given
    by_label = {str(key): value for key, value in given.items()}
    if strange := [key for key in by_label if key not in labels[0]]:
        raise InputError(f"{option(name)} names {listing(strange)}, but the model has {listing(labels[0])}.")
    absent: Any = {} if len(labels) > 1 else 0
    return [_listed(by_label.get(label, absent), name, labels[1:]) for label in labels[0]]
