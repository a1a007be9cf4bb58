"""What SMART and the cached gradient cost, on BERT-base."""

import random

import torch
from torch.nn import functional as F
from transformers import AutoModelForSequenceClassification

from helpers.data import load
from helpers.experiments.meter import metered
from helpers.methods import make_method
from helpers.methods.objectives import classification_loss
from helpers.methods.smart import Smart
from helpers.models.hardware import best_hardware
from helpers.models.pretrained import Pretrained
from tests.benchmarks.memory import on_the_longest_pairs
from tests.benchmarks.peers import BATCH_SIZE
from tests.benchmarks.throughput import MODEL, mrpc_rows, our_turns, taken
from tests.benchmarks.timing import alone, ratio, take_turns

ROUNDS = 3


def peers_turns(end_turn, model_name, rows):
    """The same three passes, in fp32 as ours are, with fused AdamW."""
    from smart_pytorch import SMARTLoss, kl_loss, sym_kl_loss  # `make bench` installs it

    source, hardware = Pretrained.find(model_name), best_hardware()
    model = source.load(AutoModelForSequenceClassification).to(hardware.device).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5, fused=True)

    def step(batch):
        inputs = {"attention_mask": batch.mask, "token_type_ids": batch.pad(batch.segment_ids)}
        vectors = model.get_input_embeddings()(batch.pad(batch.token_ids))

        def f(x):
            return model(inputs_embeds=x, **inputs).logits

        clean = f(vectors)
        loss = F.cross_entropy(clean, batch.labels)
        loss = loss + SMARTLoss(f, kl_loss, sym_kl_loss, num_steps=1)(vectors, clean)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    for start in range(0, len(rows), BATCH_SIZE):
        step(rows.batch(range(start, start + BATCH_SIZE), hardware.device))
        end_turn()


def step_times(model, objectives, peer=False):
    """Random batches, as both a plain loop and ours would draw them. The first is not timed."""
    rows = mrpc_rows(model)
    rows = taken(rows, random.Random(0).sample(range(len(rows)), BATCH_SIZE * (ROUNDS + 1)))
    contenders = {name: (our_turns, model, rows, 1, loss) for name, loss in objectives.items()}
    peers = {"smart-pytorch": (peers_turns, model, rows)} if peer else {}
    return take_turns(contenders | peers, ROUNDS)


def contrast_memory(batch_size, chunk_size):
    """Two steps, since the optimiser's state is not there during the first."""
    sentences = [sentence for pair in load("stsb").train.texts for sentence in pair]
    settings = {"batch_size": batch_size, "chunk_size": chunk_size, "max_steps": 2}
    with metered(best_hardware()) as cost:
        make_method("sg-opt", MODEL, **settings).fit_on(sentences)
    return cost["peak_memory_mb"]


def measure_against_peer(model=MODEL):
    seconds = step_times(model, {"ours": Smart(teacher_weight=0)}, peer=True)
    found = ratio("smart_vs_smart_pytorch", seconds["smart-pytorch"], seconds["ours"])
    return {"smart_pytorch_seconds": seconds, "ratios": [found]}


def measure_smart(model=MODEL):
    ours = {"plain": classification_loss, "smoothness": Smart(teacher_weight=0), "both": Smart()}
    seconds = step_times(model, ours)
    ratios = [
        ratio("smoothness_in_plain_steps", seconds["smoothness"], seconds["plain"]),
        ratio("smart_in_plain_steps", seconds["both"], seconds["plain"]),
    ]
    memory = alone(on_the_longest_pairs, "smart")
    return {"step_seconds": seconds, "smart_memory_mb": memory, "ratios": ratios}


def measure_contrast():
    cases = [(128, 64), (256, 64), (512, 64), (256, 256)]
    peaks = {f"{b} in chunks of {chunk}": alone(contrast_memory, b, chunk) for b, chunk in cases}
    return {"contrast_memory_mb": peaks}
