"""`Sequences` as facts and arrays, to be kept inside a saved file."""

from io import BytesIO
from typing import Any

import numpy as np
import polars as pl

from seqmine.compute.memory import Array
from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences, Source
from seqmine.data.times import Times


def pack(data: Sequences) -> tuple[dict[str, Any], dict[str, Array]]:
    facts = {
        "alphabet": None if data.alphabet is None else data.alphabet.symbols,
        "caseless": data.alphabet is not None and data.alphabet.caseless,
        "channels": data.channels,
        "missing": data.missing,
        "times": data.times and {"shared": data.times.shared, "zone": data.times.zone},
    }
    arrays = {
        "values": data.values,
        "offsets": data.offsets,
        "item_offsets": data.item_offsets,
        "times": None if data.times is None else data.times.values,
        "names": None if data.names is None else _to_arrow(data.names.to_frame("id")),
        "attributes": None if data.attributes is None else _to_arrow(data.attributes),
    }
    return facts, {name: array for name, array in arrays.items() if array is not None}


def unpack(facts: dict[str, Any], arrays: dict[str, Array], source: Source) -> Sequences:
    return Sequences(
        arrays["values"],
        arrays["offsets"],
        arrays.get("item_offsets"),
        None if facts["alphabet"] is None else Alphabet(tuple(facts["alphabet"]), facts["caseless"]),
        tuple(facts["channels"]),
        facts["times"] and Times(arrays["times"], **facts["times"]),
        pl.read_ipc(arrays["names"].tobytes())["id"] if "names" in arrays else None,
        pl.read_ipc(arrays["attributes"].tobytes()) if "attributes" in arrays else None,
        facts["missing"],
        source,
    )


def _to_arrow(table: pl.DataFrame) -> Array:
    file = BytesIO()
    table.write_ipc(file, compat_level=pl.CompatLevel.oldest())
    return np.frombuffer(file.getbuffer(), np.uint8)
