"""How widely numbers vary, and how narrow a model of them may become."""

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote
from seqmine.models.stepping import Normal

_SAMPLED = 1 << 18


def spread_of(data: Sequences) -> Normal:
    """The mean and the standard deviation of each channel. One that never varies has no density, and is refused."""
    for channel, values in enumerate(data.values.T):
        known = values[~np.isnan(values)] if data.missing else values
        if not len(known) or known.min() == known.max():
            which = f"the channel {quote(data.channels[channel] if data.channels else channel)}"
            what = which if data.width > 1 else quote(data.id(0)) if len(data) == 1 else "the data"
            cause = f"is {known[0]:g} throughout" if len(known) else "holds only gaps"
            raise InputError(
                f"{data.source.name}: {what} {cause}, so there is nothing to model. "
                f"Leave it out with {option('columns')}."
            )
    sd = np.nanstd(data.values, axis=0, dtype=np.float64).clip(1e-100)
    return Normal(np.nanmean(data.values, axis=0, dtype=np.float64), sd)


def least_variances(data: Sequences, share: float) -> Floats:
    """For each channel, the variance of rounding to its finest step, or a share of its own if that is more.

    A model that could be narrower would gain without limit by sitting on one repeated value.
    """
    ordered = np.sort(data.values[:: len(data.values) // _SAMPLED + 1].astype(np.float64), axis=0)
    steps, variances = np.diff(ordered, axis=0), spread_of(data).sd ** 2
    finest = np.min(steps, axis=0, where=steps > 0, initial=np.inf)
    return np.maximum(np.minimum(finest**2, variances) / 12, share * variances)
