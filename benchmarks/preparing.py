"""The steps of `convert`, beside the same steps in pandas."""

import numpy as np
import pandas as pd

import seqmine as sm
from benchmarks.harness import Row, job


@job
def readings():
    random = np.random.default_rng(11)
    values = random.standard_normal(5_000_000).cumsum()
    values[random.random(len(values)) < 0.05] = np.nan
    series = pd.Series(values, pd.date_range("2015-01-01", periods=len(values), freq="min"), name="load")
    data = sm.read(series)

    def same(ours, theirs):
        np.testing.assert_allclose(ours.values[:, 0], theirs)

    work = "5 million readings"
    yield Row(
        f"`resample` {work} to hours",
        lambda: sm.resample(data, "1h"),
        "pandas",
        lambda: series.resample("h").mean(),
        same,
    )
    yield Row(
        f"`interpolate` {work}",
        lambda: sm.interpolate(data),
        "pandas",
        lambda: series.interpolate("time", limit_area="inside"),
        same,
    )
    yield Row(
        f"`cut` {work} into days",
        lambda: sm.cut(data, "day"),
        "pandas",
        lambda: [day.to_numpy() for _, day in series.groupby(pd.Grouper(freq="D"))],
        lambda ours, theirs: same(ours, np.concatenate(theirs)),
    )

    def nearly_same(ours, theirs):
        assert (ours.values == theirs.fillna(4)).mean() > 0.9999

    yield Row(
        f"`symbolize` {work}",
        lambda: sm.symbolize(data),
        "pandas `qcut`",
        lambda: pd.qcut(series, 4, labels=False),
        nearly_same,
    )
