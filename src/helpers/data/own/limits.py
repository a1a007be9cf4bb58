"""How much may be read, and how a message points to the rows that it is about."""

from collections.abc import Sequence
from pathlib import Path

from helpers.errors import DataError

MOST_BYTES = 200_000_000
MOST_UNPACKED_BYTES = 500_000_000  # of a workbook, which is a zip archive
MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
MOST_CLASSES = 1_000
MOST_CHARACTERS = 1_000_000  # in one row
MAX_TOKENS = 256  # an encoder reads no further into a text
LISTED = 8


def where(lines: Sequence[int], unit: str = "line") -> str:
    """As in "3 rows (lines 4, 9, 17)"."""
    if len(lines) == 1:
        return f"1 row ({unit} {lines[0]})"
    return f"{len(lines):,} rows ({unit}s {', '.join(map(str, lines[:LISTED]))}{_more(lines)})"


def quoted(values: Sequence[str]) -> str:
    """A few of the user's values, short, on one line, and with control characters spelt out."""
    short = [repr(value if len(value) <= 40 else value[:39] + "…") for value in values[:LISTED]]
    return ", ".join(short) + _more(values)


def _more(items: Sequence[object]) -> str:
    return f" and {len(items) - LISTED:,} more" if len(items) > LISTED else ""


def shown(path: Path) -> str:
    """A file's name, which is quoted only if a terminal would act on some character of it."""
    return str(path) if str(path).isprintable() else repr(str(path))


def require_small(path: Path) -> None:
    """Refuse a file that is too large to be held in memory whole."""
    if (size := path.stat().st_size) > MOST_BYTES:
        raise DataError(
            f"{shown(path)} has {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:.0f}. "
            "Use a sample of its rows."
        )
