"""Frozen vectors for 2,000 MR sentences, beside sentence-transformers with the same weights.

That library sorts by characters and reads 32 texts at a time. Each round is made of whole batches
of that order, so it has exactly the padding that it would have on all 2,000 at once.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from helpers.data import load
from helpers.methods.embedder import Embedder
from helpers.models.hardware import best_hardware
from helpers.models.pretrained import Pretrained
from tests.benchmarks.timing import ratio, take_turns

SENTENCES, ROUNDS = 2000, 4


def turns(end_turn, make, model, rounds, path):
    embed = make(model)
    np.save(path, embed(rounds[0][::16]))
    for sentences in rounds:
        end_turn()
        embed(sentences)
    end_turn()


def ours(model):
    embedder = Embedder(model, 128, best_hardware())
    return lambda sentences: embedder([(sentence,) for sentence in sentences])


def theirs(model):
    from sentence_transformers import SentenceTransformer  # `make bench` installs it

    source, hardware = Pretrained.find(model), best_hardware()
    peer = SentenceTransformer(source.source, revision=source.revision, device=hardware.device)
    peer.max_seq_length = 128
    at_once = 32 if hardware.device == "cpu" else 256  # on a GPU, about as many as we read
    return hardware.autocast()(partial(peer.encode, batch_size=at_once))


def in_the_peers_rounds():
    texts = [text for (text,) in load("mr").train.sample(SENTENCES, 0).texts]
    texts.sort(key=len, reverse=True)
    batches = [texts[start : start + 32] for start in range(0, len(texts), 32)]
    return [[text for batch in batches[r::ROUNDS] for text in batch] for r in range(ROUNDS)]


def measure(model="bert-base"):
    rounds = in_the_peers_rounds()
    with tempfile.TemporaryDirectory() as folder:
        paths = {make: Path(folder, f"{make.__name__}.npy") for make in (ours, theirs)}
        contenders = {m.__name__: (turns, m, model, rounds, path) for m, path in paths.items()}
        seconds = take_turns(contenders, ROUNDS)
        u, v = map(np.load, paths.values())
    cosines = (u * v).sum(axis=1) / np.linalg.norm(u, axis=1) / np.linalg.norm(v, axis=1)
    assert cosines.min() > 0.99, "The two do not compute the same vectors."
    return {
        "sentences_per_second": {name: SENTENCES / sum(each) for name, each in seconds.items()},
        "ratios": [ratio("embed_vs_sentence_transformers", seconds["theirs"], seconds["ours"])],
    }
