"""`multialign`: how a whole family of sequences lines up."""

import os
from typing import Annotated, Any

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, printable
from seqmine.io.reading import Data
from seqmine.io.saving import is_for_residues, save_sequences
from seqmine.models.catalog import ProfileHMM
from seqmine.models.profile import DASHES
from seqmine.results.result import Result
from seqmine.results.strips import strips_figure
from seqmine.signatures import Count
from seqmine.verbs.drawing import symbols_of
from seqmine.verbs.models import Catalog, chosen, ties_note
from seqmine.verbs.verb import AS_GIVEN, verb

_ROWS_SHOWN, _LINE = 40, 100


class Alignment(Result):
    """A result that can also be saved as aligned FASTA or Stockholm."""

    def save(self, path: str | os.PathLike[str], table: str | None = None) -> None:
        if is_for_residues(path):
            save_sequences(self.data, path, None, None, [])
        else:
            super().save(path, table)


@verb
def multialign(
    data: Data,
    model: Annotated[Any, Catalog({"profilehmm": ProfileHMM}), AS_GIVEN] = None,
    *,
    threads: Count | None = None,
) -> Alignment:
    """How do all of these line up?

    A profile HMM is trained on the sequences, and each is aligned to it. The result's `data` is the aligned sequences,
    and its `model` the profile. It saves as .fasta or .sto too.

    >>> multialign(["GATTACAGATC", "GATTCAGATC", "GATTACAGATC"]).table["aligned"].to_list()
    ['GATTACAGATC', 'GATT-CAGATC', 'GATTACAGATC']

    Args:
        data: The sequences: a file, or anything else that `read` takes. Any gaps in them are taken out first.
        model: A profile to align them to, saved or from HMMER, instead of training one.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine multialign sample:dna --out aligned.fasta --plot aligned.html
    """
    import polars as pl

    from seqmine.data.texts import joined
    from seqmine.learning.multiple_alignment import align_family

    sequences, profile = chosen(data, ProfileHMM() if model is None else model)
    if not isinstance(profile, ProfileHMM):
        raise InputError(f"{option('model')} must be a profile here, and {profile.describe()} is not one.")
    rows, matches, profile = align_family(sequences, profile)
    assert rows.alphabet is not None
    aligned = joined(rows.alphabet.column()[rows.values], rows.offsets, "" if rows.alphabet.letters else " -> ")
    table = pl.DataFrame({"id": rows.id_column(np.arange(len(rows))), "aligned": aligned})
    size = f"{counted(len(rows), 'sequence')} in {counted(len(matches), 'column')}"
    summary = f"{size}, {matches.sum():,} of them matches{ties_note(sequences)}."
    stats = {"columns": len(matches), "matches": int(matches.sum())}
    text = (lambda: _text(table)) if rows.alphabet.letters else None
    tables = {"alignment": lambda: table, "columns": lambda: _columns(rows, matches)}
    return Alignment(tables, lambda: _figure(rows), summary, stats, text, data=rows, model=profile)


def _columns(rows: Sequences, matches: Any) -> Any:
    """For each column: its commonest symbol, the shares that have any and that one, and if it is a match state."""
    import polars as pl

    assert rows.alphabet is not None
    cells = pl.DataFrame(
        {"column": np.tile(np.arange(len(matches)), len(rows)), "symbol": rows.alphabet.column()[rows.values]}
    )
    counts = cells.filter(pl.col("symbol") != DASHES[0]).group_by("column", "symbol").len()
    best = counts.sort("column", "len", "symbol", descending=[False, True, False]).group_by(
        "column", maintain_order=True
    )
    shares = {"filled": pl.sum("len") / len(rows), "agreement": pl.first("len") / len(rows)}
    return best.agg(consensus=pl.first("symbol"), **shares).with_columns(match=matches)


def _text(table: Any) -> str:
    rows = [(printable(id), printable(letters)) for id, letters in table.rows()]
    margin = max(len(id) for id, _ in rows)
    blocks = slices(0, len(rows[0][1]), max(_LINE - margin, 40) // 10 * 10)
    return "\n\n".join("\n".join(f"{id:{margin}}  {letters[block]}" for id, letters in rows) for block in blocks)


def _figure(rows: Sequences) -> Any:
    shown = range(min(len(rows), _ROWS_SHOWN))
    strips = [(rows.id(row), [None if s == DASHES[0] else s for s in symbols_of(rows, row)]) for row in shown]
    cut = f" · the first {len(shown)} of {len(rows):,} sequences" * (len(shown) < len(rows))
    return strips_figure(strips, "column", "Alignment", rows.source.name + cut)
