"""Rows from the binary formats: a workbook's sheet, or Parquet."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from helpers.data.own.limits import MOST_COLUMNS, MOST_UNPACKED_BYTES, quoted, shown
from helpers.data.own.sheet import FORMATS, HEAD, Row, Sheet, as_text
from helpers.errors import DataError


@contextmanager
def _explained(message: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # a damaged file can fail in any of several libraries
        raise DataError(f"{message} {FORMATS}") from error


def open_parquet(path: Path) -> Sheet:
    """Its rows are read in batches."""
    try:
        from pyarrow.parquet import ParquetFile, read_schema
    except ImportError:
        raise DataError(
            f"{shown(path)} is Parquet, which needs the extra fewlabels[parquet]. "
            "Run `pip install pyarrow`, or save it as CSV."
        ) from None
    damaged = f"{shown(path)} is no whole Parquet file."

    def rows() -> Iterator[tuple[Any, ...]]:
        with _explained(damaged), ParquetFile(path) as file:
            for batch in file.iter_batches(HEAD):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with _explained(damaged):
        return Sheet(shown(path), enumerate(rows(), start=1), "row", read_schema(path).names)


def open_workbook(path: Path, wanted: str | int | None) -> Sheet:
    """The sheet that is wanted or, of those that are not hidden, the one with the most rows."""
    notes = []
    with _visible_sheets(path) as sheets:
        if wanted is not None:
            numbered = {str(number): title for number, title in enumerate(sheets, start=1)}
            titles = numbered | {title.casefold(): title for title in sheets}
            chosen = (numbered if isinstance(wanted, int) else titles).get(str(wanted).casefold())
            if chosen is None:
                raise DataError(
                    f"{shown(path)} has no visible sheet {wanted!r}. "
                    f"Give --sheet one of {quoted(list(sheets))}, or its number from 1."
                )
        elif len(sheets) == 1:
            (chosen,) = sheets
        else:
            sizes = {title: sum(1 for _ in _filled_rows(sheets[title])) for title in sheets}
            chosen = max(sizes, key=lambda title: sizes[title])
            if others := [title for title in sizes if sizes[title] and title != chosen]:
                notes.append(
                    f"Only the sheet {chosen!r} was read, which has the most rows, and not "
                    f"{quoted(others)}. Choose another with --sheet."
                )

    def rows() -> Iterator[Row]:
        with _visible_sheets(path) as sheets:
            yield from _filled_rows(sheets[chosen])

    return Sheet(shown(path), rows(), "row", notes=notes)


@contextmanager
def _visible_sheets(path: Path) -> Iterator[dict[str, Any]]:
    import openpyxl  # a quarter of a second, which other formats need not wait for

    name = shown(path)
    with _explained(f"{name} is a zip archive, but no whole workbook."), path.open("rb") as file:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
            limit = f"{MOST_UNPACKED_BYTES / 1e6:.0f} MB"
            raise DataError(f"{name} unpacks to more than the limit of {limit}. Use a sample.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        yield {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _filled_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size that is wrong
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    while True:
        with warnings.catch_warnings(action="ignore"):  # about menus and colours in cells
            batch = list(islice(rows, HEAD))
        if not batch:
            return
        for number, values in batch:
            cells = [
                value.replace("_x000D_", "") if isinstance(value, str) else value
                for value in values[: MOST_COLUMNS + 1]
            ]
            if any(map(as_text, cells)):
                yield number, cells
