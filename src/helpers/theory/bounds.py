"""How many examples the theorems ask for."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from helpers.errors import require


class SampleSizes(NamedTuple):
    """The sizes of the two samples, which the theorems call m_u and m_l."""

    unlabelled: int
    labelled: int


def require_share(name: str, value: float) -> None:
    """Refuse an epsilon or a delta that is not strictly between 0 and 1."""
    require(0 < value < 1, f"{name} must lie in (0, 1), not {value}.")


def require_question(unlabelled: int, labelled: int, epsilon: float) -> None:
    """Refuse what no world can answer."""
    smallest = min(unlabelled, labelled)
    require(smallest >= 0, f"A sample cannot have a negative size, such as {smallest}.")
    require_share("epsilon", epsilon)


def _require_valid(candidates: int, epsilon: float, delta: float) -> None:
    require(candidates >= 1, f"There must be at least one candidate, not {candidates}.")
    require_share("epsilon", epsilon)
    require_share("delta", delta)


def _pairs(
    encoders: int, pruned: int, pretext_heads: int, predictors: int, delta: float
) -> tuple[int, int]:
    """|H| |G| and |H(tau)| |F|: the candidates that each sample has to judge."""
    smallest = min(encoders, pretext_heads, predictors)
    require(smallest >= 1, f"A class must have at least one member, not {smallest}.")
    require(1 <= pruned <= encoders, f"pruned must lie between 1 and {encoders}, not {pruned}.")
    require_share("delta", delta)
    return int(encoders) * int(pretext_heads), int(pruned) * int(predictors)  # these never overflow


def elimination_size(candidates: int, epsilon: float, delta: float) -> int:
    """m = (ln N + ln(1 / delta)) / epsilon, rounded up.

    After m examples, each of N candidates whose loss exceeds epsilon has made a mistake,
    except with probability delta.
    """
    _require_valid(candidates, epsilon, delta)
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
    on_u, on_s = _pairs(encoders, pruned, pretext_heads, predictors, delta)
    return SampleSizes(
        unlabelled=elimination_size(on_u, epsilon, delta / 2),  # |H| |G| candidates
        labelled=elimination_size(on_s, epsilon, delta / 2),  # |H(epsilon)| |F| candidates
    )


def estimation_size(candidates: int, epsilon: float, delta: float) -> int:
    """m = (ln N + ln(2 / delta)) / (2 epsilon^2), rounded up.

    After m examples, the sample loss of each of N candidates is within epsilon of its true loss,
    except with probability delta.
    """
    _require_valid(candidates, epsilon, delta)
    return math.ceil((math.log(candidates) + math.log(2 / delta)) / (2 * epsilon**2))


def imperfect_sizes(
    *,
    encoders: int,  # |H|
    pruned: int,  # |H(epsilon_r + 2 epsilon)|
    pretext_heads: int = 1,  # |G|
    predictors: int = 1,  # |F|
    epsilon: float,
    delta: float,
    perfect_predictor: bool,
) -> SampleSizes:
    """Theorem 3 of Garg (2020) if some predictor is perfect, and otherwise Theorems 4 and 5."""
    on_u, on_s = _pairs(encoders, pruned, pretext_heads, predictors, delta)
    label_lemma = elimination_size if perfect_predictor else estimation_size
    return SampleSizes(
        unlabelled=estimation_size(on_u, epsilon, delta / 2),
        labelled=label_lemma(on_s, epsilon, delta / 2),
    )


def vc_size(dimension: int, epsilon: float, delta: float) -> int:
    """m = (4 / epsilon) (d log2(12 / epsilon) + log2(2 / delta)), rounded up.

    The elimination lemma for a class of VC dimension d. Theorem 2 uses it twice, with delta / 2.
    """
    require(dimension >= 1, f"The VC dimension must be at least 1, not {dimension}.")
    _require_valid(1, epsilon, delta)
    return math.ceil(4 / epsilon * (dimension * math.log2(12 / epsilon) + math.log2(2 / delta)))


def printed_vc_size(dimension: int, epsilon: float, delta: float) -> int:
    """With the thesis's constants: (d ln(16 / epsilon) + ln(2 / delta)) / epsilon."""
    require(dimension >= 1, f"The VC dimension must be at least 1, not {dimension}.")
    _require_valid(1, epsilon, delta)
    return math.ceil((dimension * math.log(16 / epsilon) + math.log(2 / delta)) / epsilon)


def covering_size(centres: int, epsilon: float, delta: float, largest_loss: float = 1.0) -> int:
    """m = (2 B / epsilon) (ln N + ln(1 / delta)), rounded up, for losses between 0 and B.

    N counts the centres of a cover of radius epsilon / 8L, where L is the Lipschitz constant.
    """
    require_share("epsilon", epsilon)
    require(epsilon <= largest_loss < math.inf, f"The largest loss cannot be {largest_loss}.")
    return elimination_size(centres, epsilon / (2 * largest_loss), delta)


def box_cover(sides: Iterable[float], radius: float) -> int:
    """A box's covering number in the maximum norm: the product of ceil(side / (2 radius))."""
    sides = list(sides)
    require(radius > 0, f"The radius must be above 0, not {radius}.")
    require(all(0 <= side < math.inf for side in sides), "Each side is a finite length.")
    return math.prod(max(1, math.ceil(side / (2 * radius) - 1e-9)) for side in sides)
