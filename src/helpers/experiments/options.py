"""Each method as an option with an accuracy and a whole cost, and how to choose among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, stdev

from helpers.errors import require, require_recorded
from helpers.experiments.few_shot import labels_for
from helpers.experiments.guide import GUIDE_SETS
from helpers.experiments.result import Result
from helpers.experiments.statistics import score
from helpers.experiments.tables import Table
from helpers.methods.registry import method_spec

SHORTEST = 0.1  # the record rounds its seconds to this
REPEATED = ("frozen", "frozen-names", "contrastive")  # recorded on several samples of 8 a class


@dataclass(frozen=True)
class Option:
    """A method's test accuracy, as a fraction, and the seconds of one core that it took."""

    method: str
    accuracy: float
    seconds: float


def whole_seconds(table: Table, result: Result) -> float | None:
    """To load, fit and answer with nothing cached. None if the table lacks a part of that.

    A run records only the work that no earlier run had done. So a probe is charged what its
    variant `afresh` took, and a merge is charged that and its CNN, on top of its own time.
    """
    run, spec = result.run, method_spec(result.run.method)
    parts = [[result]]
    if spec.reads_frozen_vectors and not run.settings.get("afresh"):
        sample = {"dataset": run.dataset, "train_size": run.train_size, "seed": run.seed}
        probe = table.select("frozen", variant="afresh", **sample)
        parts = [probe, [result], table.select(spec.small, **sample)] if spec.merge else [probe]
    return sum(part[0].cost["cpu_seconds"] for part in parts) if all(parts) else None


def options_at(table: Table, per_class: int, datasets: Sequence[str] = GUIDE_SETS) -> list[Option]:
    """Means over the data sets, on the first sample of labels. The cheapest comes first.

    A method is left out unless the table has it, with its whole cost, on every one of them.
    """
    require(len(datasets) > 0, "Name at least one data set.")
    found = []
    for method in sorted({result.run.method for result in table.results} - {"constant"}):
        results = _on_sample(table, method, per_class, datasets, seed=0)
        costs = [cost for r in results if (cost := whole_seconds(table, r)) is not None]
        if len(costs) == len(datasets):
            found.append(Option(method, _mean_accuracy(results), max(fmean(costs), SHORTEST)))
    return sorted(found, key=lambda option: option.seconds)


def by_sample(table: Table, per_class: int = 8) -> dict[str, list[float]]:
    """The mean accuracy of each method in `REPEATED`, on each sample that all of them have."""
    found: dict[str, list[float]] = {method: [] for method in REPEATED}
    for seed in sorted({result.run.seed for result in table.results}):
        results = {m: _on_sample(table, m, per_class, GUIDE_SETS, seed) for m in REPEATED}
        if all(len(each) == len(GUIDE_SETS) for each in results.values()):
            for method, each in results.items():
                found[method].append(_mean_accuracy(each))
    return found


def tie_tolerance(accuracies: Iterable[Sequence[float]]) -> float:
    """Two standard deviations, over samples, of the gap between the two methods that vary most."""
    pairs = combinations(accuracies, 2)
    gaps = [[a - b for a, b in zip(*pair, strict=True)] for pair in pairs]
    require_recorded(bool(gaps) and len(gaps[0]) > 1, "two methods on a second sample of labels")
    return 2 * max(map(stdev, gaps))


def pareto_front(among: Iterable[Option]) -> list[Option]:
    """The options that are more accurate than every cheaper one, from the cheapest on."""
    front: list[Option] = []
    for option in sorted(among, key=lambda option: (option.seconds, -option.accuracy)):
        if not front or option.accuracy > front[-1].accuracy:
            front.append(option)
    return front


def best_buy(among: Iterable[Option], budget: float, tolerance: float = 0.0) -> Option | None:
    """The cheapest option within `tolerance` of the most accurate that `budget` seconds can buy."""
    require(tolerance >= 0, f"The tolerance cannot be {tolerance}.")
    front = pareto_front(option for option in among if option.seconds <= budget)
    return next((o for o in front if o.accuracy >= front[-1].accuracy - tolerance), None)


def _on_sample(
    table: Table, method: str, per_class: int, datasets: Sequence[str], seed: int
) -> list[Result]:
    samples = ({"dataset": name, "train_size": labels_for(name, per_class)} for name in datasets)
    return [result for sample in samples for result in table.select(method, seed=seed, **sample)]


def _mean_accuracy(results: Sequence[Result]) -> float:
    return fmean(score(result.outcomes["test"]) for result in results)
