"""From a verb's `model` and `data` to a model that can do the job, and sequences that suit it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.conforming import conformed_to
from seqmine.data.sequences import UNTIED, Sequences, Source
from seqmine.errors import InputError, option, quote, suggestion
from seqmine.files import exists
from seqmine.io.reading import Data
from seqmine.models.catalog import MODELS
from seqmine.models.model import Capability, Model
from seqmine.models.symbols import GAP, UNSEEN, translation
from seqmine.models.training import Plan
from seqmine.signatures import Between
from seqmine.verbs.index import load, opened
from seqmine.verbs.verb import AS_GIVEN

_MOST_DIGITS_AS_SYMBOLS = 20


@dataclass(frozen=True, eq=False)
class Catalog:
    """Marks an option that takes one of some classes, by object, name or file. Their fields become flags."""

    classes: Mapping[str, type]

    def resolved(self, given: Any) -> Any:
        if isinstance(given, str) and given.lower() in self.classes:
            return self.classes[given.lower()]()
        if isinstance(given, str) and not exists(given):
            raise InputError(f"There is no model or file called {quote(given)}. {suggestion(given, self.classes)}")
        return load(given) if isinstance(given, str | os.PathLike) else given


_MODELS = Catalog(MODELS)
ModelLike = Annotated[Any, _MODELS, AS_GIVEN]
Unseen = Literal["error", "skip"]
Seed = Annotated[int, Between(0)]


def chosen(data: Data, given: ModelLike, *needs: Capability, unseen: Unseen = "error") -> tuple[Sequences, Model]:
    """The data, and the model that was given or else the first that takes it and meets the needs."""
    sequences, model = opened(data)[0], _MODELS.resolved(given)
    if model is None:
        kind = "numbers" if sequences.alphabet is None else "symbols"
        model = next(m for m in (make() for make in MODELS.values()) if kind in m.kinds and all(map(m.can, needs)))
    if not isinstance(model, Model):
        raise InputError(f"{option('model')} takes a name, an object such as Markov() or a file, not {quote(given)}.")
    for need in needs:
        model.require(need)
    return suited(sequences, model, unseen), model


def ready(model: Model, data: Sequences, seed: int = 0) -> tuple[Model, str]:
    """The model, fitted to the data if it lacked parameters; and what a summary calls it."""
    if model.ready:
        return model, model.describe() + ties_note(data)
    model.require("fit")
    fitted = model.trained(data, Plan(seed=seed))
    notes = ""
    if report := fitted.report:
        notes = " without converging" * (not report.converged) + ", the largest tried" * report.largest_won
    return fitted, f"{fitted.describe()}, fitted to this data{notes}{ties_note(data)}"


def ties_note(data: Sequences) -> str:
    return f"; {UNTIED}" * (UNTIED in data.source.account)


def suited(data: Sequences, model: Model, unseen: Unseen = "error") -> Sequences:
    if data.kind not in model.kinds and "symbols" in model.kinds:
        data = _digits_as_symbols(data, model) if data.alphabet is None else data.untied()
    if data.kind not in model.kinds:
        remedy = {
            "numbers": f"Symbolize them, or read them with {option('kind', 'symbols')}.",
            "symbols": "Use markov or hmm.",
            "itemsets": "Mine its rules instead.",
        }[data.kind]
        raise InputError(
            f"{model.describe()} takes {' or '.join(model.kinds)}, but {data.source.name} holds {data.kind}. {remedy}"
        )
    if model.report and model.report.channels and data.width > 1:
        channels = model.report.channels
        learned = Sequences(
            np.empty((0, len(channels))), np.zeros(1, np.int64), channels=channels, source=Source("the model")
        )
        data = conformed_to(learned, data)
    if unseen == "skip" and data.alphabet is not None and model.alphabet is not None:
        wider = data.alphabet.extended([GAP])
        codes = np.where(translation(model.symbols, data) == UNSEEN, wider.codes[GAP], np.arange(len(data.alphabet)))
        data = replace(data, values=codes.astype(wider.dtype)[data.values], alphabet=wider)
    return data


def _digits_as_symbols(data: Sequences, model: Model) -> Sequences:
    """Whole numbers are taken as symbols by a model that has them as its own, or if they are few."""
    values = data.values.ravel()
    if data.width > 1 or (values % 1 > 0).any():
        return data
    found, codes = np.unique(values, return_inverse=True)
    alphabet = Alphabet(tuple(GAP if np.isnan(value) else str(int(value)) for value in found))
    if (
        len(found) > _MOST_DIGITS_AS_SYMBOLS
        if model.alphabet is None
        else model.symbols.codes.keys().isdisjoint(alphabet.symbols)
    ):
        return data
    return replace(data, values=codes.astype(alphabet.dtype), alphabet=alphabet, missing=0, channels=())
