"""Tables 2.1 and 2.2 of the thesis, with the data and the optimiser of its author's public code.

Those data are not the ones that the thesis describes. With q = x_2^2 + ... + x_9^2,

    x_1 + x_10 + q = 0    and    y = -3 x_1 + 5 x_10 + q,

and the pretext task hides x_1 or x_10. Every network takes 20,000 steps on its whole sample.
That is too slow for a chapter, so running this module stores the errors in `masking_study.json`.
"""

import copy
import json
from dataclasses import asdict
from itertools import product
from pathlib import Path

import torch
from torch import Tensor, nn

from helpers.experiments.masking_record import STUDY_FILE, Protocol
from helpers.experiments.meter import environment, metered
from helpers.experiments.published import THESIS_FROZEN_MASKING, THESIS_MASKING
from helpers.files import write_atomically
from helpers.models.hardware import Hardware, seeded
from helpers.models.perceptrons import Perceptrons, PowerHead, least_squares_error

SIZES, AMOUNTS = list(THESIS_MASKING["end to end"]), list(THESIS_FROZEN_MASKING["g₁"])


def sum_of_squares(copies: int, count: int) -> tuple[Tensor, Tensor]:
    """Inputs (copies, count, 10), of which the first nine are uniform, and their labels."""
    free = 2 * torch.rand(copies, count, 9) - 1
    first, q = free[..., :1], free[..., 1:].square().sum(-1, keepdim=True)
    last = -first - q
    return torch.cat([free, last], dim=-1), -3 * first + 5 * last + q


def masked_both_ways(x: Tensor) -> tuple[Tensor, Tensor]:
    """Each input with x_1 set to 0 and again with x_10 set to 0, and the values that were there."""
    columns = (0, 9)
    inputs = [x.index_fill(-1, torch.tensor(column), 0.0) for column in columns]
    return torch.cat(inputs, dim=1), torch.cat([x[..., [column]] for column in columns], dim=1)


def errors(net: nn.Module, x: Tensor, y: Tensor) -> Tensor:
    """(copies,): the mean squared error of each network."""
    squares: Tensor = (net(x) - y).square()
    return squares.mean((1, 2))


def descend(net: nn.Module, x: Tensor, y: Tensor, rate: float, protocol: Protocol) -> None:
    """Gradient descent with momentum, at a constant rate, on all of the sample at once."""
    optimizer = torch.optim.SGD(net.parameters(), lr=rate, momentum=protocol.momentum)
    for _ in range(protocol.steps):
        optimizer.zero_grad()
        # A sum, and not a mean, so that each copy takes the step that it would take alone.
        torch.autograd.backward(errors(net, x, y).sum())
        optimizer.step()


def fine_tuned(run: int, protocol: Protocol) -> dict[str, dict[int, float]]:
    """One run of Table 2.1. Both methods have the same labels, and the same initial weights."""
    with seeded(run):
        untrained, head = Perceptrons(1, 10, 50, 50, 3), Perceptrons(1, 3, 1)
        trained = copy.deepcopy(untrained)
        masked = masked_both_ways(sum_of_squares(1, protocol.unlabelled)[0])
        pretext = nn.Sequential(trained, Perceptrons(1, 3, 1))
        test = sum_of_squares(1, protocol.test)
        samples = {n: sum_of_squares(max(protocol.labels_in_all // n, 1), n) for n in SIZES}
    descend(pretext, *masked, protocol.pretext_rate, protocol)

    def mean_error(h: Perceptrons, x: Tensor, y: Tensor) -> float:
        net = nn.Sequential(h.repeated(len(x)), head.repeated(len(x)))
        descend(net, x, y, protocol.label_rate, protocol)
        return errors(net, *(part.expand(len(x), -1, -1) for part in test)).mean().item()

    starts = {"end to end": untrained, "pretext first": trained}
    return {name: {n: mean_error(h, *samples[n]) for n in SIZES} for name, h in starts.items()}


def frozen(power: int, amount: int, protocol: Protocol) -> tuple[list[float], list[float]]:
    """A cell of Table 2.2: each run's pretext error and label error, for a linear encoder.

    All cells have the same initial weights and labels.
    """
    runs = protocol.frozen_runs
    with seeded(0):
        h, g = Perceptrons(runs, 10, 3), PowerHead(runs, power)
        train, test = sum_of_squares(runs, 1000), sum_of_squares(runs, protocol.test)
        unlabelled, _ = sum_of_squares(runs, max(AMOUNTS))
    pretext = nn.Sequential(h, g)
    descend(pretext, *masked_both_ways(unlabelled[:, :amount]), protocol.pretext_rate, protocol)
    missed = errors(pretext, *masked_both_ways(test[0]))
    return missed.tolist(), least_squares_error(h, train, test).tolist()


def carry_out(protocol: Protocol) -> dict[str, dict[int, list[float]]]:
    """Both tables: for each row and size, the test error of every run."""
    runs = [fine_tuned(run, protocol) for run in range(protocol.runs)]
    rows = {name: {n: [run[name][n] for run in runs] for n in SIZES} for name in runs[0]}
    for (head, power), amount in product({"linear": 1, "square": 2}.items(), AMOUNTS):
        for task, found in zip(("pretext", "label"), frozen(power, amount, protocol), strict=True):
            rows.setdefault(f"{head} head, {task}", {})[amount] = found
    return rows


def record(protocol: Protocol, path: Path = STUDY_FILE) -> None:
    """Carry out the study, and store its errors with all that they depend on."""
    with metered(Hardware()) as cost:
        found = carry_out(protocol)
    notes = {"protocol": asdict(protocol), "cost": cost, "environment": environment(Hardware())}
    with write_atomically(path) as file:
        file.write(f"{json.dumps({**notes, 'errors': found}, indent=1)}\n".encode())


if __name__ == "__main__":
    record(Protocol())
