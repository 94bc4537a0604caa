"""Hidden Markov models, profiles, multiple alignment and forecasts."""

from math import log

import numpy as np

import seqmine as sm
from benchmarks.alignments import reference_rows, shared_pairs
from benchmarks.harness import Row, data_folder, job, seconds
from seqmine.compute.blocks import thread_count

close = np.testing.assert_allclose
STEPS = 10


def hmm_pair(channels):
    """A random model of 8 states, and a function that makes hmmlearn's copy of it."""
    from hmmlearn.hmm import CategoricalHMM, GaussianHMM

    random = np.random.default_rng(0)
    chain = {"start": random.dirichlet([1] * 8), "transitions": random.dirichlet([1] * 8, 8), "smoothing": 0}
    if channels:
        model = sm.HMM(**chain, means=random.normal(0, 2, (8, channels)), variances=np.ones((8, channels)))
    else:
        model = sm.HMM(**chain, emissions=random.dirichlet([1] * 20, 8))

    def peer():
        options = {"n_iter": STEPS, "tol": -np.inf, "init_params": "", "implementation": "scaling"}
        if channels:
            made = GaussianHMM(8, min_covar=0, covars_prior=0, **options)
            made.means_, made.covars_, made.n_features = model.means.copy(), model.variances.copy(), channels
        else:
            made = CategoricalHMM(8, n_features=20, **options)
            made.emissionprob_ = model.emissions.copy()
        made.startprob_, made.transmat_ = model.start.copy(), model.transitions.copy()
        return made

    return model, peer


def hmm_rows(what, channels, count, length, threads):
    model, peer = hmm_pair(channels)
    data = sm.generate(model, count, length=length)
    given = data.values if channels else data.values[:, None].astype(int), data.lengths
    what += f", {threads} thread" if threads else ""
    yield Row(
        f"HMM training step, 8 states, {what}",
        lambda: sm.fit(data, model, max_iterations=STEPS, tolerance=0, threads=threads),
        "hmmlearn",
        lambda: peer().fit(*given),
        lambda ours, theirs: close(ours.transitions, theirs.transmat_, atol=1e-8),
        STEPS,
    )
    yield Row(
        f"`score`, {what}",
        lambda: sm.score(data, model, threads=threads).table,
        "hmmlearn",
        lambda: peer().score(*given),
        lambda ours, theirs: close(ours["bits"].sum() * -log(2), theirs),
    )
    yield Row(
        f"`decode`, {what}",
        lambda: sm.decode(data, model, threads=threads),
        "hmmlearn",
        lambda: peer().predict(*given),
        lambda ours, theirs: close(ours.path, theirs),
    )


@job
def hmm_many():
    for threads in (None, 1):
        yield from hmm_rows("2,000 by 500 symbols", 0, 2000, 500, threads)


@job
def hmm_long():
    yield from hmm_rows("one sequence of a million symbols", 0, 1, 1_000_000, None)


@job
def hmm_gaussian():
    yield from hmm_rows("2,000 by 500 in 3 channels", 3, 2000, 500, None)


@job
def profile():
    import pyhmmer

    path, proteome = data_folder() / "symbols/families/Pkinase.hmm", sm.read(data_folder() / "symbols/proteome.faa")
    model, amino = sm.load(path), pyhmmer.easel.Alphabet.amino()
    texts = (pyhmmer.easel.TextSequence(name=id, sequence="".join(proteome[id])) for id in proteome.ids)
    targets = pyhmmer.easel.TextSequenceBlock(texts).digitize(amino)
    with pyhmmer.plan7.HMMFile(path) as file:
        theirs = file.read()

    def same(table, hits):
        assert table.top_k(3, by="log_odds").sort("log_odds")["id"].to_list() == [hit.name for hit in hits][2::-1]

    for name, options in (("off", {"F1": 1, "F2": 1, "F3": 1, "bias_filter": False}), ("on", {})):
        yield Row(
            "A profile of 260 columns against 2,100 proteins, every one scored",
            lambda: sm.score(proteome, model).table,
            f"pyhmmer, filters {name}",
            lambda options=options: next(
                pyhmmer.hmmsearch(theirs, targets, cpus=thread_count(), parallel="targets", **options)
            ),
            same,
        )


@job
def families():
    from pyfamsa import Aligner, Sequence

    def famsa(plain):
        aligned = Aligner().align([Sequence(id.encode(), letters.encode()) for id, letters in plain.items()])
        return {row.id.decode(): row.sequence.decode() for row in aligned}

    references = {path.stem: reference_rows(path) for path in sorted(data_folder().glob("symbols/balifam/*.afa"))}
    plain = [
        {id: "".join(filter(str.isalpha, row.upper())) for id, row in rows.items()} for rows in references.values()
    ]
    shares = {}

    def compare(*sides):
        for name, side in zip(("seqmine", "pyfamsa"), sides, strict=True):
            shares[name] = [shared_pairs(*pair) for pair in zip(references.values(), side, strict=True)]

    yield Row(
        "`multialign` on six balifam families",
        lambda: [dict(sm.multialign(family).table.rows()) for family in plain],
        "pyfamsa",
        lambda: list(map(famsa, plain)),
        compare,
    )
    for name, own in shares.items():
        each = ", ".join(f"{family} {share:.1%}" for family, share in zip(references, own, strict=True))
        yield f"{name} recovers {np.mean(own):.1%} of the reference pairs: {each}."


@job
def forecasts():
    from statsmodels.tsa.ar_model import AutoReg

    demand = sm.read(data_folder() / "numeric/vic_elec.csv", columns="Demand")
    yield Row(
        "Fitting AR(100) to 52,608 values and forecasting 48",
        lambda: sm.predict(demand, sm.AR(100), steps=48, backtest=0).table["forecast"],
        "statsmodels",
        lambda: AutoReg(demand[0], 100).fit().forecast(48),
        lambda ours, theirs: close(ours, theirs, rtol=1e-6),
    )
    for name in ("airline_passengers", "vic_elec"):
        data = sm.read(data_folder() / f"numeric/{name}.csv")
        errors = "; ".join(f"{id}, {method} {mae:.4g}" for id, method, mae in sm.predict(data).backtest[:, :3].rows())
        yield f"`predict` on {name}.csv takes {seconds(lambda: sm.predict(data)):.2f} s. Mean errors: {errors}."  # noqa: B023
