"""FASTQ: sequencing reads, each as four lines: "@" and a title, the letters, "+", and a quality for each letter."""

from pathlib import Path

from seqmine.data.ragged import offsets_of
from seqmine.data.sequences import Sequences
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.residues import from_residues, titled

_FOUR = "Give each read four lines, and check that the file is complete."


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    # A file that ends in an empty read may lack its last line, which is blank.
    lines = Lines.of(path, content + b"\n\n" if content[-3:].rstrip().endswith(b"+") else content)
    options.allow_only("input_format", "max_bytes", kind="symbols", because=f"{lines.name} is a FASTQ file")
    if (lines.text == "").any():
        empty_read = (LINE == "") & LINE.shift().str.starts_with("@") & LINE.shift(-1).str.starts_with("+")
        lines = lines.where((LINE != "") | empty_read | empty_read.shift(2)) or lines.filled()
    # A quality may start with "@" or "+" too, so only its place tells what a line is.
    titles, reads, pluses, qualities = (lines[at::4] for at in range(4))
    lengths = reads.text.str.len_chars().to_numpy()
    faults = [
        (0, ~titles.text.str.starts_with("@"), 'a read\'s title should be here, starting with "@".'),
        (2, ~pluses.text.str.starts_with("+"), 'a line that starts with "+" should follow the letters.'),
        (3, qualities.text.str.len_chars() != lengths[: len(qualities)], "there is not one quality for each letter."),
    ]
    if found := [(4 * row + at, fault) for at, wrong, fault in faults for row in wrong.arg_true()[:1]]:
        row, fault = min(found)
        raise lines.error(row, f"{fault} {_FOUR}")
    if len(lines) % 4:
        raise lines.error(-1, f"the last read stops short. {_FOUR}")
    account = ["FASTQ", "left out the qualities"]
    parts = titled(titles.text.str.slice(1).to_frame().lazy(), account)
    return from_residues(reads, reads.text, offsets_of(lengths), account, **parts)
