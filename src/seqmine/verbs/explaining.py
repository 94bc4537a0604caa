"""`explain=True`: what an index sees of a search, as tables and a figure."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
import polars as pl

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.progress import Task
from seqmine.data.ragged import ranges
from seqmine.data.sequences import Sequences
from seqmine.data.spans import Spans, all_windows, part, whole
from seqmine.errors import InputError, counted, option
from seqmine.results.figures import Curve, Panel, panels_figure
from seqmine.results.result import Result
from seqmine.retrieval.filtering import filtered
from seqmine.retrieval.indexing import TransformIndex, projection_for
from seqmine.retrieval.subsequences import own_zone
from seqmine.transforms.bases import Transform
from seqmine.transforms.projecting import Projection
from seqmine.verbs.matching import Matching, place_columns

_SIZES = (1, 2, 3, 4, 5, 8, 12, 16, 24, 32, 48, 64)
_CANDIDATES_SHOWN = 1000


def explained(matching: Matching, summary: str, stats: dict[str, Any], index: TransformIndex | None) -> Result:
    """The tolerance is each query's `within` or, if it has all its `k` matches, the distance of the last."""
    job, matches = matching.job, matching.found.matches
    own = _projection(matching, index)
    names = sorted(get_args(Transform), key=lambda name: name != own.transform)
    projections = [replace(own, transform=name, most=max(own.size, _SIZES[-1])) for name in names]
    entries = ranges(*all_windows(job.data, own.length)) if matching.windows else np.arange(len(job.data))
    parts, count, totals = [], 0, [np.zeros(projection.size, np.int64) for projection in projections]
    with Task("Explaining", len(job.queries)) as task:
        for query, (skip, limit) in enumerate(zip(matching.goal.skips, matching.goal.limits, strict=True)):
            task.step(1)
            skip = own_zone(skip) if matching.windows else skip
            distances = matches.distances[slice(*matches.queries.searchsorted([query, query + 1]))]
            tolerance = distances[-1] if 0 < matching.goal.k == len(distances) else limit
            if not len(others := entries[(entries < skip[0]) | (entries >= skip[1])]):
                raise InputError("There is nothing to explain, since the data holds only the query.")
            one, spans = whole(job.queries, np.array([query])), matching.spans(np.full(len(others), query), others)
            passed = filtered(job.comparer, one, spans, tolerance, projections, own.size)
            columns = matching.columns(
                np.full(len(passed.entries), query),
                passed.entries,
                np.full(len(passed.entries), own.length) if matching.windows else None,
            ) | {
                "index_distance": passed.index_distances,
                "distance": passed.distances,
                "false_positive": passed.distances > tolerance,
            }
            parts.append(pl.DataFrame(columns).sort("distance", maintain_order=True))
            matching.goal.check_room(count := count + len(passed.entries))
            totals = [total + more for total, more in zip(totals, passed.false_positives, strict=True)]
    candidates = pl.concat(parts)
    by_size = pl.DataFrame(
        [
            (name, size, total[size - 1])
            for name, total in zip(names, totals, strict=True)
            for size in sorted({*_SIZES, own.size})
            if size <= len(total)
        ],
        schema={"transform": pl.String, "size": pl.Int64, "false_positives": pl.Int64},
        orient="row",
    )
    place = [name for name in ("query", "row", "start") if name in candidates.columns]
    bounds = candidates.select(*place, "index_distance").unique(place)
    table = matching.table.join(bounds, on=place, how="left", maintain_order="left")
    false = int(candidates["false_positive"].sum())
    verdict = (
        f"{counted(own.size, f'{own.transform} coefficient')}: {counted(len(candidates), 'candidate')}, "
        f"{counted(false, 'false positive')}"
    )

    def coefficients() -> pl.DataFrame:
        spans = matching.spans(*matches[:2]) if matching.windows else whole(job.data)
        return coefficient_table(job.data, spans, own, matching.windows)

    return Result(
        {
            "matches": lambda: table,
            "candidates": lambda: candidates,
            "false_positives": lambda: by_size,
            "coefficients": coefficients,
        },
        lambda: _figure(matching, own, parts[0], by_size, verdict),
        f"{summary} With {verdict}.",
        stats | {"candidates": len(candidates), "false_positives": false},
    )


def coefficient_table(data: Sequences, spans: Spans, projection: Projection, windows: bool) -> pl.DataFrame:
    values = np.empty((len(spans.starts), projection.size))

    def work(block: slice) -> None:
        values[block] = projection(part(spans, block))

    run_blocks(work, slices(0, len(values), projection.block_size), "Transforming")
    columns = place_columns(data, spans.entries, spans.lengths if windows else None)
    return pl.DataFrame(
        columns
        | dict(
            zip(
                projection.names(data.channels if data.alphabet is None else data.alphabet.symbols),
                values.T,
                strict=True,
            )
        ),
        nan_to_null=True,
    )


def _projection(matching: Matching, index: TransformIndex | None) -> Projection:
    job = matching.job
    if not job.measure.indexable:
        raise InputError(f"{option('explain')} shows what an index sees, and no index serves {job.measure.name}.")
    if job.queries.missing or job.queries.common_length is None:
        raise InputError(f"{option('explain')} needs queries of one length and without gaps, as an index does.")
    transform, size = (None, None) if index is None else (index.projection.transform, index.projection.most)
    return projection_for(job.data, transform, size, job.normalize, job.queries.common_length)


def _figure(matching: Matching, own: Projection, candidates: pl.DataFrame, by_size: pl.DataFrame, verdict: str) -> Any:
    job, (queries, entries, _) = matching.job, matching.found.matches
    by_transform = [
        Curve(
            str(name),
            rows["size"].to_numpy(),
            rows["false_positives"].to_numpy(),
            colour=get_args(Transform).index(name),
        )
        for (name,), rows in by_size.group_by("transform", maintain_order=True)
    ]
    ranked = candidates.with_row_index("rank", 1).gather_every(len(candidates) // _CANDIDATES_SHOWN + 1)
    by_rank = [Curve("true distance", ranked["rank"], ranked["distance"], lead=True)] + [
        Curve(name, rows["rank"], rows["index_distance"], colour=colour, dots=True)
        for name, colour, rows in (
            ("index distance, within tolerance", 2, ranked.filter(~pl.col("false_positive"))),
            ("index distance, false positive", 4, ranked.filter("false_positive")),
        )
    ]
    best, terms = np.flatnonzero(queries == 0)[:3], np.arange(1, own.size + 1)
    rows = zip(
        matching.table[best].iter_rows(named=True), own(matching.spans(queries[best], entries[best])), strict=True
    )
    by_term = [Curve("query", terms, own(whole(job.queries, np.array([0])))[0], lead=True)] + [
        Curve(matching.label(match), terms, values, colour=rank) for rank, (match, values) in enumerate(rows)
    ]
    panels = [
        Panel(by_transform, "False positives against index size", "coefficients kept", "false positives", counts=True),
        Panel(
            by_rank,
            "Candidates: the index distance never exceeds the true one",
            "rank by true distance",
            "distance",
            0.8,
        ),
        Panel(by_term, f"The first {own.transform} coefficients", "coefficient", "value", 0.8),
    ]
    subtitle = f"{job.data.source.name} · {job.describe()} · {verdict}"
    return panels_figure(panels, f"What an index sees of {matching.asked.describe()}", subtitle)
