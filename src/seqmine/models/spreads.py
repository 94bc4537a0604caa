"""How widely numbers vary, and how narrow a model of them may become."""

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote
from seqmine.models.stepping import Normal

_SAMPLED = 1 << 16


def spread_of(data: Sequences) -> Normal:
    """The mean and the standard deviation of each channel. One that never varies has no density, and is refused."""
    moments = []
    for channel, values in enumerate(data.values.T):
        known = np.ascontiguousarray(values[~np.isnan(values)] if data.missing else values, np.float64)
        if not len(known) or known.min() == known.max():
            which = f"the channel {quote(data.channels[channel] if data.channels else channel)}"
            what = which if data.width > 1 else quote(data.id(0)) if len(data) == 1 else "the data"
            cause = f"is {known[0]:g} throughout" if len(known) else "holds only gaps"
            raise InputError(
                f"{data.source.name}: {what} {cause}, so there is nothing to model. "
                f"Leave it out with {option('columns')}."
            )
        moments.append((known.mean(), max(known.std(), 1e-100)))
    return Normal(*np.array(moments).T)


def least_variances(data: Sequences, spread: Normal, share: float) -> Floats:
    """For each channel, the variance of rounding to its finest step, or a share of its own if that is more.

    A model that could be narrower would gain without limit by sitting on one repeated value.
    """
    steps = np.diff(np.sort(data.values[:: len(data.values) // _SAMPLED + 1].T.astype(np.float64, "C")))
    finest = np.minimum(np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf), spread.sd)
    return np.maximum(finest**2 / 12, share * spread.sd**2)
