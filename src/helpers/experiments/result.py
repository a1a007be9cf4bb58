"""What a run found, and the JSON that keeps it."""

import base64
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from helpers.errors import RecordError
from helpers.experiments.run import Run
from helpers.files import digest

FORMAT = 1
REAL = "float32:"  # starts a packed list of scores; one of classes has a byte each


@dataclass(frozen=True, repr=False)
class Outcomes:
    """For each example of a split, in order: its label and the method's answer. No text."""

    labels: tuple[Any, ...]  # classes, or real scores
    predictions: tuple[Any, ...]
    loss: float  # the mean cross-entropy or, for scores, the mean squared error

    @property
    def scored(self) -> bool:
        """Whether the labels are real numbers."""
        return isinstance(self.labels[0], float)


@dataclass(frozen=True, repr=False)
class Result:
    """A finished run. Scores are not stored: they follow from the outcomes."""

    run: Run
    recipe: int
    data_checksum: str
    model_revision: str
    outcomes: dict[str, Outcomes]  # by split: "validation" and, unless a sweep, "test"
    details: dict[str, Any]  # the method's own: its learning curve, and what it chose
    cost: dict[str, float]  # seconds, cpu_seconds, peak_memory_mb
    environment: dict[str, Any]  # processor, threads, precision, library versions

    def to_json(self, one_line: bool = False) -> str:
        """With a line for each field, so that a person can read it, or all on one line."""
        content = {"format": FORMAT, **asdict(self)}
        for outcomes in content["outcomes"].values():
            for name in ("labels", "predictions"):
                outcomes[name] = _pack(outcomes[name])
        content["checksum"] = digest(content, 16)
        if one_line:
            return json.dumps(content, allow_nan=False)
        lines = (f' "{name}": {json.dumps(v, allow_nan=False)}' for name, v in content.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


def read_result(path: Path) -> Result:
    """The result in a file. A damaged file is an error that names it."""
    with explain_damage(path, "Restore it, or delete it and run its plan again."):
        return parse_result(path.read_bytes(), path)


def parse_result(text: bytes, path: Path) -> Result:
    """The inverse of `to_json`. The text came from `path`, which an error will name."""
    content = json.loads(text)
    if content["format"] > FORMAT:
        raise RecordError(
            f"{path} has format {content['format']}, from a later release. Upgrade fewlabels."
        )
    if content.pop("checksum") != digest(content, 16):
        raise ValueError("its checksum does not match")
    del content["format"]
    content["run"] = Run(**content["run"])
    content["outcomes"] = {
        split: Outcomes(_unpack(stored["labels"]), _unpack(stored["predictions"]), stored["loss"])
        for split, stored in content["outcomes"].items()
    }
    return Result(**content)


@contextmanager
def explain_damage(path: Path, remedy: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading results into an error that names their file."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, zlib.error) as error:
        raise RecordError(
            f"The result file {path} is damaged ({type(error).__name__}: {error}). {remedy}"
        ) from error


def _pack(values: tuple[Any, ...]) -> str:
    if isinstance(values[0], float):
        prefix, raw = REAL, np.array(values, "<f4").tobytes()
    else:
        prefix, raw = "", bytes(values)
    return prefix + base64.b64encode(zlib.compress(raw, 9)).decode()


def _unpack(packed: str) -> tuple[Any, ...]:
    raw = zlib.decompress(base64.b64decode(packed.removeprefix(REAL)))
    return tuple(np.frombuffer(raw, "<f4").tolist() if packed.startswith(REAL) else raw)
