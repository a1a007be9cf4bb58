"""From the cells of a label column to classes, with one class for each row."""

import ast
import json
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from helpers.data.own.columns import JSON_CELL, fold
from helpers.data.own.limits import MOST_CLASSES, quoted, where
from helpers.data.own.sheet import Sheet, as_text, plain
from helpers.errors import DataError

Label = bool | int | float | str

SEPARATORS = ("#", "|", ";", ",", "/", "+", "&", "\n", " and ", " ")  # between a row's labels
PLACEHOLDERS = {
    "-1", "-9", "-99", "-100", "-999", "-9999", "999", "9999", "?", "??", "???", "-", "--", "—",
    "–", ".", "_", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null", "nil", "\\n",
    "missing", "blank", "empty", "unknown", "unk", "undefined", "unlabeled", "unlabelled",
    "no label", "not labeled", "not labelled", "unassigned", "unannotated", "unclassified",
    "unrated", "tbd", "tbc", "todo", "to do", "pending", "skip", "skipped", "ignore",
}  # fmt: skip
ONE_LABEL = (
    "A model learns one label a row: keep the main one, or make a column of yes and no for each "
    "label and name one with --label."
)


def single_labels(sheet: Sheet, column: str, cells: dict[int, Any]) -> dict[int, Any]:
    """By row number, the label of each row that has exactly one. The other rows are noted."""
    found = {number: _labels_in(cell) for number, cell in cells.items()}
    place = f"{sheet.name}: the column {column!r}"
    for number, labels in found.items():
        if any(isinstance(x, dict | list | tuple) or JSON_CELL.fullmatch(str(x)) for x in labels):
            raise DataError(
                f"{place} holds JSON, not plain labels ({sheet.unit} {number}: "
                f"{quoted([as_text(cells[number])])}). Export one label for each whole text, or "
                "name another column with --label."
            )
    spelt = {number: as_text(labels[0]) for number, labels in found.items() if len(labels) == 1}
    combined = _combinations(set(spelt.values()))
    if len(combined) == 1:  # a lone "positive/negative" may well be a class
        rows = [number for number in spelt if spelt[number] in combined]
        sheet.note(f"Kept as one class, though {quoted([*combined])} may be several labels", rows)
        combined = set()
    several = [n for n, labels in found.items() if len(labels) > 1 or spelt.get(n) in combined]
    if len(several) > 0.1 * sum(map(bool, found.values())):
        raise DataError(
            f"{place} has several labels in {where(several, sheet.unit)}, such as "
            f"{quoted([as_text(cells[several[0]])])}. {ONE_LABEL}"
        )
    sheet.note("Left out, with no label", [n for n, labels in found.items() if not labels])
    sheet.note("Left out, with several labels", several, ONE_LABEL)
    return {number: found[number][0] for number in spelt if spelt[number] not in combined}


def _labels_in(cell: Any) -> list[Any]:
    """None, one or several."""
    value = _unpacked(cell) if isinstance(cell, str) else plain(cell)
    if isinstance(value, dict) and list(value) == ["choices"]:  # as Label Studio writes several
        value = value["choices"]
    labels = value if isinstance(value, list | tuple | set) else [value]
    return [plain(label) for label in labels if as_text(label)]


@lru_cache(maxsize=MOST_CLASSES)
def _unpacked(cell: str) -> Any:
    """A list that was written into a cell, as in "['neg']". Any other cell is left as it is."""
    if not cell.lstrip().startswith(("[", '{"choices"')):
        return cell
    # NumPy writes no commas, and Python would read ['a' 'b'] as ['ab'].
    with_commas = re.sub(r"""(?<=['"\d])\s+(?=['"\d])""", ", ", cell.strip())
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd backslashes
            return ast.literal_eval(with_commas)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return cell


def _combinations(labels: set[str]) -> set[str]:
    """Those that join several. "a#b" does if "a" and "b" are labels too, or if "b#a" is one."""
    alone = set(map(fold, labels))
    words = [label for label in labels if not re.fullmatch(r"-?\d+,[05]0?", label)]  # 2,5 is 2.5
    for separator in SEPARATORS:
        split = {x: tuple(filter(None, map(fold, x.split(separator)))) for x in words}
        parts = {label: found for label, found in split.items() if len(set(found)) > 1}
        orders = Counter(map(frozenset, set(parts.values())))
        reordered = separator != " " and any(count > 1 for count in orders.values())
        of_labels = {label for label in parts if alone.issuperset(parts[label])}
        if reordered or of_labels:
            # A space also stands inside a label, so it alone proves nothing.
            return (
                set(parts) if (reordered or len(of_labels) > 1) and separator != " " else of_labels
            )
    return set()


@dataclass(frozen=True)
class Classes:
    """Row i is in class `numbers[i]`. Class k is called `names[k]`, and was given as `given[k]`."""

    names: tuple[str, ...]
    given: tuple[Label, ...]
    numbers: tuple[int, ...]


def classes_of(sheet: Sheet, column: str, labels: Sequence[Any]) -> Classes:
    """Spellings of one label are one class, which takes the commonest as its name."""
    spelt = list(map(as_text, labels))
    spellings: dict[str, list[str]] = defaultdict(list)
    for label, _ in Counter(spelt).most_common():
        spellings[_key(label)].append(label)
    _require_classes(f"{sheet.name}: the column {column!r}", len(spellings), spelt)
    groups = [spellings[key] for key in sorted(spellings, key=_order)]
    merged = [quoted(group) for group in groups if len(group) > 1]
    sheet.notes += [f"Read as one class: {group}." for group in merged[:10]]
    if len(merged) > 10:
        sheet.notes.append(f"{len(merged) - 10} more classes have several spellings.")

    class_of = {label: k for k, group in enumerate(groups) for label in group}
    numbers = tuple(class_of[label] for label in spelt)
    names = tuple(_whole(group[0]) for group in groups)
    values: list[Counter[Label]] = [Counter() for _ in names]
    for k, label in zip(numbers, labels, strict=True):
        values[k][label if sheet.typed and isinstance(label, Label) else names[k]] += 1
    # Through JSON, a subclass such as IntEnum becomes the plain value that it equals.
    given = json.loads(json.dumps([counts.most_common(1)[0][0] for counts in values]))
    return Classes(names, tuple(given), numbers)


def _whole(label: str) -> str:
    """Spreadsheets write 1 as 1.0 or as 1,0."""
    return re.sub(r"^\+?(-?\d+)(\.0+|,00?)?$", r"\1", " ".join(label.split()))


def _key(label: str) -> str:
    """What is left without case, spacing, the width of letters and a full stop after a word."""
    return re.sub(r"(?<=\w)\.$", "", fold(_whole(unicodedata.normalize("NFKC", label))))


def _order(name: str) -> tuple[int, str]:
    """Words in the alphabet's order, and then whole numbers by size."""
    return (len(name), name) if name.isdigit() else (0, name)


def _require_classes(place: str, count: int, labels: Sequence[str]) -> None:
    if count == 1:
        raise DataError(f"{place} has one class only, {quoted(labels[:1])}. It takes two to learn.")
    if count == len(labels) > 2:
        raise DataError(
            f"{place} is different in every row, like an id or a score. Name classes with --label."
        )
    if count > MOST_CLASSES:
        raise DataError(
            f"{place} has {count:,} classes, and the limit is {MOST_CLASSES:,}. "
            "Merge some, or name another column with --label."
        )


def placeholders(classes: Sequence[str]) -> list[str]:
    """The classes that may stand for "not labelled"."""
    if set(classes) == {"-1", "1"}:
        return []
    scale = {"+": "-", "++": "--", "-2": "-1", "998": "999"}  # the one makes the other a real class
    real = {scale[name] for name in classes if name in scale}
    spaced = {name: fold(name.strip("_").replace("_", " ")) or name for name in classes}
    return [name for name in classes if spaced[name] in PLACEHOLDERS - real]
