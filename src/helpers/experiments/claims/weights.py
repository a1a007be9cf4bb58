"""How many weights a method adds, as a share of BERT-base's own."""

from collections.abc import Callable

import torch

from helpers.models.adapters import add_adapters
from helpers.models.bert import Bert, BertShape
from helpers.models.cnn import TextCnn


def _added_share(add: Callable[[Bert], torch.nn.Module]) -> float:
    with torch.device("meta"):
        bert = Bert(BertShape())
        before = sum(p.numel() for p in bert.parameters())
        return sum(p.numel() for p in add(bert).parameters()) / before - 1


def share_of_cnn(words: int) -> float:
    """For a CNN that trains so many word vectors, of 300 coordinates each."""
    cnn = TextCnn(torch.zeros(words, 300), trainable=list(range(words)))
    return _added_share(lambda bert: torch.nn.ModuleList([bert, cnn]))


def share_of_adapters(bottleneck: int) -> float:
    """For two adapters in each layer."""
    return _added_share(lambda bert: add_adapters(bert, bottleneck=bottleneck))
