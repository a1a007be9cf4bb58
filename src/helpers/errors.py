"""Failures that a user can mend. Each message names the cause and the remedy, on one line."""

import math
import warnings
from collections.abc import Iterable


class FewLabelsError(Exception):
    """The base class. The command prints these without a traceback, and exits with status 2."""


class SettingError(FewLabelsError, ValueError):
    """A name or a value that the package cannot use."""


class NotRecordedError(SettingError):
    """A figure was asked of runs that the record lacks."""


class DataError(FewLabelsError):
    """A data file cannot be used: a user's own, or one that is not what the book expects."""


class DataUnreachableError(DataError):
    """No source delivered a data file."""


class ModelError(FewLabelsError):
    """A pre-trained model could not be loaded."""


class DivergedError(FewLabelsError):
    """The loss or the outputs stopped being finite, so the run has no score."""


class ResourceError(FewLabelsError):
    """Memory ran out, or a file could not be written."""


class RecordError(FewLabelsError):
    """A stored result or checkpoint cannot be read."""


class FewLabelsWarning(UserWarning):
    """Something about the user's data or model that they should know, though the work goes on."""


def require(condition: bool, message: str) -> None:
    """Refuse a bad setting. Unlike `assert`, this survives `python -O`."""
    if not condition:
        raise SettingError(message)


def require_amounts(**amounts: float) -> None:
    """Refuse a setting that is negative, infinite or NaN, by its name."""
    for name, value in amounts.items():
        require(0 <= value < math.inf, f"{name} must be finite and at least 0, not {value}.")


def require_recorded(condition: bool, runs: object = "that run") -> None:
    """Refuse to compute a figure from no results."""
    if not condition:
        raise NotRecordedError(f"There are no outcomes: is {runs} recorded?")


def require_known(kind: str, name: str, known: Iterable[str]) -> None:
    """Refuse an unknown name, and list the known ones."""
    names = list(known)
    require(name in names, f"Unknown {kind} {name!r}. Choose from: {', '.join(names)}.")


def warn(message: str) -> None:
    """Tell the user, every time: `warnings.warn` would say the same thing only once."""
    warnings.warn_explicit(message, FewLabelsWarning, filename="fewlabels", lineno=0)
