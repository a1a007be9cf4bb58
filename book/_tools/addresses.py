"""Check that every address of every data file still delivers that file, whatever is cached here."""

import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.data.datasets import BUILT_IN
from helpers.data.download import RemoteFile, download
from helpers.data.vectors import GLOVE
from helpers.errors import DataError


def public_files() -> list[RemoteFile]:
    """Each file of each data set, and GloVe."""
    return [*dict.fromkeys(file for spec in BUILT_IN for file in spec.files), GLOVE]


def broken(files: Iterable[RemoteFile]) -> list[str]:
    """A line for each address that fails. A reader's download would hide all but the last."""
    lines = []
    for file in files:
        for url in file.urls:
            try:
                with TemporaryDirectory() as folder:
                    download(url, file, Path(folder) / "file")
            except DataError as error:
                lines.append(f"{file.name}: {url}: {error}")
    return lines


if __name__ == "__main__":
    sys.exit("\n".join(broken(public_files())) or 0)
