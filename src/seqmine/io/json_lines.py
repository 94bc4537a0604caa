"""Tables in JSON: an object on each line, or an array of objects."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, printable, quote
from seqmine.io.frames import FAILURES, table_of
from seqmine.io.layouts import read_table
from seqmine.io.options import ReadOptions


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name, array = printable(path.name), bool(re.match(rb"\s*\[", content))
    options.refuse("header", "sheet", because=f"{name} is JSON")
    if not re.search(rb"\S", content):
        raise InputError(f"{name} is empty. Check the export that made it.")

    def locate(row: int) -> str:
        return f"object {row + 1}" if array else f"line {_lines(content)[row][0]}"

    try:
        frame = (pl.read_json if array else pl.read_ndjson)(content, infer_schema_length=None)
    except FAILURES:
        # Polars does not say where a fault is, so the slow parser finds it.
        sorts: dict[str, type] = {}
        for at, row in enumerate(_rows(name, content, array)):
            if fault := _fault(row, sorts):
                raise InputError(f"{name}, {locate(at)}: {fault}") from None
        raise InputError(f"{name} is not a table in JSON. Give every list values of one type.") from None
    return read_table(table_of(frame, options, path, locate), options)


def _lines(content: bytes) -> list[tuple[int, bytes]]:
    return [(number, line) for number, line in enumerate(content.split(b"\n"), 1) if line.strip()]


def _rows(name: str, content: bytes, array: bool) -> list[Any]:
    rows = []
    for number, text in [(1, content)] if array else _lines(content):
        try:
            rows.append(json.loads(text, parse_constant=_Constant))
        except (ValueError, RecursionError) as error:
            line, reason = number + getattr(error, "lineno", 1) - 1, getattr(error, "msg", "nested too deeply")
            raise InputError(
                f"{name}, line {line} is not valid JSON ({reason.lower()}). "
                "Write an object on each line, or one array of objects."
            ) from None
    return rows[0] if array else rows


class _Constant(str):
    """NaN or an infinity, which Python writes although JSON has neither."""


def _fault(row: Any, sorts: dict[str, type]) -> str | None:
    """What keeps a value from being a row, given the sorts of value that each field has had so far."""
    if not isinstance(row, dict):
        return 'this is not an object. Write each row like {"id": "a", "item": "x"}.'
    for field, value in row.items():
        if isinstance(value, _Constant):
            return f"{value} is not valid JSON. Write null for a gap."
        sort = type(value) if isinstance(value, list | dict | bool) else str
        if value is not None and sorts.setdefault(field, sort) is not sort:
            return f"{quote(field)} holds another type of value than before. Keep each field to one type."
    return None
