"""What the 16-bit dropout saves: the same training step with it, and with torch's own."""

import time
from contextlib import ExitStack
from unittest.mock import patch

from torch.nn import functional as F

from helpers.models import attention, bert, encoder
from helpers.models.dropout import dropout
from tests.benchmarks.peers import BATCH_SIZE
from tests.benchmarks.throughput import MODEL, mrpc_rows, stepper
from tests.benchmarks.timing import ratio

ROUNDS = 8
DROPOUTS = {"ours": dropout, "torch": F.dropout}


def cpu_seconds(model, rounds=ROUNDS):
    """In each round both take the same batch, and they alternate in going first."""
    step, rows = stepper(model), mrpc_rows(model)

    def timed(name, number):
        with ExitStack() as patches:
            for module in (attention, bert, encoder):
                patches.enter_context(patch.object(module, "dropout", DROPOUTS[name]))
            started = time.process_time()
            step(rows, range(number * BATCH_SIZE, (number + 1) * BATCH_SIZE))
            return time.process_time() - started

    for name in DROPOUTS:  # untimed: the first step also makes the optimiser's state
        timed(name, rounds)
    seconds = {name: [] for name in DROPOUTS}
    for number in range(rounds):
        for name in ("ours", "torch") if number % 2 == 0 else ("torch", "ours"):
            seconds[name].append(timed(name, number))
    return seconds


def measure(models=("small", MODEL)):
    seconds = {model: cpu_seconds(model) for model in models}
    ratios = [
        ratio(f"step_vs_torch_dropout_{model}", spent["torch"], spent["ours"])
        for model, spent in seconds.items()
    ]
    return {"dropout_cpu_seconds": seconds, "ratios": ratios}
