"""The runs of one experiment, with the settings that suit its method unless others are given."""

from dataclasses import replace

from helpers.data.datasets import dataset_spec
from helpers.errors import require
from helpers.experiments.cs224n import epsilon_for, self_guided_run
from helpers.experiments.few_shot import SETFIT, contrast_settings
from helpers.experiments.masked_words import adaptation_settings
from helpers.experiments.run import Run
from helpers.experiments.simpletran import simpletran_run
from helpers.experiments.tiers import with_settings
from helpers.methods.registry import method_spec
from helpers.methods.settings import require_kind

SCORED_SETS = ("stsb", "stsb-course")  # only a multitask network has a head for scores
NUMBERS = {"validation_size", "test_size", "label_noise", "measure_every", "trials", "head_dropout"}


def _usual_settings(dataset: str, method: str, model: str, size: int) -> dict[str, object]:
    spec = method_spec(method)
    if not spec.needs_labels:
        tuning = self_guided_run(method, model).settings if spec.trains_encoder else {}
        return {name: value for name, value in tuning.items() if name != "keep_encoder"}
    settings = dict(simpletran_run(dataset, method, model, size=size).settings)
    if "vectors" in settings:
        settings["vectors"] = model  # its own table, so that nothing more is downloaded
    if spec.trains_encoder and model == "tiny":  # it needs more steps, and they are cheap
        settings |= {"epochs": 4, "min_steps": 200}
    if spec.schedule == "class batches":
        settings = contrast_settings(dataset, model, size)
    if spec.schedule == "masked words":
        settings = adaptation_settings(model)
    if spec.schedule == "pairs":
        settings = dict(SETFIT)
    if spec.has_encoder and dataset == "cfimdb":  # long reviews, of which few fit in memory
        settings |= {"max_length": 512} | ({"micro_batch_size": 8} if spec.trains_encoder else {})
    if spec.perturbs:
        settings["epsilon"] = epsilon_for(model)
    if spec.unlabelled:
        settings["unlabelled"] = spec.unlabelled
    return settings


def usual_runs(
    dataset: str,
    method: str,
    labels: int | None = None,
    model: str = "tiny",
    seed: int = 0,
    **changes: object,
) -> list[Run]:
    """One run or, for data sets that are joined by "+" and share an encoder, a run for each."""
    spec, names = method_spec(method), dataset.split("+")
    require(len(set(names)) == len(names), f"{dataset!r} names a data set twice.")
    require(_is_count(seed) and seed < 2**32, f"The seed is a whole number from 0, not {seed!r}.")
    for setting in changes.keys() & NUMBERS:
        require_kind(setting, changes[setting], like=0)
    sizes = {name: dataset_spec(name).sizes.train for name in names}
    if not spec.needs_labels:
        require(labels is None, f"{method!r} reads no labels, so give it no number of them.")
        sizes = dict.fromkeys(names, 0)
    elif labels is not None:
        most = min(sizes.values())
        valid = _is_count(labels) and 0 < labels <= most
        require(valid, f"{dataset} has from 1 to {most:,} labels to train on, not {labels!r}.")
        sizes = dict.fromkeys(names, labels)
    multitask = len(names) > 1 or (dataset in SCORED_SETS and spec.needs_labels)
    require(not (multitask and spec.by_class), f"{method!r} learns one set of classes.")
    runs = []
    for name, size in sizes.items():
        if multitask and spec.trains_encoder:  # one training, so one set of settings
            settings = _usual_settings(dataset, method, model, max(sizes.values()))
            settings["tasks"] = sizes
        else:
            settings = _usual_settings(name, method, model, size)
        if "epochs" in changes:  # whoever asks for one epoch means one
            settings.pop("min_steps", None)
        runs.append(Run(name, method, model, size, seed, settings | changes))
    return runs if spec.has_encoder else [replace(run, model="") for run in runs]


def capped(run: Run, max_steps: int | None) -> Run:
    """For a smoke test: the run with at most that many steps for each network that it trains."""
    if max_steps is not None and "cnn" in run.settings:
        run = with_settings(run, cnn=run.settings["cnn"] | {"max_steps": max_steps})
    if max_steps is not None and method_spec(run.method).trains_encoder:
        run = with_settings(run, max_steps=max_steps)
    return run


def quick_cell(variant: str, runs: list[Run]) -> list[Run]:
    """The same runs, under the name by which the plan `chapters` knows them."""
    return [replace(run, variant=variant) for run in runs]


def _is_count(value: object) -> bool:
    return isinstance(value, int) and value >= 0
