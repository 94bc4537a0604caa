"""Models to and from files. A model is its class's name and its fields, which its constructor checks again."""

import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from seqmine.errors import InputError, printable
from seqmine.io import hmmer, model_file
from seqmine.io.reading import unreadable
from seqmine.io.text import read_text
from seqmine.models.catalog import SAVED, ProfileHMM
from seqmine.models.families import background_of
from seqmine.models.model import Model
from seqmine.models.training import Report, with_report


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    model_file.save(path, _plain(model))


def load_model(path: Path, name: str | None = None) -> Model:
    """A saved model, or one of the profiles in a HMMER file."""
    try:
        content = read_text(path)
    except OSError as error:
        raise unreadable(path, error) from None
    if hmmer.is_profile(content):
        found = hmmer.read_profile(path, content, name)
        # A profile's own file does not say what it is scored against.
        frequencies = background_of(found.alphabet, np.empty(0, np.int32))
        model = ProfileHMM(alphabet=found.alphabet, title=found.name, frequencies=frequencies)
        return replace(model, emissions=found.emissions, transitions=found.transitions)
    facts = model_file.load(path, content)
    try:
        return _built(facts)
    except (TypeError, ValueError, KeyError, IndexError, AttributeError) as error:
        raise InputError(f"{printable(str(path))} does not hold a model that this seqmine can use: {error}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, Model) and SAVED.get(type(value).__name__) is not type(value):
        raise InputError(f"{value.describe()} cannot be saved, since it holds code. Fit it again when it is needed.")
    if is_dataclass(value):
        own = {
            field.name: _plain(given) for field in fields(value) if (given := getattr(value, field.name)) is not None
        }
        return (
            {"type": type(value).__name__, **own, "report": _plain(value.report)} if isinstance(value, Model) else own
        )
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if callable(value):
        raise InputError("A model that holds a function cannot be saved. Give the function by name, or as a dict.")
    return list(map(_plain, value)) if isinstance(value, tuple | list) else value


def _built(facts: Any) -> Any:
    if isinstance(facts, list):
        return list(map(_built, facts))
    given = dict(facts)
    kind, report = SAVED[given.pop("type")], given.pop("report")
    if "model" in given:
        given["model"] = _built(given["model"])
    return with_report(kind(**given), report and Report(**{name: _tuples(value) for name, value in report.items()}))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
