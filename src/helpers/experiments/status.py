"""How much of each plan is recorded, and roughly how long the rest would take on this machine."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import cache

import torch

from helpers.experiments.plans import get_plan
from helpers.experiments.record import Record
from helpers.experiments.run import Run
from helpers.models.hardware import DTYPES, best_hardware
from helpers.training.schedule import TrainingSettings

# Held here so that an estimate needs no download. A test checks them against the real things.
LAYER_WEIGHTS = {"small": 10.6e6, "bert-base": 85e6}
TOKENS_PER_TEXT = {"mrpc": 53, "sst5": 25, "cfimdb": 213}
HELD_OUT = {"mrpc": (408, 1725), "sst5": (855, 1101), "cfimdb": (171, 245)}  # validation, test
# The share of the matrix-product rate that a whole run reaches. The CPU's comes from the record;
# the other is a guess.
CPU_EFFICIENCY, GPU_EFFICIENCY = 0.8, 0.3


@dataclass(frozen=True)
class Status:
    """One tier of one plan."""

    plan: str
    tier: str
    done: int
    missing: int
    stale: int
    estimated_seconds: int


def status(plan: str, tier: str, record: Record) -> Status:
    """Count the runs by state, and price those that are missing or stale."""
    states = {run: record.state(run) for run in get_plan(plan).runs(tier)}
    counts = Counter(states.values())
    work = sum(operations(run) for run, state in states.items() if state != "done")
    seconds = round(work / operations_per_second()) if work else 0
    return Status(plan, tier, counts["done"], counts["missing"], counts["stale"], seconds)


def operations(run: Run) -> float:
    """Reading a token costs 2 operations per weight, and training on it 6.

    Frozen runs share their embeddings, so for a plan with many of them the sum is too high.
    """
    if not run.model:
        return 0
    validation, test = HELD_OUT[run.dataset]
    texts = validation + test * run.tested
    if run.method == "frozen":
        texts += run.train_size
    else:
        names = run.settings.keys() & {"epochs", "batch_size", "min_steps"}
        settings = TrainingSettings(**{name: run.settings[name] for name in names})
        texts += settings.epochs_for(run.train_size) * (3 * run.train_size + validation)
    return 2 * LAYER_WEIGHTS[run.model] * TOKENS_PER_TEXT[run.dataset] * texts


@cache
def operations_per_second() -> float:
    """Time a matrix product of the size that BERT-base makes, and allow for everything else."""
    hardware = best_hardware()
    tokens, width, inner, repeats = 1024, 768, 3072, 5
    x = torch.ones(tokens, width, dtype=DTYPES[hardware.precision], device=hardware.device)
    weights = x.new_ones(width, inner)
    (x @ weights)[0, 0].item()  # the first product also pays for loading the kernel
    started = time.perf_counter()
    products = [x @ weights for _ in range(repeats)]
    products[-1][0, 0].item()  # reading a number makes a GPU finish
    rate = 2 * tokens * width * inner * repeats / (time.perf_counter() - started)
    return rate * (CPU_EFFICIENCY if hardware.device == "cpu" else GPU_EFFICIENCY)
