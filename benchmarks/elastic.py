"""DTW, edit distances and alignment."""

import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import seqmine as sm
from benchmarks.commands import python
from benchmarks.harness import Row, data_folder, job, peak_memory, seconds
from benchmarks.similarity import series

close = np.testing.assert_allclose


def text(random, letters, length):
    return "".join(random.choice(list(letters), length))


def mutated(random, original):
    """About one letter in ten is replaced, dropped or doubled."""
    return "".join(c if random.random() > 0.1 else random.choice(["", c + c, *"ACGT"]) for c in original)


@job
def dtw_find():
    from wildboar.distance import pairwise_subsequence_distance

    walk, queries = np.random.default_rng(5).standard_normal(1_000_000).cumsum(), series(5, seed=6).astype(float)
    measure, band = sm.DTW(band="10%"), {"r": 26 / 256}

    def peer():
        return [
            pairwise_subsequence_distance(q, walk, metric="scaled_dtw", metric_params=band, return_index=True)
            for q in queries
        ]

    for k, what in ((1, "best match"), (10, "ten best, beside the peer's one")):
        yield Row(
            f"`find` under DTW, band 10%, 256 in 1 million, {what}",
            lambda k=k: [sm.find(walk, q, k=k, measure=measure, normalize="zscore").table for q in queries],
            "wildboar",
            peer,
            lambda tables, best: close([table.select("distance", "start").row(0) for table in tables], best, rtol=1e-5),
            len(queries),
        )


@job
def dtw_all_pairs():
    from dtaidistance import dtw
    from wildboar.distance import pairwise_distance

    x = series(300).astype(float)
    for name, radius in (("band 10%", 26), ("full", 256)):

        def ours(radius=radius):
            return sm.distances(x, measure=sm.DTW(radius=radius)).matrix

        def wildboar(radius=radius):
            return pairwise_distance(x, metric="dtw", metric_params={"r": min((radius + 1) / 256, 1)}, n_jobs=-1)

        yield Row(f"All-pairs DTW, 300 series of 256, {name}", ours, "wildboar", wildboar, close)
        yield Row(
            "The same",
            ours,
            "dtaidistance",
            lambda radius=radius: dtw.distance_matrix_fast(x, window=radius + 1),
            close,
        )


@job
def dtw_nearest():
    from wildboar.distance import argmin_distance

    train, test = (sm.read(data_folder() / f"numeric/ucr/OSULeaf_{part}.ts") for part in ("TRAIN", "TEST"))
    x, y = np.array(list(train)), np.array(list(test))
    for band, share in (("7%", 31.5 / 427), ("100%", 1)):
        yield Row(
            f"1-NN DTW on OSULeaf, band {band}",
            lambda band=band: sm.search(train, test, k=1, measure=sm.DTW(band=band)).table,
            "wildboar",
            lambda share=share: argmin_distance(y, x, k=1, metric="dtw", metric_params={"r": share}, n_jobs=-1),
            lambda table, rows: close(table["row"], rows.ravel()),
        )


@job
def dtw_channels():
    from dtaidistance import dtw_ndim

    data, measure = sm.read(data_folder() / "numeric/ucr/JapaneseVowels_TEST.ts"), sm.DTW()
    arrays = [one.copy() for one in data]
    work = "All-pairs DTW on JapaneseVowels: 12 channels, lengths 7 to 29"
    yield Row(
        work,
        lambda: sm.distances(data, measure=measure).matrix,
        "dtaidistance",
        lambda: dtw_ndim.distance_matrix_fast(arrays),
        close,
    )
    yield f"On JapaneseVowels, {sm.distances(data, measure=measure).stats['lane_fill']:.0%} of lanes do useful work."


@job
def local_scores():
    import parasail
    import pyopal

    data, measure = sm.read(data_folder() / "symbols/proteome.faa"), sm.Scoring("local", "BLOSUM62")
    proteins = ["".join(protein) for protein in data]
    query, database = next(p for p in proteins if len(p) >= 300)[:300], pyopal.Database(proteins)
    aligner = pyopal.Aligner("BLOSUM62", gap_open=11, gap_extend=1)

    def ours():
        return sm.search(data, query, measure=measure, min_score=0).table

    def same(table, scores):
        close(table.sort("row")["score"], np.concatenate(scores))

    def on_two_threads(score):
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(score, (range(len(proteins) // 2), range(len(proteins) // 2, len(proteins)))))

    def with_parasail(rows):
        profile = parasail.profile_create_sat(query, parasail.blosum62)
        return [parasail.sw_striped_profile_sat(profile, proteins[row], 11, 1).score for row in rows]

    def with_pyopal(rows):
        return [hit.score for hit in aligner.align(query, database, algorithm="sw", start=rows.start, end=rows.stop)]

    work = "Local scores, 300 residues against 2,100 proteins"
    yield Row(work, ours, "pyopal", lambda: on_two_threads(with_pyopal), same)
    yield Row("The same", ours, "parasail", lambda: on_two_threads(with_parasail), same)
    yield f"On the proteome, {sm.search(data, query, measure=measure).stats['lane_fill']:.0%} of lanes do useful work."


@job
def long_alignment():
    import parasail

    random = np.random.default_rng(7)
    for letters, measure, matrix in (
        ("ACGT", sm.Scoring(match=2, mismatch=-3, gap_open=5, gap_extend=2), parasail.matrix_create("ACGT", 2, -3)),
        ("ACDEFGHIKLMNPQRSTVWY", sm.Scoring(matrix="BLOSUM62", gap_open=5, gap_extend=2), parasail.blosum62),
    ):
        a = text(random, letters, 10_000)
        b, align = mutated(random, a), parasail.nw_trace_scan_16 if letters == "ACGT" else parasail.nw_trace_scan_32

        def peer(a=a, b=b, matrix=matrix, align=align):
            result = align(a, b, 5, 2, matrix)
            return result.score, result.cigar.decode

        yield Row(
            f"10,000 by 10,000 alignment with its path, {'DNA' if letters == 'ACGT' else 'BLOSUM62'}",
            lambda a=a, b=b, measure=measure: (found := sm.align(a, b, measure=measure), found.table),
            "parasail",
            peer,
            lambda ours, theirs: close(ours[0].score, theirs[0]),
        )


@job
def longest_alignment():
    random = np.random.default_rng(8)
    a = text(random, "ACGT", 100_000)
    with TemporaryDirectory() as folder:
        (file := Path(folder, "two.fa")).write_text(f">a\n{a}\n>b\n{mutated(random, a)}\n")
        python("-m", "seqmine", "align", "--text", "AC", "AG", "--measure", "scoring")
        peaks = []
        time = seconds(
            lambda: peaks.append(peak_memory(lambda: python("-m", "seqmine", "align", file, "--measure", "scoring")))
        )
    yield f"`seqmine align` on two sequences of 100,000 letters: {time:.1f} s, and {peaks[0]:.0f} MB for the process."


@job
def strings():
    from rapidfuzz import distance, process

    random = np.random.default_rng(9)
    equal = [text(random, "abcdefghijklmnopqrstuvwxyz", 100) for _ in range(2000)]
    short = [text(random, "abcdefghijklmnopqrstuvwxyz", random.integers(3, 20)) for _ in range(4000)]
    for work, texts, measure, scorer in (
        ("All-pairs Levenshtein, 2,000 strings of 100", equal, "edit", distance.Levenshtein.distance),
        ("All-pairs LCS, the same", equal, "lcs", distance.Indel.normalized_distance),
        ("All-pairs Hamming, the same", equal, "hamming", distance.Hamming.distance),
        ("All-pairs Levenshtein, 4,000 words of 3 to 19", short, "edit", distance.Levenshtein.distance),
    ):
        yield Row(
            work,
            lambda texts=texts, measure=measure: sm.distances(texts, measure=measure).matrix,
            "rapidfuzz `cdist`",
            lambda texts=texts, scorer=scorer: process.cdist(texts, texts, scorer=scorer, workers=-1),
            lambda ours, theirs: close(ours, theirs, rtol=1e-6),
        )


@job
def optimal_matching():
    import pandas as pd
    import sequenzo

    file = data_folder() / "events/mvad.csv"
    data, frame = sm.read(file, columns="Jul.93:Jun.99"), pd.read_csv(file)

    def quietly(call):
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return call()

    careers = quietly(
        lambda: sequenzo.SequenceData(
            frame, time=list(frame.columns[14:]), id_col="id", states=list(data.alphabet.symbols)
        )
    )
    yield Row(
        "Optimal matching on mvad, 712 careers of 72 months",
        lambda: sm.distances(data, measure=sm.Edit("rates")).matrix,
        "sequenzo",
        lambda: quietly(lambda: sequenzo.get_distance_matrix(careers, method="OM", sm="TRATE", indel=1)),
        close,
    )


@job
def genome():
    import edlib

    data = sm.read(data_folder() / "symbols/dna/C_diphtheriae_NCTC11397.fna.gz")
    letters = "".join(data[0])
    for length, edits in ((20, 2), (150, 20)):
        query = "".join("A" if at % 12 == 5 else letters[1_000_000 + at] for at in range(length))
        yield Row(
            f"`find` {length} letters within {edits} edits, in a genome of 2.5 million",
            lambda query=query, edits=edits: sm.find(data, query, within=edits).table,
            "edlib, best matches only",
            lambda query=query, edits=edits: edlib.align(query, letters, mode="HW", task="locations", k=edits),
            lambda table, found: close(table["distance"][0], found["editDistance"]),
        )


@job
def walsh_pruning():
    random, folder = np.random.default_rng(10), data_folder()
    genome = "".join(sm.read(folder / "symbols/dna/C_diphtheriae_NCTC11397.fna.gz")[0])
    sets = {
        "generated DNA (20,000 of 64)": sm.read([text(random, "ACGT", 64) for _ in range(20_000)]),
        "real DNA (20,000 pieces of 64)": sm.read([genome[at : at + 64] for at in range(0, 64 * 20_000, 64)]),
        "mvad (712 of 72)": sm.read(folder / "events/mvad.csv", columns="Jul.93:Jun.99"),
    }
    for name, data in sets.items():
        like, shares = data.ids[:50], []
        for terms in (3, 8, 16):
            index = sm.Index(data, size=terms * len(data.alphabet))
            stats = sm.search(index, like=like, measure="hamming", explain=True).stats
            shares.append(f"{stats['candidates'] / len(like) / (len(data) - 1):.1%} at {terms}")
        method = sm.search(sm.Index(data), like=like, measure="hamming").stats["method"]
        yield f"Walsh index, {name}: 10-NN leaves {', '.join(shares)} terms a letter. The search goes by {method}."
