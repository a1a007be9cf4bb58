"""SimpleTran's frozen methods on one small split, once the large encoder's vectors are cached."""

import time

from helpers.data import load
from helpers.experiments.perform import perform
from helpers.experiments.simpletran import simpletran_run
from helpers.files import home
from helpers.methods.shared import Shared


def measure():
    splits, shared = load("imdb"), Shared(home() / "embeddings")  # it has the longest sentences
    perform(simpletran_run("imdb", "frozen", "bert-base"), splits, shared=shared)
    seconds = {}
    for method in ("cnn-ns", "concat/cnn-ns", "cca/cnn-ns", "kcca/cnn-ns", "stack/cnn-ns"):
        started = time.monotonic()
        perform(simpletran_run("imdb", method, "bert-base"), splits, shared=shared)
        seconds[method] = round(time.monotonic() - started, 1)
    return {"merge_seconds": seconds}
