"""How much sooner `top-layers` gets to within a point of the default Trainer's three epochs.

Both start from BERT-base, on Amazon, Yelp and IMDB. Accuracy is on a set's validation and test
sentences together, about 200, and the goal is on the mean of the three sets. The clock runs
while a method trains, which includes filling the cache, and not while it loads or is scored.
"""

import numpy as np
from transformers import TrainerCallback

from helpers.data import Examples, load
from helpers.methods import make_method
from helpers.models.batch import tokenize
from helpers.models.hardware import seeded
from helpers.models.pretrained import Pretrained
from helpers.training.loop import Loop
from tests.benchmarks.peers import trainer, trainer_rows
from tests.benchmarks.timing import alone, now

SETS, WITHIN = ("amazon", "yelp", "imdb"), 0.01


def train_and_held_out(dataset):
    splits = load(dataset)
    validation, test = splits.validation, splits.test
    return splits.train, Examples(validation.texts + test.texts, validation.labels + test.labels, 2)


class Epochs(TrainerCallback):
    """Each epoch's seconds, and the accuracy after it."""

    def __init__(self, accuracy):
        self.accuracy, self.found = accuracy, []

    def on_epoch_begin(self, *arguments, **keywords):
        self.started = now()

    def on_epoch_end(self, *arguments, **keywords):
        self.found.append((now() - self.started, self.accuracy()))


def default_trainer(model, dataset):
    tokenizer = Pretrained.find(model).tokenizer()
    train, held = (tokenize(tokenizer, e.texts, e.labels, 128) for e in train_and_held_out(dataset))
    scored = sorted(trainer_rows(held), key=lambda row: len(row["input_ids"]))

    def accuracy():
        answered = peer.predict(scored)
        return float(np.mean(answered.predictions.argmax(axis=1) == answered.label_ids))

    peer = trainer(model, train, epochs := Epochs(accuracy))
    peer.train()
    return epochs.found


def top_layers(model, dataset):
    """`fit`, taken apart so that the clock can stop for the scoring."""
    (train, held), method = train_and_held_out(dataset), make_method("top-layers", model)
    epochs = Epochs(lambda: float(np.mean(method.predict(held.texts) == held.labels)))

    def validate():
        epochs.on_epoch_end()
        epochs.on_epoch_begin()
        return 0.0, 0.0

    with seeded(0):
        method.classifier_ = method.build(train)
    epochs.on_epoch_begin()
    rows = method.tokenize(train.texts, train.labels)
    Loop(method.objective, method.settings, method.hardware).train(
        method.classifier_, rows, validate
    )
    return epochs.found


def measure(model="bert-base"):
    found = {"default": [], "ours": []}  # (set, epoch, [seconds, accuracy])
    for dataset in SETS:
        found["default"].append(alone(default_trainer, model, dataset))
        found["ours"].append(alone(top_layers, model, dataset))
    seconds = {name: np.array(each)[..., 0].cumsum(axis=1) for name, each in found.items()}
    accuracy = {name: np.array(each)[..., 1].mean(axis=0) for name, each in found.items()}
    goal = accuracy["default"][-1] - WITHIN
    first = {name: np.flatnonzero(each >= goal)[:1] for name, each in accuracy.items()}

    def ratio(name, trainers_epoch):
        """Of the mean times, with the range over the sets. 0 if ours never gets there."""
        if not len(first["ours"]):
            return {"name": name, "value": 0.0, "low": 0.0, "high": 0.0}
        theirs, ours = seconds["default"][:, trainers_epoch], seconds["ours"][:, first["ours"][0]]
        each = theirs / ours
        return {
            "name": name,
            "value": theirs.sum() / ours.sum(),
            "low": each.min(),
            "high": each.max(),
        }

    return {
        "time_to_accuracy": {
            name: dict(zip(SETS, each, strict=True)) for name, each in found.items()
        },
        "ratios": [
            ratio("time_to_accuracy_vs_default_trainer", -1),
            ratio("time_to_accuracy_vs_trainer_stopped_early", first["default"][0]),
        ],
    }
