"""Progress bars: with the time left, and only where somebody is watching."""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def in_live_notebook() -> bool:
    """Whether a person is running this in Jupyter or Colab, as opposed to papermill or a script."""
    ipython = sys.modules.get("IPython")
    kernel = getattr(ipython.get_ipython(), "kernel", None) if ipython else None
    if kernel is None:
        return False
    # A front end with a person behind it lets the kernel ask for input; papermill does not.
    return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))


def is_watched() -> bool:
    """Whether somebody would see a progress bar."""
    return sys.stderr.isatty() or in_live_notebook()


def bar_stream() -> TextIO:
    """Standard error, but not in a notebook, where even a cleared bar leaves a red strip there."""
    return sys.stdout if in_live_notebook() else sys.stderr


def progress(items: Sequence[Item], description: str) -> Iterable[Item]:
    """Iterate with a text bar. A widget bar would leave state in the saved notebook."""
    return tqdm(
        items, description, file=bar_stream(), disable=not is_watched(), leave=False, delay=1
    )


def duration(seconds: float) -> str:
    """As in "0.3 s", "40 s", "12 min" or "2.5 h"."""
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{math.ceil(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
