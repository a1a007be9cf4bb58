"""What the package asks of a text encoder, the head on top of one, and how to run either."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from helpers.errors import DivergedError, SettingError
from helpers.models.batch import Batch, Rows, Tokenized
from helpers.models.dropout import dropout
from helpers.models.hardware import Hardware
from helpers.progress import progress

INITIAL_SPREAD = 0.02  # the standard deviation of BERT's weights before pre-training
INFERENCE_BATCH_SIZE = 32
# A CPU is fastest while a batch's activations fit its cache. A GPU needs more to be kept busy.
CPU_TOKENS_AT_ONCE, GPU_TOKENS_AT_ONCE = 1024, 8192


class Encoder(nn.Module, ABC):
    """The book's h: from a batch of texts to vectors of length `width`."""

    width: int

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """(T, d): a vector for each token."""

    @abstractmethod
    def summarize(self, batch: Batch) -> Tensor:
        """(B, d): the vector that a classifier reads for each text."""

    def mean_pooled(self, batch: Batch) -> Tensor:
        """(B, d): the average of each text's token vectors."""
        return batch.mean(self(batch))

    def first_token(self, batch: Batch) -> Tensor:
        """(B, d): the last layer's vector for [CLS]."""
        return self.forward(batch)[batch.starts]

    def look_up(self, batch: Batch) -> Tensor:
        """(T, d): each token's word vector, before its position or its context is added."""
        raise SettingError(f"{type(self).__name__} does not expose its word vectors.")

    def hidden_states(self, batch: Batch) -> list[Tensor]:
        """(T, d) each: the first layer's input, then every layer's output."""
        raise SettingError(f"{type(self).__name__} does not expose its layers.")


class Classifier(nn.Module):
    """f(h(x)): an encoder h, then dropout and one linear layer f."""

    def __init__(self, encoder: Encoder, classes: int, dropout_rate: float = 0.1) -> None:
        super().__init__()
        self.encoder, self.dropout_rate = encoder, dropout_rate
        self.head = nn.Linear(encoder.width, classes)
        reset_weights(self.head)

    def read(self, summary: Tensor) -> Tensor:
        """f: (B, d) -> (B, classes)."""
        rate = self.dropout_rate if self.training else 0.0
        logits: Tensor = self.head(dropout(summary, rate))
        return logits

    def forward(self, batch: Batch) -> Tensor:
        """(B, classes): the logits."""
        return self.read(self.encoder.summarize(batch))


def reset_weights(model: nn.Module) -> None:
    """Forget pre-training: weights from N(0, 0.02^2), zero biases, LayerNorm at unit gain."""
    for module in model.modules():
        if isinstance(module, nn.LayerNorm):
            module.reset_parameters()
        if isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=INITIAL_SPREAD)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)


def reading_order(texts: Rows, hardware: Hardware) -> list[list[int]]:
    """Batches for inference. Texts of like length go together, to share one attention kernel."""
    rows, size = list(range(len(texts))), INFERENCE_BATCH_SIZE
    if not isinstance(texts, Tokenized):
        return [rows[start : start + size] for start in range(0, len(rows), size)]
    tokens = CPU_TOKENS_AT_ONCE if hardware.device == "cpu" else GPU_TOKENS_AT_ONCE
    lengths = [len(ids) for ids in texts.token_ids]
    batches: list[list[int]] = []
    for row in sorted(rows, key=lambda row: lengths[row]):
        if not batches or (len(batches[-1]) + 1) * lengths[row] > tokens:
            batches.append([])
        batches[-1].append(row)
    return batches


@torch.no_grad()
def infer(function: Callable[[Batch], Tensor], texts: Rows, hardware: Hardware) -> Tensor:
    """Apply a model, which must be in evaluation mode, to all texts. Returns fp32 on the CPU."""
    batches, outputs = reading_order(texts, hardware), []
    with hardware.autocast():  # outside the loop, so that each weight is cast once
        for rows in progress(batches, "reading"):
            outputs.append(function(texts.batch(rows, hardware.device)).float())
    order = torch.tensor([row for rows in batches for row in rows])
    result = torch.cat(outputs).cpu()[order.argsort()]
    if not result.isfinite().all():
        raise DivergedError("The model's outputs are not finite. Lower the rate, or use fp32.")
    return result
