"""A saved model's `predict`, beside sentence-transformers and scikit-learn with the same encoder.

Ours also reads a table, notes the texts that it cuts, and calibrates. Both compute in fp32.
"""

import csv
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from helpers import practice
from helpers.data import load
from tests.benchmarks.embedding import ROUNDS, in_the_peers_rounds
from tests.benchmarks.timing import ratio, take_turns
from tests.support import python

LABELLED = 64
# The least that a script with that library must do before it can answer.
PEERS_START = """from sentence_transformers import SentenceTransformer
SentenceTransformer("model/encoder").encode(["a fine film"])"""
STARTS = {
    "ours": ["-m", "helpers.cli", "predict", "model", "one.csv"],
    "theirs": ["-c", PEERS_START],
}


def ours(folder, texts, labels):
    return practice.load(folder).predict


def theirs(folder, texts, labels):
    from sentence_transformers import SentenceTransformer  # `make bench` installs it

    encoder = SentenceTransformer(str(folder / "encoder"))
    head = LogisticRegression().fit(encoder.encode(texts), labels)
    return lambda new: head.predict_proba(encoder.encode(new))


def turns(end_turn, make, arguments, rounds):
    predict = make(*arguments)
    predict([text.swapcase() for text in rounds[0][::16]])  # no timed text is remembered
    for texts in rounds:
        end_turn()
        assert len(predict(texts)) == len(texts)
    end_turn()


def start_up(folder, name):
    started = time.perf_counter()
    done = python(*STARTS[name], cwd=folder)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def measure():
    few, rounds = load("mr").validation.sample(LABELLED, 0), in_the_peers_rounds()
    labelled = [text for (text,) in few.texts], list(few.labels)
    with tempfile.TemporaryDirectory() as folder:
        practice.compare(*labelled, methods="frozen").save(model := Path(folder, "model"))
        contenders = {m.__name__: (turns, m, (model, *labelled), rounds) for m in (ours, theirs)}
        seconds = take_turns(contenders, ROUNDS)
        with Path(folder, "one.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["text"], ["a fine film"]])
        starts = np.array([[start_up(folder, name) for name in STARTS] for _ in range(ROUNDS)]).T
    count = sum(map(len, rounds))
    return {
        "predictions_per_second": {name: count / sum(each) for name, each in seconds.items()},
        "start_up_seconds": dict(zip(STARTS, starts.tolist(), strict=True)),
        "ratios": [
            ratio("predict_vs_sentence_transformers", seconds["theirs"], seconds["ours"]),
            ratio("start_up_vs_sentence_transformers", starts[1], starts[0]),
        ],
    }
