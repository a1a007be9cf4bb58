"""The frozen encoders of Table 2.2, trained on the data that the thesis describes."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from helpers.methods.pretext import Masking
from helpers.models.hardware import seeded
from helpers.models.perceptrons import Perceptrons, PowerHead, least_squares_error
from helpers.training.steps import minimise

# A frozen encoder's label error depends much on its random start, so its mean needs many runs.
RUNS, STEPS, RATE, UNLABELLED = 100, 1200, 0.02, 5000
WEIGHTS = torch.tensor([1.0, -3.0] + 8 * [5.0])[:, None]


def _zero_sum(count: int) -> tuple[Tensor, Tensor]:
    """Inputs (RUNS, count, 10) that each sum to zero, and their labels."""
    free = 2 * torch.rand(RUNS, count, 9) - 1
    x = torch.cat([-free.sum(dim=-1, keepdim=True), free], dim=-1)
    return x, x @ WEIGHTS


def _first_or_second(x: Tensor) -> Tensor:
    return torch.arange(10) == torch.randint(2, (*x.shape[:-1], 1))


@cache
def frozen_errors(power: int) -> NDArray[np.float32]:
    """(RUNS,): the test error of least squares on a frozen encoder of one layer.

    The head and the training are chapter 7's. Every power gets the same data and random starts.
    """
    with seeded(0):
        h, g = Perceptrons(RUNS, 10, 3), PowerHead(RUNS, power)
        task, (x, _) = Masking(h, g, _first_or_second), _zero_sum(UNLABELLED)

        def loss(rows: Tensor) -> Tensor:
            return task.loss(x[:, rows % UNLABELLED])

        minimise(task, loss, steps=STEPS, rate=RATE, batch_size=32)
        return least_squares_error(h, _zero_sum(1000), _zero_sum(1000)).numpy()
