"""Where the user's files live, and how to write one so that a crash cannot leave half of it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs
from filelock import FileLock

from helpers.errors import ResourceError


def home() -> Path:
    """The folder for downloads, checkpoints and the user's results: `FEWLABELS_HOME` if set."""
    chosen = os.environ.get("FEWLABELS_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("fewlabels")


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn the operating system's refusal to write `path` into a message with a remedy."""
    try:
        yield
    except OSError as error:
        remedy = "Free some space" if is_disk_full(error) else "Make the folder writable"
        raise ResourceError(
            f"Cannot write {path}: {error.strerror or error}. "
            f"{remedy}, or set FEWLABELS_HOME to another folder. Finished results are kept."
        ) from error


def is_disk_full(error: OSError) -> bool:
    """Whether the error means that the disk, or the user's share of it, is used up."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def partial_path(path: Path) -> Path:
    """Where `path` is written until it is complete.

    A fixed name, and not a random one: the next attempt then overwrites whatever a killed process
    left, which for a checkpoint can be gigabytes.
    """
    return path.with_name(path.name + ".partial")


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the name `path` only once it is complete and on disk."""
    partial = partial_path(path)
    with lock(path.name), explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def lock(name: str) -> FileLock:
    """A lock shared between processes, which the operating system frees if its holder dies."""
    path = home() / "locks" / f"{name}.lock"
    with explain_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return FileLock(path)
