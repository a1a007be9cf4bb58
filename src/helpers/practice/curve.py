"""Whether more labels would help, judged by how the score has grown with them so far.

Once a method has begun to learn, a doubling of its labels seldom adds more than the one before. So
what the last two doublings added is a bound on what the next two will. Before it has begun, its
curve is flat too, and says nothing.
"""

from dataclasses import dataclass
from typing import Literal

from helpers.practice.scores import Array, Scorer

SMALL_GAIN = 0.03  # from four times the labels
STILL_RISING = 0.01  # from twice the labels
NEAR_CEILING = 0.95  # for the lower end of the score's interval
WELL_STARTED = 0.25  # the share of the way from the score of blind guessing to a perfect one


@dataclass(frozen=True)
class Outlook:
    """What more labels would do, and the words that say so and give the evidence."""

    verdict: Literal["helps", "has levelled off", "cannot tell"]
    sentence: str


def judge_curve(scorer: Scorer, metric: str, method: str, answers: dict[int, Array]) -> Outlook:
    """`answers` are the method's out-of-fold answers, by the number of labels that it fitted on.

    Each number is about twice the one before.
    """
    if len(answers) < 2:
        return _cannot_tell("there were too few rows, or too little time, for a learning curve")
    *fewer, most = sorted(answers)
    if not scorer.beats_constant(answers[most], metric, tried=1):
        return _cannot_tell(
            f"with {most:,} labels, {method} is not yet measurably better than the constant answer"
        )
    score = scorer.score(answers[most], metric)
    gains = {size: scorer.difference(answers[most], answers[size], metric) for size in fewer}
    half, quarter = fewer[-1], fewer[-2:][0]  # on a curve of two points, they are the same

    def change_since(size: int) -> str:
        return (
            f"going from {size:,} to {most:,} labels changed the {metric} of {method} by "
            f"{gains[size].in_points('+')} points"
        )

    if gains[half].low > 0:
        return _helps(change_since(half))
    blind = max(scorer.score(scorer.constant, metric).value, 1 / scorer.classes)
    well_started = score.low >= blind + WELL_STARTED * (1 - blind)
    if well_started and score.low >= NEAR_CEILING:
        return _levelled_off(f"with {most:,} labels, {method} already scores {score.in_points()}")
    # A fall is bad luck, so it may not make the bound any tighter.
    bound = gains[quarter].high - min(gains[quarter].value, 0)
    if well_started and quarter < half and bound <= SMALL_GAIN:
        return _levelled_off(change_since(quarter))
    # One doubling is often lost in the noise. A longer rise counts, unless it seems to be over.
    risen_since = [size for size in fewer if gains[size].low > 0]
    if risen_since and gains[quarter].value >= SMALL_GAIN and gains[half].value > STILL_RISING:
        return _helps(change_since(risen_since[-1]))
    return _cannot_tell(change_since(quarter))


def _helps(evidence: str) -> Outlook:
    return Outlook("helps", f"More labels are likely to help: {evidence}.")


def _levelled_off(evidence: str) -> Outlook:
    return Outlook("has levelled off", f"The learning curve has levelled off: {evidence}.")


def _cannot_tell(evidence: str) -> Outlook:
    return Outlook("cannot tell", f"We cannot tell whether more labels would help: {evidence}.")
