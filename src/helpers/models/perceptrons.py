"""Many small networks as one module, so that every seed and sample size trains at once."""

from itertools import pairwise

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
