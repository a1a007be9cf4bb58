"""On a real Ray, started here."""

import os
import signal
from dataclasses import replace

import pytest
import torch

from helpers.data import Splits
from helpers.errors import DivergedError, ResourceError, SettingError
from helpers.experiments.cluster import connected, run_on_ray
from helpers.experiments.record import Record
from helpers.experiments.run import Run
from helpers.experiments.runner import run_missing
from helpers.files import lock
from tests.support import as_dataset, quick_settings

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]  # they share one Ray


@pytest.fixture(scope="module", autouse=True)
def workers_home(tmp_path_factory):
    """The workers get a home of their own, as on another machine."""
    folder, threads = tmp_path_factory.mktemp("worker"), torch.get_num_threads()
    torch.set_num_threads(1)  # as a worker has, so that sums are rounded alike
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEWLABELS_HOME", str(folder))
        with connected("local"):
            yield folder
    torch.set_num_threads(threads)


@pytest.fixture
def runs(toy_dataset, tiny_bert, own_home):
    """One job of three runs, one of two tasks, and one run alone."""

    def run(method, dataset="toy", **more):
        return Run(dataset, method, tiny_bert, 48, 0, quick_settings(method, tiny_bert) | more)

    tasks = [run("finetune", name, tasks={"toy": 48, "pairs": 48}) for name in ("toy", "pairs")]
    return [run("cnn-r"), run("concat/cnn-r"), run("cca/cnn-r"), run("finetune"), *tasks]


def contents(record, runs):
    return [(result.run, result.outcomes, result.details) for result in record.results(runs)]


def dying(toy, log, fatal):
    """Data that notes each run which reaches its end, and kills the worker at those in `fatal`."""

    class Dying(Splits):
        def checksum(self):
            with log.open("a") as file:
                file.write("x")
            if len(log.read_text()) in fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return toy.checksum()

    return Dying(**vars(toy))


def test_the_results_are_those_of_a_serial_run(
    runs, toy_pairs, tmp_path, workers_home, monkeypatch
):
    as_dataset(monkeypatch, "pairs", toy_pairs)
    assert run_on_ray(runs, Record()) == len(runs)
    run_missing(runs, serial := Record(tmp_path / "serial"))
    assert contents(Record(), runs) == contents(serial, runs)
    assert (workers_home / "embeddings").exists()
    assert not (workers_home / "results").exists()
    assert run_on_ray(runs, Record()) == 0


def test_a_killed_worker_loses_no_result_and_repeats_none(runs, toy, tmp_path, monkeypatch):
    job, log, lines = runs[:3], tmp_path / "log", []
    run_missing(job, serial := Record(tmp_path / "serial"))
    as_dataset(monkeypatch, "toy", dying(toy, log, fatal={2}))
    assert run_on_ray(job, Record(), report=lines.append) == 3
    assert len(log.read_text()) == 4  # the second run twice, and the others once
    assert f"{job[1]} lost its worker, and starts again" in lines
    assert contents(Record(), job) == contents(serial, job)


def test_a_run_that_kills_every_worker_is_given_up(toy, own_home, tmp_path, monkeypatch):
    as_dataset(monkeypatch, "toy", toy)
    as_dataset(monkeypatch, "fatal", dying(toy, tmp_path / "log", fatal=range(99)))
    fatal, harmless = (Run(name, "constant", "", 48) for name in ("fatal", "toy"))
    with pytest.raises(ResourceError, match="lost 3 workers each, such as fatal"):
        run_on_ray([fatal, harmless], Record())
    assert Record().state(harmless) == "done"


def test_a_diverged_run_and_a_held_one_leave_the_others_alone(runs):
    diverging = replace(runs[3], settings={"rate": 1e30})
    with lock(runs[0].key), pytest.raises(DivergedError, match="Not recorded: toy: finetune"):
        run_on_ray([diverging, runs[0], runs[3]], Record())
    assert [Record().state(run) for run in (runs[0], runs[3])] == ["missing", "done"]


def test_a_workers_error_keeps_its_one_line(runs):
    with pytest.raises(SettingError, match=r"^rate must be finite"):
        run_on_ray([replace(runs[3], settings={"rate": -1})], Record())


def test_more_cores_than_any_machine_has_are_refused(runs):
    with pytest.raises(SettingError, match="no machine has over"):
        run_on_ray(runs[:1], Record(), cores=10_000)


def test_a_spent_budget_starts_nothing(runs):
    assert run_on_ray(runs, Record(), budget_minutes=0) == 0
