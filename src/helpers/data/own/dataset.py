"""Labelled examples from a user's table, with an account of every row that is not ordinary."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Any

from helpers.data.examples import Examples, Text, same_text
from helpers.data.own.columns import fold
from helpers.data.own.formats import HEAD, Sheet, open_sheet
from helpers.data.own.limits import MAX_TOKENS, MOST_CLASSES, MOST_ROWS, quoted, where
from helpers.data.own.table import find_layout
from helpers.errors import DataError

TINY_CLASS = 5  # with fewer rows, some folds of a comparison cannot test the class
HEADROOM = 30  # rows beyond the limit, for a title and a header
TOO_LONG = "Kept, but an encoder reads only the first"

Names = str | int | Sequence[str | int] | None


@dataclass(frozen=True, repr=False)
class Dataset:
    """How a user's data was read. Label k of `examples` is `classes[k]`."""

    name: str
    examples: Examples
    classes: tuple[str, ...]
    lines: tuple[int, ...]  # where each example stands, counted in `unit`s
    unit: str
    text_columns: tuple[str, ...]
    label_column: str
    warnings: tuple[str, ...]
    given_labels: tuple[bool | int | float | str, ...]  # each class's label, as it was given

    def summary(self) -> dict[str, Any]:
        """What `fewlabels inspect --json` prints."""
        first = self.examples.texts[0]
        return {
            "rows": len(self.examples),
            "text_columns": list(self.text_columns),
            "label_column": self.label_column,
            "labels": dict(zip(self.classes, self.examples.class_counts(), strict=True)),
            "first_text": first[0] if len(first) == 1 else list(first),
            "warnings": list(self.warnings),
        }

    def __repr__(self) -> str:
        counts = sorted(self.summary()["labels"].items(), key=lambda item: -item[1])
        labels = ", ".join(f"{quoted([name])} {count:,}" for name, count in counts[:20])
        lines = [
            f"Rows:        {len(self.examples):,}",
            f"Text:        {quoted(self.text_columns)}",
            f"Label:       {quoted([self.label_column])}",
            f"Classes:     {labels}" + f" and {len(counts) - 20} more" * (len(counts) > 20),
            f"First text:  {', '.join(repr(part[:200]) for part in self.examples.texts[0])}",
        ]
        return "\n".join(lines + [f"Warning:     {warning}" for warning in self.warnings])


def _listed(names: Names) -> list[str]:
    return [str(names)] if isinstance(names, str | int) else [str(name) for name in names or ()]


def read_texts(
    source: Any,
    text: Names = None,
    usual: Sequence[str] = (),
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> tuple[Sheet, list[str], Iterator[tuple[int, Text]]]:
    """The sheet, its text columns' names, and (number, text) for each row, read as it is needed."""
    return _texts(open_sheet(source, None, False, sheet, encoding), text, usual)


def _texts(
    sheet: Sheet, text: Names, usual: Sequence[str]
) -> tuple[Sheet, list[str], Iterator[tuple[int, Text]]]:
    head = list(islice(sheet.rows, HEAD))
    layout = find_layout(sheet, head, _listed(text), None, labelled=False, usual=usual)
    rows = layout.read(sheet, chain(head[layout.first :], sheet.rows))
    return sheet, layout.text_names, ((number, text) for number, text, _ in rows)


def read_labelled(
    source: Any,
    labels: Sequence[Any] | None = None,
    *,
    text: Names = None,
    label: str | int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a file, a DataFrame, or a list of texts with a list of their `labels`.

    `text` and `label` name columns, or number them from 1. By default they are looked for.
    """
    if isinstance(source, Dataset):
        return source
    return _labelled(open_sheet(source, labels, True, sheet, encoding), text, label)


def _labelled(sheet: Sheet, text: Names, label: str | int | None) -> Dataset:
    rows = list(islice(sheet.rows, MOST_ROWS + HEADROOM))
    too_many = DataError(
        f"{sheet.name} has more than the limit of {MOST_ROWS:,} rows. Use a sample."
    )
    if len(rows) == MOST_ROWS + HEADROOM:
        raise too_many
    label_name = next(iter(_listed(label)), None)
    layout = find_layout(sheet, rows, _listed(text), label_name, labelled=True)
    if len(rows) - layout.first > MOST_ROWS:
        raise too_many
    read = list(layout.read(sheet, rows[layout.first :]))

    def note(message: str, lines: Sequence[int]) -> None:
        if lines:
            sheet.notes.append(f"{message}: {where(lines, sheet.unit)}.")

    note("Left out, with no label", [n for n, text, label in read if not label])
    note("Left out, with no text", [n for n, text, label in read if label and not any(text)])
    column = layout.label.name if layout.label else ""
    if not (kept := [(n, text, label) for n, text, label in read if label and any(text)]):
        raise DataError(f"{sheet.name}: no row has both a text and a label in {column!r}.")
    lines, texts, spelt = zip(*kept, strict=True)
    classes, numbers = _classes(sheet, column, spelt)

    for message, rows_meant in _oddities(texts, numbers, classes).items():
        note(message, list(compress(lines, rows_meant)))

    names = tuple(layout.text_names)
    spelling = dict(zip(numbers, spelt, strict=True))
    given = tuple(sheet.given.get(spelling[k], name) for k, name in enumerate(classes))
    examples = Examples(texts, numbers, len(classes))
    return Dataset(
        sheet.name, examples, classes, lines, sheet.unit, names, column, (*sheet.notes,), given
    )


def _oddities(
    texts: Sequence[Text], labels: Sequence[int], classes: Sequence[str]
) -> dict[str, list[bool]]:
    """Each warning about rows that are kept, and for each row whether it applies."""
    sizes, labels_of = Counter(labels), defaultdict(set)
    keys = list(map(same_text, texts))
    for key, label in zip(keys, labels, strict=True):
        labels_of[key].add(label)
    tiny = quoted([name for k, name in enumerate(classes) if sizes[k] < TINY_CLASS])
    in_tiny_class = [sizes[label] < TINY_CLASS for label in labels]
    return {
        "Kept, with half of a pair empty": [not all(text) for text in texts],
        "Kept, though the same text has different labels": [len(labels_of[k]) > 1 for k in keys],
        f"Kept, in classes too small to score well ({tiny})": in_tiny_class,
        f"{TOO_LONG} {MAX_TOKENS} tokens": list(map(_surely_too_long, texts)),
    }


def _surely_too_long(text: Text) -> bool:
    """Every word and mark is at least one token. Only a tokeniser can find the other long texts."""
    joined = " ".join(text)
    return len(joined) > MAX_TOKENS and len(re.findall(r"\w+|\S", joined)) + 2 > MAX_TOKENS


def _whole(label: str) -> str:
    """Spreadsheets write 1 as 1.0 or as 1,0."""
    return re.sub(r"^\+?(-?\d+)(\.0+|,00?)?$", r"\1", " ".join(label.split()))


def _classes(
    sheet: Sheet, column: str, labels: Sequence[str]
) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Each class's commonest spelling, in order, and the class of each label."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for label, _ in Counter(labels).most_common():
        spellings[fold(unicodedata.normalize("NFC", _whole(label)))].append(label)
    place = f"{sheet.name}: the column {column!r}"
    if len(spellings) == 1:
        raise DataError(f"{place} has one class only, {quoted(labels[:1])}. It takes two to learn.")
    if len(spellings) == len(labels) > 2:
        raise DataError(
            f"{place} is different in every row, like an id or a score. Name classes with --label."
        )
    if len(spellings) > MOST_CLASSES:
        raise DataError(
            f"{place} has {len(spellings):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Merge some, or name another column with --label."
        )
    groups = [spellings[key] for key in sorted(spellings, key=lambda k: (len(k) * k.isdigit(), k))]
    merged = [quoted(group) for group in groups if len(group) > 1]
    sheet.notes += [f"Read as one class: {group}." for group in merged[:10]]
    if len(merged) > 10:
        sheet.notes.append(f"{len(merged) - 10} more classes have several spellings.")
    class_of = {label: k for k, group in enumerate(groups) for label in group}
    return tuple(_whole(group[0]) for group in groups), tuple(map(class_of.__getitem__, labels))
