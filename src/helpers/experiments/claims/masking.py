"""The thesis's controlled experiment (section 2.4.1). It is small enough to train afresh.

Each test imports `masking_runs` itself, so that judging another claim does not wait for torch.
"""

import math
from dataclasses import replace

import numpy as np

from helpers.experiments.claims.rules import (
    ABOVE,
    Cells,
    Claim,
    Departure,
    Evidence,
    Range,
    Tables,
    Writing,
    as_ratio,
    calculated,
    measured,
    untested,
)
from helpers.experiments.published import THESIS_FROZEN_MASKING
from helpers.experiments.statistics import Estimate, estimate_mean

OPTIMISER = Departure("AdamW for 600 steps, where the thesis has gradient descent.")
FROZEN_OPTIMISER = Departure("AdamW for 1,200 steps, where the thesis has gradient descent.")


def _trained_afresh(
    what: str, cells: Cells, claimed: Range = ABOVE, write: Writing = Estimate.in_points
) -> Evidence:
    runs = min(cell.seeds for cell in cells.values())
    basis = f"{runs} runs of its own, trained from seed 0 under the thesis's protocol."
    return replace(measured(what, cells, claimed, write), basis=basis)


def pretext_helps(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import SIZES, tuned_errors

    end_to_end, pretext_first = tuned_errors()
    saved = np.log(end_to_end / pretext_first)
    cells = {f"at {n:,} labels": estimate_mean(runs) for n, runs in zip(SIZES, saved, strict=True)}
    what = "The error of end-to-end training with no extra steps, over that with the pretext task"
    return _trained_afresh(what, cells, write=as_ratio)


def helps_most_with_few(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import VARIANCE, tuned_errors

    end_to_end, pretext_first = tuned_errors()
    saved = (end_to_end - pretext_first) / VARIANCE
    what = "The error saved at 10 labels less that at 5,000, in per cent of the label's variance"
    return _trained_afresh(what, {"": estimate_mean(saved[0] - saved[-1])})


def frozen_is_good(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import frozen_errors

    worst = max(error for _, error in THESIS_FROZEN_MASKING["g₁"].values())
    cells = {"": estimate_mean(frozen_errors(1))}
    return _trained_afresh("The mean squared error", cells, (-math.inf, worst), Estimate.written)


def linear_head_is_better(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import frozen_errors

    linear, cubic = THESIS_FROZEN_MASKING["g₁"], THESIS_FROZEN_MASKING["g₂"]
    far = min(cubic[size][1] - linear[size][1] for size in linear) / 2
    what = (
        f"We take “far worse” to mean {far:.1f} or more, half of the smallest published gap. "
        "The mean squared error with the cubic head, less that with the linear one"
    )
    cells = {"": estimate_mean(frozen_errors(3) - frozen_errors(1))}
    return _trained_afresh(what, cells, (far, math.inf), Estimate.written)


def cubes_cannot_be_exact(_: Tables) -> Evidence:
    z = np.linspace(-5, 5, 101)
    miss = np.abs(((z + 1) ** 3 + (z - 1) ** 3 - 2 * z**3) / 6 - z).max()
    return calculated(miss > 1e-9, f"[(z + 1)³ + (z − 1)³ − 2z³] / 6 is within {miss:.0e} of z.")


CLAIMS = [
    Claim("2.1a", "Thesis, Table 2.1", chapter=7,
          section="With fine-tuning: the thesis's Table 2.1",
          statement="The pretext task lowers the error at every size.",
          published="By a factor of 1.3 to 5",
          test=pretext_helps,
          departures=(OPTIMISER,)),
    Claim("2.1b", "Thesis, Table 2.1", chapter=7,
          section="With fine-tuning: the thesis's Table 2.1",
          statement="The pretext task helps most when labels are fewest.",
          published="0.68 at 10 labels, 0.0003 at 5,000",
          test=helps_most_with_few,
          departures=(OPTIMISER,)),
    Claim("2.2a", "Thesis, Table 2.2", chapter=7,
          section="With a frozen encoder: the thesis's Table 2.2",
          statement="Under a linear pretext head, the frozen encoder has a label error of 2 to 5.",
          published="From 2.0 to 4.8, where guessing 0 gives 48",
          test=frozen_is_good,
          departures=(FROZEN_OPTIMISER,
                      Departure("The authors' code has other data than the thesis describes."))),
    Claim("2.2b", "Thesis, Table 2.2", chapter=7,
          section="With a frozen encoder: the thesis's Table 2.2",
          statement="A cubic pretext head gives a far worse encoder than a linear one.",
          published="An error of 19, against 2 to 5",
          test=linear_head_is_better,
          departures=(FROZEN_OPTIMISER,)),
    Claim("2.2c", "Thesis, Table 2.2", chapter=7, section="What the pretext task really selects",
          statement="A cubic head on one layer cannot reach a pretext loss of zero.",
          published="3e-4",
          test=cubes_cannot_be_exact,
          departures=(Departure("Our layer has biases. The thesis does not say."),)),
    Claim("2.2d", "Thesis §2.4.1", chapter=7, section="What the pretext task really selects",
          statement="The cubic head pushes the encoder towards cube roots.",
          published="An explanation",
          test=untested("It is offered as a reason, and predicts no figure that we "
                        "could measure.")),
]  # fmt: skip
