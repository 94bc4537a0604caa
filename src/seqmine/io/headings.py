"""What a column's name says about it."""

import re
from collections.abc import Iterable

from seqmine.io.table import key

_UNIT = r"(?: ?[(\[].*[)\]]|[ _](?:s|sec|seconds|ms|us|ns|min|h|utc))?"

TIME = re.compile(rf"t|(?i:time|time[ _]?stamp|date|date[ _]?time|year|yr){_UNIT}", re.ASCII)
"""Names of times."""

MAYBE_TIME = re.compile(
    rf"(?:t|month|week|day|hour|minute|second|period|step|time[ _]?step|epoch|elapsed(?: time)?|sample){_UNIT}", re.I
)
"""Names of times that could also name a measurement, as T does a temperature."""

CALENDAR = ("year", "month", "day", "hour", "minute", "second")
"""Names of the parts of a time that is spread over several columns."""

INDEX = re.compile(r"|row[. _]?(?:names?|number|no)?|unnamed: 0|index|#", re.I)
"""Names that programs give to the column that numbers or names the rows."""

ID = re.compile(r"(?i:(?:.*[ _.:])?id|name|case(?::.*)?)|.*[a-z]I[Dd]")
"""Names of ids."""

OWNER = re.compile(
    r"series|sequence|symbol|ticker|sensor|device|station|site|city|country|region|store|product|item|user|customer"
    r"|patient|subject|gene|variable|metric",
    re.I,
)
"""Names of the things that a reading belongs to."""

LABEL = re.compile(r"label|class", re.I)
"""Names of class labels."""


def is_key(name: str, claimed: Iterable[str]) -> bool:
    """Whether a column may hold ids, labels or dates, whose digits must be kept as they are written."""
    named = key(name) in (*CALENDAR, *(key(str(other)) for other in claimed))
    return named or any(pattern.fullmatch(name) for pattern in (TIME, INDEX, ID, OWNER, LABEL))
