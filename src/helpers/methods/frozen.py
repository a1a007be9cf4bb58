"""Leave the encoder as it is, and fit only a linear head on its vectors."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers.data import Examples, Text
from helpers.errors import require
from helpers.files import write_atomically
from helpers.methods.base import Method, cross_entropy
from helpers.models.batch import tokenize
from helpers.models.encoder import Encoder, infer
from helpers.models.hardware import Hardware, best_hardware, explain_out_of_memory
from helpers.models.pretrained import Pretrained
from helpers.training.checkpoint import Checkpoint

INVERSE_PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)  # scikit-learn's C


class Embedder:
    """Texts to mean-pooled vectors. With a `cache` folder, no text is ever encoded twice."""

    def __init__(self, model: str, max_length: int, hardware: Hardware, cache: Path | None) -> None:
        self.source, self.max_length, self.hardware = Pretrained.find(model), max_length, hardware
        name = f"{self.source.revision}-{max_length}-{hardware.precision}.npz"
        self.path = cache / name if cache else None
        self.known: dict[str, NDArray[np.float32]] = {}
        if self.path:  # a missing or damaged cache costs only the time to fill it again
            with suppress(Exception), np.load(self.path) as saved:
                self.known = dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))

    @cached_property
    def _loaded(self) -> tuple[Any, Encoder]:
        return self.source.tokenizer(), self.source.encoder().to(self.hardware.device)

    @explain_out_of_memory()
    def __call__(self, texts: Sequence[Text]) -> NDArray[np.float64]:
        """(texts, d)."""
        keys = [hashlib.sha256(json.dumps(text).encode()).hexdigest()[:32] for text in texts]
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}
        if new:
            tokenizer, encoder = self._loaded
            tokenized = tokenize(tokenizer, list(new.values()), max_length=self.max_length)
            vectors = infer(encoder.mean_pooled, tokenized, self.hardware).numpy()
            self.known.update(zip(new, vectors, strict=True))
        if new and self.path:
            with write_atomically(self.path) as file:
                np.savez(file, keys=list(self.known), vectors=list(self.known.values()))
        return np.array([self.known[key] for key in keys], dtype=np.float64)


@dataclass
class Frozen(Method):
    """Logistic regression on the mean of the last layer's token vectors.

    The ridge penalty is chosen by validation loss, which unlike accuracy has no ties for a
    rounding error to break.
    """

    model: str = "small"
    max_length: int = 128
    hardware: Hardware = field(default_factory=best_hardware)
    cache: Path | None = None

    def fit(
        self, train: Examples, validation: Examples, checkpoint: Checkpoint | None = None
    ) -> Self:
        require(len(set(train.labels)) > 1, "The training examples all have the same label.")
        self.embed_ = Embedder(self.model, self.max_length, self.hardware, self.cache)
        self.revision_, self.classes_ = self.embed_.source.revision, train.classes
        vectors, held_out = self.embed_(train.texts), self.embed_(validation.texts)

        def fit_head(c: float) -> Any:
            head = make_pipeline(StandardScaler(), LogisticRegression(C=c, max_iter=1000))
            return head.fit(vectors, train.labels)

        def validation_loss(head: Any) -> float:
            return cross_entropy(self._probabilities(head, held_out), validation.labels)

        self.head_ = min(map(fit_head, INVERSE_PENALTIES), key=validation_loss)
        return self

    def predict_proba(self, texts: Sequence[Text]) -> NDArray[np.float64]:
        return self._probabilities(self.head_, self.embed_(texts))

    def _probabilities(self, head: Any, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
        probabilities = np.zeros((len(vectors), self.classes_))
        probabilities[:, head.classes_] = head.predict_proba(vectors)  # a sample may lack a class
        return probabilities

    def details(self) -> dict[str, Any]:
        return {"inverse_penalty": self.head_[-1].C}
