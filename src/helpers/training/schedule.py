"""The settings of a training run, and what they imply: which rows and which rate at each step."""

import math
from dataclasses import dataclass

from helpers.data.examples import shuffled_range
from helpers.errors import require


@dataclass(frozen=True)
class TrainingSettings:
    """How to train. The defaults suit BERT-base."""

    rate: float = 5e-5  # the peak learning rate
    epochs: int = 3
    batch_size: int = 32
    micro_batch_size: int = 32  # texts in memory at once; their gradients add up to the batch's
    warmup: float = 0.1  # the share of steps over which the rate climbs
    weight_decay: float = 0.01
    clip: float = 1.0  # the largest norm of the whole gradient
    min_steps: int = 0  # a tiny sample gets extra epochs, until it has had this many steps
    max_steps: int | None = None  # cuts a run short, for a smoke test

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "micro_batch_size", "max_steps"):
            value = getattr(self, name)
            unset = name == "max_steps" and value is None
            valid = unset or (isinstance(value, int) and value >= 1)
            require(valid, f"{name} must be a whole number of at least 1, not {value!r}.")
        for name in ("rate", "weight_decay", "min_steps"):
            value = getattr(self, name)
            require(0 <= value < math.inf, f"{name} must be finite and at least 0, not {value}.")
        require(0 <= self.warmup <= 1, f"warmup is a share from 0 to 1, not {self.warmup}.")
        require(self.clip > 0, f"clip must be above 0, not {self.clip}.")

    def epochs_for(self, examples: int) -> int:
        """The number of passes over a training set of this size."""
        return max(self.epochs, math.ceil(self.min_steps / math.ceil(examples / self.batch_size)))


@dataclass(frozen=True)
class Step:
    """One update of the weights."""

    rows: list[int]
    rate: float
    ends_epoch: bool


def rate_factor(step: int, steps: int, warmup: float) -> float:
    """The share of the peak rate: a straight line up to 1, then a straight line down towards 0."""
    climb = math.ceil(warmup * steps)
    return (step + 1) / climb if step < climb else (steps - step) / (steps - climb)


def plan_steps(examples: int, settings: TrainingSettings, seed: int) -> list[Step]:
    """Every step of a run. Fixing them in advance lets a resumed run simply skip the first few."""
    require(examples > 0, "There are no examples to train on.")
    size, batches = settings.batch_size, []
    for epoch in range(settings.epochs_for(examples)):
        order = shuffled_range(examples, (seed * 1_000_003 + epoch + 1) % 2**32)
        batches += [(order[i : i + size], i + size >= examples) for i in range(0, examples, size)]
    batches = batches[: settings.max_steps]
    steps = len(batches)
    return [
        Step(rows, settings.rate * rate_factor(i, steps, settings.warmup), last or i == steps - 1)
        for i, (rows, last) in enumerate(batches)
    ]
