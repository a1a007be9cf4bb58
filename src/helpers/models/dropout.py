"""Dropout, with cheaper random numbers on a CPU."""

import torch
from torch import Tensor
from torch.nn import functional as F

LEVELS = 2**16


def dropout(x: Tensor, rate: float) -> Tensor:
    """Zero each entry with probability `rate`, and scale the rest so that the mean is unchanged.

    On a CPU, torch's dropout makes one random draw per entry, on one thread. Cutting each 64-bit
    draw into four 16-bit ones needs a quarter as many, and rounds the rate to a multiple of 2^-16.
    """
    if rate == 0 or x.device.type != "cpu":
        return F.dropout(x, rate)
    draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: x.numel()].view(x.shape)  # on [-2^15, 2^15)
    dropped = min(round(rate * LEVELS), LEVELS - 1)
    keep = (uniform >= dropped - LEVELS // 2).to(x.dtype)
    return x * keep.mul_(LEVELS / (LEVELS - dropped))
