"""Checks that several verbs make."""

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, quote


def check_one_length(data: Sequences, who: str, remedy: str) -> None:
    if data.common_length is None:
        other = int((data.lengths != data.lengths[0]).argmax())
        raise InputError(
            f"{who} needs sequences of one length, but in {data.source.name} {quote(data.id(0))} has "
            f"{data.lengths[0]:,} points and {quote(data.id(other))} has {data.lengths[other]:,}. {remedy}"
        )


def check_some_as_long(data: Sequences, length: int, what: str) -> None:
    if length > (longest := data.common_length or int(data.lengths.max())):
        raise InputError(
            f"{what} has {length:,} points, but the longest sequence in {data.source.name} has {longest:,}. "
            "Make it shorter, or check that the data was read the right way round."
        )


def check_normalize(data: Sequences, normalize: str) -> None:
    if data.kind != "numbers" and normalize != "none":
        raise InputError(f"{option('normalize')} applies to numbers, and {data.source.name} holds {data.kind}.")
