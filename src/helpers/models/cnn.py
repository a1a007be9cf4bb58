"""The text CNN of Kim (2014), on packed tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from helpers.models.batch import Batch
from helpers.models.dropout import dropout
from helpers.models.encoder import Encoder, reset_weights

WINDOWS, MAPS, DROPOUT = (3, 4, 5), 128, 0.5


class TextCnn(Encoder):
    """384 phrase detectors. Each slides along the text, and reports its strongest response.

    `table` (words, e) never changes. The words listed in `trainable` each get a correction that
    does. Only words of the training set could ever receive a gradient, so this is the same model
    as a trainable table, without the optimiser's pass over all its other rows.
    """

    table: Tensor
    slot: Tensor

    def __init__(self, table: Tensor, trainable: list[int]) -> None:
        super().__init__()
        self.width, e = len(WINDOWS) * MAPS, table.shape[1]
        self.filters = nn.ModuleList(nn.Linear(window * e, MAPS) for window in WINDOWS)
        reset_weights(self.filters)
        slot = torch.zeros(len(table), dtype=torch.long)  # slot 0 stays zero: no correction
        slot[trainable] = torch.arange(1, len(trainable) + 1)
        self.register_buffer("table", table, persistent=False)
        self.register_buffer("slot", slot, persistent=False)
        zeros = table.new_zeros(len(trainable) + 1, e)
        self.corrections = nn.Parameter(zeros, requires_grad=bool(trainable))

    def forward(self, batch: Batch) -> Tensor:
        """(T, 384): ReLU(W [x_t, ..., x_{t+w-1}] + b), for the window that starts at each token."""
        ids = batch.token_ids
        x = self.table[ids] + F.embedding(self.slot[ids], self.corrections, padding_idx=0)  # (T, e)
        # Past the end of its own text a window reads zeros, so any text is long enough.
        ahead = [x.roll(-j, dims=0) * (batch.remaining > j)[:, None] for j in range(max(WINDOWS))]
        windows = torch.cat(ahead, dim=1)  # (T, 5e)
        e = x.shape[1]
        responses = [f(windows[:, : w * e]) for w, f in zip(WINDOWS, self.filters, strict=True)]
        return torch.cat(responses, dim=1).relu()

    def summarize(self, batch: Batch) -> Tensor:
        """(B, 384): each detector's maximum over the text. Padding is 0, so it never wins."""
        strongest = batch.pad(self(batch)).max(dim=1).values
        return dropout(strongest, DROPOUT if self.training else 0.0)
