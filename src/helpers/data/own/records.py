"""Rows from JSON, in the shapes that pandas and the usual labelling tools write."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from helpers.data.own.limits import MOST_BYTES, MOST_COLUMNS, quoted, require_small, shown
from helpers.data.own.lines import lines_of
from helpers.data.own.sheet import Row, Sheet
from helpers.errors import DataError

Records = Callable[[], Iterable[tuple[int, Any]]]  # each call starts again from the first


def open_json(path: Path, encoding: str) -> Sheet:
    """JSON Lines, which is read a line at a time, or one JSON document, which is read whole."""
    name = shown(path)

    def lines() -> Iterator[tuple[int, str]]:
        return ((n, line) for n, line in lines_of(path, encoding, MOST_BYTES) if line.strip())

    head = [line for _, line in islice(lines(), 2)]
    if not head or (len(head) == 2 and _is_whole(head[0])):
        return from_records(name, lambda: ((n, _parsed(name, x, n)) for n, x in lines()), "line")
    require_small(path)
    document = _parsed(name, path.read_text(encoding).removeprefix("\ufeff"), 1)
    only_record = isinstance(document, dict) and str in map(type, document.values())
    if only_record and path.suffix.lower() != ".json":
        return from_records(name, lambda: [(1, document)], "line")
    records = _records_in(name, document)
    return from_records(name, lambda: enumerate(records, start=1), "record")


def _is_whole(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parsed(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise DataError(
            f"{name}, line {line}, is not valid JSON. Give an array of objects, or one whole "
            'object on each line, as in {"text": "Good.", "label": "yes"}.'
        ) from None


def _records_in(name: str, document: Any) -> list[Any]:
    """An array, an object around an array, or any `orient` of pandas' `to_json`."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    tables = [key for key, value in document.items() if _is_array_of(value, dict | list)]
    if _is_array_of(document.get("columns"), str | int) and "data" in tables:
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if _is_array_of(values, dict):
        # Either level may be the rows. They are the one that is numbered, or else the longer.
        inner = list(dict.fromkeys(key for value in values for key in value))
        if _likeness_to_rows(list(document)) > _likeness_to_rows(inner):
            return values
        return [{column: cells.get(row) for column, cells in document.items()} for row in inner]
    columns = _is_array_of(values, list) and any(_is_array_of(value, str) for value in values)
    if columns and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(tables) == 1 and "text" not in document:
        return list(document[tables[0]])
    if _is_array_of(values, list):
        raise DataError(
            f"{name} holds several arrays, {quoted(list(document))}. Save one array of objects."
        )
    return values if all(map(str.isdigit, document)) else [document]


def _is_array_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def _likeness_to_rows(keys: list[str]) -> tuple[bool, int]:
    return all(map(str.isdigit, keys)), len(keys)


def from_records(name: str, records: Records, unit: str) -> Sheet:
    """Objects, arrays or bare texts. A first pass finds every key, however late it appears."""
    keys: dict[str, None] = {}
    has_texts = False
    with suppress(DataError):  # a broken line is reported when the second pass comes to it
        for _, record in records():
            if isinstance(record, dict) and len(keys) <= MOST_COLUMNS:
                keys |= dict.fromkeys(_fields(record))
            has_texts = has_texts or isinstance(record, str)
    header = list(keys) or (["text"] if has_texts else None)

    def rows() -> Iterator[Row]:
        for number, record in records():
            cells = record if isinstance(record, list) else [record]
            if isinstance(record, dict):
                yield number, list(map(_fields(record).get, keys))
            elif keys or dict in map(type, cells) or (has_texts and len(cells) > 1):
                raise DataError(f"{name}, {unit} {number}: each {unit} must be exactly one object.")
            else:
                yield number, cells

    return Sheet(name, rows(), unit, header)


def _fields(record: dict[Any, Any]) -> dict[str, Any]:
    """One level of nesting is undone, so that {"meta": {"topic": 1}} has a field "meta.topic"."""
    if isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list):
        record = record["data"] | {"label": _choices(record["annotations"])}
    fields: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and "choices" not in value:  # those are a row's several labels
            fields |= {f"{key}.{inner}": cell for inner, cell in value.items()}
        else:
            fields[str(key)] = value
    return fields


def _choices(annotations: list[Any]) -> list[Any]:
    """The labels of a task from Label Studio. Any other kind of annotation is left as it is."""
    try:
        results = [result for each in annotations for result in each["result"]]
        return list(dict.fromkeys(label for r in results for label in r["value"]["choices"]))
    except (KeyError, TypeError):
        return annotations
