"""SMART where it has a chance: SST-5, for so many epochs that plain fine-tuning overfits."""

from collections.abc import Iterator
from itertools import product

from helpers.experiments.choices import is_waiting, tuned
from helpers.experiments.cs224n import ARMS
from helpers.experiments.run import Run
from helpers.experiments.tiers import peak_rate, variant_of, with_settings

LABELS = 1000
METHODS = ("finetune", "smart")
# The spread of BERT-base's word vectors, over that of the tiny encoder's. A test checks it.
SPREAD_RATIO = 0.73
# Each cell is (labels, epochs, the share of training labels that are wrong).
TINY_CELLS = ((LABELS, 10, 0.0), (200, 20, 0.0), (LABELS, 10, 0.2), (LABELS, 10, 0.4))
BASE_CELLS = ((200, 10, 0.0), (LABELS, 5, 0.0), (500, 8, 0.2))


def untuned_run(method: str, model: str, seed: int, size: int = LABELS, epochs: int = 10) -> Run:
    """In fp32, like SMART itself, so that only the objective differs between the two methods."""
    settings = {"epochs": epochs, "batch_size": 16, "precision": "fp32"}
    return Run("sst5", method, model, size, seed, settings)


def _on_tiny(method: str, seed: int, size: int = LABELS, epochs: int = 10) -> Run:
    """Both methods share a swept rate, and then each has a sweep of its own, equally large."""
    run = untuned_run(method, "tiny", seed, size, epochs)
    run = with_settings(run, measure_every=63, perturbed=True)
    return tuned(run, "sst5 rate", "smart" if method == "smart" else "smart's baseline")


def _on_bert_base(method: str, seed: int, size: int, epochs: int) -> Run:
    """Nothing is swept on BERT-base. SMART brings its weight and its radius, scaled, from tiny."""
    run = untuned_run(method, "bert-base", seed, size, epochs)
    run = with_settings(run, rate=peak_rate("bert-base"), validation_size=400, perturbed=True)
    if method != "smart" or is_waiting(run := tuned(run, "smart")):
        return run
    return with_settings(run, epsilon=round(SPREAD_RATIO * run.settings["epsilon"], 8))


def arms_on_tiny() -> Iterator[Run]:
    """What each part of SMART adds."""
    yield Run("sst5", "constant", "", LABELS)
    for seed in range(5):
        yield from (_on_tiny(method, seed) for method in METHODS)
        yield from (variant_of(_on_tiny("smart", seed), arm, **ARMS[arm]) for arm in ARMS)


def robustness(tier: str) -> Iterator[Run]:
    """Fewer labels and wrong labels. Each run is also tested on perturbed input."""
    if tier not in ("tiny", "base"):
        return
    make, cells, seeds = (
        (_on_tiny, TINY_CELLS, 5) if tier == "tiny" else (_on_bert_base, BASE_CELLS, 3)
    )
    yield from (Run("sst5", "constant", "", size) for size in sorted({cell[0] for cell in cells}))
    for (size, epochs, noise), seed, method in product(cells, range(seeds), METHODS):
        run = make(method, seed, size, epochs)
        yield variant_of(run, f"noise={noise:g}", label_noise=noise) if noise else run
