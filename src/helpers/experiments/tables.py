"""The record as tables: every score in long form, and a plan's cells averaged over seeds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd

from helpers.errors import require_recorded
from helpers.experiments.plans import get_plan, planned_runs
from helpers.experiments.record import Record
from helpers.experiments.result import Outcomes, Result
from helpers.experiments.run import Run
from helpers.experiments.statistics import (
    CORRELATIONS,
    Estimate,
    accuracy,
    estimate_over_tasks,
    metrics_for,
    score,
)
from helpers.experiments.tiers import TIERS
from helpers.text_table import text_table

RUN_COLUMNS = ("dataset", "method", "variant", "model", "train_size", "seed")
OPEN_CELL = "–"
SUPERSEDED = "superseded"  # in the place of a plan's name: the user's results that are in none


def all_scores(plans: Iterable[str], record: Record) -> pd.DataFrame:
    """One row per run, split and metric."""
    rows = []
    for name, tier, table in _tables(plans, record):
        for result in table.results:
            identity = [getattr(result.run, column) for column in RUN_COLUMNS]
            metrics = metrics_for(result.outcomes["validation"], table.metrics)
            for split, metric in product(result.outcomes, metrics):
                value = score(result.outcomes[split], metric)
                rows.append((name, tier, *identity, split, metric, value))
    return pd.DataFrame(rows, columns=["plan", "tier", *RUN_COLUMNS, "split", "metric", "value"])


def _tables(plans: Iterable[str], record: Record) -> Iterator[tuple[str, str, "Table"]]:
    for name in plans:
        if name == SUPERSEDED:
            yield name, "", Table(record.superseded(planned_runs()), ("accuracy", *CORRELATIONS))
        else:
            yield from ((name, tier, Table.of(name, tier, record)) for tier in TIERS)


@dataclass(frozen=True)
class Table:
    """The results that one tier of one plan has so far."""

    results: list[Result]
    metrics: tuple[str, ...]

    @staticmethod
    def of(plan: str, tier: str, record: Record | None = None, or_stale: bool = False) -> "Table":
        """From the shipped record, unless another is given."""
        record, found = record or Record.as_shipped(), get_plan(plan)
        return Table(record.results(found.runs(tier), or_stale), found.metrics)

    def __add__(self, other: "Table") -> "Table":
        results = {result.run: result for result in self.results + other.results}
        return Table(list(results.values()), self.metrics)

    def only(self, keep: Callable[[Run], bool]) -> "Table":
        """The table of those runs that `keep` accepts."""
        return Table([result for result in self.results if keep(result.run)], self.metrics)

    def select(self, method: str, **where: object) -> list[Result]:
        """A method's results, narrowed by any field of `Run`. `variant=None` admits them all."""
        where = {"method": method, "variant": ""} | where
        if where["variant"] is None:
            del where["variant"]
        return [r for r in self.results if all(getattr(r.run, k) == v for k, v in where.items())]

    def outcomes(self, method: str, split: str = "test", **where: object) -> list[Outcomes]:
        """One entry per seed."""
        return [r.outcomes[split] for r in self.select(method, **where) if split in r.outcomes]

    def accuracy(self, method: str, **where: object) -> Estimate:
        """Test accuracy on one data set, over its seeds."""
        return accuracy(self.select(method, **where))

    def gain(self, method: str, over: str, variant: str = "", **where: object) -> Estimate:
        """The paired difference in test accuracy. `variant` is the first method's alone."""
        return accuracy(self.select(method, variant=variant, **where), self.select(over, **where))

    def mean(
        self, datasets: Sequence[str], of: Mapping[str, Any], minus: Mapping[str, Any] | None = None
    ) -> Estimate:
        """The mean test score over data sets, each in its first metric, or a paired difference.

        `of` and `minus` each hold the arguments of `select`.
        """
        first = [self.outcomes(dataset=dataset, **of) for dataset in datasets]
        second = (
            [self.outcomes(dataset=dataset, **minus) for dataset in datasets] if minus else None
        )
        require_recorded(all(first), of)
        metrics = [metrics_for(seeds[0], self.metrics)[0] for seeds in first]
        return estimate_over_tasks(first, second, metrics)

    def cell(self, method: str, split: str = "test", **where: object) -> str:
        """Each metric's mean over seeds, in per cent, as in "80.3 / 85.7"."""
        seeds = self.outcomes(method, split, **where)
        if not seeds:
            return OPEN_CELL
        metrics = metrics_for(seeds[0], self.metrics)
        means = (sum(score(o, metric) for o in seeds) / len(seeds) for metric in metrics)
        return " / ".join(f"{100 * mean:.1f}" for mean in means)

    def cell_with_margin(self, method: str, **where: object) -> str:
        """Test accuracy and half the width of its 95% interval, as in "91.2 ± 1.8"."""
        if not self.select(method, **where):
            return OPEN_CELL
        found = self.accuracy(method, **where)
        return f"{100 * found.value:.1f} ± {100 * (found.high - found.value):.1f}"

    def as_text(self) -> str:
        """A row per cell, with its test scores or, for a sweep, its validation scores."""
        runs = [result.run for result in self.results]
        cells = {(r.dataset, r.method, r.variant, r.train_size): r for r in runs}
        rows = []
        for (dataset, method, variant, size), run in sorted(cells.items()):
            split = "test" if run.tested else "validation"
            where = {"dataset": dataset, "variant": variant, "train_size": size}
            seeds, cell = len(self.select(method, **where)), self.cell(method, split, **where)
            rows.append((dataset, f"{method} {variant}".strip(), size, split, seeds, cell))
        of_both_kinds = len({r.outcomes["validation"].scored for r in self.results}) > 1
        scores = (" or " if of_both_kinds else " / ").join(self.metrics)
        return text_table(["dataset", "method", "labels", "split", "seeds", scores], rows)

    def best_variant(self, method: str) -> Result:
        """The run of a sweep with the lowest validation loss."""
        swept = self.select(method, variant=None, tested=False)
        return min(swept, key=lambda result: result.outcomes["validation"].loss)
