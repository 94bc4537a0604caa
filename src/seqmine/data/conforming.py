"""Making one collection comparable with another."""

from dataclasses import replace

import numpy as np

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, listing


def conformed_to(data: Sequences, other: Sequences) -> Sequences:
    """`other`, checked to be of the data's kind, with its channels in the data's order and its symbols in its codes."""
    names = other.source.name, data.source.name
    if (other.kind, data.kind) == ("symbols", "itemsets"):
        other = replace(other, item_offsets=np.arange(len(other.values) + 1))
    elif data.kind == "symbols":
        other = other.untied()
    if other.kind != data.kind:
        raise InputError(f"{names[0]} holds {other.kind}, but {names[1]} holds {data.kind}.")
    if data.alphabet is not None:
        return other if other.alphabet == data.alphabet else other.recoded(data.alphabet)
    if other.width != data.width:
        raise InputError(f"{names[0]} has {counted(other.width, 'channel')}, but {names[1]} has {data.width}.")
    ours, theirs = ([channel.casefold() for channel in side.channels] for side in (data, other))
    if ours == theirs or set(ours).isdisjoint(theirs):
        return other
    if sorted(ours) != sorted(theirs):
        raise InputError(
            f"{names[0]} has the channels {listing(other.channels)}, but {names[1]} has {listing(data.channels)}."
        )
    order = [theirs.index(channel) for channel in ours]
    return replace(other, values=np.ascontiguousarray(other.values[:, order]), channels=data.channels)
