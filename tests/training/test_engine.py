"""Our BERT, loop and optimiser against transformers' model in its own Trainer, on MRPC."""

import pytest
import torch
from transformers import AutoModelForSequenceClassification, Trainer, TrainingArguments

from helpers.methods.objectives import classification_loss
from helpers.models.batch import tokenize
from helpers.models.encoder import Classifier, infer
from helpers.models.hardware import Hardware
from helpers.models.pretrained import Pretrained, their_name, to_our_bert
from helpers.training.loop import Loop
from helpers.training.schedule import TrainingSettings, plan_steps
from tests.support import real_data

NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


def padded(tokenizer, examples):
    columns = map(list, zip(*examples.texts, strict=True))
    return tokenizer(*columns, padding=True, return_tensors="pt")


def train_with_trainer(model, batches, settings, folder):
    """The loss at each step. An item of the data set is a whole batch, so the batches are ours."""
    arguments = TrainingArguments(
        folder,
        use_cpu=True,
        learning_rate=settings.rate,
        weight_decay=settings.weight_decay,
        max_steps=len(batches),
        per_device_train_batch_size=1,
        logging_steps=1,
        save_strategy="no",
        disable_tqdm=True,
        remove_unused_columns=False,
    )

    class InOrder(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(batches)

    trainer = Trainer(model, arguments, lambda items: items[0], InOrder())
    trainer.train()
    return [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]


@pytest.mark.parametrize(
    ("model", "rate", "pairs"),
    [
        pytest.param("tiny", 3e-4, 120, marks=pytest.mark.lengthy),
        pytest.param("bert-base", 5e-5, 24, marks=pytest.mark.slow),
    ],
)
def test_training_ends_where_the_transformers_trainer_does(model, rate, pairs, tmp_path):
    source, splits = Pretrained.find(model), real_data("mrpc")
    tokenizer, train, unseen = source.tokenizer(), splits.train.sample(pairs, 0), splits.validation
    theirs = source.load(AutoModelForSequenceClassification, **NO_DROPOUT)
    ours = Classifier(to_our_bert(theirs.bert), 2, dropout_rate=0.0)
    ours.head.load_state_dict(theirs.classifier.state_dict())
    start = {name: weight.clone() for name, weight in ours.encoder.state_dict().items()}
    # Their warm-up starts at a rate of 0, a step behind ours. The decay is large, so that it shows.
    settings = TrainingSettings(rate, epochs=2, batch_size=8, warmup=0.0, weight_decay=0.1)

    rows = tokenize(tokenizer, train.texts, train.labels)
    losses = Loop(classification_loss, settings, Hardware()).train(ours, rows).train_loss
    parts = [train.take(step.rows) for step in plan_steps(pairs, settings, seed=0)]
    batches = [{**padded(tokenizer, p), "labels": torch.tensor(p.labels)} for p in parts]
    their_losses = train_with_trainer(theirs, batches, settings, tmp_path)

    unseen = unseen.take(range(16))
    logits = infer(ours, tokenize(tokenizer, unseen.texts), Hardware())
    with torch.no_grad():
        their_logits = theirs.eval()(**padded(tokenizer, unseen)).logits
    ended, their_end = ours.encoder.state_dict(), theirs.bert.state_dict()
    apart = sum((ended[name] - their_end[their_name(name)]).square().sum() for name in start)
    moved = sum((ended[name] - start[name]).square().sum() for name in start)
    gaps = {
        "loss": max(abs(a - b) for a, b in zip(losses, their_losses, strict=True)),
        "logits": float((logits - their_logits).abs().max()),
        "weights, as a share of how far they moved": float((apart / moved).sqrt()),
    }
    print(gaps)
    assert max(gaps.values()) < 1e-3, gaps
