"""`align`: how two sequences line up."""

import numpy as np

from seqmine.data.spans import whole
from seqmine.errors import InputError
from seqmine.measures.catalog import MeasureLike
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.transforms.normalizing import Normalize
from seqmine.verbs.comparing import Job, suiting
from seqmine.verbs.queries import Query, read_pair
from seqmine.verbs.verb import verb


@verb
def align(
    a: Query,
    b: Query = None,
    *,
    measure: MeasureLike | None = None,
    normalize: Normalize = "none",
    max_cells: Count = 4_000_000,
) -> Result:
    """How do these two line up?

    The table has a row for each step of the best path: the positions i and j, with null for a gap, and the elements
    there. The result has its distance or score and, for symbols, its text, identity and cigar. Memory grows with the
    lengths, not with their product. The table named cells has the whole table behind the path.

    >>> print(align("kitten", "sitting").text)
    a 0 kitten- 6
        .|||.|
    b 0 sitting 7

    Args:
        a: One sequence, or a file with both.
        b: The other.
        measure: How to line them up. The default is dtw for numbers, and otherwise edit.
        normalize: For numbers, ignore level (shift), or level and scale (zscore).
        max_cells: Refuse to make the table of cells if it is larger than this.

    Examples:
        seqmine align --text HEAGAWGHE PAWHE --measure scoring --mode local --matrix BLOSUM50 --gap-open 8
        seqmine align --text "0 2 0 0" "0 0 2 0" --plot warp.html
    """
    from seqmine.measures.comparer import Path
    from seqmine.verbs.alignments import Alignment

    first, second = (suiting(side, measure) for side in read_pair(a, b, "align"))
    measure = "dtw" if measure is None and first.kind == "numbers" else measure
    job = Job.of(first, second, None, measure, normalize, None, (first, second))
    job.check_lengths()
    sides = whole(first), whole(second)
    if (path := job.comparer.path(*sides)) is None:
        if not job.measure.same_length:
            raise InputError(f"{job.measure.name} cannot line sequences up. Give it a method align(self, a, b).")
        steps = np.arange(first.lengths[0])
        path = Path(float(job.comparer.grid(*sides, np.array([np.inf]))[0, 0]), steps, steps)
    if not np.isfinite(path.distance):
        raise InputError(f"These two have no alignment under {job.measure.name}: too little of one is there.")
    return Alignment(job, path, max_cells).result()
