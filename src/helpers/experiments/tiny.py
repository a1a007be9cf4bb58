"""Tier `tiny`: the two works' sizes, epochs and arms in full, on a two-layer BERT.

Their learning rates suit BERT-base and would leave this encoder half trained, so ours are swept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from helpers.data.datasets import training_sizes
from helpers.experiments import cs224n, simpletran
from helpers.experiments.choices import tuned
from helpers.experiments.run import Run
from helpers.experiments.tiers import with_settings
from helpers.methods.registry import method_spec

MODEL = "tiny"
THESIS_EPOCHS, REPORT_EPOCHS = 20, 5
# A network that starts from nothing needs more steps than twenty epochs of 200 pairs give.
MRPC_MIN_STEPS = 400
MRPC_SWEEPS = {  # method: the sweeps whose choices it takes
    "finetune": ("mrpc finetune",),
    "scratch": ("mrpc scratch",),
    "scratch-l1": ("mrpc scratch", "mrpc scratch-l1"),
    "scratch-l2": ("mrpc scratch", "mrpc scratch-l2"),
}


def untuned_mrpc_run(method: str, size: int, seed: int) -> Run:
    """A trained cell of Table 2.3, without what a sweep decides."""
    settings = {"epochs": THESIS_EPOCHS, "batch_size": 32, "min_steps": MRPC_MIN_STEPS}
    return Run("mrpc", method, MODEL, size, seed, settings)


def mrpc(sizes: Sequence[int]) -> Iterator[Run]:
    """Table 2.3."""
    yield from (Run("mrpc", "constant", "", size) for size in sizes)
    for size, seed in product(sizes, range(3)):
        yield Run("mrpc", "frozen", MODEL, size, seed)
        for method, sweeps in MRPC_SWEEPS.items():
            yield tuned(untuned_mrpc_run(method, size, seed), *sweeps)


def sentiment() -> Iterator[Run]:
    """The report's batch and epochs, at the rate that suits its three tasks."""
    for dataset, size in training_sizes("sst5", "cfimdb").items():
        length = {"max_length": 512 if dataset == "cfimdb" else 128}
        yield Run(dataset, "constant", "", size)
        yield Run(dataset, "frozen", MODEL, size, 0, length)
        settings = length | {"epochs": 10, "batch_size": 8}
        for seed in range(3):
            yield tuned(Run(dataset, "finetune", MODEL, size, seed, settings), "three tasks")


def untuned_simpletran_run(dataset: str, method: str, seed: int, size: int | None = None) -> Run:
    """The thesis's protocol, but with BERT-base's word vectors, as in the other recorded tiers."""
    run = simpletran.as_published(simpletran.simpletran_run(dataset, method, MODEL, seed, size))
    if "vectors" in run.settings:
        run = with_settings(run, vectors="bert-base")
    if "cnn" in run.settings and run.train_size > 1000:  # its fifty epochs are for 800 labels
        run = with_settings(run, cnn=run.settings["cnn"] | {"epochs": THESIS_EPOCHS})
    if method_spec(method).merge == "cca":
        run = with_settings(run, ridges=simpletran.WIDE_RIDGES)
    return run


def _simpletran_cells(
    dataset: str, methods: Sequence[str], seed: int, size: int | None = None
) -> Iterator[Run]:
    for method in ("constant", "tfidf", "frozen", *methods):
        run, spec = untuned_simpletran_run(dataset, method, seed, size), method_spec(method)
        if spec.trains_encoder:
            yield tuned(run, f"simpletran {spec.merge or method}")
        elif dataset in simpletran.SMALL_SETS:
            yield from simpletran.with_alpha_one(run)
        else:
            yield from (run, simpletran.unstandardised(run)) if spec.merge else (run,)


def small_sets() -> Iterator[Run]:
    """Table 3.2 and the first half of B.4, with the leaky protocol and the residuals."""
    frozen = [*simpletran.SMALLS, *simpletran.merges(simpletran.THESIS_MERGES, simpletran.SMALLS)]
    trained = ["finetune", "adapter", *simpletran.merges(["concat-ft"], simpletran.CNNS)]
    for seed, dataset in product(range(5), simpletran.SMALL_SETS):
        yield from _simpletran_cells(dataset, frozen + trained, seed)
        cell = partial(untuned_simpletran_run, dataset, seed=seed)
        yield from simpletran.leaks_and_residuals(cell)
        yield from simpletran.thesis_merges(cell)


_WITH_MORE_LABELS = ("cnn-ns", "concat/cnn-ns", "cca/cnn-ns", "finetune", "concat-ft/cnn-ns")


def medium_sets() -> Iterator[Run]:
    """Table 3.3 and the second half of B.4."""
    for seed, dataset in product(range(3), simpletran.MEDIUM_SETS):
        yield from _simpletran_cells(dataset, (*_WITH_MORE_LABELS, "adapter"), seed)


def mr_sizes() -> Iterator[Run]:
    """Table 3.4. Its last row is the very runs of Table 3.3."""
    for seed, size in product(range(3), simpletran.MR_SIZES):
        yield from _simpletran_cells("mr", _WITH_MORE_LABELS, seed, size)


def untuned_task_runs(
    method: str, size: int | None = None, seed: int = 0, variant: str = "", **changes: object
) -> list[Run]:
    """All labels for the report's five epochs, or `size` labels a task for twenty."""
    changes = {"epochs": THESIS_EPOCHS if size else REPORT_EPOCHS} | changes
    return cs224n.task_runs(method, MODEL, size, seed, variant, **changes)


def _task_runs(
    method: str, size: int | None = None, seed: int = 0, variant: str = "", **changes: object
) -> list[Run]:
    sweeps = ("three tasks", "smart") if method == "smart" else ("three tasks",)
    return [tuned(r, *sweeps) for r in untuned_task_runs(method, size, seed, variant, **changes)]


def multitask() -> Iterator[Run]:
    """One encoder for SST-5, Quora and STS-B."""
    yield from cs224n.task_runs("constant", MODEL, None)
    yield from cs224n.task_runs("frozen", MODEL, None)
    for seed in range(3):
        yield from _task_runs("smart", None, seed)
        for size in (None, *cs224n.REDUCED_SIZES):
            yield from _task_runs("finetune", size, seed)
            yield from _task_runs("finetune", size, seed, "self-guided", start="sg-opt")
    yield from _task_runs("finetune", variant="cosine", pairs="apart")
    yield from _task_runs("smart", variant="self-guided", start="sg-opt")
    for run in untuned_task_runs("smart", variant="report", head_dropout=0.3):
        yield tuned(with_settings(run, **cs224n.REPORT_SMART), "three tasks")
    yield from cs224n.search_runs(MODEL, trials=40, labels=1000)


def self_guided() -> Iterator[Run]:
    """The authors' settings and eight seeds, and batches up to 256 on all sentences."""
    for run in cs224n.self_guided("paper"):
        yield replace(run, model=MODEL) if run.model else run
