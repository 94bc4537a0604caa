"""A sequence that is typed out: numbers such as "1, 3, NA", letters, or events as results print them: "a + b -> c"."""

import re
from typing import Any

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, quote
from seqmine.files import exists, expanded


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
    """Read text as steps of items."""
    if alphabet.letters and not re.search(r"->| \+ ", text):
        return [[letter] for letter in _letters(text, alphabet)]
    return _events(text, alphabet, itemsets=True)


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
    return [
        [step] if step in alphabet.codes else [item.strip() for item in step.split(" + " if " + " in step else "+")]
        for step in steps
    ]
