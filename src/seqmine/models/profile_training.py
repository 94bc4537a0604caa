"""Making a profile: from an alignment by counting, and from other sequences by Viterbi training.

Training starts from the most central sequence. Each round aligns all of them to the profile, makes match states of
the columns that half of them fill, and counts again.
"""

from dataclasses import replace

import numpy as np

from seqmine.compute.blocks import run_blocks
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, positions_in
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option
from seqmine.models.families import Family, background_of, common_columns, estimates
from seqmine.models.profile import DASHES, ProfileHMM, dashes
from seqmine.models.profile_scoring import Scorer
from seqmine.models.symbols import AMINO_ACIDS, alphabet_of
from seqmine.models.training import Plan, Sums, reported

_MOST_ROUNDS, _FRESH_ROUNDS, _MOST_LEFT_OUT = 20, 4, 300


def train_profile(form: ProfileHMM, data: Sequences, plan: Plan) -> tuple[ProfileHMM, Family]:
    """The profile, and the sequences laid along it."""
    symbols = form.alphabet or tuple(symbol for symbol in alphabet_of(data) if symbol not in DASHES)
    if not symbols or not (form := replace(form, alphabet=symbols)).observed(data).any():
        raise InputError(f"{data.source.name} holds only gaps, so there is nothing to learn from.")
    codes, offsets = form.residues(data)
    form = replace(form, frequencies=form.frequencies if form.ready else background_of(symbols, codes))
    weights = plan.weights_for(data)
    if form.aligned or form.matches or (form.aligned is None and data.common_length):
        family, converged = _as_aligned(form, data, codes, offsets, weights), True
    else:
        family, converged = _trained(form, data, codes, offsets, plan)
    return reported(
        form.refitted(family.counts(_weights(form, family, weights))), data, plan, converged=converged
    ), family


def _as_aligned(form: ProfileHMM, data: Sequences, codes: Array, offsets: Integers, weights: Floats) -> Family:
    if not (width := data.common_length):
        raise InputError(f"The sequences of {data.source.name} differ in length, so they are not an alignment.")
    columns = positions_in(data.lengths)[~dashes(data)]
    if not form.matches:
        return _with_common_columns(
            form, Family.of_columns(codes, offsets, len(form.symbols), columns, np.ones(width, bool)), weights
        )
    if form.matches[-1] >= width:
        raise InputError(f"{option('matches')} goes up to {form.matches[-1]}, but the last column is {width - 1}.")
    return Family.of_columns(codes, offsets, len(form.symbols), columns, np.isin(np.arange(width), form.matches))


def _trained(form: ProfileHMM, data: Sequences, codes: Array, offsets: Integers, plan: Plan) -> tuple[Family, bool]:
    weights, rounds = plan.weights_for(data), min(plan.max_iterations, _MOST_ROUNDS)
    # Without priors, the first profile would allow no sequence but its own.
    form = replace(form, mode="global", smoothing=form.smoothing or 1)
    if not form.ready:
        centre = _central(codes, offsets, len(form.symbols), weights)
        own = codes[offsets[centre] : offsets[centre + 1]]
        alone = Family.of_columns(own, np.array([0, len(own)]), len(form.symbols), np.arange(len(own)), own >= 0)
        form = form.refitted(alone.counts(np.ones(1)))
    family, seen = _with_common_columns(form, form.laid_out(data)[0], weights), set()
    with Task("Aligning", rounds) as task:
        for number in range(rounds):
            task.step(1)
            if (key := family.slots.tobytes()) in seen:
                return family, True
            seen.add(key)
            own_weights = _weights(form, family, weights)
            counts = family.counts(own_weights)
            if number < _FRESH_ROUNDS and 2 < len(data) <= _MOST_LEFT_OUT:
                family = _each_left_out(form, family, counts, own_weights)
                seen.clear()
            else:
                family = form.refitted(counts).laid_out(data)[0]
            family = _with_common_columns(form, family, weights)
    return family, False


def _each_left_out(form: ProfileHMM, family: Family, counts: Sums, weights: Floats) -> Family:
    """Align each sequence to a profile of the others, since in a small family its own counts would hold it in place."""

    def realign(row: int) -> Array:
        alone = family.take(row)
        own = alone.counts(weights[row : row + 1])
        rest = Sums(tuple((whole - part).clip(0) for whole, part in zip(counts.parts, own.parts, strict=True)))
        tables = estimates(rest, form.frequencies, form.smoothing, protein=form.alphabet == AMINO_ACIDS)
        Scorer(*tables, form.frequencies, local=False).path(alone.codes, slots := alone.slots.copy())
        return slots

    return replace(family, slots=np.concatenate(run_blocks(realign, range(len(weights)), "Aligning")))


def _weights(form: ProfileHMM, family: Family, given: Floats) -> Floats:
    return given * family.weights() if form.weighting else given


def _with_common_columns(form: ProfileHMM, family: Family, given: Floats) -> Family:
    (columns, width), weights = family.columns(), _weights(form, family, given)
    matches = common_columns(columns, width, weights[family.owners], weights.sum())
    return Family.of_columns(family.codes, family.offsets, family.size, columns, matches)


def _central(codes: Array, offsets: Integers, size: int, weights: Floats) -> int:
    """The sequence whose short words the others share most, among those of a usual length."""
    lengths = np.diff(offsets)
    owners, words = np.arange(len(lengths)).repeat(lengths), np.zeros(len(codes), np.int64)
    for shift in range(max(round(np.log(4 * lengths.max()) / np.log(max(size, 2))), 1)):
        words = words * (size + 1) + np.roll(codes, -shift)
    numbers = np.unique(words, return_inverse=True)[1]
    holders, held = np.divmod(np.unique(owners * len(codes) + numbers), len(codes))
    shared = np.bincount(holders, np.bincount(held, weights[holders])[held], len(lengths))
    return int((shared / np.maximum(lengths, np.median(lengths).clip(1))).argmax())
