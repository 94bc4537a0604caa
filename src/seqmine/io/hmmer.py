"""HMMER3's text profiles: a header, and then three lines for each node, of minus natural logarithms.

A node's lines are its match emissions, its insert emissions and its seven transitions. Node 0 has only the last two.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seqmine.data.ragged import Floats
from seqmine.errors import InputError, listing, option, printable, quote, suggestion

_OPENING = re.compile(rb"\s*HMMER[23]")
# Where HMMER's m->m, m->i, m->d, i->m, i->i, d->m and d->d lie among the nine moves.
_MOVES = [0, 1, 2, 3, 4, 6, 8]


class Profile(NamedTuple):
    name: str
    alphabet: tuple[str, ...]
    emissions: Floats
    transitions: Floats


def is_profile(content: bytes) -> bool:
    return bool(_OPENING.match(content))


def read_profile(path: Path, content: bytes, wanted: str | None) -> Profile:
    """The only profile in a file, or the one with the name that is wanted."""
    file = printable(path.name)
    if not content.lstrip().startswith(b"HMMER3/"):
        raise InputError(f"{file} is in HMMER2's format. Turn it into HMMER3's with hmmconvert.")
    names = list(re.finditer(rb"(?m)^[ \t]*NAME[ \t]+(\S+)", content))
    places = {found[1].decode(): found.start() for found in names}
    if wanted is not None and wanted not in places:
        raise InputError(f"{file} has no profile called {quote(wanted)}. {suggestion(wanted, places)}")
    if wanted is None and len(names) != 1:
        cause = f"the profiles {listing(list(places))}. Pick one with {option('name')}" if names else "no NAME line"
        raise InputError(f"{file} has {cause}.")
    name = wanted or next(iter(places))
    if (end := re.compile(rb"(?m)^[ \t]*//").search(content, places[name])) is None:
        raise InputError(f'{file} does not end in a line "//". Check that the file is complete.')
    numbered = enumerate(
        content[places[name] : end.end()].decode().split("\n"), content.count(b"\n", 0, places[name]) + 1
    )
    return _parsed(file, name, [(number, words) for number, line in numbered if (words := line.split())])


def _parsed(file: str, name: str, lines: list[tuple[int, list[str]]]) -> Profile:
    def refuse(at: int, cause: str) -> InputError:
        return InputError(f"{file}, line {lines[min(at, len(lines) - 1)][0]}: {cause}. Check that the file is whole.")

    def chances(at: int, skipped: int, groups: list[int]) -> Floats:
        """A line's probabilities, in groups of these sizes that each sum to 1."""
        words = lines[at][1][skipped : skipped + sum(groups)]
        try:
            values = np.exp(-np.array(["inf" if word == "*" else word for word in words], np.float64).clip(-1))
            if len(words) == sum(groups) and np.allclose(
                np.add.reduceat(values, np.cumsum([0, *groups[:-1]])), 1, 0, 1e-3
            ):
                return values
        except ValueError:
            pass
        raise refuse(at, f"there should be {sum(groups)} numbers here, whose probabilities sum to 1")

    table = next((at for at, (_, words) in enumerate(lines) if words[0] == "HMM"), len(lines))
    header = {words[0]: words[-1] for _, words in lines[:table]}
    if table + 3 >= len(lines) or not header.get("LENG", "").isdecimal():
        raise refuse(table, "the profile needs a LENG line and an HMM line")
    alphabet, length = tuple(lines[table][1][1:]), int(header["LENG"])
    first = table + 1 + (lines[table + 2][1][0] == "COMPO")
    if not length or len(lines) != first + 3 * length + 4:
        raise refuse(len(lines), f"LENG says {length:,} nodes, but there are {len(lines) - first - 4:,} lines for them")
    emissions = np.array([chances(first + 3 * node, 1, [len(alphabet)]) for node in range(1, length + 1)])
    moves = np.zeros((length + 1, 9))
    moves[:, _MOVES] = [chances(first + 3 * node + 2, 0, [3, 2, 2]) for node in range(length + 1)]
    return Profile(name, alphabet, emissions, moves.reshape(-1, 3, 3))
