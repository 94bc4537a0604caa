"""NumPy's .npy files, memory-mapped."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from seqmine.data.sequences import Sequences, Source
from seqmine.errors import InputError, printable
from seqmine.io.capacity import fitted
from seqmine.io.objects import read_object
from seqmine.io.options import ReadOptions


def read_file(path: Path, options: ReadOptions) -> Sequences:
    name = printable(path.name)
    options.allow_only("kind", "layout", "input_format", because=f"{name} is not a table")
    try:
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{name} is not a whole, uncompressed .npy file of numbers or text ({printable(str(error))}). "
            "Save it again with numpy.save."
        ) from None
    if array.ndim == 2 and options.layout in ("columns", "channels"):
        array = array.T if options.layout == "columns" else array[None]
    return read_object(array, options.kind, Source(name, (f"an array of shape {array.shape}",)))


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "npy", notes)
    values = data.values if data.alphabet is None else np.array(data.alphabet.symbols)[data.values]
    shape = (len(data), -1, data.width) if data.width > 1 else (len(data), -1)
    np.save(file, values.reshape(shape), allow_pickle=False)
