"""Files: finding them by the names that users give, and writing them whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from seqmine.errors import InputError, printable


def expanded(path: str | os.PathLike[str]) -> Path:
    """A path with any `~` spelled out. `Path.expanduser` would raise on a user who does not exist."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A file's name is needed here, not something of type {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def exists(path: str | os.PathLike[str]) -> bool:
    """Whether anything has this name. `Path.exists` would raise on text too long to be one, such as a sequence."""
    return os.path.exists(expanded(path))  # noqa: PTH110


@contextmanager
def write_whole(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block ends without an error."""
    given = expanded(path)
    target = given.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        try:
            if target.exists() and not target.is_file():
                raise InputError(f"{printable(str(given))} cannot be written: it is not a plain file.")
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{printable(str(given))} cannot be written: {error.strerror or error}.") from error
