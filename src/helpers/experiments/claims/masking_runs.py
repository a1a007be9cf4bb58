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
WEIGHTS = torch.tensor([1.0, -3.0] + 8 * [5.0])[:, None]
VARIANCE = 48  # of the label


def _inputs(count: int) -> Tensor:
    """(RUNS, count, 10), each summing to zero."""
    free = 2 * torch.rand(RUNS, count, 9) - 1
    return torch.cat([-free.sum(dim=-1, keepdim=True), free], dim=-1)


def _pretrained(*widths: int, power: int = 1) -> Perceptrons:
    """An encoder, trained under a head that weighs its outputs raised to `power`."""

    def hide(x: Tensor) -> Tensor:
        return torch.arange(10) == torch.randint(2, (*x.shape[:-1], 1))

    h, unlabelled = Perceptrons(RUNS, *widths), _inputs(5000)
    g = Perceptrons(RUNS, 3, 1)
    task, both = Masking(h, lambda z: g(z**power), hide), nn.ModuleList([h, g])
    minimise(both, lambda rows: task.loss(unlabelled[:, rows % 5000]), steps=STEPS, rate=RATE)
    return h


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
        starts = Perceptrons(RUNS, 10, 50, 50, 3), _pretrained(10, 50, 50, 3)
        x, test = _inputs(max(SIZES)), _inputs(1000)
        return np.array([[_test_error(h, x[:, :n], test) for n in SIZES] for h in starts])


@cache
def frozen_errors(power: int) -> NDArray[np.float32]:
    """(RUNS,): of least squares on a one-layer encoder, as a share of the label's variance."""
    with seeded(0):
        h, x = _pretrained(10, 3, power=power), _inputs(1000)
    codes, labels = nn.functional.pad(h(x).detach(), (0, 1), value=1.0), x @ WEIGHTS
    squares: Tensor = (codes @ torch.linalg.pinv(codes) @ labels - labels).square()
    return (squares.mean((1, 2)) / VARIANCE).numpy()
