"""Whatever the user has, as numbered rows of text cells."""

import json
import math
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from helpers.data.own.decoding import FORMATS, encoding_of, lines_of
from helpers.data.own.delimited import DELIMITERS, Line, Row, sniff
from helpers.data.own.limits import MOST_BYTES, MOST_COLUMNS, MOST_UNPACKED_BYTES, quoted
from helpers.errors import DataError, require

HEAD = 2000  # the lines from which a file's form is judged


@dataclass
class Sheet:
    """Rows that are read as they are asked for. `notes` grows as that happens."""

    name: str
    rows: Iterator[Row]
    unit: str = "line"  # what a row's number counts
    header: list[str] | None = None  # where the format itself names its columns
    width: int | None = None  # where a row with more cells than this was cut in the wrong place
    notes: list[str] = field(default_factory=list)
    given: dict[str, Any] = field(default_factory=dict)  # the value behind a label's text


def open_sheet(
    source: Any,
    labels: Sequence[Any] | None = None,
    labelled: bool = True,
    sheet_name: str | int | None = None,
    encoding: str | None = None,
) -> Sheet:
    """From a path, a DataFrame, or a list of texts with perhaps a list of their `labels`."""
    if isinstance(source, str | PathLike):
        require(labels is None, "A file brings its own labels. To name their column, use label=.")
        sheet = _open_file(Path(source).expanduser(), labelled, sheet_name, encoding)
    elif hasattr(source, "columns"):
        require(labels is None, "A DataFrame brings its own labels. To name them, use label=.")
        values = source.astype(object).where(source.notna(), None).itertuples(index=False)
        rows = ((number, list(map(as_cell, row))) for number, row in enumerate(values))
        sheet = Sheet("The DataFrame", rows, "position", list(map(as_cell, source.columns)))
        sheet.given = _typed(source.to_numpy(dtype=object).ravel())
    else:
        sheet = _from_lists(source, labels)
        sheet.given = _typed(() if labels is None else labels)
    cleaned = ((n, [cell.strip().strip("\ufeff") for cell in cells]) for n, cells in sheet.rows)
    # An empty line of a file is no row. In a list, it has a place that its answer must keep.
    sheet.rows = (row for row in cleaned if any(row[1]) or sheet.unit == "position")
    return sheet


def _typed(values: Iterable[Any]) -> dict[str, Any]:
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return {as_cell(v).strip(): v for v in plain if isinstance(v, int | float | str)}


def as_cell(value: Any) -> str:
    """A missing value is empty. The words "NA" and "None" are not missing: they are words."""
    missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    if missing or (isinstance(value, float) and math.isnan(value)):
        return ""
    nested = isinstance(value, list | dict)
    text = json.dumps(value, ensure_ascii=False, default=str) if nested else str(value)
    return text.replace("\r\n", "\n").encode(errors="replace").decode()  # no lone surrogates


def _from_lists(source: Any, labels: Sequence[Any] | None) -> Sheet:
    listlike = isinstance(source, Iterable) and not isinstance(source, Mapping | bytes)
    require(listlike, f"Give a path, a DataFrame or a list of texts, not {type(source).__name__}.")
    texts: list[list[Any]] = [
        list(t) if isinstance(t, tuple | list) or getattr(t, "ndim", False) else [t] for t in source
    ]
    widths = set(map(len, texts))
    require(widths in (set(), {1}, {2}), "The texts must all be single, or all be pairs.")
    header = ["text 1", "text 2"] if widths == {2} else ["text"]
    if labels is not None:
        require(not isinstance(labels, str), "labels is a list. To name a column, use label=.")
        same = len(labels) == len(texts)
        require(same, f"There are {len(texts):,} texts but {len(labels):,} labels.")
        header, texts = [*header, "label"], [[*t, y] for t, y in zip(texts, labels, strict=True)]
    rows = ((number, list(map(as_cell, row))) for number, row in enumerate(texts))
    return Sheet("The list", rows, "position", header)


def _open_file(
    path: Path, labelled: bool, sheet_name: str | int | None, encoding: str | None
) -> Sheet:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise DataError(f"{path} is a pipe or a device. Save its contents to a file first.")
        if labelled and (size := path.stat().st_size) > MOST_BYTES:
            raise DataError(
                f"{path} has {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:.0f}. "
                "Use a sample of its rows."
            )
        with path.open("rb") as file:
            if file.read(4) == b"PK\3\4":
                return _open_workbook(path, sheet_name)
        encoding = encoding or encoding_of(path)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from error
    lines = lines_of(path, encoding)
    head = list(islice(lines, HEAD))
    first = next((line.strip() for _, line in head if line.strip()), "")
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or first.startswith('{"'):
        sheet = _from_json(path, head, lines)
    else:
        # Plain sentences are full of commas, so without labels a table has to prove itself.
        plain = not labelled and path.suffix.lower() not in (".csv", ".tsv")
        dialect = sniff(head, "\t" if plain else DELIMITERS, 0.5 if labelled else 0.8)
        dialect.quoting &= not (plain and dialect.width == 1)
        sheet = Sheet(str(path), dialect.rows(chain(head, lines)), width=dialect.width)
    if encoding == "cp1252":
        sheet.notes.append("The file is not UTF-8, so it was read as Windows-1252.")
    return sheet


def _from_json(path: Path, head: list[Line], rest: Iterator[Line]) -> Sheet:
    def parsed(lines: Iterable[Line]) -> Iterator[tuple[int, Any]]:
        for number, line in lines:
            try:
                if line.strip():
                    yield number, json.loads(line, parse_float=str, parse_int=str)
            except (ValueError, RecursionError):
                raise DataError(
                    f"{path}, line {number}, is not valid JSON. JSON Lines has one whole object on "
                    'each line, as in {"text": "Good.", "label": "yes"}.'
                ) from None

    def cells(number: int, record: Any) -> list[str]:
        values = record if isinstance(record, list) else [record]
        if isinstance(record, dict) != bool(keys) or (not keys and dict in map(type, values)):
            raise DataError(f"{path}, line {number}: put exactly one JSON object on each line.")
        return list(map(as_cell, map(record.get, keys) if keys else values))

    first = list(parsed(head))
    keys = list(dict.fromkeys(k for _, record in first if isinstance(record, dict) for k in record))
    rows = ((number, cells(number, record)) for number, record in chain(first, parsed(rest)))
    return Sheet(str(path), rows, header=keys or None)


def _open_workbook(path: Path, wanted: str | int | None) -> Sheet:
    notes: list[str] = []

    def rows() -> Iterator[Row]:
        import openpyxl  # a quarter of a second, which other formats need not wait for

        with path.open("rb") as file:
            if sum(i.file_size for i in zipfile.ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES / 1e6:.0f} MB"
                raise DataError(f"{path} unpacks to more than the limit of {limit}. Use a sample.")
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {sheet.title: _filled_rows(sheet) for sheet in book.worksheets}
            heads = {title: list(islice(found, 20)) for title, found in sheets.items()}
            # The first of the fullest sheets, so that a cover note is not taken for the table.
            chosen = max(heads, key=lambda title: len(heads[title]))
            if wanted is not None:
                titles = {str(n): title for n, title in enumerate(sheets, start=1)}
                chosen = str(wanted) if wanted in sheets else titles.get(str(wanted), "")
                if not chosen:
                    raise DataError(f"{path}: give --sheet one of {quoted(list(sheets))}.")
            elif others := [title for title in heads if heads[title] and title != chosen]:
                notes.append(f"Only the sheet {chosen!r} was read, and not {quoted(others)}.")
            yield from chain(heads[chosen], sheets[chosen])

    def explained() -> Iterator[Row]:
        try:
            yield from rows()
        except DataError:
            raise
        except Exception as error:  # a damaged archive fails in zipfile, zlib, XML or openpyxl
            raise DataError(f"{path} is a zip archive, but no whole workbook. {FORMATS}") from error

    return Sheet(str(path), explained(), "row", notes=notes)


def _filled_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that is wrong
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [as_cell(value).replace("_x000D_", "") for value in values[: MOST_COLUMNS + 1]]
        if any(cells):
            yield number, cells
