"""The patterns that a user names: typed out, in lists, or in a table that was saved."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from seqmine.data.alphabet import Alphabet
from seqmine.errors import InputError, quote
from seqmine.files import exists, expanded
from seqmine.results.result import Result
from seqmine.verbs.typed import typed_pattern


def names_a_table(path: str | os.PathLike[str]) -> bool:
    from seqmine.io.writing import TABLE_FORMATS

    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix[1:] in TABLE_FORMATS


def is_saved(given: Any, alphabet: Alphabet) -> bool:
    """Whether the patterns come from a result, a table or a file, and were not typed."""
    if isinstance(given, str):
        named = names_a_table(given) or (exists(given) and expanded(given).is_file())
        return named and not all(x in alphabet.codes for step in typed_pattern(given, alphabet) for x in step)
    return isinstance(given, os.PathLike | Result) or hasattr(given, "columns") or hasattr(given, "to_list")


def read_patterns(given: Any, alphabet: Alphabet) -> list[list[list[str]]]:
    """Each as a list of steps. A rule is the pattern of its antecedent and then its consequent."""
    if not is_saved(given, alphabet):
        parts = [given] if _is_one(given) else list(given)
        if not _is_one(given) and all(_is_step(part, alphabet) for part in parts):
            parts = [parts]
        return [_steps(one, alphabet) for one in parts]
    sides = [given.to_list()] if hasattr(given, "to_list") else _columns(given)
    rows = (row for row in zip(*sides, strict=True) if None not in row)
    return [[step for side in row for step in _steps(side, alphabet)] for row in rows]


def _columns(source: Any) -> list[list[Any]]:
    from seqmine.io.listings import column_places, read_listing

    table = read_listing(source.table if isinstance(source, Result) else source, header=True)
    if not (places := column_places(table)):
        return []
    for names in (("pattern",), ("antecedent", "consequent")):
        if all(name in places for name in names):
            return [table.columns[places[name]].to_list() for name in names]
    raise InputError(f'{table.name} has no column "pattern", only {table.listing(range(len(table.names)))}.')


def _is_one(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)


def _is_step(part: Any, alphabet: Alphabet) -> bool:
    return str(part) in alphabet.codes if _is_one(part) else all(map(_is_one, part))


def _steps(pattern: Any, alphabet: Alphabet) -> list[list[str]]:
    if _is_one(pattern):
        steps: Sequence[Any] = typed_pattern(str(pattern), alphabet)
    else:
        steps = [[step] if _is_one(step) else list(step) for step in pattern]
    if not steps or not all(step and "" not in step for step in steps):
        raise InputError(f'The pattern {quote(pattern)} has an empty step. Write it like "a + b -> c".')
    return [list(map(str, step)) for step in steps]
