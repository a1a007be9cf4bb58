"""Three ways to put a number on how smooth a classifier is, and a way to track them in training."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, linalg, nn
from torch.nn import functional as F

from helpers.data import Examples
from helpers.errors import SettingError
from helpers.methods.base import Array, Method
from helpers.methods.finetune import FineTune
from helpers.models.batch import Batch
from helpers.models.encoder import INFERENCE_BATCH_SIZE, Classifier
from helpers.training.checkpoint import Checkpoint
from helpers.training.loop import Objective
from helpers.training.state import Memory, memory_of

ATTACK_SIZES = (0.0, 3e-4, 1e-3, 3e-3, 1e-2)
WATCHED_TEXTS, ATTACKED_TEXTS = 64, 256


@torch.no_grad()
def log_spectral_product(model: nn.Module) -> float:
    """log10 of the product of every weight matrix's largest singular value (Bai et al., eq. 2)."""
    total = 0.0
    for w in (p for p in model.parameters() if p.ndim == 2):
        gram = w.T @ w if len(w) > w.shape[1] else w @ w.T  # the smaller; far faster than an SVD
        total += float(linalg.eigvalsh(gram.cpu())[-1].log10()) / 2
    return total


def input_gradient(model: Classifier, batch: Batch) -> tuple[Tensor, Tensor]:
    """The word vectors x, and the gradient in x of each text's margin. Both are (T, d).

    The margin is the log-odds of the true class. Unlike the loss, it does not flatten out merely
    because the model has grown confident.
    """
    x = model.encoder.look_up(batch).detach().requires_grad_()
    logits = model(batch.with_vectors(x))
    true = F.one_hot(batch.labels, logits.shape[1]).bool()
    margins = logits[true] - logits.masked_fill(true, -torch.inf).logsumexp(dim=1)
    return x.detach(), torch.autograd.grad(margins.sum(), x)[0]


def gradient_norm(model: Classifier, batch: Batch) -> float:
    """The mean over texts of |d margin / dx|_1: the margin lost per unit of epsilon, at worst."""
    _, gradient = input_gradient(model, batch)
    return float(gradient.abs().sum()) / len(batch)


def accuracy_under_attack(model: Classifier, batch: Batch, sizes: Sequence[float]) -> list[float]:
    """Accuracy after each coordinate has moved by each of `sizes`, against the true class."""
    x, gradient = input_gradient(model, batch)
    with torch.no_grad():
        answers = [model(batch.with_vectors(x - s * gradient.sign())).argmax(dim=1) for s in sizes]
    return [float((answer == batch.labels).float().mean()) for answer in answers]


def probabilities_under_attack(
    method: Method, examples: Examples, sizes: Sequence[float]
) -> list[Array]:
    """(texts, classes) for each of the `sizes`: the same attack, on any number of examples."""
    if not isinstance(method, FineTune):
        raise SettingError("Only a method that fine-tunes can have its word vectors attacked.")
    model, texts = method.classifier_, method.tokenize(examples.texts, examples.labels)
    parts = []
    for start in range(0, len(texts), INFERENCE_BATCH_SIZE):
        rows = range(len(texts))[start : start + INFERENCE_BATCH_SIZE]
        batch = texts.batch(rows, method.hardware.device)
        x, gradient = input_gradient(model, batch)
        with torch.no_grad():
            logits = [model(batch.with_vectors(x - s * gradient.sign())) for s in sizes]
        parts.append(torch.stack(logits))  # (sizes, B, classes)
    return list(torch.cat(parts, dim=1).cpu().double().softmax(dim=2).numpy())


class Watched(Memory):
    """An objective, unchanged, and a `history` of `measure(model)` taken every few steps."""

    def __init__(self, objective: Objective, measure: Callable[[Any], Any], every: int) -> None:
        self.objective, self.measure, self.every = objective, measure, every
        self.inner = memory_of(objective)

    def __call__(self, model: nn.Module, batch: Any) -> Tensor:
        return self.objective(model, batch)

    def start(self, model: nn.Module) -> None:
        self.inner.start(model)
        self.steps, self.history = 0, {0: self.measure(model.eval())}

    def after_step(self, model: nn.Module) -> None:
        self.inner.after_step(model)
        self.steps += 1
        if self.steps % self.every == 0:
            self.history[self.steps] = self.measure(model.eval())

    def state_dict(self) -> dict[str, Any]:
        return {"inner": self.inner.state_dict(), "steps": self.steps, "history": self.history}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self.inner.load_state_dict(saved["inner"])
        self.steps, self.history = saved["steps"], saved["history"]


def fit_and_measure(
    method: Method,
    train: Examples,
    validation: Examples,
    every: int,
    checkpoint: Checkpoint | None = None,
) -> dict[str, Any]:
    """Fit, with the first two measures taken as training goes, and the third at its end."""
    if not isinstance(method, FineTune):
        raise SettingError("Smoothness can be measured only for a method that fine-tunes.")
    tuning, attacked = method, validation.sample_at_most(ATTACKED_TEXTS, 0)

    def batch(size: int) -> Batch:
        rows = tuning.tokenize(attacked.texts[:size], attacked.labels[:size])
        packed: Batch = rows.batch(range(len(rows)), tuning.hardware.device)
        return packed

    def measure(model: Classifier) -> tuple[float, float]:
        return log_spectral_product(model), gradient_norm(model, batch(WATCHED_TEXTS))

    tuning.objective = watched = Watched(tuning.objective, measure, every)
    tuning.fit(train, validation, checkpoint)
    products, norms = zip(*watched.history.values(), strict=True)
    survived = accuracy_under_attack(tuning.classifier_, batch(ATTACKED_TEXTS), ATTACK_SIZES)
    return {
        "measured_steps": list(watched.history),
        "log_spectral_product": [round(product, 4) for product in products],
        "gradient_norm": [round(norm, 2) for norm in norms],
        "attack_sizes": list(ATTACK_SIZES),
        "attacked_accuracy": [round(accuracy, 4) for accuracy in survived],
    }
