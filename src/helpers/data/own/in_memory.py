"""Rows from what a Python program holds: a DataFrame, or texts in any kind of sequence."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Any

from helpers.data.examples import SCORES, Examples
from helpers.data.own.records import from_records
from helpers.data.own.sheet import Sheet, as_text, plain
from helpers.errors import require


def open_objects(source: Any, labels: Any, labelled: bool) -> Sheet:
    """Rows are numbered by their position, whatever the index is."""
    if isinstance(source, Examples):
        require(labels is None, "Examples bring their own labels, so give no others.")
        require(
            not labelled or source.classes != SCORES,
            "These examples have scores, not classes. Sort the scores into classes, and give the "
            "texts and those labels as two lists.",
        )
        source, labels = source.texts, source.labels if labelled else None
    if hasattr(source, "to_pandas"):  # the tables of Hugging Face, Arrow and Polars
        source = source.to_pandas()
    if hasattr(source, "columns"):
        rows = enumerate(source.itertuples(index=False, name=None))
        sheet = Sheet("The DataFrame", rows, "position", list(map(as_text, source.columns)))
    else:
        sheet = _from_texts(source)
    if labels is None:
        return sheet
    header = sheet.header or []
    require(
        not {"label", "labels"} & set(map(str.casefold, header)),
        f"{sheet.name} brings its own labels. To name their column, use label=.",
    )
    require(not isinstance(labels, str), "labels is a list. To name a column, use label=.")
    require(
        _is_listlike(labels) and not isinstance(labels, Set) and not isinstance(source, Set),
        "Give the texts and the labels as two lists, arrays or Series, in the same order.",
    )
    _require_same_order(source, labels)
    texts, labels = list(sheet.rows), list(labels.values if hasattr(labels, "columns") else labels)
    require(
        len(labels) == len(texts), f"There are {len(texts):,} texts but {len(labels):,} labels."
    )
    both = ((n, [*cells, label]) for (n, cells), label in zip(texts, labels, strict=True))
    return Sheet(sheet.name, both, sheet.unit, [*header, "label"])


def _is_listlike(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, Mapping | bytes)


def _from_texts(source: Any) -> Sheet:
    kind = type(source).__name__
    require(_is_listlike(source), f"Give a path, a DataFrame or a list of texts, not {kind}.")
    items = list(map(plain, source))
    if items and isinstance(items[0], dict):
        return from_records("The list", lambda: enumerate(items), "position")
    texts = [item if isinstance(item, tuple | list) else [item] for item in items]
    widths = set(map(len, texts))
    require(widths in (set(), {1}, {2}), "The texts must all be single, or all be pairs.")
    header = ["text 1", "text 2"] if widths == {2} else ["text"]
    return Sheet("The list", enumerate(texts), "position", header)


def _require_same_order(texts: Any, labels: Any) -> None:
    """pandas would match two Series by index and scikit-learn by position, so either is a guess."""
    if hasattr(texts, "iloc") and hasattr(labels, "iloc") and not texts.index.equals(labels.index):
        require(
            Counter(texts.index) != Counter(labels.index),
            "The texts and the labels have the same index in different orders. To match them by "
            "index, pass labels.loc[texts.index]; to match them by position, pass list(labels).",
        )
