"""The file that holds a saved model: JSON, with a row of numbers on each line.

    {"format": "seqmine model", "version": 1, "checksum": "...", "model": {...}}

The checksum is the XXH3 of the model as compact JSON with sorted keys, so white space and line ends may change.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from seqmine.errors import InputError, printable
from seqmine.files import write_whole

VERSION = 1
_FORMAT = "seqmine model"
_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"format":\s*"%b"' % _FORMAT.encode())


def is_model_file(path: Path) -> bool:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return bool(_OPENING.match(file.read(256)))
    except OSError:
        pass
    return False


def save(path: str | os.PathLike[str], model: dict[str, Any]) -> None:
    facts = {"format": _FORMAT, "version": VERSION, "checksum": _checksum(model), "model": model}
    with write_whole(path) as file:
        file.write(f"{_laid_out(facts, '')}\n".encode())


def load(path: Path, content: bytes) -> Any:
    name = printable(str(path))
    try:
        facts = json.loads(content)
    except (ValueError, RecursionError):
        facts = {"format": _FORMAT, "version": VERSION} if _OPENING.match(content) else None
    if not isinstance(facts, dict) or facts.get("format") != _FORMAT:
        raise InputError(f"{name} is not a file saved by seqmine or a HMMER3 text profile, or its start is damaged.")
    if (version := facts.get("version")) != VERSION:
        raise InputError(
            f"{name} has format version {printable(str(version))}, and this seqmine reads up to {VERSION}. "
            "Upgrade seqmine."
        )
    if facts.get("checksum") != _checksum(facts.get("model")):
        raise InputError(
            f"{name} is damaged or has been edited: it fails its checksum. Copy it again, or fit it again."
        )
    return facts["model"]


def _checksum(model: Any) -> str:
    return xxh3_64_hexdigest(json.dumps(model, sort_keys=True, separators=(",", ":")).encode())


def _laid_out(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines, ends = [f"{json.dumps(key)}: {_laid_out(part, inner)}" for key, part in value.items()], "{}"
    elif isinstance(value, list) and value and isinstance(value[0], list | dict):
        lines, ends = [_laid_out(part, inner) for part in value], "[]"
    else:
        return json.dumps(value)
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{ends[1]}"
