"""What all methods that use a pre-trained encoder have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from helpers.data import Text
from helpers.errors import require
from helpers.methods.base import ENCODER_FOLDER, Arrays, Method
from helpers.methods.shared import Shared
from helpers.models.batch import Rows, tokenize
from helpers.models.encoder import Encoder
from helpers.models.hardware import Hardware, best_hardware
from helpers.models.pretrained import Pretrained


@dataclass
class EncoderMethod(Method):
    """`model` is one of the book's names for an encoder, a hub name or a folder."""

    model: str = "small"
    _: KW_ONLY
    max_length: int = 128  # in tokens; longer texts are cut
    seed: int = 0
    hardware: Hardware = field(default_factory=best_hardware)
    shared: Shared = field(default_factory=Shared, repr=False)

    def __post_init__(self) -> None:
        require(self.max_length > 0, f"max_length counts tokens, and cannot be {self.max_length}.")

    def load_encoder(self, weights: Mapping[str, Tensor] | None = None) -> Encoder:
        """A fresh copy of the encoder: as pre-trained, or with these `weights`."""
        source = Pretrained.find(self.model)
        self.revision_, self.tokenizer_ = source.revision, source.tokenizer()
        encoder = source.encoder()
        if weights:
            encoder.load_state_dict(weights)
        return encoder

    def tokenize(self, texts: Sequence[Text], labels: Sequence[float] = ()) -> Rows:
        """The texts as the loaded encoder reads them."""
        return tokenize(self.tokenizer_, texts, labels, self.max_length)

    def export_encoder(self, folder: Path, tuned: Encoder | None = None) -> None:
        """Write the encoder into a saved model, which will then be its `model`."""
        Pretrained.find(self.model).save(folder / ENCODER_FOLDER, tuned)


def arrays_of(module: nn.Module, prefix: str) -> dict[str, np.ndarray]:
    """A module's weights, under names such as "head.bias" for the prefix "head."."""
    return {prefix + name: weight.cpu().numpy() for name, weight in module.state_dict().items()}


def tensors_of(arrays: Arrays, prefix: str = "") -> dict[str, Tensor]:
    """The reverse: the arrays whose names have that prefix, as `load_state_dict` takes them."""
    names = [name for name in arrays if name.startswith(prefix)]
    return {name.removeprefix(prefix): torch.from_numpy(arrays[name]) for name in names}
