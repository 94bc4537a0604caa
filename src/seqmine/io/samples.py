"""Built-in data: the real tables that Plotly ships, and generated ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seqmine.data.building import from_numbers
from seqmine.data.sequences import Sequences, Source
from seqmine.data.times import Times
from seqmine.errors import InputError, quote, suggestion
from seqmine.io.objects import read_object


def sample(name: str) -> Sequences:
    """Built-in data to try things on. Wherever a file is expected, "sample:NAME" gives the same.

    >>> sample("stocks").ids
    ('GOOG', 'AAPL', 'AMZN', 'FB', 'NFLX', 'MSFT')

    Args:
        name: "gapminder" or "stocks", which are real; "walks", "pulse", "motion", "dna", "baskets", "tickets" or
            "alarms", which are generated.
    """
    if not isinstance(name, str) or name not in SAMPLES:
        raise InputError(f"There is no sample called {quote(name)}. {suggestion(str(name), SAMPLES)}")
    about, make = SAMPLES[name]
    return replace(make(), source=Source(f"sample:{name}", (about,)))


def _plotly_table(name: str) -> Any:
    import plotly.data

    return getattr(plotly.data, name)(return_type="polars")


def _gapminder() -> Sequences:
    table = _plotly_table("gapminder").sort("country", "year")
    years = table["year"].unique().sort().to_numpy()
    countries = table.gather_every(len(years))
    return from_numbers(
        table["lifeExp"].to_numpy(),
        np.arange(len(countries) + 1) * len(years),
        names=countries["country"],
        times=Times(years, shared=True),
        attributes=countries.select(label="continent"),
    )


def _stocks() -> Sequences:
    table = _plotly_table("stocks")
    days = np.array(table["date"].to_list(), "datetime64[D]")
    return replace(_read({column.name: column for column in table.drop("date")}), times=Times(days, shared=True))


def _walks() -> Sequences:
    return _read(np.random.default_rng(0).standard_normal((2000, 128)).cumsum(axis=1))


def _pulse() -> Sequences:
    random = np.random.default_rng(0)
    phase = np.linspace(0, 1, 80, endpoint=False)

    def wave(centre: float, width: float, height: float) -> Any:
        return height * np.exp(-(((phase - centre) / width) ** 2))

    usual = wave(0.15, 0.04, 0.15) + wave(0.35, 0.015, 1) - wave(0.39, 0.02, 0.25) + wave(0.7, 0.07, 0.3)
    odd = wave(0.3, 0.06, 0.8) - wave(0.55, 0.1, 0.6)
    beats = [
        np.append((odd if number % 70 == 12 else usual) * random.normal(1, 0.08), np.zeros(random.integers(5, 25)))
        for number in range(600)
    ]
    signal = np.concatenate(beats)
    signal += 0.3 * np.sin(np.arange(len(signal)) / 300) + random.normal(0, 0.02, len(signal))
    times = np.datetime64("2024-01-01T08:00", "us") + np.arange(len(signal)) * np.timedelta64(10, "ms")
    return replace(_read({"pulse": signal}), times=Times(times, shared=True))


def _motion() -> Sequences:
    import polars as pl

    random = np.random.default_rng(0)
    gaits = {"walk": (3, 1.0), "run": (6, 2.0), "sway": (1, 0.5)}
    labels = list(gaits) * 20
    time = np.linspace(0, 2 * np.pi, 100)[:, None]
    series = [
        size * np.sin(pace * random.normal(1, 0.03) * time + np.arange(3)) + random.normal(0, 0.2, (100, 3))
        for pace, size in map(gaits.__getitem__, labels)
    ]
    return replace(_read(series), channels=("x", "y", "z"), attributes=pl.DataFrame({"label": labels}))


def _dna() -> Sequences:
    random = np.random.default_rng(0)
    bases = list("ACGT")

    def mutated(base: str) -> str:
        return str(
            random.choice([base, "", base + random.choice(bases), random.choice(bases)], p=[0.9, 0.015, 0.015, 0.07])
        )

    ancestors = random.choice(bases, (5, 120))
    return _read({f"{'abcde'[f]}{n}": "".join(map(mutated, ancestors[f])) for f in range(5) for n in range(1, 9)})


def _baskets() -> Sequences:
    random = np.random.default_rng(0)
    habits = [
        [["tent"], ["stove", "gas"], ["gas"], ["boots"]],
        [["flour", "yeast"], ["tin"], ["flour"], ["jam", "butter"]],
        [["camera"], ["card", "bag"], ["lens"]],
    ]
    extras = ["milk", "bread", "tea", "soap", "apples", "rice"]

    def visit(items: list[str]) -> list[str]:
        return [*items, *random.choice(extras, random.integers(0, 3))]

    return _read(
        [[visit(items) for items in habits[n % 3] if random.random() < 0.85] or [["milk"]] for n in range(300)]
    )


def _tickets() -> Sequences:
    import polars as pl

    random = np.random.default_rng(0)
    rows, plans = [], []
    for number in range(500):
        plans.append(plan := "premium" if random.random() < 0.4 else "basic")
        # Each step comes with its usual wait, in hours.
        steps = [("Opened", 0.0), ("Triaged", 0.5)]
        steps += [("Asked", 2), ("Answered", 20)] * random.choice(3, p=[0.45, 0.4, 0.15])
        hard = random.random() < 0.35
        if hard and random.random() < (0.85 if plan == "premium" else 0.25):
            steps += [("Called", 1)]
        steps += [("Escalated", 5), ("Patched", 50)] * hard + [("Solved", 4)]
        steps += [("Reopened", 30), ("Solved", 10)] * (random.random() < (0.1 if hard else 0.2))
        steps += [("Closed", 48)] * (random.random() < 0.9)
        hours = number * 4 + np.cumsum([wait * random.lognormal(0, 0.5) for _, wait in steps])
        rows += [(f"T{number + 1}", step, hour) for (step, _), hour in zip(steps, hours, strict=True)]
    return replace(_log(rows), attributes=pl.DataFrame({"plan": plans}))


def _alarms() -> Sequences:
    random = np.random.default_rng(0)
    chains = [(["Fan slow", "Hot", "Shutdown"], 150), (["Link down", "Timeout"], 250)]
    chains += [([name], 120) for name in ("Door open", "Low disk", "Login", "Hot", "Timeout")]
    rows = []
    for names, count in chains:
        for hour in random.uniform(0, 24 * 30, count):
            for name in names[: random.geometric(0.2)]:
                rows.append(("plant", name, hour))
                hour += random.uniform(0.01, 0.07)
    return _log(sorted(rows, key=lambda row: row[2]))


def _log(rows: list[tuple[str, str, float]]) -> Sequences:
    """From the id, item and hour of each event, in order."""
    events: dict[str, list[str]] = {}
    for id, item, _ in rows:
        events.setdefault(id, []).append(item)
    seconds = np.array([round(hour * 3600) for *_, hour in rows]).astype("timedelta64[s]")
    return replace(_read(events), times=Times(np.datetime64("2024-03-04T08:00", "us") + seconds))


def _read(value: Any) -> Sequences:
    return read_object(value, None, Source())


SAMPLES: dict[str, tuple[str, Callable[[], Sequences]]] = {
    "gapminder": ("life expectancy by country, 1952 to 2007, from the Gapminder Foundation through Plotly", _gapminder),
    "stocks": ("weekly closing prices of six shares in 2018 and 2019, relative to the first, from Plotly", _stocks),
    "walks": ("generated random walks", _walks),
    "pulse": ("a generated heartbeat-like signal, with nine odd beats", _pulse),
    "motion": ("generated three-axis movements of three labelled types", _motion),
    "dna": ("generated DNA, in five families of mutated copies", _dna),
    "baskets": ("generated shopping visits that follow three habits", _baskets),
    "tickets": ("a generated log of support tickets, on a basic or a premium plan", _tickets),
    "alarms": ("a generated month of alarms from one plant, some of which set off others", _alarms),
}
