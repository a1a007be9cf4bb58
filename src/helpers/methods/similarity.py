"""Score a pair by the cosine of its two sentence vectors."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from torch import Tensor
from torch.nn import functional as F

from helpers.data import Examples, Text
from helpers.errors import require, require_known
from helpers.methods.base import Array
from helpers.methods.with_encoder import EncoderMethod
from helpers.models.batch import Batch
from helpers.models.encoder import infer
from helpers.models.hardware import explain_out_of_memory

POOLINGS = ("cls", "mean", "max")


def pool_tokens(tokens: Tensor, batch: Batch, pooling: str) -> Tensor:
    """(T, d) -> (B, d): each text's first token, its mean, or its largest value per coordinate."""
    if pooling == "cls":
        return tokens[batch.starts]
    return batch.mean(tokens) if pooling == "mean" else batch.max(tokens)


class Cosine(EncoderMethod):
    """`predict` gives each pair's cosine."""

    @abstractmethod
    def sentence_vectors(self, batch: Batch) -> Tensor:
        """(B, d)."""

    @explain_out_of_memory()
    def embed(self, sentences: Sequence[str]) -> Tensor:
        """(sentences, d)."""
        rows = self.tokenize([(sentence,) for sentence in sentences])
        return infer(self.sentence_vectors, rows, self.hardware)

    def predict_proba(self, texts: Sequence[Text]) -> Array:
        require({len(text) for text in texts} == {2}, "A similarity needs pairs of sentences.")
        vectors = self.embed([sentence for text in texts for sentence in text]).double()
        return F.cosine_similarity(vectors[0::2], vectors[1::2]).numpy()


@dataclass(kw_only=True)
class Untuned(Cosine):
    """The pre-trained encoder as it comes. Layer 0 is the embeddings, and -1 the last layer."""

    pooling: str = "mean"
    layer: int = -1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_known("pooling", self.pooling, POOLINGS)

    def fit(self, train: Examples, validation: Examples, checkpoint: object = None) -> Self:
        self.encoder_ = self.load_encoder().to(self.hardware.device)
        return self

    def sentence_vectors(self, batch: Batch) -> Tensor:
        states = self.encoder_.hidden_states(batch)
        require(-len(states) <= self.layer < len(states), f"There is no layer {self.layer}.")
        return pool_tokens(states[self.layer], batch, self.pooling)
