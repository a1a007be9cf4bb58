"""Files of vectors: one per word, as GloVe and word2vec write them, or one per example."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from helpers.data.download import RemoteFile, fetch
from helpers.errors import DataError
from helpers.files import user_path

Matrix = NDArray[np.float32]
GLOVE = RemoteFile(
    "glove/glove.6B.zip",
    "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    (
        "https://downloads.cs.stanford.edu/nlp/data/glove.6B.zip",
        "https://nlp.stanford.edu/data/glove.6B.zip",
    ),
    megabytes=862,
)
GLOVE_FILE = "glove.6B.300d.txt"


def read_word_vectors(path: str | Path) -> tuple[list[str], Matrix]:
    """Lines of `word 0.1 -0.2 ...`, with or without word2vec's first line of two counts."""
    with _reading(path), user_path(path).open("rb") as file:
        return _parse_words(_lines(file), str(path))


def download_glove() -> tuple[list[str], Matrix]:
    """GloVe's 400,000 uncased words, in 300 dimensions."""
    with zipfile.ZipFile(fetch(GLOVE)) as archive:
        return _parse_words(_lines(archive.open(GLOVE_FILE)), GLOVE_FILE)


def read_example_vectors(path: str | Path, examples: int) -> Matrix:
    """(examples, d), from a `.npy` file or from a text file with a line of numbers per example."""
    matrix: Matrix
    with _reading(path), user_path(path).open("rb") as file:
        if Path(path).suffix.lower() == ".npy":
            matrix = np.load(file, allow_pickle=False).astype(np.float32)
        else:
            rows = ((number, line.replace(",", " ")) for number, line in _lines(file))
            matrix = _parse_numbers(rows, str(path))
    if matrix.ndim != 2 or not np.isfinite(matrix).all():
        raise DataError(f"{path} must hold a matrix of finite numbers, with a row per example.")
    if len(matrix) != examples:
        raise DataError(f"{path} has {len(matrix)} vectors, but the data has {examples} examples.")
    return matrix


@contextmanager
def _reading(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError) as error:
        raise DataError(f"Cannot read vectors from {path}: {error}") from error


def _lines(file: IO[bytes]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    with io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        for number, line in enumerate(text, start=1):
            if stripped := line.strip(" \t\n"):  # not `strip()`: a word can be a no-break space
                yield number, stripped


def _parse_words(lines: Iterable[tuple[int, str]], name: str) -> tuple[list[str], Matrix]:
    words: list[str] = []
    announced: list[int] = []

    def rows() -> Iterator[tuple[int, str]]:
        for number, line in lines:
            word, _, numbers = line.replace("\t", " ").partition(" ")
            if not (words or announced) and word.isdecimal() and numbers.strip().isdecimal():
                announced.extend((int(word), int(numbers)))
            else:
                words.append(word)
                yield number, numbers

    matrix = _parse_numbers(rows(), name)
    if announced and tuple(announced) != matrix.shape:
        raise DataError(
            f"{name} announces {announced[0]} words of {announced[1]} numbers, but holds "
            f"{len(matrix)} of {matrix.shape[1]}. It may have been cut short."
        )
    return words, matrix


def _parse_numbers(rows: Iterable[tuple[int, str]], name: str) -> Matrix:
    """NumPy counts only the rows that it is given, so the file's line numbers are kept beside."""
    line_numbers: list[int] = []

    def texts() -> Iterator[str]:
        for number, text in rows:
            line_numbers.append(number)
            if not text.strip():
                raise DataError(f"{name}, line {number}: expected a vector of finite numbers.")
            yield text
        if not line_numbers:
            raise DataError(f"{name} holds no vectors.")

    try:
        matrix = np.loadtxt(texts(), np.float32, comments=None, ndmin=2)
    except UnicodeError:
        raise
    except ValueError as error:
        cause = str(error).partition(" at row ")[0]
        raise DataError(f"{name}, line {line_numbers[-1]}: {cause}.") from error
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        line = line_numbers[finite.argmin()]
        raise DataError(f"{name}, line {line}: expected a vector of finite numbers.")
    return matrix
