"""The file that holds a saved index or model: named arrays that can be memory-mapped, and facts in JSON.

    8 bytes    "SEQMINE\\0"
    4 bytes    the format version
    4 bytes    the length of the header
    8 bytes    the XXH3 checksum of the header
    header     JSON: the facts, and for each array its type, shape, offset and a checksum for each 16 MiB
    arrays     little-endian, in C order, each on a multiple of 64 bytes

Nothing in it is ever executed or unpickled.
"""

import json
import struct
from collections.abc import Collection
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.memory import CACHE_LINE, Array, round_up
from seqmine.compute.progress import Task
from seqmine.errors import InputError, printable
from seqmine.files import write_whole

VERSION = 1
_MAGIC = b"SEQMINE\0"
_PREFIX = struct.Struct("<8sIIQ")
_CHUNK = 1 << 24


def is_store(path: Path) -> bool:
    """Whether a file begins as a saved one does. Pipes are not looked at, since that would consume them."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        pass
    return False


def save(path: Path, facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    contents, chunks, end = {}, [], 0
    for name, array in arrays.items():
        own = _chunks(np.ascontiguousarray(array))
        sums = run_blocks(checksum, [chunk.data for chunk in own], "Saving")
        contents[name] = {"dtype": array.dtype.str, "shape": array.shape, "offset": end, "checksums": sums}
        chunks += [*own, np.zeros(-array.nbytes % CACHE_LINE, np.uint8)]
        end += round_up(array.nbytes, CACHE_LINE)
    header = json.dumps({"facts": facts, "arrays": contents, "size": end}).encode()
    header = header.ljust(round_up(_PREFIX.size + len(header), CACHE_LINE) - _PREFIX.size)
    with write_whole(path) as file, Task("Saving", end) as task:
        file.write(_PREFIX.pack(_MAGIC, VERSION, len(header), checksum(header)) + header)
        for chunk in chunks:
            task.step(len(chunk))
            file.write(chunk.data)


def load(path: Path, unchecked: Collection[str] = ()) -> tuple[dict[str, Any], dict[str, Array]]:
    """Map a file into memory, and check all of it but the arrays named in `unchecked`."""
    name = printable(str(path))
    with path.open("rb") as file:
        prefix = file.read(_PREFIX.size)
        if len(prefix) < _PREFIX.size or not prefix.startswith(_MAGIC):
            raise InputError(f"{name} is not a file saved by seqmine, or its start is damaged.")
        _, version, length, expected = _PREFIX.unpack(prefix)
        if version != VERSION:
            raise InputError(
                f"{name} has format version {version}, and this seqmine reads up to {VERSION}. Upgrade seqmine."
            )
        mapped = np.memmap(file, np.uint8, "r").view(np.ndarray)
    start = _PREFIX.size + length
    if checksum(mapped[_PREFIX.size : start].data) != expected:
        raise _damaged(name, "its header fails its checksum")
    header = json.loads(mapped[_PREFIX.size : start].tobytes())
    if len(mapped) != start + header["size"]:
        raise _damaged(name, f"it has {len(mapped):,} bytes and should have {start + header['size']:,}")
    arrays, checks = {}, []
    for key, entry in header["arrays"].items():
        dtype, begin = np.dtype(entry["dtype"]), start + entry["offset"]
        arrays[key] = mapped[begin : begin + prod(entry["shape"]) * dtype.itemsize].view(dtype).reshape(entry["shape"])
        if key not in unchecked:
            checks += [(key, *pair) for pair in zip(_chunks(arrays[key]), entry["checksums"], strict=True)]

    def check(block: tuple[str, Array, int]) -> None:
        if checksum(block[1].data) != block[2]:
            raise _damaged(name, f'its part "{block[0]}" fails its checksum')

    run_blocks(check, checks, "Checking the file")
    return header["facts"], arrays


def _chunks(array: Array) -> list[Array]:
    flat = array.reshape(-1).view(np.uint8)
    return [flat[chunk] for chunk in slices(0, len(flat), _CHUNK)]


def _damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name} is damaged: {cause}. Copy it again, or make it again from the data.")
