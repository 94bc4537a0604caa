"""The errors that a user can cause, and the phrases that their messages share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)
_renamed: ContextVar[dict[str, str]] = ContextVar("renamed")


class InputError(ValueError):
    """A mistake in the data or the options. The message names the place, the cause and the remedy."""


class LimitError(InputError):
    """A job past a stated limit. The message names the option that lifts it."""


def option(name: str, value: object = None) -> str:
    """Spell an option as the user would type it, in Python or on the command line.

    >>> option("date_format", "%d/%m/%Y")
    'date_format="%d/%m/%Y"'
    """
    name = _renamed.get({}).get(name, name)
    if not on_command_line.get():
        return f"{name}=" + ("" if value is None else quote(value) if isinstance(value, str) else str(value))
    flag = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {quote(value) if isinstance(value, str) and not value.isalnum() else value}"


@contextmanager
def spelled_as(names: dict[str, str]) -> Iterator[None]:
    """Within this block, messages call some options by the names that the user knows them by."""
    token = _renamed.set(names)
    try:
        yield
    finally:
        _renamed.reset(token)


def printable(text: str) -> str:
    """Write out the control characters in a user's text, so that a terminal shows them and does not obey them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quote(value: object, width: int = 60) -> str:
    """A user's value as it appears in a message."""
    text = str(value)
    return '"' + printable(text if len(text) <= width else text[: width - 1] + "…") + '"'


def listing(names: Sequence[object], most: int = 8) -> str:
    """The first few of `names`, quoted.

    >>> listing(["a", "b", "c"], most=2)
    '"a", "b" and 1 more'
    """
    shown = ", ".join(quote(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "match", "matches"), counted(1200, "row")
    ('1 match', '1,200 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggestion(wrong: str, names: Iterable[str]) -> str:
    """A sentence that offers the names most like `wrong`, or else the first few."""
    known = list(names)
    # Fuzzy matching is slow, and a hint is not worth a wait.
    by_case = {name.casefold(): name for name in known[:20_000]}
    close = [by_case[name] for name in get_close_matches(wrong.casefold(), by_case, n=3, cutoff=0.7)]
    return f"Did you mean {' or '.join(map(quote, close))}?" if close else f"Choose from {listing(known)}."
