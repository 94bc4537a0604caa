"""How much of a reference alignment another one recovers."""

from itertools import combinations


def reference_rows(path):
    """Aligned FASTA by id, with its case kept."""
    records = (record.split("\n") for record in path.read_text().split(">")[1:])
    return {head.split()[0]: "".join(lines) for head, *lines in records}


def shared_pairs(reference, other):
    """The share of the pairs of upper-case residues in one column of the reference that share one in the other."""
    places = {id: [at for at, letter in enumerate(row) if letter.isalpha()] for id, row in other.items()}
    columns = {}
    for id, row in reference.items():
        residues = [(at, letter) for at, letter in enumerate(row) if letter.isalpha()]
        for (at, letter), place in zip(residues, places[id], strict=True):
            columns.setdefault(at, []).extend([place] * letter.isupper())
    pairs = [a == b for column in columns.values() for a, b in combinations(column, 2)]
    return sum(pairs) / len(pairs)
