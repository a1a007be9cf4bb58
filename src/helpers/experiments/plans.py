"""Plans: the runs behind each of the book's tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from helpers.data.datasets import training_sizes
from helpers.errors import require_known
from helpers.experiments import cs224n, simpletran
from helpers.experiments.run import Run
from helpers.experiments.tiers import TIERS, peak_rate, variant_of, with_settings

MRPC_SIZES = (200, 500, 1000, 2000, 3668)
SCRATCH_METHODS = ("scratch", "scratch-l1", "scratch-l2")
SENTIMENT_SIZES = training_sizes("sst5", "cfimdb")

# Chosen on validation by the sweep in tier `small`; a test holds that the record agrees.
PENALTY = {"scratch-l1": 1e-3, "scratch-l2": 1e-3}
SWEEP_PENALTIES, SWEEP_SIZE = (1e-3, 1e-1, 1e1), 500


def mrpc_run(method: str, model: str, size: int, seed: int = 0) -> Run:
    """One cell of the MRPC table. All trained rows get the same steps at the same rate."""
    if method == "constant":
        return Run("mrpc", method, "", size, seed)
    settings: dict[str, object] = {"max_length": 128}
    if method != "frozen":
        settings |= {"rate": peak_rate(model), "epochs": 3, "batch_size": 32, "min_steps": 48}
    if method in PENALTY:
        settings["penalty"] = PENALTY[method]
    return Run("mrpc", method, model, size, seed, settings)


def sentiment_run(dataset: str, method: str, model: str, seed: int = 0) -> Run:
    """One cell of the sentiment table. CFIMDB's reviews are long, so few fit in memory at once."""
    if method == "constant":
        return Run(dataset, method, "", SENTIMENT_SIZES[dataset], seed)
    settings: dict[str, object] = {"max_length": 512 if dataset == "cfimdb" else 128}
    if method != "frozen":
        settings |= {"rate": peak_rate(model), "epochs": 2, "batch_size": 32}
        if dataset == "cfimdb":
            settings |= {"batch_size": 16, "micro_batch_size": 8}
    return Run(dataset, method, model, SENTIMENT_SIZES[dataset], seed, settings)


def _swept(run: Run, penalty: float) -> Run:
    return replace(variant_of(run, f"penalty={penalty:g}", penalty=penalty), tested=False)


def _mrpc(tier: str) -> Iterator[Run]:
    model = TIERS[tier]
    yield from (mrpc_run("constant", model, size) for size in MRPC_SIZES)
    if tier == "paper":
        yield from _mrpc_as_published()
        return
    if tier == "small":
        for method in PENALTY:
            yield from (_swept(mrpc_run(method, model, SWEEP_SIZE), p) for p in SWEEP_PENALTIES)
    for size in MRPC_SIZES:
        seeds = range(3 if tier == "small" or size <= 1000 else 1)
        for method in ("frozen", "finetune"):
            yield from (mrpc_run(method, model, size, seed) for seed in seeds)
        if tier == "small" or size == 1000:
            yield from (mrpc_run(method, model, size) for method in SCRATCH_METHODS)


def _mrpc_as_published() -> Iterator[Run]:
    """Rate 2e-5 and three seeds. The thesis tunes the epochs; we take the best of twenty."""

    def published(method: str, size: int, seed: int) -> Run:
        return with_settings(mrpc_run(method, "bert-base", size, seed), rate=2e-5, epochs=20)

    for size in MRPC_SIZES:
        for method in PENALTY:
            yield from (_swept(published(method, size, 0), 10.0**power) for power in range(-3, 4))
        for seed in range(3):
            yield mrpc_run("frozen", "bert-base", size, seed)
            yield from (published(method, size, seed) for method in ("finetune", *SCRATCH_METHODS))


def _sentiment(tier: str) -> Iterator[Run]:
    for dataset in SENTIMENT_SIZES:
        yield sentiment_run(dataset, "constant", TIERS[tier])
        yield sentiment_run(dataset, "frozen", TIERS[tier])
        run = sentiment_run(dataset, "finetune", TIERS[tier])
        yield with_settings(run, rate=1e-5, epochs=10, batch_size=8) if tier == "paper" else run


@dataclass(frozen=True)
class Plan:
    """The runs behind one table, and the metrics that it reports."""

    metrics: tuple[str, ...]
    list_runs: Callable[[str], Iterator[Run]]

    def runs(self, tier: str) -> list[Run]:
        """First seeds first, so that an unfinished plan fills its table before refining it."""
        require_known("tier", tier, TIERS)
        return sorted(self.list_runs(tier), key=lambda run: run.seed)


PLANS = {
    "mrpc": Plan(("accuracy", "f1"), _mrpc),
    "sentiment": Plan(("accuracy",), _sentiment),
    "simpletran-small": Plan(("accuracy",), simpletran.small_sets),
    "simpletran-medium": Plan(("accuracy",), simpletran.medium_sets),
    "mr-sizes": Plan(("accuracy",), simpletran.mr_sizes),
    "smart": Plan(("accuracy",), cs224n.smart),
    "multitask": Plan(("accuracy", "pearson"), cs224n.multitask),
    "self-guided": Plan(("spearman",), cs224n.self_guided),
}


def get_plan(name: str) -> Plan:
    """The plan of that name."""
    require_known("plan", name, PLANS)
    return PLANS[name]
