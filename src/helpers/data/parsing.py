"""From a public file to examples, with a check that none was lost on the way."""

from collections.abc import Iterable, Sequence

from helpers.data.download import RemoteFile, fetch
from helpers.data.examples import SCORES, Examples, Text
from helpers.errors import DataError


def lines_of(file: RemoteFile, encoding: str) -> list[str]:
    """Blank ones too. `splitlines` would also break at the control characters in some sentences."""
    return fetch(file).read_bytes().decode(encoding).removesuffix("\n").split("\n")


def tab_separated(file: RemoteFile) -> list[list[str]]:
    """The rows of a file that has no quoting.

    A CSV reader would take MRPC's bare quotation marks for quoting, and silently join rows.
    """
    lines = lines_of(file, "utf-8-sig")
    return [line.removesuffix("\r").split("\t") for line in lines if line.strip()]


def counted(name: str, rows: Iterable[tuple[Text, int]], expected: tuple[int, ...]) -> Examples:
    """The rows as examples, provided that each class has its published size."""
    rows = list(rows)
    texts = tuple(tuple(sentence.strip() for sentence in text) for text, _ in rows)
    examples = Examples(texts, tuple(label for _, label in rows), len(expected))
    if examples.class_counts() != expected:
        raise _miscounted(name, f"{expected} examples per class", examples.class_counts())
    return examples


def scored(name: str, rows: Sequence[list[str]], expected: int) -> Examples:
    """Rows of (sentence, sentence, score) as examples, provided that none is missing."""
    if len(rows) != expected:
        raise _miscounted(name, f"{expected} pairs", len(rows))
    texts = tuple((first.strip(), second.strip()) for first, second, _ in rows)
    return Examples(texts, tuple(float(score) for _, _, score in rows), SCORES)


def _miscounted(name: str, expected: str, found: object) -> DataError:
    return DataError(
        f"{name} should have {expected}, but {found} were read. "
        "The file's checksum is right, so please report this as a bug."
    )
