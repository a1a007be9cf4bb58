"""Save a run from time to time, so that an interruption costs minutes and changes nothing."""

import math
import time
import zipfile
from pathlib import Path

import torch

from helpers.errors import RecordError
from helpers.files import delete_partial_writes, write_atomically
from helpers.training.state import TrainingState

WORK_PER_SAVE = 50  # train at least this many times as long as the last save took


class OutOfTime(Exception):  # noqa: N818 - a pause that the user asked for, not an error
    """The deadline passed. The run is saved, and the next attempt continues it."""


class Checkpoint:
    """One run's file. `deadline` is a reading of `time.monotonic`."""

    def __init__(self, path: Path, every_seconds: float = 30, deadline: float = math.inf) -> None:
        self.path, self.every_seconds, self.deadline = path, every_seconds, deadline
        self.journal = path.with_suffix(".trials")  # for a run that begins with a search
        self.earlier_seconds = self.earlier_cpu_seconds = 0.0  # spent by interrupted attempts
        self._started, self._cpu_started = time.monotonic(), time.process_time()
        self._due = self._started + every_seconds

    def restore(self, state: TrainingState) -> None:
        """Continue an interrupted run, if there is one."""
        delete_partial_writes(self.path)  # a kill in the middle of a save can leave gigabytes
        if not self.path.exists():
            return
        if not _is_intact(self.path):
            raise RecordError(f"The checkpoint {self.path} is damaged. Delete it to start afresh.")
        saved = torch.load(self.path, map_location="cpu", weights_only=True)
        state.load_state_dict(saved["state"])
        self.earlier_seconds, self.earlier_cpu_seconds = saved["spent"]

    def seconds_spent(self) -> float:
        """By the clock, in this attempt and the earlier ones."""
        return self.earlier_seconds + time.monotonic() - self._started

    def cpu_seconds_spent(self) -> float:
        """On all cores together, in this attempt and the earlier ones."""
        return self.earlier_cpu_seconds + time.process_time() - self._cpu_started

    def save_if_due(self, state: TrainingState) -> None:
        """Called after each step. Past the deadline it saves and raises `OutOfTime`."""
        now = time.monotonic()
        if now < min(self._due, self.deadline):
            return
        spent = (self.seconds_spent(), self.cpu_seconds_spent())
        with write_atomically(self.path) as file:
            try:
                torch.save({"state": state.state_dict(), "spent": spent}, file)
            except RuntimeError as error:  # torch's writer hides a full disk behind its own error
                raise error.__context__ or error from None
        finished = time.monotonic()
        self._due = finished + max(self.every_seconds, WORK_PER_SAVE * (finished - now))
        if now >= self.deadline:
            raise OutOfTime

    def stop_if_late(self) -> None:
        """For work that keeps its own notes, between two of its parts."""
        if time.monotonic() >= self.deadline:
            raise OutOfTime

    def delete(self) -> None:
        """Call this once the result is safe."""
        self.journal.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)


def _is_intact(path: Path) -> bool:
    """torch writes a zip archive with checksums, but does not check them when it loads."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, OSError, EOFError):
        return False
