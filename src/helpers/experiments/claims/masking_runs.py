"""The networks behind the claims about masking, trained under the thesis's protocol."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from helpers.methods.pretext import Masking
from helpers.models.hardware import seeded
from helpers.models.perceptrons import Perceptrons
from helpers.training.steps import minimise

RUNS, STEPS, RATE, SIZES = 10, 600, 0.02, (10, 100, 5000)
# A frozen encoder's label error depends much on its random start, so its mean needs many runs.
FROZEN_RUNS = 100
WEIGHTS = torch.tensor([1.0, -3.0] + 8 * [5.0])[:, None]
VARIANCE = 48  # of the label


class _PowerHead(nn.Module):
    """A weighted sum of three outputs, each raised to `power`."""

    def __init__(self, runs: int, power: int) -> None:
        super().__init__()
        self.power, self.weights = power, nn.Parameter(torch.randn(runs, 3, 1) / 3)

    def forward(self, z: Tensor) -> Tensor:
        return z**self.power @ self.weights


def _inputs(runs: int, count: int) -> Tensor:
    """(runs, count, 10), each summing to zero."""
    free = 2 * torch.rand(runs, count, 9) - 1
    return torch.cat([-free.sum(dim=-1, keepdim=True), free], dim=-1)


def _first_or_second(x: Tensor) -> Tensor:
    return torch.arange(10) == torch.randint(2, (*x.shape[:-1], 1))


def _pretrain(h: nn.Module, g: nn.Module, x: Tensor, steps: int, batch_size: int) -> None:
    task = Masking(h, g, _first_or_second)

    def loss(rows: Tensor) -> Tensor:
        return task.loss(x[:, rows % x.shape[1]])

    minimise(task, loss, steps=steps, rate=RATE, batch_size=batch_size)


def _test_error(start: Perceptrons, x: Tensor, test: Tensor) -> NDArray[np.float32]:
    """(RUNS,), after training a copy of `start`, and a head, on the labels of x."""
    net = nn.Sequential(Perceptrons(RUNS, 10, 50, 50, 3), Perceptrons(RUNS, 3, 1))
    net[0].load_state_dict(start.state_dict())

    def errors(inputs: Tensor) -> Tensor:
        squares: Tensor = (net(inputs) - inputs @ WEIGHTS).square()
        return squares.mean((1, 2))

    minimise(net, lambda rows: errors(x[:, rows % x.shape[1]]).mean(), steps=STEPS, rate=RATE)
    return errors(test).detach().numpy()


@cache
def tuned_errors() -> NDArray[np.float32]:
    """(end to end or pretext first, sizes, RUNS). As in the thesis, the pretext steps are extra."""
    with seeded(0):
        starts = [Perceptrons(RUNS, 10, 50, 50, 3) for _ in range(2)]
        unlabelled = _inputs(RUNS, 5000)
        _pretrain(starts[1], Perceptrons(RUNS, 3, 1), unlabelled, STEPS, batch_size=64)
        x, test = _inputs(RUNS, max(SIZES)), _inputs(RUNS, 1000)
        return np.array([[_test_error(h, x[:, :n], test) for n in SIZES] for h in starts])


@cache
def frozen_errors(power: int) -> NDArray[np.float32]:
    """(FROZEN_RUNS,): the test error of least squares on a frozen encoder of one layer.

    The head and the training are chapter 7's. Every power gets the same data and random starts.
    """
    with seeded(0):
        h, g = Perceptrons(FROZEN_RUNS, 10, 3), _PowerHead(FROZEN_RUNS, power)
        _pretrain(h, g, _inputs(FROZEN_RUNS, 5000), 2 * STEPS, batch_size=32)
        x, test = _inputs(FROZEN_RUNS, 1000), _inputs(FROZEN_RUNS, 1000)
    seen, unseen = (nn.functional.pad(h(part).detach(), (0, 1), value=1.0) for part in (x, test))
    fitted = torch.linalg.pinv(seen) @ (x @ WEIGHTS)
    squares: Tensor = (unseen @ fitted - test @ WEIGHTS).square()
    return squares.mean((1, 2)).numpy()
