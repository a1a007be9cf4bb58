"""Plans: the runs behind each of the book's tables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from helpers.data.datasets import training_sizes
from helpers.errors import require_known
from helpers.experiments import cs224n, few_shot, longer, robustness, simpletran, sweeps, tiny
from helpers.experiments.choices import is_waiting
from helpers.experiments.guide import guide
from helpers.experiments.masked_words import masked_words
from helpers.experiments.quick import quick_runs
from helpers.experiments.run import Run
from helpers.experiments.tiers import TIERS, peak_rate, variant_of, with_settings
from helpers.experiments.unlabelled import unlabelled
from helpers.methods.registry import method_spec

MRPC_SIZES = (200, 500, 1000, 2000, 3668)
SCRATCH_METHODS = ("scratch", "scratch-l1", "scratch-l2")
SENTIMENT_SIZES = training_sizes("sst5", "cfimdb")

# Chosen on validation by the sweep in tier `small`; a test holds that the record agrees.
PENALTY = {"scratch-l1": 1e-3, "scratch-l2": 1e-3}
SWEEP_PENALTIES, SWEEP_SIZE = (1e-3, 1e-1, 1e1), 500


def mrpc_run(method: str, model: str, size: int, seed: int = 0) -> Run:
    """One cell of the MRPC table. All trained rows get the same steps at the same rate."""
    if not method_spec(method).has_encoder:
        return Run("mrpc", method, "", size, seed)
    settings: dict[str, object] = {"max_length": 128}
    if method_spec(method).trains_encoder:
        settings |= {"rate": peak_rate(model), "epochs": 3, "batch_size": 32, "min_steps": 48}
    if method in PENALTY:
        settings["penalty"] = PENALTY[method]
    return Run("mrpc", method, model, size, seed, settings)


def sentiment_run(dataset: str, method: str, model: str, seed: int = 0) -> Run:
    """One cell of the sentiment table. CFIMDB's reviews are long, so few fit in memory at once."""
    if not method_spec(method).has_encoder:
        return Run(dataset, method, "", SENTIMENT_SIZES[dataset], seed)
    settings: dict[str, object] = {"max_length": 512 if dataset == "cfimdb" else 128}
    if method_spec(method).trains_encoder:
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
    list_tiny_runs: Callable[[], Iterator[Run]] | None = None  # if tier `tiny` has its own list
    by_seed: bool = True

    def _listed(self, tier: str) -> Iterator[Run]:
        require_known("tier", tier, TIERS)
        if tier == "tiny" and self.list_tiny_runs:
            return self.list_tiny_runs()
        return self.list_runs(tier)

    def runs(self, tier: str) -> list[Run]:
        """First seeds first, so that an unfinished plan fills its table before refining it."""
        ready = [run for run in self._listed(tier) if not is_waiting(run)]
        return sorted(ready, key=lambda run: run.seed) if self.by_seed else ready

    def waiting(self, tier: str) -> list[Run]:
        """Outlines of the runs that will join once a sweep has chosen: to count and to price."""
        return [run for run in self._listed(tier) if is_waiting(run)]


PLANS = {
    # A sweep is of use only when it is whole, so these are finished one after another.
    "sweeps": Plan(("accuracy", "pearson"), sweeps.sweep_runs, by_seed=False),
    "mrpc": Plan(("accuracy", "f1"), _mrpc, partial(tiny.mrpc, MRPC_SIZES)),
    "sentiment": Plan(("accuracy",), _sentiment, tiny.sentiment),
    "simpletran-small": Plan(("accuracy",), simpletran.small_sets, tiny.small_sets),
    "simpletran-medium": Plan(("accuracy",), simpletran.medium_sets, tiny.medium_sets),
    "mr-sizes": Plan(("accuracy",), simpletran.mr_sizes, tiny.mr_sizes),
    "smart": Plan(("accuracy",), cs224n.smart, robustness.arms_on_tiny),
    "multitask": Plan(("accuracy", "pearson"), cs224n.multitask, tiny.multitask),
    "self-guided": Plan(("spearman",), cs224n.self_guided, tiny.self_guided),
    "robustness": Plan(("accuracy",), robustness.robustness),
    "mrpc-recipe": Plan(("accuracy", "f1"), longer.mrpc_recipe),
    "simpletran-variants": Plan(("accuracy",), longer.simpletran_variants),
    "masked-words": Plan(("accuracy",), masked_words),
    "few-shot": Plan(("accuracy",), few_shot.few_shot),
    "setfit": Plan(("accuracy",), few_shot.setfit),
    "prompting": Plan(("accuracy",), few_shot.prompting),
    "guide": Plan(("accuracy",), guide),
    "unlabelled": Plan(("accuracy",), unlabelled),
    "chapters": Plan(("accuracy", "pearson"), quick_runs),
}


def plans_and_tiers(plans: Iterable[str] = PLANS) -> list[tuple[str, str]]:
    """Each plan with each tier in which it has any run."""
    pairs = product(plans, TIERS)
    return [(p, t) for p, t in pairs if get_plan(p).runs(t) or get_plan(p).waiting(t)]


def planned_runs() -> set[Run]:
    """The runs of every plan, in every tier."""
    return {run for plan, tier in product(PLANS.values(), TIERS) for run in plan.runs(tier)}


def get_plan(name: str) -> Plan:
    """The plan of that name."""
    require_known("plan", name, PLANS)
    return PLANS[name]
