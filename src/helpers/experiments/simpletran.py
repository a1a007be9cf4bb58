"""The runs behind SimpleTran's tables: chapter 3 and appendix B of Garg (2020)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from helpers.data.datasets import dataset_spec, training_sizes
from helpers.experiments.run import Run
from helpers.experiments.tiers import TIERS, peak_rate, variant_of, with_settings
from helpers.methods.registry import method_spec

SMALL_SETS = training_sizes("amazon", "yelp", "imdb")
MEDIUM_SETS = training_sizes("mr", "mpqa", "subj", "trec")
MR_SIZES = (100, 200, 500, 2000, 4000, 6000, 8528)
SEEDS_ON_MORE_LABELS = {"small": 1, "base": 3, "paper": 10}  # by tier
# One epoch of BERT-base on either takes half an hour of a core, so tier `base` stops there.
ONE_EPOCH_SETS = ("mr", "subj")
CNNS = ("cnn-r", "cnn-s", "cnn-ns")
SMALLS = ("bow", *CNNS)  # the domain encoders
THESIS_MERGES = ("concat", "cca", "kcca")
FROZEN_MERGES = (*THESIS_MERGES, "stack")
# The thesis's grid stops at 10. The last of these exceeds every variance of a standardised view.
WIDE_RIDGES = [10.0**power for power in range(-5, 5)]
RESIDUAL_SET = "amazon"  # the one on which the thesis classifies what CCA leaves out
UNSTANDARDISED, RESIDUALS = "unstandardised", "unstandardised residuals"  # two variants
OTHER_ENCODERS = ("mpnet", "roberta-base")  # in the place of InferSent and GenSen
OF_OTHER_ENCODERS = ("frozen", "concat/cnn-ns")  # their methods in tier `base`
# What validation chooses among, and what is fixed. Being in each run's key, they cannot change
# without its result going missing.
CHOICES: dict[str, dict[str, object]] = {
    "concat": {"alphas": [0.01, 0.1, 0.3, 1.0, 3.0]},
    "cca": {"ridges": [1e-3, 0.1, 1.0, 10.0]},
    "kcca": {"widths": [0.5, 1.0, 2.0], "ridges": [1e-3, 0.1], "rank": 400},
    "stack": {"folds": 3},
    "adapter": {"bottleneck": 64},
}


def merges(kinds: Sequence[str], smalls: Sequence[str]) -> list[str]:
    """The name of each kind of merge with each domain encoder."""
    return [f"{kind}/{small}" for small, kind in product(smalls, kinds)]


def simpletran_run(
    dataset: str, method: str, model: str, seed: int = 0, size: int | None = None
) -> Run:
    """One cell of a table. Beyond 1,000 labels, every network gets only two epochs."""
    size = size or dataset_spec(dataset).sizes.train
    spec = method_spec(method)
    settings = dict(CHOICES.get(spec.merge or method, {}))
    if spec.small:
        settings["vectors"] = "bert-base"
    if spec.small in CNNS:
        settings["cnn"] = {"rate": 4e-3, "epochs": 4 if size <= 1000 else 2, "min_steps": 60}
    if spec.trains_encoder:
        rate = 1e-3 if method == "adapter" else peak_rate(model)
        settings |= {"rate": rate, "epochs": 3 if size <= 1000 else 2, "min_steps": 48}
    return Run(dataset, method, model if spec.has_encoder else "", size, seed, settings)


def as_published(run: Run) -> Run:
    """GloVe, twenty epochs for BERT, and grids over the thesis's ranges."""
    ridges = [10.0**power for power in range(-5, 2)]
    grids: dict[str, dict[str, object]] = {
        "concat": {"alphas": [0.002, 0.01, 0.1, 1.0, 10.0, 100.0, 500.0]},
        "cca": {"ridges": ridges},
        "kcca": {"ridges": ridges, "widths": [0.05, 0.5, 1.0, 5.0, 10.0], "rank": None},
    }
    changes = grids.get(method_spec(run.method).merge, {})
    if "vectors" in run.settings:
        changes["vectors"] = "glove"
    if "cnn" in run.settings:
        changes["cnn"] = {"rate": 1e-3, "epochs": 50, "batch_size": 128, "micro_batch_size": 128}
    if method_spec(run.method).trains_encoder:
        changes |= {"epochs": 20} if run.method == "adapter" else {"epochs": 20, "rate": 2e-5}
    return with_settings(run, **changes)


def unstandardised(run: Run) -> Run:
    """The thesis's own merge: the vectors as they come, its grids, and alpha 1 on small sets."""
    published = as_published(run).settings
    grids = {name: published[name] for name in ("alphas", "ridges") if name in published}
    if "alphas" in grids and run.dataset in SMALL_SETS:
        grids["alphas"] = [1.0]
    return variant_of(run, UNSTANDARDISED, standardise=False, **grids)


def thesis_merges(cell: Callable[[str], Run]) -> Iterator[Run]:
    """The runs behind the claims about a small set. `cell` gives one sample's run of a method."""
    for method in (*merges(THESIS_MERGES, ["cnn-ns"]), "concat/bow"):
        yield unstandardised(cell(method))
    if (cca := cell("cca/cnn-ns")).dataset == RESIDUAL_SET:
        yield variant_of(unstandardised(cca), RESIDUALS, keep="printed-residual")


def _cell(tier: str, dataset: str, method: str, seed: int, size: int | None = None) -> Run:
    run = simpletran_run(dataset, method, TIERS[tier], seed, size)
    return as_published(run) if tier == "paper" else run


def _frozen_methods(smalls: Sequence[str], kinds: Sequence[str]) -> list[str]:
    return ["constant", "tfidf", "frozen", *smalls, *merges(kinds, smalls)]


def with_alpha_one(run: Run) -> Iterator[Run]:
    """The run and, for a concatenation, also the thesis's setting for the small sets."""
    yield run
    if method_spec(run.method).merge == "concat":
        yield variant_of(run, f"{run.variant} alpha=1".strip(), alphas=[1.0])


def small_sets(tier: str) -> Iterator[Run]:
    """Tables 3.2, B.2, B.3 and the first half of B.4. Tier `small` asks only about adapters."""
    frozen = ["constant"] if tier == "small" else _frozen_methods(SMALLS, FROZEN_MERGES)
    joined = merges(["concat-ft"], {"small": [], "base": ["cnn-ns"], "paper": CNNS}[tier])
    for seed, dataset in product(range(5 if tier == "small" else 10), SMALL_SETS):
        cell = partial(_cell, tier, dataset, seed=seed)
        trained = ["finetune", "adapter", *joined] if seed < 5 or tier == "paper" else []
        for method in frozen + trained:
            yield from with_alpha_one(cell(method))
        if tier != "small":
            yield from leaks_and_residuals(cell)
            yield from _other_encoders(cell, frozen if tier == "paper" else OF_OTHER_ENCODERS)
        if tier == "paper":  # tier `base` has these in the plan `simpletran-variants`
            yield from thesis_merges(cell)


def leaks_and_residuals(cell: Callable[[str], Run]) -> Iterator[Run]:
    """Two variations on one sample of a small set. `cell` gives its run of a method."""
    for cnn in CNNS:
        yield variant_of(cell(cnn), "leaky", leaky=True)
        yield variant_of(cell(f"concat/{cnn}"), "leaky", leaky=True, alphas=[1.0])
    if (cca := cell("cca/cnn-ns")).dataset == RESIDUAL_SET:
        for keep in ("average", "residual", "printed-residual"):
            yield variant_of(cca, f"ridge=1e-3 keep={keep}", ridges=[1e-3], keep=keep)


def _other_encoders(cell: Callable[[str], Run], methods: Sequence[str]) -> Iterator[Run]:
    for model, run in product(OTHER_ENCODERS, map(cell, methods)):
        if run.model and method_spec(run.method).merge != "stack":
            yield from with_alpha_one(variant_of(replace(run, model=model), f"encoder={model}"))


def medium_sets(tier: str) -> Iterator[Run]:
    """Tables 3.3, B.1 and the second half of B.4. Tier `small` asks only about adapters."""
    frozen, trained = ["constant"], ["finetune", "adapter"]
    if tier != "small":
        frozen = _frozen_methods(("cnn-ns",), ("concat", "cca", "stack"))
        trained.append("concat-ft/cnn-ns")
    for seed, dataset in product(range(SEEDS_ON_MORE_LABELS[tier]), MEDIUM_SETS):
        for method in frozen + (trained if seed == 0 or tier == "paper" else []):
            run = _cell(tier, dataset, method, seed)
            is_cut = tier == "base" and dataset in ONE_EPOCH_SETS and method in trained
            yield with_settings(run, epochs=1) if is_cut else run


def mr_sizes(tier: str) -> Iterator[Run]:
    """Table 3.4."""
    frozen = _frozen_methods(("cnn-ns",), ("concat", "cca"))
    for seed, size in product(range(SEEDS_ON_MORE_LABELS[tier]), MR_SIZES):
        affordable = tier != "base" or (seed == 0 and size <= 2000)
        trained = ["finetune", "concat-ft/cnn-ns"] if affordable else []
        for method in frozen + trained:
            yield _cell(tier, "mr", method, seed, size)
