"""`search` and `find`: what resembles a query, as a whole or in part."""

import numpy as np

from seqmine.data.spans import whole
from seqmine.errors import InputError, counted, option, quote
from seqmine.io.reading import Data
from seqmine.measures.catalog import MeasureLike
from seqmine.results.result import Result
from seqmine.signatures import Count, Score, Share
from seqmine.transforms.normalizing import Normalize
from seqmine.verbs.checks import check_some_as_long
from seqmine.verbs.comparing import MAX_MATCHES, Job, opened_for
from seqmine.verbs.queries import Ids, Length, Position, Query, wanted
from seqmine.verbs.verb import verb


@verb
def search(
    data: Data,
    query: Query = None,
    *,
    like: Ids | None = None,
    start: Position | None = None,
    end: Position | None = None,
    k: Count | None = None,
    within: float | str | None = None,
    min_score: Score | None = None,
    measure: MeasureLike | None = None,
    normalize: Normalize | None = None,
    min_overlap: Share | None = None,
    explain: bool = False,
    max_matches: Count = MAX_MATCHES,
    threads: Count | None = None,
) -> Result:
    """Which sequences resemble this one?

    The answer is exact: query, id, row and distance, nearest first, with ties in order of row.

    >>> search({"a": [1, 2, 3], "b": [3, 2, 1], "c": [1, 2, 5]}, [1, 2, 4], k=2).table["id"].to_list()
    ['a', 'c']

    Args:
        data: The sequences to search: a file, an index, or anything else that `read` takes.
        query: The sequence to look for, or several.
        like: Instead of a query, the id of a sequence in the data, or several. It is left out of its own results.
        start: Use only the part of that sequence from this position or date.
        end: Use only the part before this position or date.
        k: How many of the nearest to return for each query. The default is ten, or all that are `within`.
        within: The greatest distance, or a share of the query's energy such as "5%".
        min_score: Under a measure that gives a score, the least that counts.
        measure: How to compare two sequences. The default is euclidean for numbers, and otherwise edit.
        normalize: Ignore level (shift), or level and scale (zscore). The default is none, or that of the index.
        min_overlap: The least share of positions that both sides must have, where there are gaps. The default is
            0.8, or under dtw any.
        explain: Also show what an index sees: its coefficients, its distances, and the false positives that each
            transform lets through at each size. Adds the tables candidates, false_positives and coefficients.
        max_matches: Refuse a result with more rows than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine search sample:gapminder --like Rwanda --normalize zscore --plot rwanda.html
        seqmine search sample:stocks --like MSFT --within 1%
        seqmine search sample:gapminder --text "40 42 44 46 48 50 52 54 52 48 44 42" --k 5
    """
    from seqmine.retrieval.nearest import nearest
    from seqmine.verbs.matching import Matching

    sequences, index = opened_for(data, measure)
    asked = wanted(sequences, query, like, start, end)
    job = Job.of(asked.sequences, sequences, index, measure, normalize, min_overlap)
    job.check_lengths(searching=True)
    skips = np.zeros((len(job.queries), 2), np.int64) if asked.rows is None else asked.rows[:, None] + np.arange(2)
    goal = job.goal(k, within, min_score, len(sequences), skips, max_matches)
    found = nearest(job.measure, job.comparer, goal, index)
    summary = (
        f"{counted(len(found.matches.entries), 'match', 'matches')} for {asked.describe()} among "
        f"{counted(len(sequences), 'sequence')} ({job.describe()})."
        + job.novelties()
        + job.left_out(found.incomparable, "sequence" if len(job.queries) == 1 else "pair")
    )
    return Matching(job, asked, goal, found, None).result(summary, job.stats(found), explain, index)


@verb
def find(
    data: Data,
    query: Query = None,
    *,
    like: Ids | None = None,
    start: Position | None = None,
    end: Position | None = None,
    length: Length | None = None,
    k: Count | None = None,
    within: float | str | None = None,
    min_score: Score | None = None,
    measure: MeasureLike | None = None,
    normalize: Normalize | None = None,
    min_overlap: Share | None = None,
    explain: bool = False,
    max_matches: Count = MAX_MATCHES,
    threads: Count | None = None,
) -> Result:
    """Where does this shape or string occur?

    Matches come best first, and none overlaps a better one, or the query's own stretch, by more than half. Positions
    count from 0 and ends are exclusive. Data with times also gets the times of each match's first and last point.
    Under edit and scoring a match may be longer or shorter than the query; under other measures it is as long.

    >>> found = find([0, 0, 1, 3, 2, 5, 4], [10, 30, 20], k=1, normalize="zscore")
    >>> found.table.select("start", "end", "distance").row(0)
    (2, 5, 0.0)

    Args:
        data: The sequences to look in: a file, an index, or anything else that `read` takes.
        query: The shape to look for, or several.
        like: Instead of a query, the id of a sequence in the data to cut it from, or several. Not needed if there is
            only one sequence.
        start: Where the cut starts: a position from 0, a date, or a plain number on the time axis such as "@1.5".
        end: Where the cut ends, exclusive, in the same forms.
        length: Instead of an end, how many points to cut, or a duration such as "30d". By default, the index's window.
        k: How many of the best to return for each query. The default is ten, or all that are `within`.
        within: The greatest distance, or a share of the query's energy such as "5%".
        min_score: Under a measure that gives a score, the least that counts.
        measure: How to compare the query with a stretch. The default is euclidean for numbers, and otherwise edit.
        normalize: Ignore each stretch's level (shift), or level and scale (zscore). The default is none, or that of the
            index.
        min_overlap: The least share of positions that both sides must have, where there are gaps. The default is
            0.8, or under dtw any.
        explain: Also show what an index sees: its coefficients, its distances, and the false positives that each
            transform lets through at each size. Adds the tables candidates, false_positives and coefficients.
        max_matches: Refuse a result with more rows than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine find sample:pulse --start 1130 --length 80 --normalize zscore --plot beats.html
        seqmine find sample:stocks --like AAPL --start 2018-10-01 --length 12w --normalize zscore
        seqmine find sample:stocks --text "3 2 1 2 3" --normalize zscore --k 3
        seqmine find sample:dna --text GATTACA --within 1
    """
    from seqmine.retrieval.subsequences import best_places
    from seqmine.verbs.matching import Matching

    sequences, index = opened_for(data, measure)
    if index is not None and (start is None) != (end is None) and length is None:
        length = index.window
    asked = wanted(sequences, query, like, start, end, length)
    job = Job.of(asked.sequences, sequences, index, measure, normalize, min_overlap)
    lengths = job.queries.lengths
    if not lengths.all():
        empty = quote(job.queries.id(int(lengths.argmin())))
        raise InputError(f"{job.queries.source.name}: {empty} is empty. Give something to look for.")
    needed = 0 if job.comparer.longest_match(whole(job.queries)) else int(lengths.max())
    check_some_as_long(sequences, needed, "The query")
    own = np.zeros((len(lengths), 2), np.int64)
    if asked.rows is not None and asked.starts is not None:
        if len(sequences) == 1 and lengths[0] == sequences.lengths[0]:
            raise InputError(f"The query is all of the data. Cut it with {option('start')} and {option('end')}.")
        own = (sequences.offsets[asked.rows] + asked.starts)[:, None] + lengths[:, None] * np.arange(2)
    goal = job.goal(k, within, min_score, int(sequences.offsets[-1]), own, max_matches)
    found, places = best_places(job.measure, job.comparer, goal, index)
    short = int((sequences.lengths < needed).sum())
    summary = (
        f"{counted(len(found.matches.entries), 'match', 'matches')} for {asked.describe()} in "
        f"{counted(len(sequences), 'sequence')} ({job.describe()})."
        + job.novelties()
        + job.left_out(found.incomparable, "window")
        + (f" {counted(short, 'sequence')} shorter than the query." if short else "")
    )
    stats = job.stats(found) | {"too_short": short}
    result = Matching(job, asked, goal, found, places).result(summary, stats, explain, index)
    result.settings["length"] = length
    return result
