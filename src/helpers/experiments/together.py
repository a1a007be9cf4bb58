"""Carry out runs that share an encoder: one training, and a result for each task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from helpers.data import Splits, load
from helpers.data.probes import MINIMAL_PAIRS
from helpers.errors import SettingError, require
from helpers.experiments.cs224n import self_guided_run
from helpers.experiments.meter import environment, metered
from helpers.experiments.mistakes import read_pairs, worst_mistakes
from helpers.experiments.perform import draw, evaluate, hardware_for, method_for, outcomes_of
from helpers.experiments.result import Result
from helpers.experiments.run import Run
from helpers.experiments.search import REPORT_SPACE, read_space, search
from helpers.experiments.starts import keep_encoder, kept_encoder
from helpers.experiments.tiers import with_settings
from helpers.methods.catalogue import RECIPES
from helpers.methods.finetune import FineTune
from helpers.methods.multitask import MultiTask
from helpers.models.hardware import Hardware
from helpers.training.checkpoint import Checkpoint


def training_of(run: Run) -> Run:
    """What is the same in all the runs of one training."""
    return replace(run, dataset="tasks", train_size=0)


def perform_together(
    runs: Sequence[Run],
    splits: Mapping[str, Splits] | None = None,
    *,
    hardware: Hardware | None = None,
    checkpoint: Checkpoint | None = None,
    cache: Path | None = None,
) -> list[Result]:
    """The setting `tasks` maps each data set to its size. Each result bears the whole cost."""
    require(len(set(map(training_of, runs))) == 1, "These runs do not share one training.")
    whole, sizes = training_of(runs[0]), runs[0].settings["tasks"]
    splits = splits or {task: load(task, whole.seed) for task in sizes}
    hardware = hardware_for(whole, hardware)
    tasks = {t: draw(replace(whole, train_size=size), splits[t]) for t, size in sizes.items()}
    start = starting_weights(whole, hardware, cache, checkpoint and checkpoint.for_start())

    def fit(
        settings: dict[str, Any],
        report: Callable[[float], None] | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> MultiTask:
        network = multitask_for(with_settings(whole, **settings), hardware)
        network.tuning.start, network.report = start, report
        train = {task: drawn.train for task, drawn in tasks.items()}
        return network.fit(train, {t: drawn.validation for t, drawn in tasks.items()}, checkpoint)

    with metered(hardware, checkpoint) as cost:
        best, noted = {}, {}
        if trials := whole.settings.get("trials"):
            journal = checkpoint.journal if checkpoint else None
            stop_if_late = checkpoint.stop_if_late if checkpoint else None
            found = search(fit, read_space(REPORT_SPACE), trials, whole.seed, journal, stop_if_late)
            best, noted = found.best, {"trials": found.trials}
        network = fit(best, None, checkpoint)
        scored = [_score(run, network, tasks[run.dataset]) for run in runs]
    return [
        Result(
            run=run,
            recipe=RECIPES[run.method],
            data_checksum=splits[run.dataset].checksum(),
            model_revision=network.tuning.revision_,
            outcomes=outcomes,
            details=details | noted,
            cost=cost,
            environment=environment(hardware),
        )
        for run, (outcomes, details) in zip(runs, scored, strict=True)
    ]


def multitask_for(run: Run, hardware: Hardware) -> MultiTask:
    """The run's network, ready to fit."""
    tuning = method_for(run, hardware)
    if not isinstance(tuning, FineTune):
        raise SettingError(f"{run.method!r} trains no encoder, so its tasks have nothing to share.")
    own = {name: run.settings[name] for name in ("pairs", "head_dropout") if name in run.settings}
    return MultiTask(tuning, **own)


def starting_weights(
    run: Run, hardware: Hardware, cache: Path | None, checkpoint: Checkpoint | None
) -> dict[str, Tensor] | None:
    """With `start="sg-opt"`, the encoder that this method's own run tunes: kept, or tuned now."""
    if "start" not in run.settings:
        return None
    tuning = self_guided_run(run.settings["start"], run.model)
    if "max_steps" in run.settings:
        tuning = with_settings(tuning, max_steps=run.settings["max_steps"])
    if kept := kept_encoder(tuning, cache):
        return kept
    drawn = draw(tuning, load(tuning.dataset))
    method: Any = method_for(tuning, hardware).fit(drawn.train, drawn.validation, checkpoint)
    if cache:
        keep_encoder(tuning, method, cache)
    return dict(method.encoder_.state_dict())


def _score(run: Run, network: MultiTask, splits: Splits) -> tuple[dict[str, Any], dict[str, Any]]:
    head = network[run.dataset]
    outcomes, details = {"validation": evaluate(head, splits.validation)}, head.details()
    if run.tested:
        outputs = head.predict_proba(splits.test.texts)
        outcomes["test"] = outcomes_of(outputs, splits.test)
        details["worst_mistakes"] = worst_mistakes(outputs, splits.test)
    if run.dataset in MINIMAL_PAIRS:
        details["minimal_pairs"] = read_pairs(head, MINIMAL_PAIRS[run.dataset])
    return outcomes, details
