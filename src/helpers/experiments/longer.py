"""Runs of BERT-base that remove a shortcut taken by the headline rows of tier `base`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from helpers.data.datasets import dataset_spec
from helpers.experiments import simpletran
from helpers.experiments.choices import tuned
from helpers.experiments.run import Run
from helpers.experiments.tiers import variant_of

MODEL = "bert-base"
MRPC_PAIRS, RECIPE_EPOCHS = dataset_spec("mrpc").sizes.train, 4


def recipe(rate: float, batch_size: int) -> dict[str, float]:
    """The last weights are kept, as by Devlin et al.: 408 pairs are few to choose an epoch by."""
    steps = RECIPE_EPOCHS * math.ceil(MRPC_PAIRS / batch_size)
    return {"rate": rate, "batch_size": batch_size, "validate_every": steps}


def untuned_recipe_run(seed: int) -> Run:
    """All of MRPC, without what the sweep decides."""
    return Run("mrpc", "finetune", MODEL, MRPC_PAIRS, seed, {"epochs": RECIPE_EPOCHS})


def mrpc_recipe(tier: str) -> Iterator[Run]:
    """The recipe that validation chose, and training from scratch at the thesis's rate."""
    if tier != "base":
        return
    yield from (Run("mrpc", "constant", "", size) for size in (1000, MRPC_PAIRS))
    yield from (tuned(untuned_recipe_run(seed), "bert-base mrpc") for seed in range(3))
    yield Run("mrpc", "scratch", MODEL, 1000, 0, {"rate": 2e-5, "epochs": 12, "batch_size": 32})


def _merges(dataset: str, seed: int, size: int | None = None) -> Iterator[Run]:
    cell = partial(simpletran.simpletran_run, dataset, model=MODEL, seed=seed, size=size)
    # Validation favours CCA's strongest ridge, and kernel CCA's weakest.
    yield variant_of(cell("cca/cnn-ns"), "wide grid", ridges=simpletran.WIDE_RIDGES)
    if dataset in simpletran.SMALL_SETS:
        yield variant_of(cell("kcca/cnn-ns"), "wide grid", ridges=[1e-5, 1e-4, 1e-3, 1e-2, 0.1])
        yield from simpletran.thesis_merges(cell)
    else:
        yield from (simpletran.unstandardised(cell(m)) for m in ("concat/cnn-ns", "cca/cnn-ns"))


def simpletran_variants(tier: str) -> Iterator[Run]:
    """Raw views, wider grids and swept rates, on the samples of the headline rows."""
    if tier != "base":
        return
    for seed, dataset in product(range(10), simpletran.SMALL_SETS):
        yield from _merges(dataset, seed)
    for seed, dataset in product(range(3), simpletran.MEDIUM_SETS):
        yield from _merges(dataset, seed)
    for seed, size in product(range(3), simpletran.MR_SIZES[:-1]):  # the last is all of MR
        yield from _merges("mr", seed, size)
    for seed, dataset, method in product(range(5), simpletran.SMALL_SETS, ("adapter", "finetune")):
        usual = simpletran.simpletran_run(dataset, method, MODEL, seed)
        run = tuned(usual, f"bert-base {method}")
        # If the sweep confirms the usual rate, the headline run is the answer.
        yield usual if run == usual else replace(run, variant="swept rate")
