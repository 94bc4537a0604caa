"""The symbols that are likeliest to come next, and how often such guesses are right."""

from typing import NamedTuple

import numpy as np

from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, ranges
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option
from seqmine.models.model import Model
from seqmine.models.stepping import ahead, identity
from seqmine.models.symbols import codes_of
from seqmine.models.training import Plan


class Guesses(NamedTuple):
    """Sequences by steps by rank."""

    codes: Array
    probabilities: Floats


def next_symbols(model: Model, data: Sequences, steps: int, k: int) -> Guesses:
    """The `k` likeliest symbols at each step. Sequences that end in one state are worked out once."""
    k = min(k, len(model.symbols))
    check_fits(4 * len(data) * steps * k + steps * len(model.symbols), f"Lower {option('k')} or {option('steps')}.")
    states, numbers = model.last_states(data), {}  # type: ignore[var-annotated]
    which = [numbers.setdefault(identity(state), (len(numbers), state))[0] for state in states]
    codes, chances = np.empty((len(numbers), steps, k), np.int64), np.empty((len(numbers), steps, k))
    with Task("Predicting", len(numbers)) as task:
        for number, state in numbers.values():
            task.step(1)
            table = ahead(model, state, steps)
            codes[number] = np.argsort(-table, axis=1, kind="stable")[:, :k]
            chances[number] = np.take_along_axis(table, codes[number], axis=1)
    return Guesses(codes[which], chances[which])


def hit_rates(model: Model, data: Sequences, hidden: int, seed: int) -> tuple[int, dict[str, float]]:
    """Hide the last symbols of each sequence, up to half of it, and guess each from all that came before it.

    Returns how many were guessed, and the share that the model and two naive rules got right.
    """
    rows, counts = np.arange(len(data)), np.minimum(hidden, data.lengths // 2)
    shown = data.cut(rows, np.zeros_like(rows), data.lengths - counts)
    model = model if model.ready else model.trained(shown, Plan(seed=seed))
    codes, size = codes_of(model.symbols, data), len(model.symbols)
    places: Integers = ranges(data.offsets[1:] - counts, counts)
    if not (known := codes[places] < size).any():
        raise InputError(f"A backtest needs sequences of two symbols or more. Leave out {option('backtest')}.")
    guesses, names = [], model.symbols.symbols
    with Task("Backtesting", len(data)) as task:
        for state, end, count in zip(model.last_states(shown), data.offsets[1:], counts, strict=True):
            for code in codes[end - count : end].tolist():
                task.step(1 / count)
                guesses.append(ahead(model, state, 1).argmax())
                state = model.step(state, names[code]) if code < size else model.skip(state)
    commonest = np.bincount(codes_of(model.symbols, shown), minlength=size)[:size].argmax()
    made = {model.describe(): np.array(guesses), "the last symbol": codes[places - 1], "the commonest": commonest}
    return int(known.sum()), {name: float((guess == codes[places])[known].mean()) for name, guess in made.items()}
