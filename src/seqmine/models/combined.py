"""What the models share that are made of other models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from seqmine.data.sequences import Kind
from seqmine.errors import InputError, listing, quote
from seqmine.models.model import Capability, Model
from seqmine.results.matrices import Matrix


class Combined(Model):
    """It can do what it has the methods for, if all of its parts can.

    Attributes:
        model: One model that every part is to be like, or the parts themselves.
    """

    model: Any

    @cached_property
    def parts(self) -> tuple[Model, ...]:
        return self.model if isinstance(self.model, tuple) else (self.model,)

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.parts))))

    def _check_parts(self) -> None:
        given = vars(self)["model"] = tuple(self.model) if isinstance(self.model, list) else self.model
        if not self.parts or not all(isinstance(part, Model) for part in self.parts):
            raise InputError(
                f"{self.name} takes a model such as Markov(order=1), or a list of them, not {quote(given)}."
            )
        alphabets = list(dict.fromkeys(part.symbols.symbols for part in self.parts if part.alphabet is not None))
        if len(alphabets) > 1 or not self.kinds:
            cause = f"{listing(alphabets[0])} and {listing(alphabets[1])}" if self.kinds else "symbols and numbers"
            raise InputError(
                f"The parts of a {self.name} must share one alphabet, in one order, but they take {cause}."
            )
        vars(self)["alphabet"] = alphabets[0] if alphabets else None

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.parts[0].kinds if all(kind in part.kinds for part in self.parts))

    @cached_property
    def ready(self) -> bool:
        return isinstance(self.model, tuple) and all(part.ready for part in self.parts)

    @cached_property
    def prior_bits(self) -> float:
        return sum(part.prior_bits for part in self.parts)

    def can(self, capability: Capability) -> bool:
        return super().can(capability) and all(part.can(capability) for part in self.parts)

    def stating_bits(self, elements: float) -> float:
        return sum(part.stating_bits(elements / len(self.parts)) for part in self.parts) + super().stating_bits(
            elements
        )

    def matrices(self) -> Iterator[Matrix]:
        for name, part in zip(self.part_names, self.parts, strict=True):
            yield from (replace(matrix, title=f"{name}: {matrix.title}") for matrix in part.matrices())

    def _of(self) -> str:
        return "; ".join(dict.fromkeys(part.describe() for part in self.parts))


def each_refitted(parts: Sequence[Model], statistics: Sequence[Any]) -> tuple[Model, ...]:
    return tuple(part.refitted(sums) for part, sums in zip(parts, statistics, strict=True))
