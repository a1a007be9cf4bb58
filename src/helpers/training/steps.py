"""The one loop, for small problems whose data is a tensor and whose budget is a number of steps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from helpers.models.hardware import Hardware
from helpers.training.loop import Loop
from helpers.training.schedule import TrainingSettings


@dataclass(frozen=True)
class _RowNumbers:
    count: int

    def __len__(self) -> int:
        return self.count

    def batch(self, rows: Sequence[int], device: str) -> Tensor:
        return torch.tensor(rows, device=device)


def minimise(
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    *,
    steps: int,
    rate: float,
    batch_size: int = 64,
    seed: int = 0,
) -> list[float]:
    """Train on the CPU, keep the last weights, and return the loss at each step.

    `loss` receives `batch_size` random whole numbers. Taken modulo the size of a sample, they
    pick its rows. Nothing is clipped or decayed, so networks that train side by side in one
    module do not affect each other.
    """
    settings = TrainingSettings(
        rate=rate,
        epochs=1,
        batch_size=batch_size,
        micro_batch_size=batch_size,
        warmup=0.05,
        weight_decay=0.0,
        clip=math.inf,
    )
    loop = Loop(lambda _, rows: loss(rows), settings, Hardware(), seed)
    return loop.train(model, _RowNumbers(steps * batch_size)).train_loss
