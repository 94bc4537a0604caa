"""An alignment as a `Result`: its tables, its text and its figure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from rich.cells import cell_len

from seqmine.data.nucleotides import reverse_complement
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences
from seqmine.data.spans import whole
from seqmine.data.texts import element_texts
from seqmine.errors import LimitError, counted, option, printable
from seqmine.measures.comparer import GAP, Path
from seqmine.results.figures import Curve, Panel, panels_figure
from seqmine.results.result import Result
from seqmine.results.strips import strips_figure
from seqmine.verbs.comparing import Job
from seqmine.verbs.drawing import value_title

_LINE, _LINKS_SHOWN, _STEPS_IN_A_STRIP, _MOST_STRIPS = 60, 80, 60, 8
_SAME, _DIFFERENT, _ONLY_A, _ONLY_B = range(4)


@dataclass(frozen=True)
class Alignment:
    job: Job
    path: Path
    max_cells: int

    def result(self) -> Result:
        job, path = self.job, self.path
        value = job.reported(path.distance)
        stats = {job.quantity: value, "steps": len(path.rows)} | job.comparer.stats()
        for name, positions in (("a", path.rows), ("b", path.columns)):
            used = positions[positions != GAP]
            stats |= {
                f"start_{name}": int(used.min()) if len(used) else 0,
                f"end_{name}": int(used.max(initial=-1)) + 1,
            }
        summary = f"{job.quantity.capitalize()} {value:.10g} over {counted(len(path.rows), 'step')} ({job.describe()})."
        extras = {job.quantity: value}
        if job.data.kind != "numbers":
            same = int((self._steps == _SAME).sum())
            extras |= {"identity": same / len(path.rows) if len(path.rows) else 0.0, "cigar": self._cigar()}
            gaps = counted(int((self._steps >= _ONLY_A).sum()), "gap")
            summary += f" {same:,} identical ({extras['identity']:.1%}), {gaps}."
        if job.comparer.has_details and job.data.kind != "numbers":
            extras["strand"] = "-" if path.reverse else "+"
            summary += " The first is on the reverse strand." * path.reverse
        table = self._table()
        result = Result(
            {"path": lambda: table} | ({"cells": self._cells} if job.comparer.has_cells else {}),
            self._warping_figure if job.data.kind == "numbers" else self._symbols_figure,
            summary + job.left_out(0, "pair"),
            stats | extras,
            text=None if job.data.kind == "numbers" else self._text,
            **extras,
        )
        result.settings = job.settings
        return result

    @property
    def _names(self) -> list[str]:
        names = [
            side.id(0) if side.names is not None else name
            for side, name in ((self.job.queries, "a"), (self.job.data, "b"))
        ]
        return names if names[0] != names[1] else ["a", "b"]

    @cached_property
    def _sides(self) -> list[tuple[Sequences, Integers]]:
        """Each sequence as it lies in the alignment, with its positions."""
        a, rows = self.job.queries, self.path.rows
        if self.path.reverse:
            a = reverse_complement(a, self.job.comparer.comparison.alphabet)
            rows = np.where(rows == GAP, GAP, a.lengths[0] - 1 - rows)
        return [(a, rows), (self.job.data, self.path.columns)]

    @cached_property
    def _elements(self) -> list[pl.Series]:
        """For each side and step, a symbol, an itemset as text, or a number from the first channel; null for a gap."""
        columns = []
        for side, positions in self._sides:
            used = positions[positions != GAP]
            numbers = side.alphabet is None
            elements = pl.Series(side.values[used, 0], nan_to_null=True) if numbers else element_texts(side, used)
            columns.append(elements.gather(_or_null(np.where(positions == GAP, GAP, (positions != GAP).cumsum() - 1))))
        return columns

    @cached_property
    def _steps(self) -> Integers:
        a, b = self._elements
        if folded := self.job.measure.equivalents(self.job.comparer.comparison):
            a, b = a.replace(folded), b.replace(folded)
        different = (a != b).fill_null(True).to_numpy()
        return np.where(
            self.path.rows == GAP, _ONLY_B, np.where(self.path.columns == GAP, _ONLY_A, different.astype(int))
        )

    def _table(self) -> pl.DataFrame:
        columns = {"i": _or_null(self.path.rows), "j": _or_null(self.path.columns)}
        if self.job.data.width == 1:
            columns |= dict(zip("ab", self._elements, strict=True))
        for name, side in (("i", self.job.queries), ("j", self.job.data)):
            if (times := side.times_of(0)) is not None:
                columns[f"time_{name}"] = times.column().gather(columns[name])
        return pl.DataFrame(columns)

    def _cigar(self) -> str:
        """As in SAM, with `a` the read and `b` the reference."""
        firsts = np.flatnonzero(np.diff(self._steps, prepend=-1))
        counts = np.diff(firsts, append=len(self._steps))
        return "".join(
            f"{count}{'=XID'[step]}" for count, step in zip(counts.tolist(), self._steps[firsts].tolist(), strict=True)
        )

    def _text(self) -> str:
        """Three lines for each stretch, between the position at which it starts and that at which it ends."""
        letters = self.job.data.kind == "symbols" and self.job.comparer.comparison.alphabet.letters
        a, b = (["-" if e is None else printable(e) for e in side.to_list()] for side in self._elements)
        widths = np.array(
            [max(cell_len(x), cell_len(y), 1) + 2 * (not letters) for x, y in zip(a, b, strict=True)], int
        )
        marks, names = ["|.  "[step] for step in self._steps.tolist()], [printable(name[:30]) for name in self._names]
        digits, lines = len(str(max(self.job.queries.lengths[0], self.job.data.lengths[0]))), []
        firsts = np.flatnonzero(np.diff((widths.cumsum() - widths) // _LINE, prepend=-1)).tolist()
        for stretch in map(slice, firsts, [*firsts[1:], len(a)]):
            sizes = widths[stretch].tolist()
            for name, cells, positions in zip(
                (names[0], "", names[1]), (a, marks, b), (self.path.rows, None, self.path.columns), strict=True
            ):
                start = end = ""
                if positions is not None and len(used := positions[stretch][positions[stretch] != GAP]):
                    start, end = (
                        (used[0] + 1, used[-1]) if self.path.reverse and cells is a else (used[0], used[-1] + 1)
                    )
                body = "".join(
                    cell + " " * (size - cell_len(cell)) for cell, size in zip(cells[stretch], sizes, strict=True)
                )
                lines.append(f"{name:<{max(map(len, names))}} {start:>{digits}} {body} {end}".rstrip())
            lines.append("")
        return "\n".join(lines[:-1])

    def _cells(self) -> pl.DataFrame:
        """The best cost or score for the first `i` elements of `a` and, by column, the first so many of `b`."""
        job = self.job
        height, width = int(job.queries.lengths[0]), int(job.data.lengths[0])
        if height * width > self.max_cells:
            raise LimitError(
                f"The table has {height:,} by {width:,} cells. To make it all the same, raise {option('max_cells')}."
            )
        cells = job.comparer.cells(whole(job.queries), whole(job.data))
        return pl.DataFrame({"i": np.arange(len(cells))} | {str(j): job.reported(c) for j, c in enumerate(cells.T)})

    def _titles(self) -> tuple[str, str]:
        value = self.job.reported(self.path.distance)
        return "How {} and {} line up".format(*self._names), f"{self.job.describe()} · {self.job.quantity} {value:.6g}"

    def _path_panel(self, height: float) -> Panel:
        both = (self.path.rows != GAP) & (self.path.columns != GAP)
        path = Curve("path", self.path.columns[both], self.path.rows[both], lead=True)
        return Panel([path], "The path", f"position in {self._names[1]}", f"position in {self._names[0]}", height)

    def _symbols_figure(self) -> Any:
        steps, (title, subtitle) = len(self.path.rows), self._titles()
        if steps > _STEPS_IN_A_STRIP * _MOST_STRIPS:
            span = steps // 100
            identity = np.diff(np.append(0, self._steps == _SAME).cumsum()[::span]) / span
            curve = Curve("identity", (np.arange(len(identity)) + 0.5) * span, identity)
            return panels_figure(
                [self._path_panel(1), Panel([curve], f"Identity in each {span:,} steps", "step", "share", 0.6)],
                title,
                subtitle,
            )
        rows = []
        for start in range(0, steps, _STEPS_IN_A_STRIP):
            rows += [
                (name, side[start : start + _STEPS_IN_A_STRIP].to_list())
                for name, side in zip(self._names, self._elements, strict=True)
            ]
            rows.append(("", []))
        return strips_figure(
            rows[:-1], f"step, {_STEPS_IN_A_STRIP} to a line" if len(rows) > 3 else "step", title, subtitle
        )

    def _warping_figure(self) -> Any:
        job = self.job
        a, b = job.shown(job.queries, 0)[:, 0], job.shown(job.data, 0)[:, 0]
        drop = np.nanmax(b) - np.nanmin(a) + 0.3 * (np.nanmax(a) - np.nanmin(a) or 1)
        both = np.flatnonzero((self.path.rows != GAP) & (self.path.columns != GAP))
        i, j = (positions[both[:: len(both) // _LINKS_SHOWN + 1]] for positions in self.path[1:3])
        breaks = np.full(len(i), np.nan)
        links = Curve(
            "",
            np.column_stack([i, j, breaks]).ravel(),
            np.column_stack([a[i], b[j] - drop, breaks]).ravel(),
            backdrop=True,
        )
        curves = [
            Curve(self._names[0], np.arange(len(a)), a),
            Curve(f"{self._names[1]}, moved down", np.arange(len(b)), b - drop, 1),
            links,
        ]
        title = "Matched points" + ", first channel" * (job.data.width > 1)
        return panels_figure(
            [Panel(curves, title, "position", value_title(job.normalize)), self._path_panel(0.8)], *self._titles()
        )


def _or_null(positions: Integers) -> pl.Series:
    return pl.Series(positions).replace(GAP, None)
