"""A sheet's rows of data, reduced to the columns that matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from helpers.data.examples import Text
from helpers.data.own.columns import Column, columns_of, find_header, find_label, find_text, named
from helpers.data.own.delimited import Row
from helpers.data.own.formats import Sheet
from helpers.data.own.limits import MOST_COLUMNS, where
from helpers.errors import DataError, require

SAMPLE = 3000  # the rows from which a column's kind is judged


@dataclass(frozen=True)
class Layout:
    """Where the data starts, and which columns hold what."""

    header: list[str]
    first: int
    width: int | None
    text: list[list[Column]]  # for each side of a pair, the columns that are joined
    label: Column | None

    @property
    def text_names(self) -> list[str]:
        """As in ["title+body"]."""
        return ["+".join(column.name for column in side) for side in self.text]

    def read(self, sheet: Sheet, rows: Iterable[Row]) -> Iterator[tuple[int, Text, str]]:
        """(number, text, label) for each row of data. Whatever is left out goes into the notes."""
        headers, garbled = [], []
        for number, cells in rows:
            if self.width and any(cells[self.width :]):
                raise DataError(
                    f"{sheet.name}, line {number}, has {len(cells)} cells where the others have "
                    f"{self.width}. Put a text that holds the separator in quotation marks."
                )
            if cells == self.header and not sheet.header:
                headers.append(number)
                continue
            text = tuple(
                " ".join(filter(None, (_cell(cells, c) for c in side))) for side in self.text
            )
            if any("\ufffd" in part or "\0" in part for part in text):
                garbled.append(number)
            yield number, text, _cell(cells, self.label)
        if headers:
            sheet.notes.append(f"Left out, as a repeated header: {where(headers, sheet.unit)}.")
        if garbled:
            sheet.notes.append(f"Kept, with unreadable characters: {where(garbled, sheet.unit)}.")


def _cell(cells: list[str], column: Column | None) -> str:
    return cells[column.index] if column and column.index < len(cells) else ""


def find_layout(
    sheet: Sheet,
    rows: list[Row],
    text: Sequence[str],
    label: str | None,
    labelled: bool,
    usual: Sequence[str] = (),
) -> Layout:
    """Columns that the user has not named are those called `usual`, or else are looked for."""
    require(len(text) <= 2, f"A text is one column or a pair, but {len(text)} were named.")
    if not rows:
        raise DataError(f"{sheet.name} is empty.")
    if max(len(cells) for _, cells in rows) > MOST_COLUMNS:
        raise DataError(f"{sheet.name} has more than the limit of {MOST_COLUMNS:,} columns.")
    # From the whole file, which may be sorted by its labels.
    sample = [cells for _, cells in rows[:50] + rows[50 :: 1 + len(rows) // SAMPLE]]
    header, first, width = sheet.header or [], 0, sheet.width
    if not header:
        given = [name for name in (*text, *usual, label) if name and not name.isdigit()]
        found, first = find_header(sample, given)
        if above := [number for number, _ in rows[: first if found is None else found]]:
            sheet.notes.append(f"Left out, as a title above the table: {where(above, sheet.unit)}.")
        header = [] if found is None else sample[found]
    if first == len(rows):
        raise DataError(f"{sheet.name} has a header or a title, but no rows below it.")
    data, names = [cells for cells in sample[first:] if cells != header or sheet.header], header
    if header and width:
        unnamed_ids = width == len(header) + 1 and all(cells[0].isdigit() for cells in data)
        names = ["id"] * unnamed_ids + header  # as R writes its row numbers
        width = len(names)
    columns = columns_of(data, names)
    if not text and usual and all(u in names or set(u.split("+")) <= set(names) for u in usual):
        text = usual
    try:
        chosen = [
            [named(columns, part) for part in ([name] if name in names else name.split("+"))]
            for name in text
        ]
        labels = _label(columns, [c for side in chosen for c in side], label) if labelled else None
        chosen = chosen or [
            [c] for c in find_text([c for c in columns if c is not labels], bool(header))
        ]
    except DataError as error:
        raise DataError(f"{sheet.name}: {error}") from None
    return Layout(header, first, width, chosen, labels)


def _label(columns: list[Column], text: list[Column], name: str | None) -> Column:
    if len(columns) == 1:
        raise DataError(
            "there is one column, so no labels. Separate them from the texts by a tab, comma or "
            "semicolon, and put a text that holds the separator in quotation marks."
        )
    found = named(columns, name) if name else find_label([c for c in columns if c not in text])
    if found in text:
        raise DataError(f"{found.name!r} cannot be both the text and the label.")
    return found
