"""Virtual adversarial training (Miyato et al., 2019): SMART's smoothness term, on unlabelled text.

    loss = cross-entropy on labelled texts
         + lambda * max over |delta| <= epsilon of D(f(u + delta), f(u)), on unlabelled texts u
         + gamma * KL(the mean of f(u) || equal shares)

The divergence and the adversary are SMART's, and so is the need for fp32. The last term (Hu et al.,
2017) is off by default. It prevents the smoothest answer of all, which is one class for every
text, but it assumes that the classes are about equally common.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from helpers.data import Examples, Text
from helpers.errors import require, require_amounts
from helpers.methods.finetune import FineTune
from helpers.methods.objectives import classification_loss
from helpers.methods.smart import Attack, of_word_vectors, smoothness
from helpers.models.batch import Batch, Rows
from helpers.models.encoder import Classifier
from helpers.training.loop import Objective


@dataclass(frozen=True)
class WithUnlabelled:
    """For the loop: each batch of labelled texts comes with a batch of unlabelled ones."""

    labelled: Rows
    unlabelled: Rows
    per_label: int

    def __len__(self) -> int:
        return len(self.labelled)

    def batch(self, rows: Sequence[int], device: str) -> tuple[Batch, Batch]:
        """The unlabelled texts are drawn by the step's seed, so a resumed run draws the same."""
        drawn = torch.randint(len(self.unlabelled), (self.per_label * len(rows),)).tolist()
        return self.labelled.batch(rows, device), self.unlabelled.batch(drawn, device)


def imbalance(logits: Tensor) -> Tensor:
    """KL(p || equal shares) = sum p_k ln(K p_k), where p is the mean probability of each class."""
    texts, classes = logits.shape
    log_p = logits.log_softmax(dim=1).logsumexp(dim=0) - math.log(texts)  # finite, even if p is 0
    return (log_p.exp() * (log_p + math.log(classes))).sum()


@dataclass(frozen=True)
class Vat:
    """The objective, for a pair of batches. delta is added to the unlabelled word vectors."""

    setting_groups = ("attack",)

    attack: Attack = field(default_factory=Attack)
    smoothness_weight: float = 1.0  # lambda
    balance_weight: float = 0.0  # gamma. Each micro-batch is balanced on its own

    def __post_init__(self) -> None:
        require_amounts(
            smoothness_weight=self.smoothness_weight, balance_weight=self.balance_weight
        )

    def __call__(self, model: Classifier, batches: tuple[Batch, Batch]) -> Tensor:
        labelled, unlabelled = batches
        f = of_word_vectors(model, unlabelled)
        x = model.encoder.look_up(unlabelled)  # (T, d)
        with torch.autocast(x.device.type, enabled=False):
            clean = f(x)
            penalty = x.new_zeros(())
            if self.smoothness_weight:
                # The network's own answer stands in for a label, so no gradient may move it.
                penalty += self.smoothness_weight * smoothness(f, x, clean.detach(), self.attack)
            if self.balance_weight:
                penalty += self.balance_weight * imbalance(clean)
            return classification_loss(model, labelled) + penalty


@dataclass(kw_only=True)
class VatTune(FineTune):
    """Fine-tuning with that objective, whose settings are the method's too."""

    setting_groups = ("settings", "objective")

    objective: Objective = field(default_factory=Vat)
    unlabelled: Sequence[Text] = field(default=(), repr=False)
    unlabelled_per_label: int = 1  # in each batch

    def __post_init__(self) -> None:
        super().__post_init__()
        ratio = self.unlabelled_per_label
        valid = isinstance(ratio, int) and ratio >= 1
        require(valid, f"unlabelled_per_label must be a whole number of at least 1, not {ratio!r}.")

    def training_rows(self, train: Examples) -> Rows:
        require(len(self.unlabelled) > 0, "VAT needs texts in `unlabelled`.")
        unlabelled = self.tokenize(self.unlabelled)
        return WithUnlabelled(super().training_rows(train), unlabelled, self.unlabelled_per_label)
