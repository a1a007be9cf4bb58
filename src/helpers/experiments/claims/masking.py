"""The thesis's controlled experiment (section 2.4.1). It is small enough to train afresh."""

import math
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from helpers.experiments.claims.rules import (
    Claim,
    Departure,
    Evidence,
    Tables,
    calculated,
    measured,
    untested,
)
from helpers.experiments.published import THESIS_FROZEN_MASKING
from helpers.experiments.statistics import estimate_mean
from helpers.methods.pretext import Masking
from helpers.models.hardware import seeded
from helpers.models.perceptrons import Perceptrons
from helpers.training.steps import minimise

RUNS, STEPS, RATE, SIZES = 10, 600, 0.02, (10, 100, 5000)
WEIGHTS = torch.tensor([1.0, -3.0] + 8 * [5.0])[:, None]
VARIANCE = 48  # of the label
OPTIMISER = Departure("AdamW for 600 steps, where the thesis has gradient descent.")


def _inputs(count: int) -> Tensor:
    """(RUNS, count, 10), each summing to zero."""
    free = 2 * torch.rand(RUNS, count, 9) - 1
    return torch.cat([-free.sum(dim=-1, keepdim=True), free], dim=-1)


def _pretrained(*widths: int, power: int = 1) -> Perceptrons:
    """An encoder, trained under a head that weighs its outputs raised to `power`."""

    def hide(x: Tensor) -> Tensor:
        return torch.arange(10) == torch.randint(2, (*x.shape[:-1], 1))

    h, unlabelled = Perceptrons(RUNS, *widths), _inputs(5000)
    g = Perceptrons(RUNS, 3, 1)
    task, both = Masking(h, lambda z: g(z**power), hide), nn.ModuleList([h, g])
    minimise(both, lambda rows: task.loss(unlabelled[:, rows % 5000]), steps=STEPS, rate=RATE)
    return h


def _test_error(start: Perceptrons, x: Tensor, test: Tensor) -> NDArray[np.float32]:
    """(RUNS,), after training a copy of `start`, and a head, on the labels of x."""
    net = nn.Sequential(Perceptrons(RUNS, 10, 50, 50, 3), Perceptrons(RUNS, 3, 1))
    net[0].load_state_dict(start.state_dict())

    def errors(inputs: Tensor) -> Tensor:
        squares: Tensor = (net(inputs) - inputs @ WEIGHTS).square()
        return squares.mean((1, 2))

    minimise(net, lambda rows: errors(x[:, rows % x.shape[1]]).mean(), steps=STEPS, rate=RATE)
    return errors(test).detach().numpy()


@cache
def _errors() -> NDArray[np.float32]:
    """(end to end or pretext first, sizes, RUNS). As in the thesis, the pretext steps are extra."""
    with seeded(0):
        starts = Perceptrons(RUNS, 10, 50, 50, 3), _pretrained(10, 50, 50, 3)
        x, test = _inputs(max(SIZES)), _inputs(1000)
        return np.array([[_test_error(h, x[:, :n], test) for n in SIZES] for h in starts])


def pretext_helps(_: Tables) -> Evidence:
    end_to_end, pretext_first = _errors()
    saved = np.log(end_to_end / pretext_first)
    cells = {f"at {n:,} labels": estimate_mean(runs) for n, runs in zip(SIZES, saved, strict=True)}
    return measured("100 ln(error without it / error with it)", cells)


def helps_most_with_few(_: Tables) -> Evidence:
    end_to_end, pretext_first = _errors()
    saved = (end_to_end - pretext_first) / VARIANCE
    what = "The error saved at 10 labels less that at 5,000, in per cent of the label's variance"
    return measured(what, {"": estimate_mean(saved[0] - saved[-1])})


@cache
def _frozen_errors(power: int) -> NDArray[np.float32]:
    """(RUNS,): of least squares on a one-layer encoder, as a share of the label's variance."""
    with seeded(0):
        h, x = _pretrained(10, 3, power=power), _inputs(1000)
    codes, labels = nn.functional.pad(h(x).detach(), (0, 1), value=1.0), x @ WEIGHTS
    squares: Tensor = (codes @ torch.linalg.pinv(codes) @ labels - labels).square()
    return (squares.mean((1, 2)) / VARIANCE).numpy()


def frozen_is_good(_: Tables) -> Evidence:
    worst = max(error for _, error in THESIS_FROZEN_MASKING["g₁"].values()) / VARIANCE
    what = "The label error, in per cent of the label's variance"
    return measured(what, {"": estimate_mean(_frozen_errors(1))}, (-math.inf, worst))


def linear_head_is_better(_: Tables) -> Evidence:
    what = "The cubic head's label error less the linear one's, in per cent of the variance"
    return measured(what, {"": estimate_mean(_frozen_errors(3) - _frozen_errors(1))})


def cubes_cannot_be_exact(_: Tables) -> Evidence:
    z = np.linspace(-5, 5, 101)
    miss = np.abs(((z + 1) ** 3 + (z - 1) ** 3 - 2 * z**3) / 6 - z).max()
    return calculated(miss > 1e-9, f"[(z + 1)³ + (z − 1)³ − 2z³] / 6 is within {miss:.0e} of z.")


CLAIMS = [
    Claim("2.1a", "Thesis, Table 2.1", chapter=7,
          statement="The pretext task lowers the error at every size.",
          published="By a factor of 1.3 to 5",
          test=pretext_helps,
          departures=(OPTIMISER,)),
    Claim("2.1b", "Thesis, Table 2.1", chapter=7,
          statement="It helps most when labels are fewest.",
          published="0.68 at 10 labels, 0.0003 at 5,000",
          test=helps_most_with_few,
          departures=(OPTIMISER,)),
    Claim("2.2a", "Thesis, Table 2.2", chapter=7,
          statement="Under a linear pretext head, the frozen encoder has a label error of 2 to 5.",
          published="An error of 4 to 10% of the variance",
          test=frozen_is_good,
          departures=(OPTIMISER,
                      Departure("The authors' code has other data than the thesis describes."))),
    Claim("2.2b", "Thesis, Table 2.2", chapter=7,
          statement="A cubic pretext head gives a far worse encoder than a linear one.",
          published="An error of 19, against 2 to 5",
          test=linear_head_is_better,
          departures=(OPTIMISER,)),
    Claim("2.2c", "Thesis, Table 2.2", chapter=7,
          statement="A cubic head on one layer cannot reach a pretext loss of zero.",
          published="3e-4",
          test=cubes_cannot_be_exact,
          departures=(Departure("Our layer has biases. The thesis does not say."),)),
    Claim("2.2d", "Thesis §2.4.1", chapter=7,
          statement="The cubic head pushes the encoder towards cube roots.",
          published="An explanation",
          test=untested("It is offered as a reason, and predicts no figure that we "
                        "could measure.")),
]  # fmt: skip
