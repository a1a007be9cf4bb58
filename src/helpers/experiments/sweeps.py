"""The sweeps: each tries some settings on validation alone, for other plans to take up the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from helpers.experiments import longer, robustness, tiny
from helpers.experiments.choices import Settings, tuned
from helpers.experiments.run import Run
from helpers.experiments.simpletran import simpletran_run
from helpers.experiments.tiers import TIERS, variant_of

# No table that takes up a choice has these seeds on these data sets. So a lucky run is never
# reported, and where folds rotate, no fold that chooses is one that tests.
SEEDS = (5, 6)
RATES, ADAPTER_RATES = (3e-5, 1e-4, 3e-4, 1e-3), (3e-4, 1e-3, 3e-3, 1e-2)


@dataclass(frozen=True)
class Sweep:
    """Each of the `candidates` is tried on each of the `cells`."""

    name: str
    cells: Sequence[Run]
    candidates: Sequence[Settings]

    def runs_of(self, candidate: Settings) -> list[Run]:
        """One candidate's runs."""
        variant = " ".join([f"{self.name}:", *(f"{k}={v:g}" for k, v in candidate.items())])
        return [replace(variant_of(c, variant, **candidate), tested=False) for c in self.cells]


def grid(**values: Sequence[float]) -> list[dict[str, float]]:
    """Every combination of the values."""
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def _of_smart() -> Iterator[Sweep]:
    def cells(method: str, *earlier: str) -> list[Run]:
        return [tuned(robustness.untuned_run(method, "tiny", seed), *earlier) for seed in SEEDS]

    yield Sweep("sst5 rate", cells("finetune"), grid(rate=RATES))
    own = grid(epsilon=(3e-4, 1e-3, 3e-3, 1e-2), smoothness_weight=(1.0, 3.0, 5.0))
    yield Sweep("smart", cells("smart", "sst5 rate"), own)
    as_many = grid(weight_decay=(0.01, 0.1, 1.0, 10.0), batch_size=(8, 16, 32))
    yield Sweep("smart's baseline", cells("finetune", "sst5 rate"), as_many)


def _of_mrpc() -> Iterator[Sweep]:
    for method in ("finetune", "scratch"):
        cells = [tiny.untuned_mrpc_run(method, 2000, seed) for seed in SEEDS]
        yield Sweep(f"mrpc {method}", cells, grid(rate=RATES))
    for method in ("scratch-l1", "scratch-l2"):
        cell = tuned(tiny.untuned_mrpc_run(method, 1000, SEEDS[0]), "mrpc scratch")
        yield Sweep(f"mrpc {method}", [cell], grid(penalty=[10.0**p for p in range(-3, 4)]))
    recipes = [longer.recipe(2e-5, 16), longer.recipe(5e-5, 16), longer.recipe(5e-5, 32)]
    yield Sweep("bert-base mrpc", [longer.untuned_recipe_run(SEEDS[0])], recipes)


def _of_simpletran() -> Iterator[Sweep]:
    def cells(make: partial[Run]) -> list[Run]:
        return [make(dataset=dataset, seed=SEEDS[0], size=1000) for dataset in ("mr", "trec")]

    for method in ("finetune", "adapter", "concat-ft/cnn-ns"):
        rates = ADAPTER_RATES if method == "adapter" else RATES
        on_tiny = cells(partial(tiny.untuned_simpletran_run, method=method))
        yield Sweep(f"simpletran {method.removesuffix('/cnn-ns')}", on_tiny, grid(rate=rates))
    for method, usual in {"adapter": (3e-4, 1e-3, 3e-3), "finetune": (2e-5, 5e-5, 1e-4)}.items():
        on_base = cells(partial(simpletran_run, method=method, model="bert-base"))
        yield Sweep(f"bert-base {method}", on_base, grid(rate=usual))


def all_sweeps() -> list[Sweep]:
    """In an order in which a sweep follows those whose choices it needs."""
    tasks = Sweep(
        "three tasks", tiny.untuned_task_runs("finetune", seed=SEEDS[0]), grid(rate=RATES)
    )
    return [*_of_smart(), *_of_simpletran(), *_of_mrpc(), tasks]


def sweep_runs(tier: str) -> Iterator[Run]:
    """The plan `sweeps`."""
    if tier not in ("tiny", "base"):
        return
    for sweep in all_sweeps():
        if sweep.cells[0].model == TIERS[tier]:
            yield from (run for candidate in sweep.candidates for run in sweep.runs_of(candidate))
