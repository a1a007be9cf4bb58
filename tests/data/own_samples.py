"""Small tables, and ways to save them, for the tests of the reader."""

import json
from itertools import product

import pytest

from helpers.data.own import read_labelled, read_texts
from helpers.errors import FewLabelsError

THINGS = ["lamp", "mug", "scarf", "kettle", "desk", "jacket"]
OPINIONS = {
    "broke on the second day": "neg",
    "was worth the money": "pos",
    "came late and scratched": "neg",
    "is sturdy and neat": "pos",
}
ROWS = [(f"The {thing} {said}.", OPINIONS[said]) for thing, said in product(THINGS, OPINIONS)]
TEXTS, LABELS = map(list, zip(*ROWS, strict=True))


def written(folder, content, name="table.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def as_csv(rows, header="text,label"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def as_json_lines(records):
    return "\n".join(map(json.dumps, records))


def rows_of(data):
    pairs = zip(data.examples.texts, data.examples.labels, strict=True)
    return [(text, data.classes[k]) for (text,), k in pairs]


def texts_of(source, *arguments, **options):
    """The columns' names, the texts and the warnings."""
    sheet, names, rows = read_texts(source, *arguments, **options)
    texts = [text for _, (text,) in rows]
    return names, texts, sheet.notes


def refusal(source, *arguments, **options):
    with pytest.raises(FewLabelsError) as caught:
        read_labelled(source, *arguments, **options)
    assert str(caught.value).isprintable()
    return str(caught.value)
