import re
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

import seqmine as sm


def event(name, time=None, more=""):
    stamp = f'<date key="time:timestamp" value="2024-01-01T{time}"/>' if time else ""
    return f'<event><string key="concept:name" value="{name}"/>{stamp}{more}</event>\n'


def trace(name, *parts):
    return f'<trace><string key="concept:name" value="{name}"/>\n{"".join(parts)}</trace>\n'


def log(*parts):
    return f'<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">\n{"".join(parts)}</log>\n'


TIED = log(trace("007", event("c", "09:00:00Z"), event("b", "10:00:00.000+02:00"), event("a", "08:00:00+00:00")))


@pytest.mark.parametrize(
    "content",
    [
        TIED,
        "\n" + TIED,
        TIED.replace("<log", "<!-- a > b -->\n<log"),
        re.sub(r"<(/?)(?=\w)", r"<\1x:", TIED).replace("xmlns", "xmlns:x"),
        TIED.replace('"1.0"', '"1.0" encoding="UTF-16"').encode("utf-16"),
    ],
)
@pytest.mark.parametrize("name", ["t.xes", "t.xml"])
def test_instants_are_sorted_and_tied_across_zones(read_written, by_id, content, name):
    data = read_written(content, name)
    assert by_id(data) == {"007": [["a", "b"], ["c"]]}
    assert data.times.column().to_list() == [datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (8, 9)]
    assert data.untied()[0] == ["b", "a", "c"]
    assert "events sorted by time" in data.source.account


def test_options(read_written):
    assert read_written(TIED, "t.xes", ties="order")[0] == ["b", "a", "c"]
    content = log(trace("t", '<int key="ward" value="07"/>', event("a", more='<string key="by" value="Ann"/>')))
    data = read_written(content, "t.xes", item="by", label="ward")
    assert (data[0], data.attributes.rows(named=True)) == (["Ann"], [{"label": "07"}])


def test_only_an_elements_own_attributes_count(read_written, by_id):
    wrong = '<string key="concept:name" value="wrong"/>'
    nested = f'<string key="k" value="v">{wrong}</string><list key="l"><values>{wrong}</values></list>'
    foreign = '<o:string xmlns:o="urn:other" key="concept:name" value="wrong"/>'
    own = trace("t", nested, event("a &amp; b", more=nested + foreign))
    data = read_written(log(f'<global scope="event">{wrong}</global>', wrong, event("loose"), own), "t.xes")
    assert by_id(data) == {"t": ["a & b"]}
    assert data.attributes.rows(named=True) == [{"k": "v"}]
    assert data.times is None
    assert "left out 1 event outside any trace" in data.source.account


def test_attributes_keep_their_types(read_written):
    fields = {"int": "3", "float": "0.5", "boolean": "true", "date": "2024-01-01T00:00:00Z", "string": "007"}
    typed = "".join(f'<{tag} key="{tag}" value="{value}"/>' for tag, value in fields.items())
    data = read_written(log("<trace/>", trace("t", typed, '<int key="odd" value="many"/>')), "t.xes")
    assert data.ids == ("0", "t")
    assert data.attributes.rows() == [(None,) * 6, (3, 0.5, True, datetime(2024, 1, 1, tzinfo=UTC), "007", "many")]


def test_every_transition_is_kept(read_written):
    events = [event("a", more=f'<string key="lifecycle:transition" value="{t}"/>') for t in ("start", "COMPLETE")]
    data = read_written(log(trace("t", *events)), "t.xes")
    assert data[0] == ["a", "a"]
    assert data.source.account[1] == 'kept the events of every lifecycle transition: "complete", "start"'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (log(), "holds no sequences"),
        ("", "line 1: the XML is damaged"),
        (TIED[:-20], "line 6: the XML is damaged"),
        ("\n\n<html/>", 'line 3: the document is a "html"'),
        ('<!DOCTYPE log [<!ENTITY e "x">]>\n<log>&e;</log>', "line 1: a DOCTYPE"),
        (log(trace("t", event("&e;"))), r"line 4: the XML is damaged \(undefined entity"),
        (log(trace("t", event("a"), "<event/>")), 'line 5: the event has no "concept:name"'),
        (log(trace("t", event("a", "09:00:00Z"), event("b"))), "line 5: the event has no time:timestamp"),
        (log(trace("t", event("a", "09:00:00Z"), event("b", "25:00:00Z"))), "line 5: .* is not a date"),
    ],
)
def test_refusals(read_written, content, message):
    with pytest.raises(sm.InputError, match=message):
        read_written(content, "t.xes")


def test_a_public_file_matches_a_plain_parser(real_data, by_id):
    def value(element, key="concept:name"):
        return element.find(f"*[@key='{key}']").get("value")

    path = real_data / "events" / "roadtraffic100traces.xes"
    root, data = ElementTree.parse(path).getroot(), sm.read(path).untied()
    assert len(data) == 100
    assert by_id(data) == {value(case): list(map(value, case.findall("event"))) for case in root.findall("trace")}
    stamps = [datetime.fromisoformat(value(element, "time:timestamp")) for element in root.iter("event")]
    assert data.times.column().to_list() == stamps


def test_the_account_names_the_attributes_left_out(read_written):
    data = read_written(log(trace("1", event("a", more='<string key="org:resource" value="desk"/>'))), "t.xes")
    assert 'left out the events\' "org:resource"' in data.source.account
