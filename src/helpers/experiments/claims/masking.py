"""The thesis's controlled experiment (section 2.4.1).

Table 2.1 is read from `masking_study`'s record, and Table 2.2 is trained afresh. A test that trains
imports `masking_runs` itself, so that judging another claim does not wait for torch.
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
from helpers.experiments.masking_record import Protocol, study_errors
from helpers.experiments.published import THESIS_FROZEN_MASKING
from helpers.experiments.statistics import Estimate, estimate_mean

CODES_DATA = Departure(
    "The data and the fixed learning rate of the author's code. The thesis describes other data, "
    "and tunes the rate."
)
FROZEN_OPTIMISER = Departure("AdamW for 1,200 steps, where the thesis has gradient descent.")
OTHER_DATA = Departure("The data that the thesis describes. The author's code has other data.")


def _recorded(what: str, cells: Cells, write: Writing) -> Evidence:
    basis = f"{Protocol.runs} recorded runs, with the optimiser and the steps of the author's code."
    return replace(measured(what, cells, ABOVE, write), basis=basis)


def _trained_afresh(what: str, cell: Estimate, claimed: Range) -> Evidence:
    basis = f"{cell.seeds} runs of its own, trained from seed 0 under the thesis's protocol."
    return replace(measured(what, {"": cell}, claimed, Estimate.written), basis=basis)


def pretext_helps(_: Tables) -> Evidence:
    alone, helped = study_errors("end to end"), study_errors("pretext first")
    cells = {f"at {n:,} labels": estimate_mean(np.log(alone[n] / helped[n])) for n in alone}
    what = "The error of end-to-end training with no extra steps, over that with the pretext task"
    return _recorded(what, cells, as_ratio)


def helps_most_with_few(_: Tables) -> Evidence:
    alone, helped = study_errors("end to end"), study_errors("pretext first")
    saved = {n: alone[n] - helped[n] for n in alone}
    what = "The mean squared error that is saved at 10 labels, less that at 5,000"
    return _recorded(what, {"": estimate_mean(saved[10] - saved[5000])}, Estimate.written)


def frozen_is_good(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import frozen_errors

    worst = max(error for _, error in THESIS_FROZEN_MASKING["g₁"].values())
    found = estimate_mean(frozen_errors(1))
    return _trained_afresh("The mean squared error", found, (-math.inf, worst))


def linear_head_is_better(_: Tables) -> Evidence:
    from helpers.experiments.claims.masking_runs import frozen_errors

    linear, cubic = THESIS_FROZEN_MASKING["g₁"], THESIS_FROZEN_MASKING["g₂"]
    far = min(cubic[size][1] - linear[size][1] for size in linear) / 2
    what = (
        f"We take “far worse” to mean {far:.1f} or more, half of the smallest published gap. "
        "The mean squared error with the cubic head, less that with the linear one"
    )
    found = estimate_mean(frozen_errors(3) - frozen_errors(1))
    return _trained_afresh(what, found, (far, math.inf))


def cubes_cannot_be_exact(_: Tables) -> Evidence:
    z = np.linspace(-5, 5, 101)
    miss = np.abs(((z + 1) ** 3 + (z - 1) ** 3 - 2 * z**3) / 6 - z).max()
    return calculated(miss > 1e-9, f"[(z + 1)³ + (z − 1)³ − 2z³] / 6 is within {miss:.0e} of z.")


CLAIMS = [
    Claim("2.1a", "Thesis, Table 2.1", chapter=7, section="Both tables on non-linear data",
          statement="The pretext task lowers the error at every size.",
          published="By a factor of 1.3 to 5",
          test=pretext_helps,
          departures=(CODES_DATA,)),
    Claim("2.1b", "Thesis, Table 2.1", chapter=7, section="Both tables on non-linear data",
          statement="The pretext task helps most when labels are fewest.",
          published="0.68 at 10 labels, 0.0003 at 5,000",
          test=helps_most_with_few,
          departures=(CODES_DATA,)),
    Claim("2.2a", "Thesis, Table 2.2", chapter=7,
          section="With a frozen encoder: the thesis's Table 2.2",
          statement="Under a linear pretext head, the frozen encoder has a label error of 2 to 5.",
          published="From 2.0 to 4.8, where guessing 0 gives 48",
          test=frozen_is_good,
          departures=(FROZEN_OPTIMISER, OTHER_DATA)),
    Claim("2.2b", "Thesis, Table 2.2", chapter=7,
          section="With a frozen encoder: the thesis's Table 2.2",
          statement="A cubic pretext head gives a far worse encoder than a linear one.",
          published="An error of 19, against 2 to 5",
          test=linear_head_is_better,
          departures=(FROZEN_OPTIMISER, OTHER_DATA)),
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
