"""Many small networks as one module, so that every seed and sample size trains at once."""

import copy
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn


class Perceptrons(nn.Module):
    """`copies` independent networks with these layer widths, and ReLU between their layers.

    A tiny network spends its time on the overhead of each operation, not on arithmetic. One
    batched product serves all the copies for little more than the cost of one.
    """

    def __init__(self, copies: int, *widths: int) -> None:
        super().__init__()

        def drawn(rows: int, fan_in: int, fan_out: int) -> nn.Parameter:  # as nn.Linear draws them
            return nn.Parameter((2 * torch.rand(copies, rows, fan_out) - 1) / fan_in**0.5)

        self.weights = nn.ParameterList(drawn(a, a, b) for a, b in pairwise(widths))
        self.biases = nn.ParameterList(drawn(1, a, b) for a, b in pairwise(widths))

    def forward(self, x: Tensor) -> Tensor:
        """(copies, n, first width) -> (copies, n, last width)."""
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if layer > 0:
                x = x.relu()
            x = torch.baddbmm(bias, x, weight)  # x W + b, for each copy
        return x

    def repeated(self, times: int) -> Self:
        """A new module with each of these networks that many times, to be trained apart."""
        twin = copy.deepcopy(self)
        for weights in twin.parameters():
            weights.data = weights.data.repeat(times, 1, 1)
        return twin


class PowerHead(nn.Module):
    """For each copy, a weighted sum of three inputs that are each raised to `power`."""

    def __init__(self, copies: int, power: int) -> None:
        super().__init__()
        self.power, self.weights = power, nn.Parameter(torch.randn(copies, 3, 1) / 3)

    def forward(self, z: Tensor) -> Tensor:
        """(copies, n, 3) -> (copies, n, 1)."""
        return z**self.power @ self.weights


@torch.no_grad()
def least_squares_error(
    h: nn.Module, train: tuple[Tensor, Tensor], test: tuple[Tensor, Tensor]
) -> Tensor:
    """(copies,): the test error of least squares on h(x) and a constant. Each set is (x, y)."""
    seen, unseen = (nn.functional.pad(h(x), (0, 1), value=1.0) for x, _ in (train, test))
    fitted = torch.linalg.pinv(seen) @ train[1]
    squares: Tensor = (unseen @ fitted - test[1]).square()
    return squares.mean((1, 2))
