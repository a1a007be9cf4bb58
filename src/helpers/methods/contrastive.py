"""Contrastive losses, and a way to give them a batch that does not fit in memory.

b sentences each have a vector c_i and K views h_ik. All similarities are cos(u, v) / temperature.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn import functional as F

from helpers.errors import require
from helpers.models.hardware import seeded

Chunk = TypeVar("Chunk")


def similarities(u: Tensor, v: Tensor, temperature: float) -> Tensor:
    """(m, d), (n, d) -> (m, n). At 0.01 these reach 100, so half precision is far too coarse."""
    require(0 < temperature < math.inf, f"The temperature must be above 0, not {temperature}.")
    exact = torch.promote_types(u.dtype, torch.float32)
    with torch.autocast(u.device.type, enabled=False):
        return F.normalize(u.to(exact), dim=1) @ F.normalize(v.to(exact), dim=1).T / temperature


def nt_xent(c: Tensor, h: Tensor, temperature: float) -> Tensor:
    """Each of the 2b vectors must pick its partner out of the other 2b - 1. c and h are (b, d)."""
    b = _batch_size(c)
    both = torch.cat([c, h])
    itself = torch.eye(2 * b, dtype=torch.bool, device=c.device)
    logits = similarities(both, both, temperature).masked_fill(itself, -math.inf)
    return F.cross_entropy(logits, torch.arange(2 * b, device=c.device).roll(b))


def all_views_loss(c: Tensor, h: Tensor, temperature: float) -> Tensor:
    """SG-OPT: c_i must pick each view h_ik out of the (b - 1) K views of the other sentences.

    The mean over i and k of -ln [e^s_iik / (e^s_iik + sum over j != i and n of e^s_ijn)].
    c: (b, d). h: (b, K, d).
    """
    b = _batch_size(c)
    s = similarities(c, h.flatten(0, 1), temperature).view(b, b, -1)  # (b, b, K)
    own = torch.eye(b, dtype=torch.bool, device=c.device)[..., None]
    positives = s.diagonal().T  # (b, K)
    negatives = s.masked_fill(own, -math.inf).logsumexp(dim=(1, 2))  # e^100 itself would overflow
    return F.softplus(negatives[:, None] - positives).mean()


def _batch_size(c: Tensor) -> int:
    require(len(c) > 1, "A contrastive batch needs at least 2 sentences: one has no negatives.")
    return len(c)


class Replay(torch.autograd.Function):
    """Keep a function's output but none of its activations, and run it again for the gradient."""

    @staticmethod
    def forward(ctx: Any, encode: Callable[[], Tensor], _: Tensor) -> Tensor:
        ctx.encode = encode
        return encode()  # no graph is built in here

    @staticmethod
    def backward(ctx: Any, cached_gradient: Tensor) -> tuple[None, None]:
        with torch.enable_grad():
            torch.autograd.backward(ctx.encode(), cached_gradient)  # adds to the weights' .grad
        return None, None


def encode_in_chunks(
    encode: Callable[[Chunk], Tensor], chunks: Sequence[Chunk], device: str
) -> Tensor:
    """cat(encode(chunk)), with the same gradient and one chunk's activations (Gao et al., 2021)."""
    half, dtype = torch.is_autocast_enabled(device), torch.get_autocast_dtype(device)

    def replayed(chunk: Chunk) -> Tensor:
        masks = int(torch.randint(2**31, ()))

        def run() -> Tensor:  # both runs need the same dropout and the same precision
            with seeded(masks), torch.autocast(device, dtype, half, cache_enabled=False):
                return encode(chunk)

        wants_gradient = torch.empty(0, requires_grad=True)  # or backward would never be called
        vectors: Tensor = Replay.apply(run, wants_gradient)  # type: ignore[no-untyped-call]
        return vectors

    return torch.cat([replayed(chunk) for chunk in chunks])
