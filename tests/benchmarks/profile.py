"""Where a training step's time goes on a CPU."""

from collections import Counter

import torch

from tests.benchmarks.peers import BATCH_SIZE
from tests.benchmarks.throughput import MODEL, mrpc_rows, stepper

KINDS = {
    "products with weights": ("aten::mm", "aten::addmm"),
    "attention": ("aten::bmm", "softmax"),
    "GELU and LayerNorm": ("gelu", "layer_norm"),
    "random numbers": ("aten::random_",),
    "AdamW and the gradient's norm": ("adamw", "norm"),
    "copies and casts": ("copy", "aten::cat", "aten::fill_"),
}


def shares(model):
    step, rows, spent = stepper(model), mrpc_rows(model), Counter()
    step(rows, range(BATCH_SIZE))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        step(rows, range(BATCH_SIZE))
    for event in profile.key_averages():
        kinds = (kind for kind, signs in KINDS.items() if any(s in event.key for s in signs))
        spent[next(kinds, "everything else")] += event.self_cpu_time_total
    return {kind: time / spent.total() for kind, time in spent.most_common()}


def measure(model=MODEL):
    return {"profile": shares(model)}
