"""Small things that several test files need."""

import os
import string
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from helpers.data import DATASETS, load
from helpers.data.spec import DatasetSpec, Sizes
from helpers.errors import DataUnreachableError
from helpers.methods import METHODS

ROOT = Path(__file__).resolve().parents[1]
OBJECTIVES = ("plain", "penalty", "smart", "sg", "sg-opt", "cached gradient")


def save_tiny_bert(folder, tokenizer=None, dropout=0.1, layers=2, width=16, head=False):
    """A random BERT in a folder. Its default tokeniser spells words out, and needs no download.

    With `head` it has a masked-word head too, as BERT-base has.
    """
    import numpy as np
    import torch
    from transformers import BertConfig, BertForPreTraining, BertModel, BertTokenizer

    folder.mkdir(parents=True, exist_ok=True)
    if tokenizer is None:
        letters = [*string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film", *letters]
        (folder / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
        tokenizer = BertTokenizer.from_pretrained(folder)
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=4,
        intermediate_size=2 * width,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )
    model = BertForPreTraining(config) if head else BertModel(config)
    rng = np.random.RandomState(0)  # a stream that never changes
    with torch.no_grad():
        for name, weight in sorted(model.named_parameters()):
            centre = 1.0 if name.endswith("LayerNorm.weight") else 0.0
            weight.copy_(torch.from_numpy(rng.normal(centre, 0.2, weight.shape)))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def quick_settings(method, model):
    """Settings with which a method learns the toy data on a tiny BERT."""
    settings = {"penalty": 0.01} if method.startswith("scratch-") else {}
    if method.startswith(("finetune", "scratch", "adapter", "concat-ft", "smart", "top-layers")):
        settings |= {"rate": 1e-2, "epochs": 4, "batch_size": 8}
    if method in ("self-training", "vat"):
        settings["unlabelled"] = [(f"{w} {c}",) for w in ("good", "bad film") for c in "abcdefgh"]
    if method in ("contrastive", "vat", "tapt"):
        settings |= {"rate": 1e-2, "epochs": 4, "batch_size": 8}
    if method == "tapt":  # the usual tiny BERT has no pretext head to go on with
        settings["from_scratch"] = True
    if "bow" in method or "cnn" in method:
        settings |= {
            "vectors": model,
            "cnn": {"rate": 2e-2, "epochs": 3, "batch_size": 8, "min_steps": 0},
        }
    return settings


def objective_and_model(name, folder, examples, device):
    """One of `OBJECTIVES`, the network that it trains, and the examples as the loop takes them."""
    from helpers.methods.objectives import NormPenalty, classification_loss
    from helpers.methods.self_guided import Guidance, SelfGuidance, Tuned
    from helpers.methods.smart import Smart
    from helpers.models.batch import tokenize
    from helpers.models.encoder import Classifier
    from helpers.models.hardware import seeded
    from helpers.models.pretrained import Pretrained

    source = Pretrained.find(folder)
    rows, encoder = tokenize(source.tokenizer(), examples.texts, examples.labels), source.encoder()
    supervised = {"plain": classification_loss, "penalty": NormPenalty(2, 0.01), "smart": Smart()}
    with seeded(0):
        model = Classifier(encoder, 2, 0.0) if name in supervised else Tuned(encoder, 32)
    model.to(device)
    guidance = Guidance(name != "sg", chunk_size=3 if name == "cached gradient" else 64)
    return supervised.get(name) or SelfGuidance(encoder, guidance), model, rows


def as_dataset(monkeypatch, name, splits):
    """For one test, let `splits` be the data set of that name, even if the package has one."""
    sizes = Sizes(len(splits.train), len(splits.validation), len(splits.test))
    monkeypatch.setitem(DATASETS, name, DatasetSpec(name, lambda: splits, sizes, 8))


def set_recipe(monkeypatch, name, recipe):
    monkeypatch.setitem(METHODS, name, replace(METHODS[name], recipe=recipe))


def real_data(name, seed=0):
    """The real data set. Out of reach, the test is skipped, unless data is required."""
    try:
        return load(name, seed)
    except DataUnreachableError:
        if os.environ.get("FEWLABELS_REQUIRE_DATA") == "1":
            raise
        pytest.skip(f"{name} cannot be reached; set FEWLABELS_DATA to a mirror")


def python(*arguments, cwd=ROOT, executable=sys.executable, **environment):
    """Run Python in a process of its own."""
    return subprocess.run(
        [executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        capture_output=True,
        text=True,
    )
