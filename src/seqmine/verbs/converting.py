"""`convert`: data in another form, prepared on the way."""

import os
from typing import Annotated, Any

from seqmine.errors import InputError, option, printable, spelled_as
from seqmine.io.options import Layout
from seqmine.io.reading import Data
from seqmine.io.saving import Written, save_sequences
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.transforms.normalizing import Normalize
from seqmine.transforms.resampling import Summary
from seqmine.transforms.symbolizing import Method
from seqmine.verbs import preparing
from seqmine.verbs.describing import figure_of
from seqmine.verbs.index import opened
from seqmine.verbs.preparing import Levels
from seqmine.verbs.queries import Ids, Length, Position
from seqmine.verbs.verb import WRITTEN, verb


@verb
def convert(
    data: Data,
    out: Annotated[str | os.PathLike[str] | None, WRITTEN] = None,
    *,
    output_format: Written | None = None,
    output_layout: Layout | None = None,
    ids: Ids | None = None,
    start: Position | None = None,
    end: Position | None = None,
    resample: Length | None = None,
    how: Summary | None = None,
    interpolate: bool = False,
    max_gap: Count | None = None,
    pause: Length | float | None = None,
    cut: Length | None = None,
    step: Count | None = None,
    points: Count | None = None,
    normalize: Normalize = "none",
    symbolize: Method | None = None,
    levels: Levels | None = None,
    segment: Count | None = None,
    each: bool = False,
    collapse: bool = False,
) -> Result:
    """Write data in another form, preparing it on the way.

    The steps run in the order of their options. The result's data is the prepared sequences, and its table is those in
    a layout. The summary says what was done, and anything that the format could not keep.

    >>> convert({"a": [1, 1, 9], "b": [9, 1, 1]}, symbolize="width", levels=2, collapse=True).data["b"]
    ['b', 'a']

    Args:
        data: A file, or anything else that `read` takes.
        out: The file to write, in the format that its name says. A closing .gz compresses it.
        output_format: The format, where the name does not tell.
        output_layout: For a table, its layout. By default, the one that suits the data.
        ids: Keep only these sequences.
        start: Keep what is from this position or date.
        end: Keep what is before this position or date.
        resample: One element for every period, such as "15min", "day" or "month", or every so many points.
        how: How resample sums up a period's numbers. The default is the mean.
        interpolate: Fill gaps linearly, except at the ends of a series.
        max_gap: With that, leave runs of more gaps than this.
        pause: Split sequences into visits wherever they wait longer than this, such as "30min".
        cut: Cut sequences by a period such as "day", "week" or "year", or into windows of so many points.
        step: How many points apart those windows start. By default they lie end to end.
        points: Stretch or squeeze every series to this length.
        normalize: Subtract each series' mean (shift), or also divide by its standard deviation (zscore).
        symbolize: Turn numbers into levels a, b, c... by this method.
        levels: With that, how many levels. The default is 4.
        segment: With that, first average each so many points.
        each: With that, find the levels of each sequence by itself.
        collapse: Keep only the first of each run of equal elements.

    Examples:
        seqmine convert sample:baskets baskets.spmf
        seqmine convert sample:stocks years.parquet --cut year --points 50 --normalize zscore
        seqmine convert sample:gapminder --ids Peru --symbolize sax
    """
    # For each step: the option that asks for it, its function, what that option gives it, and the options that tune it.
    steps: list[tuple[str, Any, Any, dict[str, Any], dict[str, Any]]] = [
        ("ids", True, preparing.select, {"ids": ids, "start": start, "end": end}, {}),
        ("resample", resample, preparing.resample, {"every": resample}, {"how": how}),
        ("interpolate", interpolate or None, preparing.interpolate, {}, {"max_gap": max_gap}),
        ("pause", pause, preparing.visits, {"pause": pause}, {}),
        ("cut", cut, preparing.cut, {"by": cut}, {"step": step}),
        ("points", points, preparing.resample, {"points": points}, {}),
        ("normalize", normalize != "none" or None, preparing.normalize, {"how": normalize}, {}),
        (
            "symbolize",
            symbolize,
            preparing.symbolize,
            {"method": symbolize},
            {"levels": levels, "segment": segment, "each": each or None},
        ),
        ("collapse", collapse or None, preparing.collapse, {}, {}),
    ]
    prepared = given = opened(data)[0]
    for name, asked, function, options, tuning in steps:
        tuned = {key: value for key, value in tuning.items() if value is not None}
        if asked is not None:
            with spelled_as(dict.fromkeys(("every", "by"), name)):
                prepared = function(prepared, **options, **tuned)
        elif tuned:
            raise InputError(f"{option(min(tuned))} goes with {option(name)}.")
    notes = list(prepared.source.account[len(given.source.account) :])
    summary = prepared.describe()
    if out is not None:
        save_sequences(prepared, out, output_format, output_layout, notes)
        summary = f"Wrote {printable(os.fspath(out))}: {summary}"
    elif output_format is not None:
        raise InputError(f"{option('output_format')} needs a file to write. Give {option('out')}.")

    def table() -> Any:
        from seqmine.io.tabulating import as_table

        return as_table(prepared, output_layout, [])

    stats = {"sequences": len(prepared), "elements": int(prepared.offsets[-1]), "notes": notes}
    return Result(
        {"sequences": table}, lambda: figure_of(prepared), "; ".join([summary, *notes]) + ".", stats, data=prepared
    )
