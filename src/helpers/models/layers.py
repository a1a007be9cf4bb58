"""BERT in two parts: lower layers that never change, and upper ones that train.

A frozen layer without dropout gives a text the same vectors in every epoch, so they are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from helpers.models.batch import Batch, Tokenized
from helpers.models.bert import Bert, LayerStack
from helpers.models.encoder import reading_order
from helpers.models.hardware import Hardware
from helpers.progress import progress

CACHE_BYTES = 1e9  # about 330,000 tokens of BERT-base; further texts are read afresh each time


@dataclass
class Cache:
    """Each text's vectors (length, d), by its tokens."""

    vectors: dict[tuple[int, ...], Tensor] = field(default_factory=dict)
    size: int = 0  # in bytes


@dataclass
class LowerLayers:
    """The embeddings and the first `depth` layers, as a fixed function."""

    bert: Bert
    depth: int
    hardware: Hardware
    cache: Cache

    @torch.no_grad()
    def read(self, texts: Tokenized, rows: Sequence[int]) -> dict[int, Tensor]:
        """(length, d) for each of the rows."""
        if not rows:
            return {}
        batch = texts.batch(rows, self.hardware.device)
        with self.hardware.autocast():
            x = self.bert.embed(batch)
            for layer in self.bert.layers[: self.depth]:
                x = layer(x, batch)
        return dict(zip(rows, torch.split(x, list(batch.lengths)), strict=True))

    def keep(self, texts: Tokenized) -> None:
        """Read the texts that are new, until the cache is full."""
        for rows in progress(reading_order(texts, self.hardware), "reading"):
            if self.cache.size >= CACHE_BYTES:
                return
            new = [row for row in rows if _key(texts, row) not in self.cache.vectors]
            for row, x in self.read(texts, new).items():
                self.cache.vectors[_key(texts, row)] = x
                self.cache.size += x.nbytes

    def __call__(self, texts: Tokenized, rows: Sequence[int]) -> Tensor:
        """(T, d): the rows' vectors, packed."""
        kept = {row: self.cache.vectors.get(_key(texts, row)) for row in rows}
        found = {row: x for row, x in kept.items() if x is not None}
        found |= self.read(texts, [row for row in kept if row not in found])
        return torch.cat([found[row] for row in rows])


def _key(texts: Tokenized, row: int) -> tuple[int, ...]:
    """A text's tokens, and how many of them belong to a pair's second sentence."""
    return (*texts.token_ids[row], sum(texts.segment_ids[row]))


@dataclass(frozen=True, repr=False, kw_only=True)
class LowerLayerOutputs(Tokenized):
    """Texts whose batches carry the lower layers' output, in the place of word vectors."""

    lower: LowerLayers

    def batch(self, rows: Sequence[int] | None = None, device: str = "cpu") -> Batch:
        texts = Tokenized(self.token_ids, self.segment_ids, self.labels)
        rows = range(len(self)) if rows is None else rows
        return texts.batch(rows, device).with_vectors(self.lower(texts, rows))


class UpperLayers(LayerStack):
    """The layers from `depth` on, and the pooler. They are `bert`'s own, so it changes too."""

    def __init__(self, bert: Bert, depth: int) -> None:
        super().__init__()
        self.layers, self.pooler, self.width = bert.layers[depth:], bert.pooler, bert.width

    def embed(self, batch: Batch) -> Tensor:
        """(T, d): the lower layers' output, which a batch of `LowerLayerOutputs` carries."""
        assert batch.word_vectors is not None
        return batch.word_vectors
