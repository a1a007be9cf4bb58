"""How many examples the theorems ask for."""

import math
from typing import NamedTuple

from helpers.errors import require


class SampleSizes(NamedTuple):
    """m_u and m_l."""

    unlabelled: int
    labelled: int


def elimination_size(candidates: int, epsilon: float, delta: float) -> int:
    """m = (ln N + ln(1 / delta)) / epsilon, rounded up.

    After m examples, each of N candidates whose loss exceeds epsilon has made a mistake,
    except with probability delta.
    """
    require(candidates >= 1, f"There must be at least one candidate, not {candidates}.")
    require(0 < epsilon <= 1, f"epsilon must lie in (0, 1], not {epsilon}.")
    require(0 < delta < 1, f"delta must lie in (0, 1), not {delta}.")
    return math.ceil((math.log(candidates) + math.log(1 / delta)) / epsilon)


def finite_class_sizes(
    *,
    encoders: int,  # |H|
    pruned: int,  # |H(epsilon)|
    pretext_heads: int = 1,  # |G|
    predictors: int = 1,  # |F|
    epsilon: float,
    delta: float,
) -> SampleSizes:
    """Theorem 1 of Garg (2020): two rounds of elimination, each allowed half of delta."""
    require(1 <= pruned <= encoders, f"pruned must lie between 1 and {encoders}, not {pruned}.")
    require(0 < delta < 1, f"delta must lie in (0, 1), not {delta}.")
    return SampleSizes(
        unlabelled=elimination_size(encoders * pretext_heads, epsilon, delta / 2),
        labelled=elimination_size(pruned * predictors, epsilon, delta / 2),
    )
