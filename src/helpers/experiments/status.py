"""How much of each plan is recorded, and roughly how long the rest would take on this machine."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import torch

from helpers.data import DATASETS
from helpers.experiments.plans import get_plan
from helpers.experiments.record import Record
from helpers.experiments.run import Run
from helpers.experiments.runner import jobs
from helpers.methods.catalogue import SIMILARITY_METHODS
from helpers.models.hardware import DTYPES, Hardware, best_hardware
from helpers.training.schedule import TrainingSettings

# Held here so that an estimate needs no download. A test checks them against the real things.
LAYER_WEIGHTS = {"small": 10.6e6, "bert-base": 85e6, "mpnet": 85e6, "roberta-base": 85e6}
STSB_SENTENCES = 8826  # distinct ones, for training
# Beside one pass forward and back, which counts 3. The views and the head are self-guidance's.
EXTRA_PASSES = {"smart": 6, "sg": 2, "sg-opt": 3}
# Neither of these is mostly matrix products, so these are only rough equivalents.
CNN_OPERATIONS_PER_TOKEN, HEAD_OPERATIONS_PER_EXAMPLE = 5e6, 6e7
# The share of the matrix-product rate that a whole run reaches. The CPU's comes from the record;
# the other is a guess.
CPU_EFFICIENCY, GPU_EFFICIENCY = 0.8, 0.3
PRODUCT = (1024, 768, 3072)
PRODUCT_OPERATIONS = 2 * math.prod(PRODUCT)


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
    work = operations([run for run, state in states.items() if state != "done"])
    seconds = round(work / operations_per_second()) if work else 0
    return Status(plan, tier, counts["done"], counts["missing"], counts["stale"], seconds)


def operations(runs: list[Run]) -> float:
    """Reading a token costs 2 operations per weight, and training on it 6.

    Embeddings and CNNs that several runs share count once.
    """
    total = 0.0
    embedded: dict[tuple[str, str], float] = {}
    for run in runs:
        _, validation, test = DATASETS[run.dataset].sizes
        per_text = 2 * LAYER_WEIGHTS.get(run.model, 0) * DATASETS[run.dataset].tokens_per_text
        validation = min(validation, run.settings.get("validation_size", validation))
        test = min(test, run.settings.get("test_size", test))
        work = 3 + EXTRA_PASSES.get(run.method, 0)
        if run.method in SIMILARITY_METHODS:
            pairs = (run.settings.get("sentences") or STSB_SENTENCES) / 2
            total += per_text * (work * pairs * (run.method != "untuned") + validation + test)
        elif "rate" in run.settings:
            # Tasks that share an encoder also share its steps.
            examples = sum(run.settings.get("tasks", {}).values()) or run.train_size
            passes = _epochs(run.settings, examples) * (work * run.train_size + validation)
            fits = 1 + run.settings.get("trials", 0)
            total += per_text * (fits * passes + validation + test * run.tested)
        elif run.method != "constant":
            total += HEAD_OPERATIONS_PER_EXAMPLE * run.train_size
            key, texts = (run.dataset, run.model), run.train_size + validation + test
            embedded[key] = max(embedded.get(key, 0), per_text * texts)
    for job in jobs(run for run in runs if "cnn" in run.settings):
        first, stacked = job[0], any(run.method.startswith("stack") for run in job)
        tokens = DATASETS[first.dataset].tokens_per_text * first.train_size * (3 if stacked else 1)
        total += (
            CNN_OPERATIONS_PER_TOKEN * tokens * _epochs(first.settings["cnn"], first.train_size)
        )
    return total + sum(embedded.values())


def _epochs(given: Mapping[str, Any], examples: int) -> float:
    names = given.keys() & {field.name for field in fields(TrainingSettings)}
    settings = TrainingSettings(**{name: given[name] for name in names})
    capped = (settings.max_steps or math.inf) / math.ceil(examples / settings.batch_size)
    return min(settings.epochs_for(examples), capped)


@cache
def operations_per_second() -> float:
    """What a whole run reaches on this machine."""
    hardware = best_hardware()
    return product_rate(hardware) * (CPU_EFFICIENCY if hardware.device == "cpu" else GPU_EFFICIENCY)


def product_rate(hardware: Hardware, repeats: int = 5) -> float:
    """Operations a second, in a matrix product of the size that BERT-base makes."""
    tokens, width, inner = PRODUCT
    x = torch.ones(tokens, width, dtype=DTYPES[hardware.precision], device=hardware.device)
    weights = x.new_ones(width, inner)
    product = x @ weights  # the first one also pays for loading the kernel
    product[0, 0].item()
    started = time.perf_counter()
    for _ in range(repeats):
        torch.mm(x, weights, out=product)
    product[0, 0].item()  # reading a number makes a GPU finish
    return PRODUCT_OPERATIONS * repeats / (time.perf_counter() - started)
