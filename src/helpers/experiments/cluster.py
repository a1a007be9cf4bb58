"""Spread the runner's jobs over Ray. Workers share no files with the driver, or with each other:
the driver sends each one its data, and writes the results that it sends back."""

import math
import os
import socket
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from unittest.mock import patch

from helpers.data import Splits, load
from helpers.errors import FewLabelsError, ResourceError, SettingError, require
from helpers.experiments.record import Record
from helpers.experiments.result import Result
from helpers.experiments.run import Run
from helpers.experiments.runner import BUDGET_SPENT, Diverged, Tally, carry_out, claim, jobs
from helpers.methods.registry import method_spec
from helpers.training.checkpoint import OutOfTime

ATTEMPTS = 3  # a job that has lost this many workers is probably what kills them
SMALL_GB, LARGE_GB = 2, 8  # set aside for a job, so that a machine with many cores is not swamped


@dataclass
class Job:
    """The runs that have no outcome yet, and the locks on them."""

    runs: list[Run]
    held: ExitStack
    attempts: int = 0


def run_on_ray(
    runs: Iterable[Run],
    record: Record,
    *,
    address: str = "local",
    cores: int = 1,
    budget_minutes: float = math.inf,
    checkpoint_seconds: float = 30,
    report: Callable[[str], None] = print,
) -> int:
    """As `run_missing`. A job gets `cores` cores and, if the cluster has any, one GPU."""
    require(cores >= 1, f"Each run needs at least 1 core, not {cores}.")
    until = time.time() + 60 * budget_minutes  # the one clock that machines share
    waiting, tally = deque(jobs(record.lacking(runs))), Tally(record)
    total, data, lost = sum(map(len, waiting)), cache(load), []
    active: dict[Any, Job] = {}  # by the stream of its outcomes

    with connected(address) as ray, ExitStack() as locks:
        # Ray's own retry would repeat finished runs. A GPU's worker takes one job and exits,
        # because CUDA never lets go of the device that it first used.
        one_job_each = {"max_calls": 1} if ray.cluster_resources().get("GPU") else {}
        task = ray.remote(max_retries=0, **one_job_each)(_work)

        def submit(job: Job) -> None:
            first, job.attempts = job.runs[0], job.attempts + 1
            sets = {n: data(n, first.seed) for n in first.task_sizes}
            placed = task.options(**_resources(ray, job.runs, cores))
            active[placed.remote(job.runs, sets, until, checkpoint_seconds)] = job

        while active or (waiting and time.time() < until):
            # Twice what can run: enough of a queue for a cluster that grows on demand to notice.
            room = 2 * max(ray.cluster_resources().get("CPU", 0) // cores, 1)
            while waiting and len(active) < room and time.time() < until:
                if not (held := claim(these := waiting.popleft())):
                    report(f"{these[0]} is being run by another process")
                elif left := record.lacking(these):
                    submit(Job(left, locks.enter_context(held)))
                else:
                    held.close()
            for stream in ray.wait(list(active))[0]:
                job = active[stream]
                try:
                    outcome = ray.get(next(stream))
                except StopIteration:
                    active.pop(stream).held.close()
                except ray.exceptions.RayTaskError as error:
                    raise (
                        error.cause if isinstance(error.cause, FewLabelsError) else error
                    ) from None
                except ray.exceptions.RayError:  # the worker died, or its whole machine
                    del active[stream]
                    if job.runs and job.attempts < ATTEMPTS:
                        report(f"{job.runs[0]} lost its worker, and starts again")
                        submit(job)
                    else:
                        lost += job.runs
                else:
                    tally.add(outcome)
                    over = outcome.runs if isinstance(outcome, Diverged) else [outcome.run]
                    job.runs = [run for run in job.runs if run not in over]
                    verb = "diverged" if isinstance(outcome, Diverged) else "done"
                    report(f"[{tally.finished}/{total}] {over[0]}: {verb}")
    if lost:
        raise ResourceError(
            f"Not recorded: {len(lost)} runs lost {ATTEMPTS} workers each, such as {lost[0]}. "
            "If memory ran out, raise --cores, so that fewer share a machine."
        )
    if time.time() >= until and tally.finished < total:
        report(BUDGET_SPENT)
    return tally.total()


def _work(
    runs: list[Run], data: Mapping[str, Splits], until: float, checkpoint_seconds: float
) -> Iterator[Result | Diverged]:
    """On a worker. Its checkpoints and embeddings stay on its own machine."""
    deadline = time.monotonic() + until - time.time()
    with suppress(OutOfTime):
        # Not `yield from`, which would pass on the values that Ray sends into a generator.
        for outcome in carry_out(runs, deadline, checkpoint_seconds, lambda *_: None, data):  # noqa: UP028
            yield outcome


def _resources(ray: Any, runs: list[Run], cores: int) -> dict[str, Any]:
    """What a job asks for. More than any one machine has would leave it waiting for ever."""
    machines = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    most = {kind: max(m.get(kind, 0) for m in machines) for kind in ("CPU", "GPU", "memory")}
    require(cores <= most["CPU"], f"--cores is {cores}, but no machine has over {most['CPU']:g}.")
    large = any(method_spec(r.method).trains_encoder and r.model != "small" for r in runs)
    memory = min((LARGE_GB if large else SMALL_GB) * 10**9, int(most["memory"]))
    return {"num_cpus": cores, "num_gpus": int(most["GPU"] >= 1), "memory": memory}


def _unreachable(address: str) -> ResourceError:
    return ResourceError(
        f"Cannot reach Ray at {address!r}. Give the HOST:PORT of a `ray start --head`, or leave "
        "the address out to use this machine."
    )


def _require_listening(address: str) -> None:
    """Ray itself would go on trying a wrong address for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError, OverflowError) as error:
        raise _unreachable(address) from error


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Ray, started here if the address is "local". A program's own connection is used as it is."""
    if address == "local":  # no other machine needs it, so it listens on the loopback alone
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    elif address != "auto":  # which is Ray's word for the cluster that this machine has joined
        _require_listening(address)
    try:
        import ray
        from ray._private.node import Node
    except ImportError:
        raise SettingError('--ray needs Ray. Install it: pip install "ray>=2.50"') from None
    if ray.is_initialized():
        yield ray
        return
    try:
        # Even with the dashboard off, Ray starts its server, to gather usage statistics, and that
        # queries the cloud providers' metadata addresses. No public option leaves it out. If a
        # later Ray renames this method, the patch fails, and Ray is not started.
        with patch.object(Node, "start_api_server"):
            ray.init(address, include_dashboard=False, logging_level="error", log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise _unreachable(address) from error
    try:
        yield ray
    finally:
        ray.shutdown()
