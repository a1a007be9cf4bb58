"""Check that every address of every data file still delivers that file, whatever is cached here."""

import sys
from collections.abc import Iterable

from helpers.data import sources
from helpers.data.download import RemoteFile, download
from helpers.errors import DataError


def public_files() -> list[RemoteFile]:
    """All that `sources` names, alone or in a tuple."""
    named = (value if isinstance(value, tuple) else (value,) for value in vars(sources).values())
    return [file for files in named for file in files if isinstance(file, RemoteFile)]


def broken(files: Iterable[RemoteFile]) -> list[str]:
    """A line for each address that fails. A reader's download would hide all but the last."""
    lines = []
    for file in files:
        for url in file.urls:
            try:
                download(url, file)
            except DataError as error:
                lines.append(f"{file.name}: {url}: {error}")
    return lines


if __name__ == "__main__":
    sys.exit("\n".join(broken(public_files())) or 0)
