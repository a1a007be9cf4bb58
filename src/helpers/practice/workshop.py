"""Build each method with settings that suit a user's data, and say what a fit is likely to cost."""

import hashlib
import json
import math
import re
import shutil
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from helpers.data import Examples
from helpers.data.own.limits import MAX_TOKENS
from helpers.errors import require
from helpers.methods import Method, make_method
from helpers.methods.embedder import Contrasted, Embedder
from helpers.models.batch import tokenize
from helpers.models.bert import Bert
from helpers.models.encoder import infer
from helpers.models.hardware import Hardware
from helpers.models.pretrained import Pretrained
from helpers.practice.names import MULTILINGUAL_MODEL
from helpers.training.checkpoint import Checkpoint
from helpers.training.schedule import TrainingSettings

SETTINGS_VERSION = 1  # raise it when `build` changes, so that earlier answers are not reused
SAMPLE, TIMED = 2000, 32  # the texts from which lengths are judged, and speed
EPSILON_PER_SPREAD = 0.018  # SMART's radius, as a share of the word vectors' spread (chapter 14)
PIECES_PER_WORD = 1.55  # English needs 1.1 to 1.3 in an English vocabulary, and French about 1.7
# A training step's cost in passes over its texts, where reading them once is 1.
PASSES = {
    **{"top-layers": 1.3, "adapter": 3.0, "finetune": 3.8},
    **{"concat-ft": 4.2, "smart": 11.0, "sg": 8.0},
}
UPDATED_SHARE = {"top-layers": 0.25, "adapter": 0.0}  # of the encoder's weights; otherwise all
# The rest is rough, from two CPU cores: an optimiser's step, the CNN, and a head's fit.
SECONDS_PER_WEIGHT, CNN_SECONDS_PER_TOKEN, SECONDS_PER_ROW_AND_CLASS = 3e-9, 6e-5, 1e-4


class Workshop:
    """One encoder, and what the methods on one data set share: its vectors, and the CNNs."""

    def __init__(
        self,
        examples: Examples,
        model: str,
        folder: Path,
        hardware: Hardware,
        unlabelled: Sequence[str] = (),
    ) -> None:
        self.examples, self.model, self.folder, self.hardware = examples, model, folder, hardware
        self.source, self.unlabelled = Pretrained.find(model), unlabelled
        self.guided = f"sg-{digest(list(unlabelled))[:8]}"  # other text makes another encoder
        self.tokenizer = self.source.tokenizer()
        self.shared: dict[Any, Any] = {}
        self._lower_layers: dict[Any, Any] = {}  # what the folds of top-layers share
        self._embedders: dict[str, Contrasted] = {}
        self.sample = examples.sample(min(len(examples), SAMPLE), 0).texts
        self.tokens = tokenize(self.tokenizer, self.sample, max_length=MAX_TOKENS)
        self.lengths = [len(ids) for ids in self.tokens.token_ids]

    @cached_property
    def _encoder(self) -> dict[str, Any]:
        """What the settings and the estimates need to know of it."""
        encoder = self.source.encoder().to(self.hardware.device)
        timed = tokenize(self.tokenizer, self.sample[:TIMED], max_length=64)
        for _ in range(2):  # the first reading also loads the kernels
            started = time.perf_counter()
            infer(encoder.mean_pooled, timed, self.hardware)
        seconds = time.perf_counter() - started
        return {
            "seconds_per_token": seconds / sum(map(len, timed.token_ids)),
            "weights": sum(p.numel() for p in encoder.parameters()),
            "width": encoder.width,
            "spread": float(next(encoder.parameters()).detach().std()),  # of the word table
            "is_bert": isinstance(encoder, Bert),
        }

    def coverage_warning(self) -> str:
        """A vocabulary that was not made for a language shatters its words, or has no piece."""
        words = re.findall(r"[^\W\d_]+", " ".join(s[:300] for text in self.sample for s in text))
        pieces = self.tokenizer(" ".join(words), add_special_tokens=False, verbose=False)[
            "input_ids"
        ]
        unknown = Counter(pieces)[self.tokenizer.unk_token_id] / max(len(pieces), 1)
        per_word = len(pieces) / max(len(words), 1)
        if len(self.tokenizer) > 100_000 or (per_word < PIECES_PER_WORD and unknown < 0.02):
            return ""
        return (
            f"The vocabulary of {self.model} covers this text badly: {per_word:.1f} pieces a word, "
            f"{unknown:.0%} of them unknown. If it is not English, "
            f"try --model {MULTILINGUAL_MODEL}."
        )

    def require_possible(self, name: str) -> None:
        """Refuse a method that this encoder rules out, before time is put aside for it."""
        require(name != "adapter" or self._encoder["is_bert"], "Adapters need a BERT.")
        require(name != "top-layers" or self._encoder["is_bert"], "It needs a BERT.")

    def model_of(self, name: str) -> str:
        """The encoder that a method starts from."""
        return str(self.folder / self.guided) if name.startswith("sg/") else self.model

    def embedder(self, name: str) -> Contrasted:
        """Self-guidance tunes the [CLS] vector, so there that one is read."""
        if (model := self.model_of(name)) not in self._embedders:
            cache, guided = self.folder / "embeddings", name.startswith("sg/")
            self._embedders[model] = Contrasted(
                Embedder(model, MAX_TOKENS, self.hardware, cache, guided)
            )
        return self._embedders[model]

    def training(self, name: str, rows: int) -> TrainingSettings:
        """The book's recipe, with as many texts in memory at once as their length allows."""
        rate = 1e-4 if self._encoder["width"] <= 512 else 5e-5
        rate = {"adapter": 1e-3, "top-layers": 4 * rate}.get(name, rate)
        at_once = max(2, 2048 // int(np.percentile(self.lengths, 90)))
        epochs, batch_size = (3, 16) if rows <= 1000 else (2, 32)
        return TrainingSettings(rate, epochs, batch_size, at_once, min_steps=48)

    def build(self, name: str, rows: int, chosen: Mapping[str, float] | None = None) -> Method:
        """A method, ready to fit. `chosen` fixes what it would otherwise choose on validation."""
        kind, chosen = name.removeprefix("sg/"), chosen or {}
        settings: dict[str, Any] = {"max_length": MAX_TOKENS} if kind != "tfidf" else {}
        if kind.partition("/")[0] in PASSES:
            settings |= vars(self.training(kind, rows))
        elif kind != "tfidf":
            settings["embedder"] = self.embedder(name)
        if "cnn" in kind:  # word vectors from the same encoder: no second download
            settings |= {"vectors": self.model, "cnn": {"epochs": 4 if rows <= 1000 else 2}}
        if kind == "smart":
            settings["epsilon"] = EPSILON_PER_SPREAD * self._encoder["spread"]
        settings |= {f"{key}s": [chosen[key]] for key in ("alpha", "ridge") if key in chosen}
        model, shared = self.model_of(name), self._lower_layers
        if kind != "top-layers":  # whose cache can take a gigabyte
            self._lower_layers, shared = {}, self.shared
        method: Any = make_method(kind, model, hardware=self.hardware, shared=shared, **settings)
        if "inverse_penalty" in chosen:
            method.inverse_penalties = (chosen["inverse_penalty"],)
            if kind.startswith("stack"):
                method.parts = replace(method.parts, inverse_penalties=method.inverse_penalties)
        built: Method = method
        return built

    def fit_cnn(self, train: Examples, validation: Examples) -> None:
        """Train the CNN that the merges on these rows will share."""
        merge: Any = self.build("concat/cnn-ns", len(train))
        merge.parts.fit_small(train, validation)

    def self_guide(self, checkpoint: Checkpoint | None = None) -> None:
        """Tune the encoder on the unlabelled text. That reads no label, so all folds share it."""
        if (folder := Path(self.model_of("sg/"))).exists():
            return
        method: Any = make_method(
            "sg-opt", self.model, hardware=self.hardware, max_length=MAX_TOKENS
        )
        method.fit_on(self.unlabelled, checkpoint=checkpoint)
        shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
        self.source.save(partial, method.encoder_)
        partial.rename(folder)

    def seconds(self, step: str, train: int, scored: int) -> float:
        """An estimate for one fit on `train` rows and its answers to `scored` others.

        The steps that methods share are "vectors", "cnn" and "sg"; the others are their own.
        """
        kind, length = step.removeprefix("sg/").partition("/")[0], float(np.mean(self.lengths))
        read = length * float(self._encoder["seconds_per_token"])
        update = (
            float(self._encoder["weights"]) * SECONDS_PER_WEIGHT * (self.hardware.device == "cpu")
        )
        if kind == "vectors":
            return read * len(self.examples)
        if kind == "sg":
            return len(self.unlabelled) * (PASSES["sg"] * read + 2 * update / 16)
        if kind in PASSES:
            settings = self.training(kind, train)
            epochs = settings.epochs_for(train)
            updates = epochs * math.ceil(train / settings.batch_size) * UPDATED_SHARE.get(kind, 1)
            return (
                1
                + read * (epochs * (PASSES[kind] * train + scored / 3) + scored)
                + updates * update
            )
        cnn_rows = max(train * (4 if train <= 1000 else 2), 60 * min(train, 32))
        cnn = 0.5 + CNN_SECONDS_PER_TOKEN * length * cnn_rows
        head = 0.05 + SECONDS_PER_ROW_AND_CLASS * train * self.examples.classes
        costs = {"cnn": cnn, "concat": 8 * head, "cca": 1 + 6 * head, "stack": 3 * cnn + 4 * head}
        return costs.get(kind, head * (max(1, length / 20) if kind == "tfidf" else 1))


def choices_of(method: Any) -> dict[str, float]:
    """What a fitted method chose on validation, in the form that `Workshop.build` takes back."""
    details = getattr(method, "methods_", [method])[0].details()  # a stack's is its first part's
    return {key: details[key] for key in ("inverse_penalty", "alpha", "ridge") if key in details}


def digest(content: Any) -> str:
    """A name for a folder that depends on all of `content`."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
