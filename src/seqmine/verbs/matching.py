"""The matches of `search` and `find` as a `Result`: their table and their figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.ragged import Floats, Integers, part_of
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, part, whole
from seqmine.results.figures import Curve, Panel, panels_figure
from seqmine.results.result import Result
from seqmine.retrieval.collecting import Goal
from seqmine.retrieval.indexing import TransformIndex
from seqmine.retrieval.nearest import Found
from seqmine.verbs.comparing import Job
from seqmine.verbs.drawing import CHANNELS_SHOWN, axis_of, channel_panels, value_title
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
    windows: bool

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

    def places(self, queries: Integers, entries: Integers) -> dict[str, Any]:
        lengths = self.job.queries.lengths[queries] if self.windows else None
        return {"query": self.job.queries.id_column(queries)} | place_columns(self.job.data, entries, lengths)

    def spans(self, queries: Integers, entries: Integers) -> Spans:
        """The stretches of the data that some queries were matched with."""
        if not self.windows:
            return whole(self.job.data, entries)
        data, starts = self.job.data, frozen(entries)
        return Spans(data.values.reshape(-1), data.width, starts, frozen(self.job.queries.lengths[queries]), starts)

    @cached_property
    def details(self) -> dict[str, Floats]:
        queries, entries, _ = self.found.matches
        if not self.job.comparer.has_details:
            return {}
        return self.job.comparer.details(part(whole(self.job.queries), queries), self.spans(queries, entries))

    @cached_property
    def table(self) -> pl.DataFrame:
        data, (queries, entries, distances) = self.job.data, self.found.matches
        columns: dict[str, Any] = self.places(queries, entries) | {"distance": distances} | self.details
        if self.windows and data.times is not None:
            columns["start_time"] = data.time_column(columns["row"], columns["start"])
            columns["last_time"] = data.time_column(columns["row"], columns["end"] - 1)
        return pl.DataFrame(columns)

    def figure(self) -> Any:
        """The matches over the query and, for windows, where they lie."""
        job, count = self.job, len(self.job.queries)
        shown = range(min(count, _QUERIES_SHOWN if job.data.width == 1 and not self.windows else 1))
        panels = [panel for query in shown for panel in self.overlay(query)]
        if self.windows:
            panels = self._places_panels() + panels
        notes = [job.describe()]
        if count > len(shown):
            notes.append(f"first {len(shown)} of {count:,} queries")
        if (most := int(np.bincount(self.found.matches.queries, minlength=1)[: len(shown)].max())) > _MATCHES_SHOWN:
            notes.append(f"best {_MATCHES_SHOWN} of {most:,} matches overlaid")
        if job.data.width > CHANNELS_SHOWN:
            notes.append(f"first {CHANNELS_SHOWN} of {job.data.width} channels")
        what = "Stretches" if self.windows else "Sequences"
        return panels_figure(
            panels, f"{what} most like {self.asked.describe()}", " · ".join([job.data.source.name, *notes])
        )

    def overlay(self, query: int) -> list[Panel]:
        job, matches = self.job, np.flatnonzero(self.found.matches.queries == query)[:_MATCHES_SHOWN]
        name = job.queries.id(query) if self.asked.rows is not None or job.queries.names is not None else "query"
        series = job.shown(job.queries, query)
        x, x_title = axis_of(job.data, len(series), shared=not self.windows)
        curves = [Curve(name, x, series, lead=True)]
        for rank, (number, match) in enumerate(zip(matches, self.table[matches].iter_rows(named=True), strict=True)):
            series = job.shown(job.data, match["row"], match.get("start", 0), match.get("end"))
            series = job.comparer.fitted(series, {name: column[number] for name, column in self.details.items()})
            x = axis_of(job.data, len(series), shared=not self.windows)[0]
            curves.append(Curve(self.label(match), x, series, colour=rank))
        title = f"Query {name}" if len(job.queries) > 1 else "Matches over the query" if self.windows else ""
        return channel_panels(job.data, curves, title, x_title, value_title(job.normalize))

    def label(self, match: dict[str, Any]) -> str:
        when = f"{match.get('start_time', match['start'])}" if self.windows else ""
        when = when.rstrip("0") if "." in when and ":" in when else when
        who = match["id"] if len(self.job.data) > 1 or not when else ""
        return f"{who} {when}".strip() + f" ({match['distance']:.4g})"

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
