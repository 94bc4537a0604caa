"""What `consensus` returns: a result that can be read again at another strength, and can place new sequences."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, quote
from seqmine.io.reading import Data
from seqmine.mining.consensus.finding import Found
from seqmine.mining.consensus.pathways import Pathways
from seqmine.results.pathways import (
    Route,
    Step,
    agreement_figure,
    brief,
    routes_figure,
    routes_text,
    wait_text,
    with_runs_joined,
)
from seqmine.results.result import Result
from seqmine.results.strips import strips_figure
from seqmine.signatures import Count, Share, checked, options_of
from seqmine.verbs.index import opened

_MEMBERS_SHOWN, _COLUMNS_SHOWN = 24, 300


class Consensus(Result):
    """Pathways, with the tables `members`, `outliers`, `steps`, `weighted` and `alignment`."""

    def __init__(self, pathways: Pathways, summary: str, stats: dict[str, Any], new: Sequences | None) -> None:
        self._pathways, self._new = pathways, new
        tables = {
            "pathways": self._overview,
            "members": pathways.members,
            "outliers": lambda: self.members.filter(pl.col("cluster").is_null()).select("id"),
            "steps": lambda: pathways.steps,
            "weighted": pathways.weighted,
            "alignment": pathways.alignment,
        }
        if new is not None:
            assigned = pathways.assign(new)
            tables["assigned"] = lambda: assigned
        figures = {"pathways": self._routes_figure}
        figures |= {f"alignment-{at + 1}": partial(self.plot_alignment, at + 1) for at in range(len(pathways.sizes))}
        super().__init__(tables, figures, summary, stats, lambda: routes_text(self._routes(), self._letters))

    @checked
    def at_strength(
        self, strength: Share, *, cluster: Count | None = None, variation: Share | None = None
    ) -> "Consensus":
        """The same clusters, with the pattern of one or of all read at another strength. Nothing is clustered again."""
        old, strength = self._pathways, options_of(Consensus.at_strength)["strength"].checked(strength)
        variation = old.variation if variation is None else variation
        settings: dict[str, Any] = self.settings | {"variation": variation}
        if cluster is None:
            settings |= {"strength": strength, "strengths": None}
        else:
            settings["strengths"] = (settings["strengths"] or {}) | {cluster: strength}
        strengths = strengths_of(old.found, settings["strength"], settings["strengths"] or {}, "cluster")
        pathways = replace(old, strengths=strengths, variation=variation)
        result = Consensus(pathways, self.summary, self.stats, self._new)
        result.settings = settings
        return result

    def assign(self, data: Data) -> pl.DataFrame:
        """For each of some sequences, its `id`, the `cluster` that it fits (or null), and its `distance` from that."""
        return self._pathways.assign(opened(data)[0])

    def plot_alignment(self, cluster: Count = 1) -> Any:
        """One pathway's members lined up: an even sample, from the nearest to its pattern to the furthest."""
        pathways, cluster = self._pathways, options_of(Consensus.plot_alignment)["cluster"].checked(cluster)
        at, rows = _place_of(pathways.found, cluster, "cluster"), pathways.in_order()
        rows, size = rows[pathways.labels[rows] == at], int(pathways.sizes[at])
        rows = rows[self.members["distance"].to_numpy()[rows].argsort(kind="stable")]
        table = pathways.alignment(rows[np.linspace(0, size - 1, min(size, _MEMBERS_SHOWN)).astype(np.int64)])
        pattern = dict(zip(np.unique(pathways.cells[at].columns).tolist(), pathways.patterns[at], strict=True))
        aligned = table["aligned"].to_list()
        used = [j for j, column in enumerate(zip(*aligned, strict=True)) if j in pattern or any(column)]
        members = [(id, [row[j] for j in used]) for id, row in zip(table["id"], aligned, strict=True)]
        steps, title = [pattern.get(j, []) for j in used], f"Pathway {cluster}, aligned"
        subtitle = f"{pathways.data.source.name} · {len(table)} of {counted(size, 'member')}, the most typical first"
        if pathways.data.kind == "symbols":
            strips = [(id, [" + ".join(items) or None for items in row]) for id, row in [("pattern", steps), *members]]
            return strips_figure([strips[0], ("", []), *strips[1:]], "column", title, subtitle)
        subtitle += f" · the first {_COLUMNS_SHOWN} columns" * (len(used) > _COLUMNS_SHOWN)
        members = [(id, row[:_COLUMNS_SHOWN]) for id, row in members]
        return agreement_figure(members, steps[:_COLUMNS_SHOWN], title, subtitle)

    def __reduce__(self) -> Any:
        return Consensus, (self._pathways, self.summary, self.stats, self._new), {"settings": self.settings}

    @property
    def _letters(self) -> bool:
        data = self._pathways.data
        return data.kind == "symbols" and data.alphabet is not None and data.alphabet.letters

    def _overview(self) -> pl.DataFrame:
        briefs = [" -> ".join(brief(route.steps)) for route in self._routes()]
        return self._pathways.overview().insert_column(3, pl.Series("brief", briefs, pl.String))

    def _routes(self) -> list[Route]:
        pathways, table = self._pathways, self._pathways.steps
        times, alphabet = pathways.data.times, pathways.patterns.alphabet
        assert alphabet is not None
        # On one shared axis, such as months, a wait would only repeat the length of the run before it.
        table = table.with_columns(wait=None) if times is None or times.shared else table
        grouped = table.group_by("cluster", "step", maintain_order=True)
        steps: list[list[Step]] = [[] for _ in pathways.sizes]
        for cluster, _, items, strengths, wait in grouped.agg("item", "strength", pl.first("wait")).iter_rows():
            steps[cluster - 1].append(Step(tuple(items), strengths, wait_text(wait)))
        routes = []
        for at, (size, wider) in enumerate(zip(pathways.sizes.tolist(), pathways.variation_cells, strict=True)):
            items = wider.items[np.argsort(-wider.weights, kind="stable")]
            others = dict.fromkeys(alphabet.decode(items[~np.isin(items, pathways.cells[at].items)]))
            shown = steps[at] if self._letters else with_runs_joined(steps[at])
            routes.append(Route(at + 1, size, size / len(pathways.data), shown, list(others)))
        return routes

    def _routes_figure(self) -> Any:
        pathways, routes = self._pathways, self._routes()
        facts = [pathways.data.source.name, counted(len(pathways.data), "sequence")]
        facts += [f"{self.stats['outliers']:,} in no pathway"] * bool(self.stats["outliers"])
        if len(strengths := {*pathways.strengths}) == 1:
            facts.append(f"items that at least {strengths.pop():.0%} of members have")
        facts += ["median waits above the arrows"] * any(step.wait for route in routes for step in route.steps)
        facts += ["approximate"] * (not self.stats["exact"])
        return routes_figure(routes, self._letters, " · ".join(facts))


def strengths_of(found: Found, usual: float, own: dict[int, float], name: str) -> tuple[float, ...]:
    """The strength for each pathway, given those of the clusters that have their own."""
    for cluster in own:
        _place_of(found, cluster, name)
    return tuple(own.get(at + 1, usual) for at in range(len(found.clusters)))


def _place_of(found: Found, cluster: int, name: str) -> int:
    """The place of the pathway that the option `name` numbers."""
    if cluster not in range(1, (count := len(found.clusters)) + 1):
        known = f"Choose from 1 to {count}." if count else "None was found."
        raise InputError(f"{option(name)} names pathway {quote(cluster)}, but there is no such pathway. {known}")
    return cluster - 1
