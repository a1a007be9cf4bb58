"""AdamW (Loshchilov and Hutter, 2019): written out, and as one fused kernel."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.optimizer import ParamsT

from helpers.errors import require

MakeOptimizer = Callable[[ParamsT], Optimizer]


class AdamW(Optimizer):
    """Adam with decoupled weight decay. Arguments and defaults are `torch.optim.AdamW`'s."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        require(min(lr, eps, weight_decay) >= 0, "lr, eps and weight_decay cannot be negative.")
        require(all(0 <= beta < 1 for beta in betas), f"betas must lie in [0, 1), not {betas}.")
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay}
        super().__init__(params, settings)

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        """Update every parameter that has a gradient."""
        loss = closure() if closure else None
        for group in self.param_groups:
            for theta in group["params"]:
                if theta.grad is not None:
                    self.update(theta, theta.grad, group)
        return loss

    @torch.no_grad()
    def update(self, theta: Tensor, g: Tensor, group: dict[str, Any]) -> None:
        """theta <- (1 - rate * decay) theta - rate * m_hat / (sqrt(v_hat) + eps)."""
        rate, (beta1, beta2) = group["lr"], group["betas"]
        state = self.state[theta]
        if not state:
            state.update(t=0, m=torch.zeros_like(theta), v=torch.zeros_like(theta))
        state["t"] += 1
        t, m, v = state["t"], state["m"], state["v"]

        m.mul_(beta1).add_(g, alpha=1 - beta1)  # running mean of the gradient
        v.mul_(beta2).addcmul_(g, g, value=1 - beta2)  # running mean of its square
        # Both means started at zero, so after t steps their weights sum to only 1 - beta^t.
        spread = (v / (1 - beta2**t)).sqrt_().add_(group["eps"])
        theta.mul_(1 - rate * group["weight_decay"])  # the decay never passes through m or v
        theta.addcdiv_(m, spread, value=-rate / (1 - beta1**t))


def fused_adamw(params: ParamsT) -> Optimizer:
    """The same update as `AdamW`, in one pass over memory instead of nine."""
    return torch.optim.AdamW(params, fused=True)


def decay_groups(model: nn.Module, weight_decay: float) -> list[dict[str, Any]]:
    """Matrices decay. Biases and LayerNorm gains do not, as in the original BERT."""
    trained = [p for p in model.parameters() if p.requires_grad]
    return [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
