"""Roughly how long a fit will take on this machine, before any of it has been timed.

Reading a token costs an encoder 2 operations for each weight of its layers. A method's row says
how many such readings training costs, and one matrix product says how fast the machine is.
"""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

import torch

from helpers.experiments.noise import PERTURBED_READINGS
from helpers.methods.cnn import CNN_TRAINING
from helpers.methods.registry import MethodSpec
from helpers.methods.settings import changed
from helpers.models.hardware import DTYPES, Hardware
from helpers.training.schedule import TrainingSettings

# The share of the matrix-product rate that a whole run reaches. The GPU's is a guess.
CPU_EFFICIENCY, GPU_EFFICIENCY = 0.8, 0.3
PRODUCT = (1024, 768, 3072)
PRODUCT_OPERATIONS = 2 * math.prod(PRODUCT)
# The rest is not matrix products. These are rough, from two CPU cores.
UPDATE_SECONDS_PER_WEIGHT, CNN_SECONDS_PER_TOKEN, HEAD_SECONDS_PER_ROW_AND_CLASS = 4e-9, 6e-5, 1e-4
LOADING_SECONDS, KERNEL_CCA_SECONDS, PROJECTION_HEAD_SECONDS = 1.0, 0.5, 0.1
# What any encoder pays, and is most of a tiny one's time: in each step, to start its kernels and
# to update its word table; and for each token that it scores, to tokenise and to normalise.
STEP_SECONDS_PER_PASS, WORD_TABLE_SECONDS, SCORING_SECONDS_PER_TOKEN = 0.008, 0.016, 1.3e-5


@dataclass(frozen=True)
class Workload:
    """One fit of a method, and its answers to the held-out texts."""

    spec: MethodSpec
    settings: Mapping[str, Any]
    train: int
    validation: int
    test: int
    classes: int
    tokens: float  # in an average text
    layer_weights: float  # of the large encoder
    hardware: Hardware

    def reading_seconds(self, texts: float) -> float:
        """For the large encoder to read that many texts, once."""
        hardware = Hardware(self.hardware.device) if self.spec.trains_in_fp32 else self.hardware
        return 2 * self.layer_weights * self.tokens * texts / operations_per_second(hardware)

    def cnn_seconds(self) -> float:
        """To train the domain encoder, once. Several methods may share that."""
        if not self.spec.cnn_fits:
            return 0.0
        epochs = self._epochs(changed(CNN_TRAINING, self.settings.get("cnn", {})))
        return LOADING_SECONDS / 2 + self._cnn_epoch_seconds() * epochs

    def _cnn_epoch_seconds(self) -> float:
        return CNN_SECONDS_PER_TOKEN * self.tokens * (self.train + self.validation / 3)

    def adaptation_seconds(self) -> float:
        """To train the large encoder on the unlabelled texts, once. Several runs may share that."""
        if not self.spec.adapts:
            return 0.0
        return replace(self, train=self.settings.get("unlabelled", self.train))._training_seconds()

    def own_seconds(self) -> float:
        """All but what can be shared: the frozen vectors, the first CNN and an adaptation."""
        unlabelled = self.spec.unlabelled_passes * self.settings.get("unlabelled", 0)
        return self._labelled_seconds() + self.reading_seconds(unlabelled)

    def _labelled_seconds(self) -> float:
        if self.spec.trains == "nothing":
            return self.reading_seconds(self.validation + self.test) if self.spec.has_encoder else 0
        if self.spec.trains == "head" or self.spec.adapts:
            head = 0.05 + HEAD_SECONDS_PER_ROW_AND_CLASS * self.train * max(self.classes, 2)
            kernels = len(self.settings.get("widths", ())) * len(self.settings.get("ridges", ()))
            heads = max(self.spec.head_fits * head, kernels * KERNEL_CCA_SECONDS)
            return heads + max(self.spec.cnn_fits - 1, 0) * self.cnn_seconds()
        return self._training_seconds()

    def _training_seconds(self) -> float:
        names = {field.name for field in fields(TrainingSettings)} & set(self.settings)
        training = TrainingSettings(**{name: self.settings[name] for name in names})
        epochs = self._epochs(training)
        steps = epochs * math.ceil(self.train / training.batch_size)
        validations = steps / training.validate_every if training.validate_every else epochs
        scored = validations * self.validation + self.test
        if self.settings.get("perturbed"):
            scored += PERTURBED_READINGS * self.test
        texts = epochs * self.spec.passes * self.train + scored
        seconds = LOADING_SECONDS + self.reading_seconds(texts)
        if self.hardware.device != "cpu":
            return seconds
        seconds += steps * self._step_overhead() + scored * self.tokens * SCORING_SECONDS_PER_TOKEN
        return seconds + (epochs * self._cnn_epoch_seconds() if self.spec.cnn_fits else 0)

    def _step_overhead(self) -> float:
        """The seconds of a step on a CPU that do not depend on its texts."""
        seconds = STEP_SECONDS_PER_PASS * self.spec.passes
        if self.spec.trains == "encoder":
            seconds += self.layer_weights * UPDATE_SECONDS_PER_WEIGHT
            # Self-guidance leaves the words alone, but trains a head of 17 million weights.
            seconds += WORD_TABLE_SECONDS if self.spec.needs_labels else PROJECTION_HEAD_SECONDS
        return seconds

    def _epochs(self, training: TrainingSettings) -> float:
        # Tasks that share an encoder also share its steps.
        examples = sum(self.settings.get("tasks", {}).values()) or self.train
        capped = (training.max_steps or math.inf) / math.ceil(examples / training.batch_size)
        return min(training.epochs_for(examples), capped)


@cache
def operations_per_second(hardware: Hardware) -> float:
    """What a whole run reaches on this machine."""
    return product_rate(hardware) * (CPU_EFFICIENCY if hardware.device == "cpu" else GPU_EFFICIENCY)


def product_rate(hardware: Hardware, repeats: int = 5) -> float:
    """Operations a second, in a matrix product of the size that BERT-base makes."""
    tokens, width, inner = PRODUCT
    x = torch.ones(tokens, width, dtype=DTYPES[hardware.precision], device=hardware.device)
    weights = x.new_ones(width, inner)
    product = x @ weights  # the first one also pays for loading the kernel
    product[0, 0].item()
    started = time.perf_counter()
    for _ in range(repeats):
        torch.mm(x, weights, out=product)
    product[0, 0].item()  # reading a number makes a GPU finish
    return PRODUCT_OPERATIONS * repeats / (time.perf_counter() - started)
