"""Which encoder should `compare` use? A head on each one's frozen vectors, scored on validation."""

import numpy as np

from helpers.data import load
from helpers.methods.embedder import Embedder, Remembered
from helpers.methods.frozen import Frozen
from helpers.models.hardware import best_hardware

ENCODERS = ("small", "e5-small", "mpnet")
DATASETS, SIZES, SEEDS = ("amazon", "yelp", "imdb", "trec"), (64, 790), range(10)


def accuracy(embedder, dataset, size, seed):
    splits = load(dataset, seed)
    train = splits.train.sample(790, 0).sample(size, seed)
    method = Frozen(embedder=embedder).fit(train, splits.validation)
    return np.mean(method.predict(splits.validation.texts) == splits.validation.labels)


def measure():
    found = {}
    for name in ENCODERS:
        embedder = Remembered(Embedder(name, 128, best_hardware()))
        found[name] = {
            f"{dataset}, {size}": np.mean([accuracy(embedder, dataset, size, s) for s in SEEDS])
            for size in SIZES
            for dataset in DATASETS
        }
    return {"encoders": found}
