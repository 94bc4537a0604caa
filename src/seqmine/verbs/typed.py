"""A sequence that is typed out: numbers such as "1, 3, NA", letters, or events as results print them: "a + b -> c"."""

import re
from typing import Any

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, quote
from seqmine.files import exists, expanded

_MOST_SEPARATORS = 4


class Typed(str):
    """Text that is known to be a sequence, even if a file has that name."""


def typed_sequence(text: str, data: Sequences | None, name: str) -> Any:
    """Read text as a sequence of the data's kind or, with no data, as what it looks like."""
    if not isinstance(text, Typed) and exists(text) and expanded(text).is_file():
        raise InputError(
            f"{name}, {quote(text)}, names a file, but a bare string is a sequence. Wrap it in pathlib.Path to read "
            "the file, or in a list to mean the letters."
        )
    if data is None:
        if len(numbers := _numbers(text)) > 1:
            return numbers
        return _events(text, Alphabet(()), itemsets=" + " in text) if " -> " in text else text
    if data.alphabet is None:
        if not (numbers := _numbers(text)):
            raise InputError(f'{name}, {quote(text)}, is not a list of numbers such as "1, 3, 2".')
        return numbers
    if data.kind == "symbols" and data.alphabet.letters and " -> " not in text:
        return _letters(text, data.alphabet)
    return _events(text, data.alphabet, itemsets=data.kind == "itemsets")


def typed_pattern(text: str, alphabet: Alphabet) -> list[list[str]]:
    """Read text as steps of items. An item of the alphabet may have a separator in its name."""
    steps = _spelled_out(text, alphabet)
    if all(item in alphabet.codes for step in steps for item in step):
        return steps
    text = re.sub(r"\s*(?:->|=>|→|⇒)\s*", " -> ", text.strip())
    if " -> " in text or " + " in text:
        return [[x for item in step for x in _items(item, alphabet)] for step in _spelled_out(text, alphabet)]
    return [[x] for x in _letters(text, alphabet)] if alphabet.letters else _events(text, alphabet, itemsets=True)


def _spelled_out(text: str, alphabet: Alphabet) -> list[list[str]]:
    parts, at = re.split(r"( -> | \+ )", text), 0
    steps: list[list[str]] = []
    while at < len(parts):
        ends = range(min(at + 2 * _MOST_SEPARATORS + 1, len(parts)), at, -2)
        end = next((end for end in ends if "".join(parts[at:end]) in alphabet.codes), at + 1)
        if not at or parts[at - 1] == " -> ":
            steps.append([])
        steps[-1].append("".join(parts[at:end]))
        at = end + 1
    return steps


def _items(step: str, alphabet: Alphabet) -> list[str]:
    for whole in (step, step.strip()):
        if whole in alphabet.codes:
            return [whole]
    return [item.strip() for item in step.split("+")]


def _numbers(text: str) -> list[float]:
    """Empty if the text is anything else."""
    words = re.split(r" *[,;] *|\s+", text.strip().removeprefix("[").removesuffix("]").strip())
    try:
        numbers = [np.nan if word.lower() in ("", "na", "none", "?") else float(word) for word in words]
    except ValueError:
        return []
    return [] if np.isnan(numbers).all() else numbers


def _letters(text: str, alphabet: Alphabet) -> str:
    """Residues may be pasted with their header and line ends. Other letters may be typed with a mark between them."""
    if alphabet.caseless:
        return "".join(re.sub(r"\A\s*>.*", "", text).split())
    spaced = re.fullmatch(r"\S(?:(, ?| )\S)+", text)
    return text if not spaced or spaced[1][0] in alphabet.codes else text.replace(spaced[1], "")


def _events(text: str, alphabet: Alphabet, *, itemsets: bool) -> Any:
    separator = next((mark for mark in ("->", ",") if mark in text), None)
    whole = text.strip() in alphabet.codes or (separator is None and " + " in text)
    steps = [text.strip()] if whole else [step.strip() for step in text.split(separator)]
    if not itemsets:
        return steps
    return [[x for item in _spelled_out(step, alphabet)[0] for x in _items(item, alphabet)] for step in steps]
