from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

from seqmine.errors import InputError
from seqmine.io.reading import read

TIED = "id,time,item\nx,2,c\ny,1,a\nx,1,b\nx,1,a\n"
D1, D2 = "2020-01-01", "2020-01-02"


def lines(text):
    return text.replace("|", "\n") + "\n"


@pytest.mark.parametrize(
    "header",
    [
        "case:concept:name,time:timestamp,concept:name",
        "Case ID,Complete Timestamp,Activity",
        "user_id,ts,page",
        "Member_number,Date,itemDescription",
        "customer,date,product",
        "who,when,what",
        "",
    ],
)
def test_roles_from_names_and_content(read_written, by_id, header):
    data = read_written(lines(f"{header}|2,{D2},b|1,{D1},c|2,{D1},a|1,{D2},a"))
    assert (data.ids, by_id(data)) == (("2", "1"), {"2": ["a", "b"], "1": ["c", "a"]})
    assert data.times.values.tolist() == [date(2020, 1, 1), date(2020, 1, 2)] * 2


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (TIED, {}, {"x": [["a", "b"], ["c"]], "y": [["a"]]}),
        (TIED, {"ties": "order"}, {"x": ["b", "a", "c"], "y": ["a"]}),
        (TIED, {"kind": "symbols"}, {"x": ["b", "a", "c"], "y": ["a"]}),
        ("case,activity|1,b|2,a|1,a", {}, {"1": ["b", "a"], "2": ["a"]}),
        ("case,activity|1,b|1,a", {"kind": "itemsets"}, {"1": [["b"], ["a"]]}),
        ("id,case_id,event|1,1,b|2,1,a|3,2,a", {}, {"1": ["b", "a"], "2": ["a"]}),
        ("time,state|2,off|1,on", {}, {"t": ["on", "off"]}),
        ("id,time,event|1,5,a|2,3,b", {}, {"t": ["b", "a"]}),
        ("id,time,event|x,5,a|y,3,b", {}, {"x": ["a"], "y": ["b"]}),
        ("id,itemset,item|x,0,b|x,0,a|x,1,c", {}, {"x": [["a", "b"], ["c"]]}),
        ("id,item|x,a| x ,a |y,b", {}, {"x": ["a", "a"], "y": ["b"]}),
        ("id,item|\u00e9,a b|e\u0301,a\u00a0b", {}, {"\u00e9": ["a b", "a b"]}),
        ("case,time,event|1,10:00,a|1,10:05,b|2,09:00,c", {}, {"1": ["a", "b"], "2": ["c"]}),
        ("id,born,day,state|p,1980-01-01,4,well|p,1980-01-01,1,ill", {}, {"p": ["ill", "well"]}),
        ("id,t,code|x,1,1.10|x,2,1.1", {"kind": "symbols"}, {"x": ["1.10", "1.1"]}),
        ("id,t,x|1,3,5|2,2,6|1,1,NA", {}, {"1": [None, 5], "2": [6]}),
        ("id,t,x,activity|a,1,5,run|a,2,6,run|b,1,7,sit", {}, {"a": [5, 6], "b": [7]}),
        ("id,t,x,y|a,1,5,1|a,2,6,2", {}, {"a": [[5, 1], [6, 2]]}),
        ("id,t,x,y,how|a,1,5,1,u|a,2,6,2,v", {"columns": "y"}, {"a": [1, 2]}),
        ("t,k,x|1,1.10,5|1,1.1,6|2,1.10,7|2,1.1,8", {"id": "k"}, {"1.1": [6, 8], "1.10": [5, 7]}),
        ("t,k,x|1,1,5|1,2,6|2,1,7|2,2,8", {}, {"1": [5, 7], "2": [6, 8]}),
        ("t,shop,x|1,a,5|2,a,6|2,b,7|3,b,8", {}, {"a": [5, 6], "b": [7, 8]}),
        (f"date,product,sales|{D1},a,1|{D2},a,2|{D1},b,3", {}, {"a": [1, 2], "b": [3]}),
        ("a,b,t,x|1,1,1,5|1,2,1,6|1,1,2,7", {"id": "a,b"}, {"1,1": [5, 7], "1,2": [6]}),
        ("time,activity|1,5|2,7|3,5", {}, {"activity": [5, 7, 5]}),
    ],
)
def test_sequences(read_written, by_id, text, options, expected):
    assert by_id(read_written(lines(text), **options)) == expected


def test_ids_and_items_are_text(read_written, by_id):
    words = ["007", "7", "1.10", "NA", "T"]
    data = read_written("id,item\n" + "".join(f"{id},{item}\n" for id in words for item in words))
    assert by_id(data) == dict.fromkeys(words, words)


def test_guarded_formulas_lose_one_apostrophe(read_written, by_id):
    data = read_written(lines("id,item,'=x,label|'=1,'@a,1,'-u|'=1,''+b,1,'-u|'=1,'tis,1,'-u"))
    assert by_id(data) == {"=1": ["@a", "'+b", "'tis"]}
    assert data.attributes.rows(named=True) == [{"label": "-u", "=x": 1}]


def test_a_column_that_varies_late_is_not_an_attribute():
    rows = np.arange(12_000)
    data = read(pl.DataFrame({"id": rows // 100, "item": rows % 3, "fact": rows // 200, "late": rows // 11_950}))
    assert data.attributes.to_dict(as_series=False) == {"fact": [row // 2 for row in range(120)]}


def test_every_column_is_accounted_for(read_written):
    data = read_written(lines("id,class,age,by,event|a,01,,u,x|a,01,30,v,y|b,2,,u,x"))
    assert data.attributes.to_dict(as_series=False) == {"label": ["01", "2"], "age": [30, None]}
    assert "; ".join(data.source.account) == (
        'a row per event; ids from "id"; items from "event"; labels from "class"; attributes from "age"; left out "by"'
    )


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("timestamp", "1700000000", datetime(2023, 11, 14, 22, 13, 20)),
        ("time", "1700000000123", datetime(2023, 11, 14, 22, 13, 20, 123_000)),
        ("time", "2020-01-01T03:00:00+02:00", datetime(2020, 1, 1, 1)),
        ("time (us)", "1700000000", 1_700_000_000),
        ("time", "1700", 1700),
    ],
)
def test_times(read_written, name, cell, expected):
    assert read_written(lines(f"id,{name},item|a,{cell},x|a,{cell},y")).times.values.tolist() == [expected]


@pytest.mark.parametrize("scale", [1, 0.25, 2**58, -(2**60)])
def test_order_is_stable_at_any_range_of_times(scale):
    random = np.random.default_rng(0)
    ids, times = random.integers(20, size=500).tolist(), (random.integers(-7, 8, 500) * scale).tolist()
    data = read(pl.DataFrame({"id": ids, "t": times, "x": range(500)}))
    assert data.values[:, 0].tolist() == sorted(range(500), key=lambda row: (ids.index(ids[row]), times[row]))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,t,item|a,1,x||,2,y|a,3,z", {}, 'line 4, column "id": the id is missing'),
        ("id,t,item|a,1,x|a,2, ", {}, 'line 3, column "item": the item is missing'),
        ("id,t,item|a,2,x|a,,y", {}, 'line 3, column "t": the time is missing'),
        ("id,t,x|a,3,1|a,2,2|a,1,oops", {"columns": "x"}, 'line 4, column "x": "oops"'),
        ("id,time,item|a,23:58,x|b,01:00,x|a,23:59,x|a,00:01,x", {}, "line 5.*next day"),
        ("user_id,visit_id,event|1,1,a|1,1,b|1,2,a|2,3,a", {}, 'id="user_id,visit_id"'),
        ("id,t,how,x|a,1,u,1|a,2,v,2", {}, '"how", "x".*item=.*columns='),
        ("id,a,b|x,1,2|y,1,3|x,4,5", {}, 'line 4.*comes again.*layout="long"'),
        ("month,x|Jan,1|Feb,2|Jan,3|Feb,4", {}, 'layout="columns"'),
        (f"date,hour,x|{D1},1,5|{D1},2,6|{D2},1,5|{D2},2,7", {}, "repeat a time.*id="),
        ("t,store,item,x|" + "|".join(f"{n // 4},{n // 2 % 2},{n % 2},{n}" for n in range(8)), {}, 'id="store,item"'),
        ("id,g,item|a,1,x|a,2,y", {"label": "g"}, "changes within a sequence"),
        (TIED, {"kind": "symbols", "ties": "together"}, "does not apply"),
        (TIED, {"layout": "columns", "item": "item"}, "does not apply"),
        (TIED, {"sheet": "a"}, "not a workbook"),
    ],
)
def test_refusals(read_written, text, options, message):
    with pytest.raises(InputError, match=message):
        read_written(lines(text), **options)


@pytest.mark.parametrize(
    ("name", "count", "rows"),
    [("sepsis", 1050, 15_214), ("groceries", 3898, 38_765), ("approxmap_example", 10, None)],
)
def test_public_logs(real_data, name, count, rows):
    path = real_data / f"events/{name}.csv"
    data = read(path)
    assert (len(data), data.kind) == (count, "itemsets")
    assert len(data.untied().values) == (rows or len(path.read_text().split()) - 1)
    assert ("NA" in data.ids) == (name == "sepsis")


def test_public_grid(real_data):
    data = read(real_data / "numeric/nasa_atmos_grid.csv")
    assert (len(data), data.common_length, data.width, data.ids[0]) == (576, 72, 7, "36.2,-113.8")
    assert (data.attributes.row(0), data[0][0, 0]) == ((36.2, -113.8), 272.7)
