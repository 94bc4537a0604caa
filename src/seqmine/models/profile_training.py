"""Making a profile: from an alignment by counting, and from other sequences by Viterbi training.

Training starts from the most central sequence. Each round aligns all of them to the profile, makes match states of
the columns that half of them fill, and counts again. A large family is aligned once, to the profile of a sample.
"""

from dataclasses import replace

import numpy as np

from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers, offsets_of, positions_in
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option
from seqmine.models.families import Family, background_of, common_columns, estimates
from seqmine.models.profile import DASHES, ProfileHMM, dashes
from seqmine.models.profile_scoring import Scorer
from seqmine.models.symbols import alphabet_of
from seqmine.models.training import Plan, report_of, reported, weighted

_MOST_ROUNDS, _FOLDS, _FOLDED_ROUNDS, _MOST_TRAINED_ON = 20, 4, 3, 500
_SETTLED = 0.002
"""Training ends once a round moves less than this share of the elements."""


def train_profile(form: ProfileHMM, data: Sequences, plan: Plan) -> tuple[ProfileHMM, Family]:
    """The profile, and the sequences laid along it."""
    symbols = form.alphabet or tuple(symbol for symbol in alphabet_of(data) if symbol not in DASHES)
    if not symbols or not (form := replace(form, alphabet=symbols)).observed(data).any():
        raise InputError(f"{data.source.name} holds only gaps, so there is nothing to learn from.")
    codes, offsets = form.residues(data)
    form = replace(form, frequencies=form.frequencies if form.ready else background_of(symbols, codes))
    weights = plan.weights_for(data)
    families = []
    if form.aligned or form.matches or (form.aligned is None and data.common_length):
        families.append((_as_aligned(form, data, codes, offsets, weights), True))
    # Sequences of one length and without gaps may be an alignment, or may only have been cut to that length.
    if not families or (form.aligned is None and not form.matches and form.smoothing and not dashes(data).any()):
        families.append(_trained(form, data, codes, offsets, plan))
    made = [(form.refitted(own.counts(_weights(form, own, weights))), own, done) for own, done in families]
    if len(made) > 1:
        made.sort(key=lambda one: weighted(replace(one[0], mode="global").costs(data), weights))
    profile, family, converged = made[0]
    return reported(profile, data, plan, converged=converged), family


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
    if len(data) > _MOST_TRAINED_ON:
        rows = np.sort(
            np.random.default_rng(plan.seed).permutation(np.flatnonzero(weights * np.diff(offsets)))[:_MOST_TRAINED_ON]
        )
        form = train_profile(replace(form, aligned=False), data.take(rows), replace(plan, weights=weights[rows]))[0]
        return _with_common_columns(form, form.laid_out(data)[0], weights), report_of(form).converged
    if not form.ready:
        centre = _central(codes, offsets, len(form.symbols), weights)
        own = codes[offsets[centre] : offsets[centre + 1]]
        alone = Family.of_columns(own, np.array([0, len(own)]), len(form.symbols), np.arange(len(own)), own >= 0)
        form = form.refitted(alone.counts(np.ones(1)))
    family = _with_common_columns(form, form.laid_out(data)[0], weights)
    with Task("Aligning", rounds) as task:
        for number in range(rounds):
            task.step(1)
            folds = min(_FOLDS, len(data)) if number < _FOLDED_ROUNDS and len(data) > 2 else 1
            slots = _realigned(form, family, _weights(form, family, weights), folds)
            if np.mean(slots != family.slots) < _SETTLED:
                return family, True
            family = _with_common_columns(form, replace(family, slots=slots), weights)
    return family, False


def _realigned(form: ProfileHMM, family: Family, weights: Floats, folds: int) -> Array:
    """Each fold is aligned to a profile of the others, since a sequence's own counts would hold it in place."""
    slots, fold_of = np.empty_like(family.slots), np.arange(len(weights)) % folds
    for fold in range(folds):
        counts, own = family.counts(weights * (fold_of != fold) if folds > 1 else weights), fold_of == fold
        tables = estimates(counts, form.alphabet, form.frequencies, form.smoothing)
        elements, offsets = own[family.owners], offsets_of(np.diff(family.offsets)[own])
        slots[elements] = Scorer(*tables, form.frequencies, local=False).paths(family.codes[elements], offsets)[0]
    return slots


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
