"""Where the user's files live, and how to write one so that a crash cannot leave half of it."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import platformdirs
from filelock import FileLock

from helpers.errors import FewLabelsError, ResourceError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. `Path.expanduser` would fail on a name such as "~$data.csv"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def home() -> Path:
    """The folder for downloads, checkpoints and the user's results: `FEWLABELS_HOME` if set."""
    chosen = os.environ.get("FEWLABELS_HOME")
    return user_path(chosen) if chosen else platformdirs.user_data_path("fewlabels")


def digest(content: object, length: int = 24) -> str:
    """A name that depends on all of `content`, which is anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:length]


def checksum_of(path: Path) -> str:
    """SHA-256 of the file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn the operating system's refusal to write `path` into a message with a remedy."""
    try:
        yield
    except Exception as error:
        # safetensors and tokenizers wrap the refusal in classes of their own, and keep its words.
        refused = isinstance(error, OSError) or "os error" in str(error)
        if isinstance(error, FewLabelsError) or not refused:
            raise
        cause = getattr(error, "strerror", None) or error
        remedy = "Free some space" if is_disk_full(error) else "Make the folder writable"
        other = "set FEWLABELS_HOME to" if path.is_relative_to(home()) else "name"
        raise ResourceError(
            f"Cannot write {path}: {cause}. {remedy}, or {other} another folder."
        ) from error


def is_disk_full(error: BaseException) -> bool:
    """Whether the error means that the disk, or the user's share of it, is used up."""
    codes = (errno.ENOSPC, errno.EDQUOT)
    in_words = any(f"os error {code})" in str(error) for code in codes)
    return in_words or getattr(error, "errno", None) in codes


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the name `path` only once it is complete and on disk."""
    # No file of the user's has this name, and nor has that of another process.
    partial = path.with_name(f".{digest(path.name, 8)}-{uuid4().hex}.partial")
    with explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                if path.exists():  # a private file stays private
                    shutil.copymode(path, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def delete_partial_writes(path: Path) -> None:
    """Delete what killed processes left of `path`. No other process may be writing it."""
    for partial in path.parent.glob(f".{digest(path.name, 8)}-*.partial"):
        partial.unlink()


def lock(name: str) -> FileLock:
    """A lock shared between processes, which the operating system frees if its holder dies."""
    path = home() / "locks" / f"{name}.lock"
    with explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return FileLock(path)
