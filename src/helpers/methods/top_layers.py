"""Train only the top of BERT. Neither work has this method: it is here for speed.

With k of n layers trained, the first epoch costs about (n + 2k) / 3n of an epoch of fine-tuning,
and each later one k / n.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from helpers.data import Examples, Text
from helpers.errors import SettingError, require
from helpers.methods.base import Arrays, Method, Saved, Situation
from helpers.methods.finetune import FineTune
from helpers.methods.with_encoder import arrays_of
from helpers.models.batch import Rows, tokenize
from helpers.models.bert import Bert
from helpers.models.encoder import Classifier
from helpers.models.layers import Cache, LowerLayerOutputs, LowerLayers, UpperLayers
from helpers.training.schedule import TrainingSettings

TOP_LAYERS_TRAINING = TrainingSettings(rate=2e-4, epochs=2, batch_size=16)
TRAINED_SHARE = 1 / 3


@dataclass(kw_only=True)
class TopLayers(FineTune):
    """Fine-tune the last `layers` layers, by default a third, on the cached output of the rest.

    `encoder_` is the whole BERT. Methods with the same `shared` use one cache.
    """

    settings: TrainingSettings = TOP_LAYERS_TRAINING
    layers: int | None = None

    @staticmethod
    def suggest_rate(situation: Situation) -> float:
        return 4 * FineTune.suggest_rate(situation)

    def build(self, train: Examples) -> Classifier:
        classifier = super().build(train)
        bert = classifier.encoder
        if not isinstance(bert, Bert):
            raise SettingError(f"top-layers needs a BERT, and {self.model} is not one.")
        total = len(bert.layers)
        layers = math.ceil(TRAINED_SHARE * total) if self.layers is None else self.layers
        valid = isinstance(layers, int) and 1 <= layers <= total
        require(valid, f"layers must be a whole number from 1 to {total}, not {layers!r}.")

        depth, self.encoder_ = total - layers, bert.eval().to(self.hardware.device)
        key = ("lower layers", self.revision_, depth, self.hardware)
        cache = Cache() if self.start or self.from_scratch else self.shared.reuse(key, Cache)
        self.lower_ = LowerLayers(bert, depth, self.hardware, cache)
        classifier.encoder = UpperLayers(bert, depth)
        return classifier

    def tokenize(self, texts: Sequence[Text], labels: Sequence[float] = ()) -> Rows:
        rows = tokenize(self.tokenizer_, texts, labels, self.max_length)
        self.lower_.keep(rows)
        return LowerLayerOutputs(rows.token_ids, rows.segment_ids, rows.labels, lower=self.lower_)

    def export(self, folder: Path) -> Arrays:
        self.export_encoder(folder, self.encoder_)
        return arrays_of(self.classifier_.head, "head.")

    def restore(self, saved: Saved) -> Method:
        """Once trained it is an ordinary fine-tuned BERT, which needs no cache."""
        whole = FineTune(self.model, max_length=self.max_length, hardware=self.hardware)
        return whole.restore(saved)
