"""Cut lines into cells, whether their quotation marks are CSV's or the text's own.

The standard reader takes any cell that opens with a quotation mark for a quoted one, and reads on
to the next such mark, silently swallowing the rows between. Here a cell counts as quoted only if
it also closes properly, and if what it spans does not look like whole rows.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from helpers.data.own.limits import MOST_CHARACTERS

Line = tuple[int, str]

DELIMITERS = "\t;,|"  # of two that fit equally well, the first is less likely to be the text's own
NO_DELIMITER = "\0"
OPENING = re.compile(' *"')
INSIDE = re.compile('(?:[^"]++|"")*+')  # up to the first mark that is not doubled


class _Lines:
    """Lines that can be read in search of a closing mark, and then put back."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.unread = iter(lines)
        self.ahead: deque[Line] = deque()

    def read(self) -> Line | None:
        return self.ahead.popleft() if self.ahead else next(self.unread, None)

    def put_back(self, lines: Sequence[Line]) -> None:
        self.ahead.extendleft(reversed(lines))


@dataclass
class Dialect:
    """How a file's lines are cut. `marks` counts the quotation marks met, as quoting or bare."""

    delimiter: str
    width: int = 1  # the usual number of cells
    fit: float = 0.0  # the share of rows that have that many
    quoting: bool = True
    recurring: frozenset[str] = frozenset()  # cells that occur again and again, such as labels
    marks: Counter[str] = field(default_factory=Counter)

    def rows(self, lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
        """For each row, the line on which it starts, and its cells."""
        source = _Lines(lines)
        while first := source.read():
            number, line = first
            has_quotes = self.quoting and '"' in line
            yield number, self._cells(line, source) if has_quotes else line.split(self.delimiter)

    def _cells(self, line: str, source: _Lines) -> list[str]:
        """The row that begins with `line`. A quoted cell can carry it on to further lines."""
        cells, start = [], 0
        while start <= len(line):
            if quoted := self._quoted_cell(line, start, source):
                cell, line, end = quoted
                self.marks["quoting"] += 1
            else:
                end = self._end_of_cell(line, start)
                cell = line[start:end]
                if '"' in cell:
                    self.marks["bare"] += 1
            cells.append(cell)
            start = end + 1
        return cells

    def _quoted_cell(self, line: str, start: int, source: _Lines) -> tuple[str, str, int] | None:
        """If the cell at `start` is quoted: its content, all the lines so far, and its end."""
        if not (opening := OPENING.match(line, start)):
            return None
        spanned = _until_closed(line, opening.end(), source)
        joined = "\n".join([line, *(text for _, text in spanned)])
        close = _next_mark(joined, opening.end())
        end, content = self._end_of_cell(joined, close), joined[opening.end() : close]
        closes = close < len(joined) and not joined[close + 1 : end].strip(" ")
        if closes and not (spanned and self._are_rows(joined, content)):
            return content.replace('""', '"'), joined, end
        source.put_back(spanned)
        return None

    def _end_of_cell(self, line: str, start: int) -> int:
        found = line.find(self.delimiter, start)
        return len(line) if found < 0 else found

    def _are_rows(self, joined: str, content: str) -> bool:
        """Whether each line is a whole row, with a label inside the would-be quotation."""
        whole = all(n.count(self.delimiter) == self.width - 1 for n in joined.split("\n") if n)
        pieces = content.replace("\n", self.delimiter).split(self.delimiter)
        return whole and self.width > 1 and any(p.strip() in self.recurring for p in pieces)


def _next_mark(line: str, start: int) -> int:
    """Where the first quotation mark that is not doubled stands, or else the line's length."""
    found = INSIDE.match(line, start)
    return found.end() if found else start


def _until_closed(line: str, start: int, source: _Lines) -> list[Line]:
    """The further lines that a quotation spans, if it is open at `start`."""
    spanned, size = [], 0
    while _next_mark(line, start) == len(line) and size < MOST_CHARACTERS:
        if not (following := source.read()):
            break
        spanned.append(following)
        line, start = following[1], 0
        size += 1 + len(line)
    return spanned


def sniff(lines: Sequence[Line], delimiters: str = DELIMITERS, least_fit: float = 0.5) -> Dialect:
    """The dialect that cuts most rows into equally many cells. Failing that, one column."""
    candidates = [_measured(lines, delimiter) for delimiter in delimiters]
    best = max(candidates, key=lambda dialect: dialect.fit)
    return best if best.fit >= least_fit else _measured(lines, NO_DELIMITER)


def _measured(lines: Sequence[Line], delimiter: str) -> Dialect:
    plain = [line.split(delimiter) for _, line in lines if line.strip()]
    width, plain_fit = _usual_width(plain)
    counts = Counter(cell.strip() for row in plain if len(row) == width for cell in row)
    # A line with an unmatched quotation mark may be part of a text, and so shows no label.
    matched = (row for row in plain if len(row) == width and "".join(row).count('"') % 2 == 0)
    recurring = frozenset(c for row in matched for c in map(str.strip, row) if c and counts[c] > 1)
    dialect = Dialect(delimiter, width, recurring=recurring)
    width, fit = _usual_width([row for _, row in dialect.rows(lines) if "".join(row).strip()])
    # A program that quotes never leaves a mark bare. So where bare marks are common, even the
    # pairs around a whole cell are the text's own.
    literal = 0 < dialect.marks["bare"] >= dialect.marks["quoting"] and plain_fit >= fit
    if literal and all(len(row) <= width for row in plain[1:]) and not _quotes_labels(recurring):
        dialect.quoting = False
    return replace(dialect, width=width, fit=fit)


def _quotes_labels(recurring: frozenset[str]) -> bool:
    return bool(recurring) and all(cell.startswith('"') for cell in recurring)


def _usual_width(rows: Sequence[list[str]]) -> tuple[int, float]:
    """The commonest number of cells above one, and its share of the rows below a short title."""
    widths = [len(row) for row in rows]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 1, 0.0
    ((width, count),) = counts.most_common(1)
    title = min(widths.index(width), 3, count - 1)
    return width, count / (len(widths) - title)
