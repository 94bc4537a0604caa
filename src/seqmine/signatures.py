"""What a public function's signature and docstring say about its options, for checking calls and deriving faces."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, wraps
from math import inf
from numbers import Integral, Real
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from seqmine.errors import InputError, option, quote, suggestion

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Between:
    """Marks a number's lowest and highest value."""

    low: float
    high: float = inf

    def __str__(self) -> str:
        if self.low == -inf:
            return "other than NaN"
        if self.high >= 1e100:
            return "above 0" if 0 < self.low < 1e-9 else f"of at least {self.low:,}"
        return f"of at most {self.high:,}" if self.low <= -1e100 else f"from {self.low:,} to {self.high:,}"


Count = Annotated[int, Between(1)]
Score = Annotated[float, Between(-inf)]
Share = Annotated[float, Between(0, 1)]


@dataclass(frozen=True)
class Option:
    """One parameter.

    Attributes:
        types: The alternatives in its annotation, other than None.
        marks: Whatever `Annotated` adds to those.
    """

    name: str
    types: tuple[Any, ...]
    marks: tuple[Any, ...]
    default: Any
    positional: bool

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.types[0]) if get_origin(self.types[0]) is Literal else ()

    def checked(self, value: Any) -> Any:
        """The value as its plain Python type. Options with several types are left to the function itself."""
        if value is self.default or len(self.types) > 1:
            return value
        if choices := self.choices:
            if isinstance(value, str) and value.lower() in choices:
                return value.lower()
            raise InputError(f"{option(self.name)} cannot be {quote(value)}. {suggestion(str(value), choices)}")
        if (plain := self.types[0]) not in _PLAIN:
            return value
        accepted, wanted = _PLAIN[plain]
        between = next((mark for mark in self.marks if isinstance(mark, Between)), None)
        if isinstance(value, accepted) and (plain is bool or not isinstance(value, bool)):
            with suppress(OverflowError):
                if between is None or between.low <= value <= between.high:
                    return plain(value)
        raise InputError(f"{option(self.name)} takes {wanted}{f' {between}' if between else ''}, not {quote(value)}.")


_PLAIN: dict[Any, tuple[Any, str]] = {
    int: ((int, Integral), "a whole number"),
    float: ((float, Real), "a number"),
    bool: ((bool, np.bool_), "True or False"),
    str: (str, "text"),
}


def options_of(function: Any) -> dict[str, Option]:
    """The parameters of a function, or of a class's constructor."""
    return _options_of(function)


@cache
def _options_of(function: Any) -> dict[str, Option]:
    parameters = {name: given for name, given in inspect.signature(function).parameters.items() if name != "self"}
    # The return type is left out, since it may name a module that is imported only when needed.
    annotated = SimpleNamespace(__annotations__={name: given.annotation for name, given in parameters.items()})
    hints = get_type_hints(annotated, vars(sys.modules[function.__module__]), include_extras=True)
    return {
        name: Option(name, *_taken_apart(hints[name]), given.default, given.kind is not given.KEYWORD_ONLY)
        for name, given in parameters.items()
    }


def _taken_apart(annotation: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    if get_origin(annotation) is Annotated:
        types, marks = _taken_apart(annotation.__origin__)
        return types, marks + annotation.__metadata__
    if get_origin(annotation) in (Union, UnionType):
        parts = [_taken_apart(part) for part in get_args(annotation) if part is not NoneType]
        return sum((types for types, _ in parts), ()), sum((marks for _, marks in parts), ())
    return (annotation,), ()


def check_fields(instance: Any) -> None:
    """Hold a frozen dataclass's fields to their annotations."""
    for name, field in options_of(type(instance)).items():
        object.__setattr__(instance, name, field.checked(getattr(instance, name)))


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Hold a function's keyword arguments to their annotations."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        known = options_of(function)
        for name in kwargs.keys() & known.keys():
            kwargs[name] = known[name].checked(kwargs[name])
        return function(*args, **kwargs)

    return call
