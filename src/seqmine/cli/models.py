"""A model from a command's flags: its name or file, its fields, and the combinators around it."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from seqmine.errors import InputError, option, printable
from seqmine.files import exists
from seqmine.measures.matrices import symbol_matrix
from seqmine.models.catalog import MODELS, WRAPPERS
from seqmine.models.markov import Markov
from seqmine.models.model import Model
from seqmine.models.probabilities import LEARNED, SQUARE
from seqmine.models.training import with_report
from seqmine.signatures import Option, options_of
from seqmine.verbs.documentation import documentation
from seqmine.verbs.following import holds_rules
from seqmine.verbs.index import load, opened
from seqmine.verbs.modelling import fit
from seqmine.verbs.models import Catalog


def catalog_of(one: Option) -> Catalog:
    return next(mark for mark in one.marks if isinstance(mark, Catalog))


@cache
def flags(verb: Callable[..., Any]) -> dict[str, tuple[Option, str]]:
    """The fields of the verb's models, with their help. One that differs between models is taken as text."""
    own = options_of(verb)
    if "model" not in own:
        return {}
    classes, found = catalog_of(own["model"]).classes, {}
    for name, users in _users(classes).items():
        fields = [options_of(classes[user])[name] for user in users]
        helps: dict[str, list[str]] = {}
        for user in users:
            helps.setdefault(documentation(classes[user]).options[name], []).append(user)
        types = fields[0].types if all(field.types == fields[0].types for field in fields) else (Any,)
        found[name] = (
            types,
            " ".join(f"For {', '.join(names)}: {text[0].lower()}{text[1:]}" for text, names in helps.items()),
        )
    if classes.keys() >= MODELS.keys():
        found |= {
            name: (options_of(kind)[name].types, documentation(kind).options[name]) for name, kind in WRAPPERS.items()
        }
    found["name"] = (str,), documentation(load).options["name"]
    return {
        name: (Option(name, types, (), None, False), help) for name, (types, help) in found.items() if name not in own
    }


def built(verb: Callable[..., Any], given: str | None, fields: dict[str, Any], data: Any) -> Any:
    """With no name, the model is the first that has these fields and takes the data."""
    catalog = catalog_of(options_of(verb)["model"])
    wrapping, profile = {name: fields.pop(name) for name in WRAPPERS if name in fields}, fields.pop("name", None)
    if given is None:
        kind = "numbers" if opened(data)[0].alphabet is None else "symbols"
        having = [name for name in catalog.classes if all(name in _users(catalog.classes)[field] for field in fields)]
        suiting = [name for name in having if kind in catalog.classes[name]().kinds]
        given = (*suiting, *having, *catalog.classes)[0]
    if profile is not None and not exists(given):
        raise InputError(f"{option('name')} goes with a file of HMMER profiles.")
    if holds_rules(given):
        raise InputError(f"{option(min(fields | wrapping))} does not go with a table of rules.")
    model = catalog.resolved(given) if profile is None else load(given, name=profile)
    if exists(given) and given.lower() not in catalog.classes and (fixed := fields.keys() - _adjustable(verb, model)):
        raise InputError(f"{option(min(fixed))} is settled by the saved model. Leave it out, or fit a new one.")
    for name, value in fields.items():
        if name not in options_of(type(model)):
            users = " or ".join(option("model", user) for user in _users(catalog.classes)[name])
            raise InputError(f"{option(name)} goes with {users}.")
        fields[name] = _parsed(options_of(type(model))[name], value)
    if fields:
        report, model = getattr(model, "report", None), replace(model, **fields)
        model = with_report(model, report) if report else model
    for name, value in wrapping.items():
        if not isinstance(model, Model):
            raise InputError(f"{option(name)} does not go with {printable(given)}. Leave it out.")
        model = WRAPPERS[name](model, **{name: value})
    return model


def _adjustable(verb: Callable[..., Any], model: Any) -> set[str]:
    """The fields of a saved model that can still make a difference. A chain smooths its counts as it is used."""
    if verb is fit:
        return {"mode", "method", "smoothing"}
    return {"mode", "smoothing"} if isinstance(model, Markov) else {"mode"}


def _users(classes: Any) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for name, kind in classes.items():
        for field in options_of(kind).values():
            if LEARNED not in field.marks:
                users.setdefault(field.name, []).append(name)
    return users


def _parsed(field: Option, value: Any) -> Any:
    if isinstance(value, str) and field.types == (int,) and value.isdecimal():
        return int(value)
    if SQUARE in field.marks and os.path.isfile(value):  # noqa: PTH113
        matrix = symbol_matrix(value, field.name, of_costs=False)
        labels = matrix.symbols or ()
        return {label: dict(zip(labels, row, strict=True)) for label, row in zip(labels, matrix.values, strict=True)}
    return value
