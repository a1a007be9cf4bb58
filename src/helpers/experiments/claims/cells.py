"""The differences that the thesis's claims are about, each read from a table with its interval."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from helpers.experiments.claims.rules import Reading
from helpers.experiments.statistics import Estimate, accuracy
from helpers.experiments.tables import Table

IN_PROSE = {  # what the chapters call each data set and method
    "amazon": "Amazon", "yelp": "Yelp", "imdb": "IMDB", "mr": "MR", "mpqa": "MPQA", "subj": "SUBJ",
    "trec": "TREC", "mrpc": "MRPC", "sst5": "SST-5", "finetune": "fine-tuning",
    "adapter": "adapters", "scratch": "scratch", "scratch-l1": "scratch + ℓ₁",
    "scratch-l2": "scratch + ℓ₂",
}  # fmt: skip


def by_set(sets: Iterable[str], method: str, *rivals: str, variant: str = "") -> Reading:
    """The method's gain over each rival, on each data set."""
    named = {f"on {IN_PROSE[name]}": name for name in sets}
    return _gains("dataset", named, method, rivals, variant)


def by_size(sizes: Iterable[int], method: str, *rivals: str, variant: str = "") -> Reading:
    """The same, at each number of labels."""
    named = {f"at {size:,} labels": size for size in sizes}
    return _gains("train_size", named, method, rivals, variant)


def _gains(
    field: str, values: Mapping[str, object], method: str, rivals: Sequence[str], variant: str
) -> Reading:
    """A cell for each named value of that field of a run, and each rival."""
    cells = {}
    for name, rival in product(values, rivals):
        title = name if len(rivals) == 1 else f"{name} over {IN_PROSE[rival]}"
        cells[title] = rival, {field: values[name]}
    return lambda table: {
        name: table.gain(method, rival, variant, **where) for name, (rival, where) in cells.items()
    }


def growth(table: Table, method: str, few: int, many: int, variant: str = "") -> Estimate:
    """What more labels add."""
    return accuracy(*(table.select(method, variant=variant, train_size=n) for n in (many, few)))
