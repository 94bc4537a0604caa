import seqmine as sm


def test_numbers():
    result = sm.info({"a": [1, None, 5], "b": [None], "c": [-2, 4]})
    assert result.table.rows() == [("a", 3, 1, 1, 3, 5), ("b", 1, 1, None, None, None), ("c", 2, 0, -2, 1, 4)]
    assert result.summary == "the data: 3 sequences of 1 to 3 numbers with 2 values missing."
    assert (result.stats["elements"], result.stats["missing"]) == (6, 2)


def test_times_and_attributes():
    first = sm.info("sample:gapminder").table.select("id", "start_time", "last_time", "label").row(0)
    assert first == ("Afghanistan", 1952, 2007, "Asia")


def test_previews():
    assert sm.info(["AC" * 40, ""]).table["preview"].to_list() == ["AC" * 30 + "…", ""]
    assert sm.info([[["b", "a"], ["c"]]]).table["preview"].to_list() == ["a + b -> c"]
