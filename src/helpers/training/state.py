"""Everything that changes while a model trains, which is what a checkpoint has to hold."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from helpers.errors import DivergedError


@dataclass
class Curve:
    """The learning curve: a training loss per step, and validation figures per epoch."""

    train_loss: list[float] = field(default_factory=list)
    validation_score: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """Counted from 0. The highest score wins, and of equal scores the lowest loss."""
        epochs = range(len(self.validation_score))
        return max(epochs, key=lambda e: (self.validation_score[e], -self.validation_loss[e]))


class Memory:
    """What an objective keeps from step to step, such as SMART's teacher. By default, nothing."""

    def start(self, model: nn.Module) -> None:
        """Set up from the untrained model, before the first step."""

    def after_step(self, model: nn.Module) -> None:
        """Take note of the model's new weights, after each update."""

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint must hold."""
        return {}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Take up what `state_dict` returned, when an interrupted run resumes."""


def memory_of(objective: object) -> Memory:
    """An objective that remembers is a `Memory` itself. A plain function has an empty one."""
    return objective if isinstance(objective, Memory) else Memory()


@dataclass
class TrainingState:
    """The model, its optimiser, the curve so far and the best weights so far."""

    model: nn.Module
    optimizer: Optimizer
    scaler: torch.GradScaler
    curve: Curve = field(default_factory=Curve)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)
    at_once: int | None = None  # the size of a part of a batch, once memory has forced it down
    unread_losses: list[Tensor] = field(default_factory=list)  # still on the device

    @property
    def steps_done(self) -> int:
        """How many updates have been made."""
        return len(self.curve.train_loss) + len(self.unread_losses)

    def read_losses(self) -> None:
        """Move the unread losses to the curve. A run that has diverged fails, and gets no score."""
        losses, self.unread_losses = self.unread_losses, []
        for loss in map(float, losses):
            self.curve.train_loss.append(loss)
            if not math.isfinite(loss):
                step = self.steps_done
                raise DivergedError(f"The loss became {loss} at step {step}. Lower the rate.")
        # In fp16, a step whose gradient overflows is skipped and the scale is halved. A few such
        # steps are normal; a scale below 1 means that the gradient overflows whatever the scale.
        if self.scaler.get_scale() < 1:
            step = self.steps_done
            raise DivergedError(f"The gradient keeps overflowing fp16, at step {step}. Use fp32.")

    def end_epoch(self, score: float, loss: float) -> None:
        """Note the validation figures, and keep the weights if they are the best yet."""
        self.curve.validation_score.append(score)
        self.curve.validation_loss.append(loss)
        if self.curve.best_epoch == len(self.curve.validation_score) - 1:
            weights = self.model.state_dict()
            self.best_weights = {name: w.to("cpu", copy=True) for name, w in weights.items()}

    def state_dict(self) -> dict[str, Any]:
        """Tensors and plain values only, so that loading them never runs code."""
        self.read_losses()
        return {
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "curve": asdict(self.curve),
            "best_weights": self.best_weights,
            "memory": self.memory.state_dict(),
            "at_once": self.at_once,
        }

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Continue from what `state_dict` returned."""
        self.model.load_state_dict(saved["model"])
        self.optimizer.load_state_dict(saved["optimizer"])
        if saved["scaler"]:  # empty unless the run began in fp16
            self.scaler.load_state_dict(saved["scaler"])
        self.memory.load_state_dict(saved.get("memory", {}))
        self.at_once = saved.get("at_once")
        self.curve, self.best_weights = Curve(**saved["curve"]), saved["best_weights"]
