"""The matches of `search` and `find` as a `Result`: their table and their figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.nucleotides import complement
from seqmine.data.ragged import Integers, part_of
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, part, whole, windows
from seqmine.data.texts import texts
from seqmine.measures.comparer import GAP, Occurrences
from seqmine.results.figures import Curve, Panel, panels_figure
from seqmine.results.result import Result
from seqmine.results.strips import strips_figure
from seqmine.retrieval.collecting import Goal
from seqmine.retrieval.indexing import TransformIndex
from seqmine.retrieval.nearest import Found
from seqmine.verbs.comparing import Job
from seqmine.verbs.drawing import CHANNELS_SHOWN, ELEMENTS_SHOWN, axis_of, channel_panels, symbols_of, value_title
from seqmine.verbs.queries import Wanted

_QUERIES_SHOWN, _MATCHES_SHOWN, _MATCHES_MARKED, _SERIES_SHOWN = 4, 10, 200, 3


def place_columns(data: Sequences, entries: Integers, lengths: Integers | None) -> dict[str, Any]:
    """The columns that say where entries are: rows, or with `lengths` the flat starts of windows."""
    rows = entries if lengths is None else part_of(data.offsets, entries)
    columns: dict[str, Any] = {"id": data.id_column(rows), "row": rows}
    if lengths is not None:
        starts = entries - data.offsets[rows]
        columns |= {"start": starts, "end": starts + lengths}
    return columns


@dataclass(frozen=True)
class Matching:
    job: Job
    asked: Wanted
    goal: Goal
    found: Found
    places: Occurrences | None

    @property
    def windows(self) -> bool:
        """Whether the matches are stretches of the data, which `places` then has, and not whole sequences."""
        return self.places is not None

    def result(self, summary: str, stats: dict[str, Any], explain: bool, index: TransformIndex | None) -> Result:
        # The table is made now, since an array that the data wraps may be changed later.
        table = self.table
        if explain:
            from seqmine.verbs.explaining import explained

            result = explained(self, summary, stats, index)
        else:
            result = Result({"matches": lambda: table}, self.figure, summary, stats)
        result.settings = self.job.settings
        return result

    def columns(self, queries: Integers, entries: Integers, lengths: Integers | None) -> dict[str, Any]:
        return {"query": self.job.queries.id_column(queries)} | place_columns(self.job.data, entries, lengths)

    def spans(self, queries: Integers, entries: Integers) -> Spans:
        """The stretches of the data that some queries were matched with."""
        if not self.windows:
            return whole(self.job.data, entries)
        data, starts = self.job.data, frozen(entries)
        return Spans(data.values.reshape(-1), data.width, starts, frozen(self.job.queries.lengths[queries]), starts)

    @cached_property
    def details(self) -> dict[str, Any]:
        queries, entries, _ = self.found.matches
        if not self.job.comparer.has_details:
            return {}
        if self.places is not None and self.job.comparer.longest_match(whole(self.job.queries)):
            return {"strand": np.where(self.places.reverse, "-", "+")}
        return self.job.comparer.details(part(whole(self.job.queries), queries), self.spans(queries, entries))

    @cached_property
    def table(self) -> pl.DataFrame:
        data, (queries, entries, distances) = self.job.data, self.found.matches
        lengths = None if self.places is None else self.places.ends - self.places.starts
        columns = (
            self.columns(queries, entries, lengths) | {self.job.quantity: self.job.reported(distances)} | self.details
        )
        if lengths is not None and data.kind != "numbers":
            columns["match"] = texts(data, entries, lengths)
        if self.windows and data.times is not None:
            columns["start_time"] = data.time_column(columns["row"], columns["start"])
            columns["last_time"] = data.time_column(columns["row"], columns["end"] - 1)
        return pl.DataFrame(columns)

    def figure(self) -> Any:
        """The matches over the query and, for windows, where they lie."""
        job, count = self.job, len(self.job.queries)
        shown = range(min(count, _QUERIES_SHOWN if job.data.width == 1 and not self.windows else 1))
        notes = [job.describe()]
        if count > len(shown):
            notes.append(f"first {len(shown)} of {count:,} queries")
        if (most := int(np.bincount(self.found.matches.queries, minlength=1)[: len(shown)].max())) > _MATCHES_SHOWN:
            notes.append(f"best {_MATCHES_SHOWN} of {most:,} matches shown")
        if job.data.width > CHANNELS_SHOWN:
            notes.append(f"first {CHANNELS_SHOWN} of {job.data.width} channels")
        if self._lined_up:
            notes.append("aligned to the query, without insertions")
        what = "Stretches" if self.windows else "Sequences"
        titles = f"{what} most like {self.asked.describe()}", " · ".join([job.data.source.name, *notes])
        if job.data.kind != "numbers":
            return strips_figure([row for query in shown for row in self._strips(query)][:-1], "position", *titles)
        panels = [panel for query in shown for panel in self._overlay(query)]
        return panels_figure(self._places_panels() + panels if self.windows else panels, *titles)

    def _best(self, query: int) -> tuple[str, Integers]:
        """A query's name, and the rows of its best matches."""
        named = self.asked.rows is not None or self.job.queries.names is not None
        rows = np.flatnonzero(self.found.matches.queries == query)[:_MATCHES_SHOWN]
        return self.job.queries.id(query) if named else "query", rows

    def _strips(self, query: int) -> list[tuple[str, Any]]:
        name, rows = self._best(query)
        matches = [
            (self.label(match), self._under_query(query, match)) for match in self.table[rows].iter_rows(named=True)
        ]
        return [(name, symbols_of(self.job.queries, query)), *matches, ("", [])]

    @property
    def _lined_up(self) -> bool:
        """Whether matches are drawn as they align with the query. Whole sequences in time keep their own positions."""
        job, timed = self.job, self.job.data.times is not None and not self.windows
        quick = int(job.queries.lengths.max()) * (0 if self.windows else int(job.data.lengths.max())) < 10**9
        return job.data.kind != "numbers" and job.comparer.has_cells and quick and not timed

    def _under_query(self, query: int, match: dict[str, Any]) -> list[str | None]:
        data, row = self.job.data, match["row"]
        start, end = match.get("start", 0), match.get("end", int(data.lengths[row]))
        if not self._lined_up:
            return [*symbols_of(data, row, start, end)]
        span = windows(data, data.offsets[[row]] + start, end - start)
        path = self.job.comparer.path(whole(self.job.queries, np.array([query])), span)
        assert path is not None
        cells: list[str | None] = [None] * min(int(self.job.queries.lengths[query]), ELEMENTS_SHOWN)
        for i, j in zip(path.rows.tolist(), path.columns.tolist(), strict=True):
            if 0 <= i < len(cells) and j != GAP:
                (symbol,) = symbols_of(data, row, start + j, start + j + 1)
                cells[i] = complement(symbol) if path.reverse else symbol
        return cells

    def _overlay(self, query: int) -> list[Panel]:
        job, (name, matches) = self.job, self._best(query)
        series = job.shown(job.queries, query)
        # Dates can be shown only if the query and its matches all lie on the data's one time axis.
        dated = not self.windows and len(series) == job.data.common_length
        x, x_title = axis_of(job.data, len(series), shared=dated)
        curves = [Curve(name, x, series, lead=True)]
        for rank, (number, match) in enumerate(zip(matches, self.table[matches].iter_rows(named=True), strict=True)):
            series = job.shown(job.data, match["row"], match.get("start", 0), match.get("end"))
            series = job.comparer.fitted(series, {name: column[number] for name, column in self.details.items()})
            x = axis_of(job.data, len(series), shared=dated)[0]
            curves.append(Curve(self.label(match), x, series, colour=rank))
        title = f"Query {name}" if len(job.queries) > 1 else "Matches over the query" if self.windows else ""
        return channel_panels(job.data, curves, title, x_title, value_title(job.normalize))

    def label(self, match: dict[str, Any]) -> str:
        when = f"{match.get('start_time', match['start'])}" if self.windows else ""
        when = when.rstrip("0") if "." in when and ":" in when else when
        when += " reverse" * (match.get("strand") == "-")
        who = match["id"] if len(self.job.data) > 1 or not self.windows else ""
        return f"{who} {when.strip()}".strip() + f" ({match[self.job.quantity]:.4g})"

    def _places_panels(self) -> list[Panel]:
        """The first query's own sequence and those of its best matches, with the stretches marked."""
        data, matches = self.job.data, self.table[np.flatnonzero(self.found.matches.queries == 0)[:_MATCHES_MARKED]]
        marks = [
            (m["row"], m["start"], m["end"], self.label(m), rank)
            for rank, m in enumerate(matches.iter_rows(named=True))
        ]
        if self.asked.rows is not None and self.asked.starts is not None:
            start = int(self.asked.starts[0])
            marks.insert(
                0,
                (
                    int(self.asked.rows[0]),
                    start,
                    start + int(self.job.queries.lengths[0]),
                    data.id(self.asked.rows[0]),
                    -1,
                ),
            )
        panels = []
        for row in list(dict.fromkeys(mark[0] for mark in marks))[:_SERIES_SHOWN]:
            y = data.values[data.offsets[row] : data.offsets[row + 1], 0]
            x, x_title = axis_of(data, len(y), row=row)
            curves = [Curve(data.id(row), x, y, backdrop=True)] + [
                Curve(label, x[start:end], y[start:end], colour=min(rank, _MATCHES_SHOWN), lead=rank < 0, marker=True)
                for at, start, end, label, rank in marks
                if at == row
            ]
            channel = f", {data.channels[0]}" if data.width > 1 and data.channels else ""
            panels.append(Panel(curves, f"Where they lie in {data.id(row)}{channel}", x_title, "value", height=0.55))
        return panels
