"""Reading files. Every seqmine time includes working out the format, the layout and the role of each column."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import seqmine as sm
from benchmarks.harness import Row, data_folder, job


def event_log(rows, cases):
    """A year of events to the second, in no order."""
    random = np.random.default_rng(0)
    seconds = 1_700_000_000 + random.integers(365 * 86_400, size=rows)
    return pl.select(
        id="case " + pl.Series(random.integers(cases, size=rows)).cast(pl.String),
        timestamp=pl.Series(seconds * 1000).cast(pl.Datetime("ms")),
        activity="step " + pl.Series(random.integers(40, size=rows)).cast(pl.String),
    )


@job
def events():
    def by_polars():
        log = pl.read_csv(path, try_parse_dates=True)
        return log.sort("id", "timestamp", maintain_order=True).group_by("id", maintain_order=True).agg(pl.all())

    def same(data, cases):
        ours = data.untied().take(data.rows(cases["id"].to_list()))
        np.testing.assert_array_equal(ours.lengths, cases["activity"].list.len())
        assert ours.times.column().to_list()[:1000] == cases["timestamp"].explode().head(1000).to_list()
        assert ours.alphabet.decode(ours.values) == cases["activity"].explode().to_list()

    with TemporaryDirectory() as folder:
        event_log(10_000_000, 200_000).write_csv(path := Path(folder, "log.csv"), datetime_format="%F %T")
        work = "An unsorted CSV log of 10 million events in 200,000 cases"
        yield Row(work, lambda: sm.read(path), "Polars: parse, sort, group", by_polars, same)


@job
def wide():
    values = np.random.default_rng(1).standard_normal((20_000, 500)).cumsum(axis=0).round(4)
    with TemporaryDirectory() as folder:
        pl.DataFrame(values).write_csv(path := Path(folder, "wide.csv"))
        yield Row(
            "A CSV of 500 series of 20,000 numbers",
            lambda: sm.read(path),
            "`polars.read_csv`",
            lambda: pl.read_csv(path),
            lambda data, frame: np.testing.assert_array_equal(data.values.reshape(500, -1), frame.to_numpy().T),
        )


def fasta_row(work, path):
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    def by_biopython():
        with path.open() as file:
            return list(SimpleFastaParser(file))

    def same(data, records):
        assert data.ids == tuple(title.split()[0] for title, _ in records)
        letters = np.frombuffer("".join(data.alphabet.symbols).encode(), np.uint8)[data.values]
        assert letters.tobytes().decode() == "".join(text.removesuffix("*") for _, text in records)

    return Row(work, lambda: sm.read(path), "Biopython `SimpleFastaParser`", by_biopython, same)


@job
def fasta():
    random = np.random.default_rng(2)
    for work, count, lines in (("a genome of 60 million bases", 1, 1_000_000), ("500,000 records of 120", 500_000, 2)):
        text = np.frombuffer(b"ACGT", np.uint8)[random.integers(4, size=(count, lines, 61), dtype=np.uint8)]
        text[:, :, -1] = ord("\n")
        with TemporaryDirectory() as folder:
            path = Path(folder, "dna.fa")
            path.write_bytes(b"".join(b">s%d\n%b" % (at, record.tobytes()) for at, record in enumerate(text)))
            yield fasta_row(f"FASTA, {work}", path)


@job
def proteome():
    yield fasta_row("FASTA, 2,100 bacterial proteins", data_folder() / "symbols/proteome.faa")
