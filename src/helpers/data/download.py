"""Get the exact bytes of a public file: from a mirror, from the cache or from the network."""

import os
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from helpers.errors import DataError, DataUnreachableError
from helpers.files import checksum_of, explain_write_errors, home, user_path
from helpers.progress import bar_stream, is_watched

TIMEOUT_SECONDS = (3, 10)  # to connect, and between two packets: an offline reader learns it soon


@dataclass(frozen=True)
class RemoteFile:
    """A file known by its content. `name` is its path inside a mirror and inside the cache."""

    name: str
    sha256: str
    urls: tuple[str, ...]
    megabytes: int = 0  # given only for a file so large that its download should be announced

    def matches(self, path: Path) -> bool:
        """Whether the file at `path` has this content."""
        return checksum_of(path) == self.sha256


def on_github(repository: str, commit: str, path: str) -> tuple[str, str]:
    """A committed file's address on GitHub, and on a network that mirrors GitHub."""
    return (
        f"https://raw.githubusercontent.com/{repository}/{commit}/{path}",
        f"https://cdn.jsdelivr.net/gh/{repository}@{commit}/{path}",
    )


def fetch(file: RemoteFile) -> Path:
    """Where a verified copy is. Nothing reaches the cache before its checksum has matched."""
    if mirrored := _in_mirror(file):
        return mirrored

    cached, failures = home() / "data" / file.name, []
    if cached.is_file():
        if file.matches(cached):
            return cached
        failures.append("the copy on disk has the wrong checksum")

    if file.megabytes:
        print(f"Downloading {file.megabytes} MB to {cached}, once.", file=bar_stream(), flush=True)
    for url in file.urls:
        try:
            download(url, file, cached)
            return cached
        except DataError as error:
            failures.append(f"{urlsplit(url).netloc}: {error}")
    raise DataUnreachableError(
        f"Cannot get {file.name} ({'; '.join(failures)}). Check the network, or download "
        f"{file.urls[0]} by hand and save it as {cached}, or set FEWLABELS_DATA to a mirror."
    )


def _in_mirror(file: RemoteFile) -> Path | None:
    mirror = os.environ.get("FEWLABELS_DATA")
    if not mirror:
        return None
    folder = user_path(mirror)
    if not folder.is_dir():
        raise DataError(f"FEWLABELS_DATA is {mirror}, which is no folder. Correct it or unset it.")
    path = folder / file.name
    if not path.is_file():
        return None
    if not file.matches(path):
        raise DataError(f"{path} has the wrong checksum. Replace it with {file.urls[0]}.")
    return path


def download(url: str, file: RemoteFile, target: Path) -> None:
    """Save the file from that one address. A `DataError` says why the address failed."""
    import pooch  # a command that downloads nothing need not wait for these
    import requests

    pooch.get_logger().setLevel("WARNING")
    with_bar = file.megabytes > 0 and is_watched()
    get = pooch.HTTPDownloader(with_bar, chunk_size=1 << 16, timeout=TIMEOUT_SECONDS)
    with explain_write_errors(target), redirect_stderr(bar_stream()):
        try:
            pooch.retrieve(url, file.sha256, target.name, target.parent, downloader=get)
        except requests.HTTPError as error:
            raise DataError(f"HTTP {error.response.status_code}") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise DataError("the download was cut short") from error
        except requests.RequestException as error:
            raise DataError("no connection") from error
        except ValueError as error:
            raise DataError("what came has the wrong checksum, and may be a web page") from error
