"""SMART (Jiang et al., 2020): keep the outputs steady when the input moves, and when training does.

    loss = task loss + lambda * max over |delta| <= epsilon of D(f(x + delta), f(x))
                     + mu * D(f(x), teacher(x))

Neither added term reads a label. The functions here take any f from a tensor x to outputs.

Both terms are small differences between nearly equal outputs, and so are their gradients. Half
precision rounds such differences away, so SMART computes in fp32 on all hardware.
"""

import copy
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from helpers.errors import require, require_amounts
from helpers.methods.base import Situation
from helpers.methods.finetune import FineTune
from helpers.methods.objectives import task_loss
from helpers.models.batch import Batch
from helpers.models.hardware import seeded
from helpers.training.loop import Objective
from helpers.training.state import Memory

EPSILON_PER_SPREAD = 0.018  # a good radius, as a share of the word vectors' spread (chapter 14)
Function = Callable[[Tensor], Tensor]  # embeddings (..., d) -> logits (B, classes) or scores (B,)


def divergence(a: Tensor, b: Tensor) -> Tensor:
    """(B,): KL(p || q) + KL(q || p) = sum (p - q)(ln p - ln q) for logits; (a - b)^2 for scores."""
    exact = torch.promote_types(a.dtype, torch.float32)
    a, b = a.to(exact), b.to(exact)
    if a.ndim == 1:
        return (a - b).square()
    log_p, log_q = a.log_softmax(dim=1), b.log_softmax(dim=1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum(dim=1)


@dataclass(frozen=True)
class Attack:
    """How to look for the worst delta, none of whose coordinates may exceed `epsilon`."""

    epsilon: float = 1e-3
    sigma: float | None = None  # the spread of the random start; by default, epsilon
    eta: float | None = None  # the length of an ascent step; by default, 100 epsilon
    ascent_steps: int = 1  # 0 gives a random corner of the ball, as a control

    def __post_init__(self) -> None:
        require_amounts(epsilon=self.epsilon, sigma=self.sigma or 0, eta=self.eta or 0)
        require(self.sigma != 0, "sigma must be above 0: at delta = 0 there is no slope to climb.")
        valid = isinstance(self.ascent_steps, int) and self.ascent_steps >= 0
        require(valid, f"ascent_steps is a count, and cannot be {self.ascent_steps!r}.")


class Probe(Protocol):
    """A function that looks at how f changes near x. `clean` is f(x)."""

    def __call__(self, f: Function, x: Tensor, clean: Tensor, attack: Attack) -> Tensor: ...


def in_fp32(probe: Probe) -> Probe:
    """Suspend half precision. An f(x) that was computed in it is too coarse, and is made again."""

    @wraps(probe)
    def exactly(f: Function, x: Tensor, clean: Tensor, attack: Attack) -> Tensor:
        if not torch.is_autocast_enabled(x.device.type):
            return probe(f, x, clean, attack)
        with torch.autocast(x.device.type, enabled=False):
            return probe(f, x, f(x), attack)

    return exactly


@in_fp32
def worst_perturbation(f: Function, x: Tensor, clean: Tensor, attack: Attack) -> Tensor:
    """delta <- clip(delta + eta g / max|g|), where g is the gradient of D(f(x + delta), clean).

    delta has x's shape. It starts at random, because at 0 the divergence is at its minimum.
    """
    epsilon, noise = attack.epsilon, torch.randn_like(x)
    if attack.ascent_steps == 0 or epsilon == 0:
        return epsilon * noise.sign()
    eta = 100 * epsilon if attack.eta is None else attack.eta
    delta = ((attack.sigma or epsilon) * noise).clamp(-epsilon, epsilon)
    for _ in range(attack.ascent_steps):
        with torch.enable_grad():
            gaps = divergence(f(x.detach() + delta.requires_grad_()), clean.detach())
            # Only g's direction matters. This scale keeps it from vanishing along with epsilon.
            scaled = gaps / gaps.detach().clamp_min(1e-30).sqrt()
            (g,) = torch.autograd.grad(scaled.sum(), delta)
        direction = (g / g.abs().amax(dim=-1, keepdim=True)).nan_to_num(0.0)
        delta = (delta.detach() + eta * direction).clamp(-epsilon, epsilon)
    return delta


@in_fp32
def smoothness(f: Function, x: Tensor, clean: Tensor, attack: Attack) -> Tensor:
    """R: the mean of D(f(x + delta), f(x)) at the worst delta found. `clean` is f(x)."""
    return divergence(f(x + worst_perturbation(f, x, clean, attack)), clean).mean()


def of_word_vectors(model: nn.Module, batch: Batch, same_dropout: bool = True) -> Function:
    """f: the model's outputs for this batch, as a function of the batch's word vectors.

    With `same_dropout` every call draws the same masks, so that two calls differ only by delta.
    """
    masks = int(torch.randint(2**31, ()))

    def f(x: Tensor) -> Tensor:
        with seeded(masks) if same_dropout else nullcontext():
            outputs: Tensor = model(batch.with_vectors(x))
        return outputs

    return f


class Teacher:
    """A copy of a model that trails it: theta' <- beta theta' + (1 - beta) theta, at each step."""

    def __init__(self, student: nn.Module, momentum: float) -> None:
        self.model, self.momentum = copy.deepcopy(student).eval().requires_grad_(False), momentum

    @torch.no_grad()
    def follow(self, student: nn.Module) -> None:
        """Move a share 1 - beta of the way to the student."""
        for own, theirs in zip(self.model.parameters(), student.parameters(), strict=True):
            own.lerp_(theirs, 1 - self.momentum)

    def distance(self, inputs: object, outputs: Tensor) -> Tensor:
        """The Bregman term: the mean divergence of the student's `outputs` from the teacher's."""
        return divergence(outputs, self.model(inputs)).mean()


@dataclass
class Smart(Memory):
    """The whole objective, for a model with an `encoder`. delta is added to its word vectors."""

    setting_groups = ("attack",)

    attack: Attack = field(default_factory=Attack)
    smoothness_weight: float = 1.0  # lambda
    teacher_weight: float = 1.0  # mu
    momentum: float = 0.9  # beta: the teacher averages over about 1 / (1 - beta) steps
    same_dropout: bool = True  # otherwise R also counts the difference between two dropout masks

    def __post_init__(self) -> None:
        require_amounts(
            smoothness_weight=self.smoothness_weight, teacher_weight=self.teacher_weight
        )
        require(0 <= self.momentum <= 1, f"momentum lies from 0 to 1, not {self.momentum}.")
        self.teacher: Teacher | None = None

    def __call__(self, model: Any, batch: Batch) -> Tensor:
        f = of_word_vectors(model, batch, self.same_dropout)
        x = model.encoder.look_up(batch)  # (T, d)
        with torch.autocast(x.device.type, enabled=False):
            clean = f(x)
            loss = task_loss(clean, batch.labels)
            if self.smoothness_weight:
                loss = loss + self.smoothness_weight * smoothness(f, x, clean, self.attack)
            if self.teacher:
                loss = loss + self.teacher_weight * self.teacher.distance(batch, clean)
        return loss

    def start(self, model: nn.Module) -> None:
        self.teacher = Teacher(model, self.momentum) if self.teacher_weight else None

    def after_step(self, model: nn.Module) -> None:
        if self.teacher:
            self.teacher.follow(model)

    def state_dict(self) -> dict[str, Any]:
        return self.teacher.model.state_dict() if self.teacher else {}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        if self.teacher:
            self.teacher.model.load_state_dict(saved)


@dataclass(kw_only=True)
class SmartTune(FineTune):
    """Fine-tuning with SMART's objective, whose settings are the method's too."""

    setting_groups = ("settings", "objective")

    objective: Objective = field(default_factory=Smart)

    @classmethod
    def suggest_settings(cls, situation: Situation) -> dict[str, object]:
        epsilon = EPSILON_PER_SPREAD * situation.word_spread
        return super().suggest_settings(situation) | {"epsilon": epsilon}
