"""Training speed: our loop beside the transformers Trainer, on MRPC, with BERT-base or `tiny`.

An epoch of BERT-base takes each contender a quarter of an hour, so only a few batches are timed.
Grouping so few examples by length would leave the tuned Trainer with more padding than it has in
real use. So the examples are whole batches that the Trainer's own sampler formed from the full
training set. The tuned Trainer gets them as they are, and the others shuffled. All train on the
same examples, but not in the same round, so a round's speed counts its real tokens.
"""

import random
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertModel, TrainerCallback
from transformers.trainer_pt_utils import LengthGroupedSampler

from helpers.data import load
from helpers.experiments.costs import PRODUCT_OPERATIONS, product_rate
from helpers.methods.objectives import classification_loss
from helpers.models.batch import Tokenized, tokenize
from helpers.models.bert import BertShape
from helpers.models.encoder import Classifier
from helpers.models.hardware import best_hardware, seeded
from helpers.models.pretrained import Pretrained
from helpers.training.loop import Loop
from helpers.training.schedule import Step, TrainingSettings
from tests.benchmarks.peers import BATCH_SIZE, trainer
from tests.benchmarks.timing import ratio, take_turns
from tests.gpu.device import SHAPE
from tests.support import save_tiny_bert

MODEL, BASE, ROUNDS = "bert-base", BertShape(), 4
STEPS = 24 if torch.cuda.is_available() else 2  # in each round, and in the warm-up


def mrpc_rows(model=MODEL):
    train = load("mrpc").train
    return tokenize(Pretrained.find(model).tokenizer(), train.texts, train.labels, 128)


def stepper(model, objective=classification_loss):
    """A function that takes one step of our loop on some of the rows."""
    loop = Loop(objective, TrainingSettings(), best_hardware())
    state = loop.start(Classifier(Pretrained.find(model).encoder(), 2))

    def step(rows, chosen):  # as in `Loop.train`
        with seeded(0, state.steps_done):
            loss = loop.take_step(state, rows, Step(list(chosen), 5e-5, False))
        state.unread_losses.append(loss)

    return step


def our_turns(end_turn, model, rows, steps, objective=classification_loss):
    step = stepper(model, objective)
    for done, start in enumerate(range(0, len(rows), BATCH_SIZE), start=1):
        step(rows, range(start, start + BATCH_SIZE))
        if done % steps == 0:
            end_turn()


def trainers_turns(end_turn, model, rows, steps, options):
    class Turns(TrainerCallback):
        def on_step_end(self, arguments, state, control, **keywords):
            if state.global_step % steps == 0:
                end_turn()

    in_order = {"num_train_epochs": 1, "train_sampling_strategy": "sequential"}
    trainer(model, rows, Turns(), **in_order, **options).train()


def products_turns(end_turn, products):
    """The machine's limit: nothing but matrix products of the size that a step makes."""
    while True:
        product_rate(best_hardware(), products)
        end_turn()


def taken(rows, chosen):
    return Tokenized(*([column[row] for row in chosen] for column in vars(rows).values()))


def operations_per_token(length, shape):
    """Six for each weight that a token meets. In the last layer it meets only keys and values."""
    d = shape.width
    layer = 4 * d * d + 2 * d * shape.inner_width
    return 6 * ((shape.layers - 1) * layer + 2 * d * d + (layer - 2 * d * d) / length)


def measure(model=MODEL, rows=None, compiled=True, shape=BASE, steps=STEPS):
    rows = rows or mrpc_rows(model)
    lengths, generator = list(map(len, rows.token_ids)), torch.Generator().manual_seed(0)
    order = list(LengthGroupedSampler(BATCH_SIZE, lengths=lengths, generator=generator))
    batches = [order[i : i + BATCH_SIZE] for i in range(0, len(order) - BATCH_SIZE, BATCH_SIZE)]
    batches.sort(key=lambda batch: sum(lengths[row] for row in batch))
    # Evenly spaced from short to long, so that the timed examples have the data set's lengths.
    count = ROUNDS * steps
    chosen = [batches[int((i + 0.5) * len(batches) / count)] for i in range(count)]
    # A short batch beside a long one makes the rounds alike.
    grouped = [row for i in range(count // 2) for row in chosen[i] + chosen[-1 - i]]
    shuffled = random.Random(0).sample(grouped, len(grouped))
    warm_up = [row for batch in batches[:: len(batches) // (4 * steps)][:steps] for row in batch]

    precision = best_hardware().precision
    tuned = {"optim": "adamw_torch_fused", "bf16": precision == "bf16", "fp16": precision == "fp16"}
    tuned["logging_nan_inf_filter"] = False  # which makes a GPU wait at every step
    plans = {"ours": (our_turns, shuffled), "default": (trainers_turns, shuffled, {})}
    plans["tuned"] = (trainers_turns, grouped, tuned)
    if compiled and shutil.which("g++"):  # which torch.compile needs
        plans["compiled"] = (trainers_turns, grouped, tuned | {"torch_compile": True})
    contenders = {
        name: (turns, model, taken(rows, warm_up + timed), steps, *more)
        for name, (turns, timed, *more) in plans.items()
    }
    products = 15 * STEPS
    seconds = take_turns(contenders | {"products": (products_turns, products)}, ROUNDS)

    mean_length, speed = np.mean([lengths[row] for row in grouped]), {}
    for name, (_, timed, *_) in plans.items():
        tokens = np.reshape([lengths[row] for row in timed], (ROUNDS, -1)).sum(axis=1)
        speed[name] = (tokens / mean_length / seconds[name]).tolist()
    work = mean_length * operations_per_token(mean_length, shape)
    speed["limit"] = [(products + 1) * PRODUCT_OPERATIONS / s / work for s in seconds["products"]]
    best = max(speed.keys() & {"tuned", "compiled"}, key=lambda n: statistics.median(speed[n]))
    peers = {"default_trainer": "default", "tuned_trainer": best, "matmul_limit": "limit"}
    ratios = [ratio(f"train_vs_{name}", speed["ours"], speed[peer]) for name, peer in peers.items()]
    return {"examples_per_second": speed, "ratios": ratios}


def named(prefix, found):
    ratios = [entry | {"name": f"{prefix}_{entry['name']}"} for entry in found["ratios"]]
    return {f"{prefix}_examples_per_second": found["examples_per_second"], "ratios": ratios}


def measure_tiny():
    """Its steps are short, so the four rounds make up most of an epoch."""
    return named("tiny", measure("tiny", shape=Pretrained.find("tiny").encoder().shape, steps=24))


def measure_offline():
    """For a GPU with no network: BERT-base's shape, random weights, and lengths like MRPC's.

    It leaves out `torch.compile`, which takes minutes. On a CPU the shape is far smaller.
    """
    lengths = np.random.RandomState(0).normal(53, 13.5, 3668).clip(19, 103).astype(int).tolist()
    ids = [[5 + i % 50 for i in range(n)] for n in lengths]
    rows = Tokenized(ids, [[0] * n for n in lengths], [n % 2 for n in lengths])
    with tempfile.TemporaryDirectory() as folder:
        found = measure(save_random_bert(Path(folder)), rows, compiled=False, shape=SHAPE)
    return named("offline", found)


def save_random_bert(folder):
    save_tiny_bert(folder)  # for its tokeniser, which only pads here
    config = BertConfig(
        hidden_size=SHAPE.width,
        num_hidden_layers=SHAPE.layers,
        num_attention_heads=SHAPE.heads,
        intermediate_size=SHAPE.inner_width,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)
