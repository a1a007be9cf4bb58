"""Task-adaptive pre-training (Gururangan et al., 2020): go on guessing masked words, then probe.

The encoder continues BERT's own pretext task on the unlabelled texts of the task. It reads no
label there, so one adaptation serves any number of labelled samples.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModelForMaskedLM

from helpers.data import Examples, Text
from helpers.errors import SettingError, require
from helpers.methods.base import Array
from helpers.methods.embedder import Embedder, Remembered
from helpers.methods.frozen import Frozen
from helpers.methods.head import INVERSE_PENALTIES
from helpers.methods.with_encoder import EncoderMethod
from helpers.models.batch import Batch, Rows, Tokenizer
from helpers.models.bert import Bert
from helpers.models.encoder import reading_order, reset_weights
from helpers.models.hardware import explain_out_of_memory, seeded
from helpers.models.pretrained import Pretrained
from helpers.training.checkpoint import Checkpoint
from helpers.training.loop import Loop
from helpers.training.schedule import TrainingSettings
from helpers.training.state import Curve

SHARE = 0.15  # of the tokens, which BERT was asked to guess
CURVE_POINTS = 20  # a result keeps this many means of the training loss


class MaskedLanguageModel(nn.Module):
    """g(h(x)): BERT, and the pretext head that it was pre-trained with.

    Sentence encoders are published without that head, and transformers then draws a random one.
    The encoder would be trained to suit it, so it is refused unless `needs_head` is false.
    """

    def __init__(self, source: Pretrained, needs_head: bool = True) -> None:
        super().__init__()
        whole, loading = source.load(AutoModelForMaskedLM, output_loading_info=True)
        encoder = source.encoder()
        if not isinstance(encoder, Bert):
            raise SettingError(f"Masked words need a BERT, and {source.source} is none.")
        if needs_head and "cls.predictions.transform.dense.weight" in loading["missing_keys"]:
            raise SettingError(
                f"{source.source} has no masked-word head, so its pre-training cannot go on. "
                "Use 'tiny', 'bert-base' or another BERT that was saved with that head."
            )
        theirs = whole.cls.predictions.to(encoder.words.weight.dtype)
        self.encoder, self.bias = encoder, theirs.bias
        self.dense, self.norm = theirs.transform.dense, theirs.transform.LayerNorm
        self.eval()

    def guess(self, vectors: Tensor) -> Tensor:
        """g: (n, d) -> (n, vocabulary), Norm(GELU(z W)) E^T + b. E is the encoder's word table."""
        digested = self.norm(F.gelu(self.dense(vectors)))
        return F.linear(digested, self.encoder.words.weight, self.bias)


def mask_tokens(ids: Tensor, tokenizer: Tokenizer, share: float = SHARE) -> tuple[Tensor, Tensor]:
    """(T,) -> the tokens that the encoder sees, (T,), and the places that it must guess, (T,).

    Each token but the markers is chosen with probability `share`. Of those chosen, 80% become
    [MASK], 10% become a random token, and 10% stay as they are.
    """
    markers = torch.tensor(tokenizer.all_special_ids, device=ids.device)
    chosen = (torch.rand(len(ids), device=ids.device) < share) & ~torch.isin(ids, markers)
    fate = torch.rand(len(ids), device=ids.device)
    seen = torch.where(chosen & (fate < 0.8), tokenizer.mask_token_id, ids)
    seen = torch.where(chosen & (fate >= 0.9), torch.randint_like(ids, len(tokenizer)), seen)
    return seen, chosen


def masked_word_loss(
    network: MaskedLanguageModel, batch: Batch, seen: Tensor, chosen: Tensor
) -> Tensor:
    """The mean over the chosen places t of -ln p(x_t | seen), or 0 if none was chosen."""
    vectors = network.encoder(replace(batch, token_ids=seen))
    logits = network.guess(vectors[chosen])  # the head is dear, so the other places skip it
    total = F.cross_entropy(logits, batch.token_ids[chosen], reduction="sum")
    return total / chosen.sum().clamp(min=1)


@dataclass(frozen=True)
class Adaptation:
    """The network before and after, and the vectors that it now gives."""

    before: MaskedLanguageModel
    after: MaskedLanguageModel
    curve: Curve
    embed: Remembered


@dataclass(kw_only=True)
class TaskAdaptive(EncoderMethod):
    """Minimise the masked-word loss on `unlabelled`, freeze the encoder, and fit a linear probe.

    Methods that are given the same `shared` make each adaptation once between them.
    """

    setting_groups: ClassVar[tuple[str, ...]] = ("settings",)

    settings: TrainingSettings = field(default_factory=TrainingSettings)
    unlabelled: Sequence[Text] = field(default=(), repr=False)  # if none, the training texts
    share: float = SHARE
    adaptation_seed: int | None = None  # draws the batches, masks and dropout, in place of `seed`
    from_scratch: bool = False  # forget the pre-training first
    inverse_penalties: Sequence[float] = INVERSE_PENALTIES
    mask: Callable[[Tensor, Tokenizer, float], tuple[Tensor, Tensor]] = mask_tokens
    loss: Callable[[MaskedLanguageModel, Batch, Tensor, Tensor], Tensor] = masked_word_loss

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.share <= 1, f"share is above 0 and at most 1, not {self.share}.")
        seed = self.adaptation_seed
        valid = seed is None or (isinstance(seed, int) and seed >= 0)
        require(valid, f"adaptation_seed is a whole number from 0, not {seed!r}.")

    @explain_out_of_memory()
    def fit(
        self, train: Examples, validation: Examples, checkpoint: Checkpoint | None = None
    ) -> Self:
        source = Pretrained.find(self.model)
        self.revision_ = source.revision
        self.tokenizer_ = self.shared.reuse(source, source.tokenizer)
        texts = tuple(self.unlabelled or train.texts)
        seed = self.seed if self.adaptation_seed is None else self.adaptation_seed
        # A function that is defined again is another key, so an edited one is always trained anew.
        recipe = (self.settings, self.share, self.from_scratch, self.mask, self.loss)
        key = (source, self.max_length, self.hardware, recipe, texts, seed)
        adapted = self.shared.reuse(key, lambda: self._adapt(source, texts, seed, checkpoint))
        self.network_, self.curve_ = adapted.after, adapted.curve

        def measure() -> list[float]:
            held_out = self.tokenize(validation.texts)
            return [self.held_out_loss(n, held_out) for n in (adapted.before, adapted.after)]

        self.masked_loss_ = self.shared.reuse((key, validation.texts), measure)
        probe = Frozen(embedder=adapted.embed, inverse_penalties=self.inverse_penalties)
        self.probe_ = probe.fit(train, validation)
        return self

    def _adapt(
        self, source: Pretrained, texts: Sequence[Text], seed: int, checkpoint: Checkpoint | None
    ) -> Adaptation:
        before = MaskedLanguageModel(source, needs_head=not self.from_scratch)
        if self.from_scratch:
            with seeded(seed):
                reset_weights(before)
            nn.init.zeros_(before.bias)
        after = copy.deepcopy(before)

        def objective(network: MaskedLanguageModel, batch: Batch) -> Tensor:
            seen, chosen = self.mask(batch.token_ids, self.tokenizer_, self.share)  # anew each time
            return self.loss(network, batch, seen, chosen)

        loop = Loop(objective, self.settings, self.hardware, seed)
        curve = loop.train(after, self.tokenize(texts), checkpoint=checkpoint)
        embed = Embedder(source, self.max_length, self.hardware, encoder=after.encoder)
        return Adaptation(before.to(self.hardware.device), after, curve, Remembered(embed))

    @torch.no_grad()
    def held_out_loss(self, network: MaskedLanguageModel, texts: Rows) -> float:
        """The loss for each chosen token. The masks are BERT's, and the same for every network."""
        total, count = 0.0, 0
        with seeded(0), self.hardware.autocast():
            for rows in reading_order(texts, self.hardware):
                batch = texts.batch(rows, self.hardware.device)
                seen, chosen = mask_tokens(batch.token_ids, self.tokenizer_)
                total += float(masked_word_loss(network, batch, seen, chosen) * chosen.sum())
                count += int(chosen.sum())
        return total / max(count, 1)

    def predict_proba(self, texts: Sequence[Text]) -> Array:
        return self.probe_.predict_proba(texts)

    def details(self) -> dict[str, object]:
        losses = self.curve_.train_loss
        parts = np.array_split(losses, min(CURVE_POINTS, len(losses)))
        return self.probe_.details() | {
            "steps": len(losses),
            "mean_train_loss": [round(float(part.mean()), 4) for part in parts],
            "masked_loss_before": round(self.masked_loss_[0], 4),
            "masked_loss_after": round(self.masked_loss_[1], 4),
        }
