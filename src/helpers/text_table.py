"""A table as plain text, for a terminal or a file."""

import io
from collections.abc import Iterable, Sequence

UNLIMITED_WIDTH = 1_000_000  # a long line is the terminal's to wrap, so that no figure is cut


def text_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Left-aligned columns, two spaces apart. A cell appears as it is, and is never markup."""
    from rich.console import Console  # only what prints a table waits for rich
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(Text(str(heading)))
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    printed = io.StringIO()
    console = Console(
        file=printed, width=UNLIMITED_WIDTH, force_terminal=False, force_jupyter=False
    )
    console.print(table)
    return "\n".join(line.rstrip() for line in printed.getvalue().splitlines())
