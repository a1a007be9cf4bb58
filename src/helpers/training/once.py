"""Do a piece of work once, and keep its arrays in a file for whoever asks again."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from helpers.errors import ResourceError
from helpers.files import write_atomically
from helpers.training.checkpoint import Checkpoint


def kept(path: Path) -> dict[str, np.ndarray]:
    """The arrays in that file. If it is missing or damaged there are none, and work is redone."""
    with suppress(Exception), path.open("rb") as file:
        return dict(np.load(file))
    return {}


def keep(path: Path, arrays: Mapping[str, ArrayLike]) -> None:
    """The file only saves time later, so a full disk is no reason to lose the work now."""
    with suppress(ResourceError), write_atomically(path) as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]


def once(
    path: Path, work: Callable[[Checkpoint], Mapping[str, ArrayLike]], deadline: float
) -> dict[str, np.ndarray]:
    """What `work` returns, with the `seconds` that it took over all attempts.

    Work that trains under its checkpoint pauses at the deadline, and the next call continues it.
    """
    if found := kept(path):
        return found
    checkpoint = Checkpoint(path.with_suffix(".pt"), deadline=deadline)
    found = {name: np.asarray(value) for name, value in work(checkpoint).items()}
    found["seconds"] = np.asarray(checkpoint.seconds_spent())
    keep(path, found)
    checkpoint.delete()
    return found
