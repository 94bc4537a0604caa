"""Small random event logs and options, for the oracles to check."""

import polars as pl

import seqmine as sm

TAXONOMY = {"a": ["X"], "b": ["X"], "c": ["Y"], "X": ["Z"]}


def random_log(random, sequences=5, longest=5, items="abcd"):
    """The data, and the same for an oracle: symbols or itemsets, with or without times, which may tie."""
    itemsets, timed = random.random() < 0.5, random.random() < 0.6
    items, logs = items[: random.randint(2, len(items))], []
    for _ in range(random.randint(1, sequences)):
        time, log = random.randint(0, 3), []
        for _ in range(random.randint(1, longest - itemsets)):
            log.append((time, random.sample(items, random.randint(1, 2) if itemsets else 1)))
            time += random.randint(itemsets, 3) if timed else 1
        logs += [log] * random.choice([1, 1, 2])
    if not timed:
        return sm.read([[step if itemsets else step[0] for _, step in log] for log in logs]), logs
    rows = [(f"s{row:02}", time, item) for row, log in enumerate(logs) for time, step in log for item in step]
    table = pl.DataFrame(rows, schema=["id", "time", "item"], orient="row")
    ties = "together" if itemsets else "order"
    return sm.read(table, id="id", time="time", item="item", layout="long", kind=None, ties=ties), logs


def some(random, chance=0.3, **choices):
    return {name: random.choice(values) for name, values in choices.items() if random.random() < chance}


def random_limits(random, *without):
    limits = some(random, min_gap=[0, 1, 2], max_gap=[2, 3, 5], max_span=[2, 3, 6], window=[0, 1, 2, 9])
    if "window" not in limits and random.random() < 0.15:
        limits["contiguous"] = True
    return {name: value for name, value in limits.items() if name not in without}


def random_wishes(random, names):
    names = random.sample(sorted(names), len(names))
    wishes = some(random, 0.2, excludes=[names[:1]]) if len(names) > 1 else {}
    picks = [random.sample(names[len(wishes) :], 1) for _ in range(2)] + [names[len(wishes) :][:2]]
    return wishes | some(random, 0.2, contains=picks, starts_with=picks, ends_with=picks)


def as_tuples(pattern):
    return tuple(tuple(sorted(step)) for step in pattern)


def counts_in(result):
    found = {as_tuples(pattern): count for pattern, count in result.table.select("pattern", "count").rows()}
    assert len(found) == len(result.table)
    return found
