"""What a column's name says about it."""

import re
from collections.abc import Iterable

from seqmine.io.table import key

_UNIT = r"(?: ?[(\[].*[)\]]|[ _](?:s|sec|seconds|ms|us|ns|min|h|utc))?"

TIME = re.compile(
    rf"t|(?i:time|(?:time:|(?:event|complete|unix)[ _]?)?time[ _]?stamp|(?:event|unix)[ _]?time|date|date[ _]?time"
    rf"|year|yr){_UNIT}",
    re.ASCII,
)
"""Names of times."""

STAMP = re.compile(r".*(?:stamp|unix|date|event).*", re.I)
"""Among the names of times, those that could not also name a duration or a part of a date."""

MAYBE_TIME = re.compile(
    rf"(?:t|month|week|day|hour|minute|second|period|step|time[ _]?step|epoch|elapsed(?: time)?|sample){_UNIT}", re.I
)
"""Names of times that could also name a measurement, as T does a temperature."""

ORDER = re.compile(
    r"(?:quarter|month|week|day|hour|minute|second|period|step|time[ _]?step|epoch|elapsed(?: time)?|position|itemset"
    rf"|wave|frame|eid|ts){_UNIT}",
    re.I,
)
"""Names of what puts the rows of a sequence in order, where a table has those of several."""

CALENDAR = ("year", "month", "day", "hour", "minute", "second")
"""Names of the parts of a time that is spread over several columns."""

INDEX = re.compile(r"|row[. _]?(?:names?|number|no)?|unnamed: 0|index|__index_level_0__|#", re.I)
"""Names that programs give to the column that numbers or names the rows."""

CASE = re.compile(r"id|sid|case|case:concept:name|(?:case|trace|seq|sequence|series|unique)[ _.:]?id", re.I)
"""Names that mean the id of a sequence and nothing else."""

_OWNERS = (
    r"series|sequence|symbol|ticker|sensor|device|station|site|city|country|region|store|product|item|user|customer"
    r"|client|member|person|participant|student|session|patient|subject|gene|variable|metric|visitor|ip"
)
_IDENTIFIED = (
    rf"{_OWNERS}|account|order|transaction|invoice|ticket|visit|machine|player|employee|event|activity|task|page|movie"
    r"|song|article"
)

ID = re.compile(rf"(?i:{CASE.pattern}|.*[ _.:]id|(?:{_IDENTIFIED})id|name)|.*[a-z]I[Dd]")
"""Names of ids. Only a known word can run into its "id", since humid and paid end that way too."""

KEY = re.compile(r".+[ _.](?:number|num|no|nr|key)", re.I)
"""Names of ids that could also name a count."""

OWNER = re.compile(_OWNERS, re.I)
"""Names of the things that a reading belongs to."""

ITEM = re.compile(r"concept:name|items?|(?:activity|event|action)(?:[ _.]?(?:name|type))?|events|activities", re.I)
"""Names of what happened in an event."""

THING = re.compile(
    r"(?:item|product|page|activity|task|movie|song|article)[ _.]?(?:id|name|code|description)?|stock[ _]?code|url",
    re.I,
)
"""Names of what an event may be about, where no column says what happened."""

NUMBERED = re.compile(r"(?:value|item)_\d+")
"""Names that seqmine gives to the positions along a row."""

LABEL = re.compile(r"label|class", re.I)
"""Names of class labels."""


def is_key(name: str, claimed: Iterable[str]) -> bool:
    """Whether a column may hold ids, items, labels or dates, whose digits must be kept as they are written."""
    named = key(name) in (*CALENDAR, *(key(str(other)) for other in claimed))
    return named or any(pattern.fullmatch(name) for pattern in (TIME, INDEX, ID, KEY, OWNER, ITEM, THING, LABEL))
