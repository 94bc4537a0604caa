"""Aligning a family through a profile: elements in one match state share a column."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seqmine.compute.memory import Array, check_fits
from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.models.profile import DASHES, ProfileHMM, without_dashes
from seqmine.models.profile_training import train_profile
from seqmine.models.training import Plan


class Aligned(NamedTuple):
    """The sequences at one length, with "-" for a gap; which columns are match states; and the profile."""

    data: Sequences
    matches: Array
    profile: ProfileHMM


def align_family(data: Sequences, profile: ProfileHMM) -> Aligned:
    """A profile that lacks parameters is trained on the family first. Any gaps in the family are taken out."""
    data = without_dashes(data)
    if profile.ready:
        family = profile.laid_out(data)[0]
    else:
        profile, family = train_profile(replace(profile, aligned=False, matches=None), data, Plan())
    columns, width = family.columns()
    check_fits(len(data) * width, "Leave out the sequences that are far longer than the rest.")
    assert data.alphabet is not None
    alphabet: Alphabet = data.alphabet.extended(DASHES[:1])
    grid = np.full((len(data), width), alphabet.codes[DASHES[0]], alphabet.dtype)
    grid[family.owners, columns] = data.values
    matches = np.bincount(columns, family.slots % 2, width) > 0
    rows = replace(data, values=grid.ravel(), offsets=np.arange(len(data) + 1) * width, alphabet=alphabet, times=None)
    return Aligned(rows, matches, profile)
