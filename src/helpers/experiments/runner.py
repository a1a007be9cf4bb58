"""Run what the record lacks. Safe to kill, to repeat, and to start twice on the same plan."""

import math
import time
from collections.abc import Callable, Iterable

from filelock import Timeout

from helpers.errors import DivergedError
from helpers.experiments.perform import perform
from helpers.experiments.record import Record
from helpers.experiments.run import Run
from helpers.files import home, lock
from helpers.methods import METHODS
from helpers.training.checkpoint import Checkpoint, OutOfTime


def run_missing(
    runs: Iterable[Run],
    record: Record,
    *,
    budget_minutes: float = math.inf,
    checkpoint_seconds: float = 30,
    report: Callable[[str], None] = print,
) -> int:
    """Carry out the runs that are missing or stale, in order. Returns how many finished.

    A run that diverges is not recorded; the others go on, and the error is raised at the end.
    """
    deadline = time.monotonic() + 60 * budget_minutes
    waiting = [run for run in dict.fromkeys(runs) if record.state(run) != "done"]
    finished, diverged = 0, []
    for number, run in enumerate(waiting, start=1):
        path = home() / "checkpoints" / f"{run.key}-recipe{METHODS[run.method]}.pt"
        checkpoint = Checkpoint(path, checkpoint_seconds, deadline)
        try:
            with lock(run.key).acquire(blocking=False):
                if record.state(run) == "done":  # another process got here first
                    continue
                if time.monotonic() >= deadline:
                    raise OutOfTime
                report(f"[{number}/{len(waiting)}] {run}{' (resumed)' if path.exists() else ''}")
                record.add(perform(run, checkpoint=checkpoint, cache=home() / "embeddings"))
                checkpoint.delete()
                finished += 1
        except Timeout:
            report(f"[{number}/{len(waiting)}] {run} is being run by another process")
        except DivergedError as error:
            checkpoint.delete()
            diverged.append(f"{run}: {error}")
        except OutOfTime:
            report("The budget is spent. The same command continues from here.")
            break
    if diverged:
        raise DivergedError(f"Not recorded: {' '.join(diverged)}")
    return finished
