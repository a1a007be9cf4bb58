"""Get the exact bytes of a public file: from a mirror, from the cache or from the network."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests

from helpers.errors import DataError, DataUnreachableError
from helpers.files import home, write_atomically

TIMEOUT_SECONDS = (3, 10)  # to connect, and between two packets: an offline reader learns it soon


@dataclass(frozen=True)
class RemoteFile:
    """A file known by its content. `name` is its path inside a mirror and inside the cache."""

    name: str
    sha256: str
    urls: tuple[str, ...]

    def matches(self, content: bytes) -> bool:
        """Whether these are the file's bytes."""
        return hashlib.sha256(content).hexdigest() == self.sha256


def fetch(file: RemoteFile) -> bytes:
    """The file's verified content. Nothing reaches the cache before its checksum has matched."""
    mirrored = _from_mirror(file)
    if mirrored is not None:
        return mirrored

    cached, failures = home() / "data" / file.name, []
    if cached.is_file():
        if file.matches(content := cached.read_bytes()):
            return content
        failures.append("the copy on disk has the wrong checksum")

    for url in file.urls:
        try:
            content = download(url, file)
        except DataError as error:
            failures.append(f"{urlsplit(url).netloc}: {error}")
            continue
        with write_atomically(cached) as out:
            out.write(content)
        return content

    raise DataUnreachableError(
        f"Cannot get {file.name} ({'; '.join(failures)}). Check the network, or download "
        f"{file.urls[0]} by hand and save it as {cached}, or set FEWLABELS_DATA to a mirror."
    )


def _from_mirror(file: RemoteFile) -> bytes | None:
    mirror = os.environ.get("FEWLABELS_DATA")
    if not mirror:
        return None
    folder = Path(mirror).expanduser()
    if not folder.is_dir():
        raise DataError(f"FEWLABELS_DATA is {mirror}, which is no folder. Correct it or unset it.")
    path = folder / file.name
    if not path.is_file():
        return None
    if not file.matches(content := path.read_bytes()):
        raise DataError(f"{path} has the wrong checksum. Replace it with {file.urls[0]}.")
    return content


def download(url: str, file: RemoteFile) -> bytes:
    """The file, from that one address."""
    try:
        response = requests.get(url, timeout=TIMEOUT_SECONDS)
    except requests.exceptions.ChunkedEncodingError as error:
        raise DataError("the download was cut short") from error
    except requests.RequestException as error:
        raise DataError("no connection") from error
    if not response.ok:
        raise DataError(f"HTTP {response.status_code}")
    if file.matches(response.content):
        return response.content
    if response.content.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise DataError("a web page came in place of the file")
    raise DataError(f"{len(response.content)} bytes came, with the wrong checksum")
