"""Where a training step's time goes on a CPU, and what keeping freed memory saves."""

from collections import Counter
from contextlib import nullcontext

import torch

from helpers.models.memory import reusing_memory
from tests.benchmarks.peers import BATCH_SIZE
from tests.benchmarks.throughput import MODEL, mrpc_rows, stepper
from tests.benchmarks.timing import alone, ratio, take_turns

KINDS = {
    "products with weights": ("aten::mm", "aten::addmm"),
    "attention": ("aten::bmm", "softmax"),
    "GELU and LayerNorm": ("gelu", "layer_norm"),
    "random numbers": ("aten::random_",),
    "AdamW and the gradient's norm": ("adamw", "norm"),
    "copies and casts": ("copy", "aten::cat", "aten::fill_"),
}
ROUNDS = 3


@reusing_memory()
def shares(model):
    step, rows, spent = stepper(model), mrpc_rows(model), Counter()
    step(rows, range(BATCH_SIZE))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        step(rows, range(BATCH_SIZE))
    for event in profile.key_averages():
        kinds = (kind for kind, signs in KINDS.items() if any(s in event.key for s in signs))
        spent[next(kinds, "everything else")] += event.self_cpu_time_total
    return {kind: time / spent.total() for kind, time in spent.most_common()}


def turns(end_turn, model, reuse):
    step, rows = stepper(model), mrpc_rows(model)
    with reusing_memory() if reuse else nullcontext():
        for start in range(0, len(rows), BATCH_SIZE):
            step(rows, range(start, start + BATCH_SIZE))
            end_turn()


def measure(model=MODEL):
    seconds = take_turns({reuse: (turns, model, reuse) for reuse in (True, False)}, ROUNDS)
    gain = ratio("reused_vs_fresh_memory", seconds[False], seconds[True])
    return {"profile": alone(shares, model), "ratios": [gain]}
