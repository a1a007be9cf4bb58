"""What a claim is, and the rules that turn evidence into a verdict. No claim stores its verdict."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from scipy.special import stdtrit

from helpers.experiments.statistics import Estimate
from helpers.experiments.tables import Table
from helpers.theory.verdict import Verdict

Direction = Literal["for", "against", "neither", "none"]  # with "none" there is no evidence
Tables = Callable[[str, str], Table]  # (plan, tier) -> its results
Cells = Mapping[str, Estimate]
Reading = Callable[[Table], Cells]  # the cells that a claim is about
Range = tuple[float, float]
Writing = Callable[[Estimate], str]

VERDICT_OF = {"for": "holds", "against": "fails", "neither": "undecided", "none": "untested"}
VERDICTS = tuple(VERDICT_OF.values())
ABOVE, BELOW = (0.0, math.inf), (-math.inf, 0.0)
LEVEL = (-0.02, 0.02)  # what "comparable" is taken to mean
FULL_LENGTH = ("paper", "tiny")  # the tiers that train for as long as the two works do
SEED_LUCK = 0.02  # added to each end of an interval that rests on one seed


@dataclass(frozen=True)
class Departure:
    """A way in which our test differs from the published one."""

    text: str
    could_explain: bool = True  # our result, whichever way it went. This is set by hand
    absent_in: tuple[str, ...] = ()  # the tiers that do without it


@dataclass(frozen=True)
class Evidence:
    """What a test found. A rerun also keeps its `cells`, and the range that was `claimed`.

    `basis` says which runs or random draws gave the figures, for a chapter may show others.
    """

    direction: Direction
    text: str
    departures: tuple[Departure, ...] = ()
    cells: Cells = field(default_factory=dict)
    claimed: Range = ABOVE
    tier: str = ""
    basis: str = ""


@dataclass(frozen=True)
class Claim:
    """A statement from one of the two works, and a test that it could fail.

    `section` is the heading of the part of its chapter to which it belongs.
    """

    id: str
    source: str
    chapter: int
    statement: str
    published: str
    test: Callable[[Tables], Evidence]
    departures: tuple[Departure, ...] = ()
    section: str = field(kw_only=True)

    def judge(self, tables: Tables) -> "Judgement":
        """The evidence, with those of our departures that apply in the tier that supplied it."""
        found = self.test(tables)
        made = tuple(d for d in self.departures if found.tier not in d.absent_in)
        return Judgement(self, replace(found, departures=made + found.departures))


@dataclass(frozen=True)
class Judgement:
    """One line of the scoreboard."""

    claim: Claim
    evidence: Evidence

    @property
    def verdict(self) -> str:
        """What our own test found. No departure changes it."""
        return VERDICT_OF[self.evidence.direction]

    @property
    def provisional(self) -> bool:
        """Whether a departure could explain the verdict, be that "holds" or "fails"."""
        decided = self.verdict in ("holds", "fails")
        return decided and any(d.could_explain for d in self.evidence.departures)

    @property
    def wording(self) -> str:
        """The verdict as a reader sees it."""
        return f"{self.verdict} on our protocol" if self.provisional else self.verdict

    def summary(self) -> dict[str, Any]:
        """As `fewlabels claims --json` prints it."""
        claim, found = self.claim, self.evidence
        named = ("id", "source", "chapter", "statement", "published")
        return {name: getattr(claim, name) for name in named} | {
            "verdict": self.verdict,
            "provisional": self.provisional,
            "lean": found.direction,
            "evidence": found.text,
            "departures": [departure.text for departure in found.departures],
        }


def calculated(true: bool, text: str) -> Evidence:
    """For what a calculation settles."""
    return Evidence("for" if true else "against", text)


def simulated(verdict: Verdict, world: str, proved: bool = True) -> Evidence:
    """For a theorem. One world can refute it, but only with a proof beside it does it hold."""
    (low, high), rate = verdict.limits(), verdict.rate
    text = (
        f"{world}: a failure rate of {rate:.3f} ({low:.3f} to {high:.3f}), for δ = {verdict.delta}."
    )
    text = text if proved else f"{text} We have no proof."
    basis = f"A simulation of its own, with {verdict.trials:,} trials from seed 0."
    if verdict.outcome == "violated":
        return Evidence("against", text, basis=basis)
    holds = verdict.outcome == "holds" and proved
    return Evidence("for" if holds else "neither", text, basis=basis)


def untested(reason: str) -> Callable[[Tables], Evidence]:
    """For a claim that we could not rerun."""
    return lambda _: Evidence("none", reason)


def direction_of(
    cells: Sequence[Estimate], claimed: Range, seed_luck: float = SEED_LUCK
) -> Direction:
    """For, if every interval lies in the claimed range. Against, if any lies wholly outside it.

    Among n cells one may stray by chance, so to count against the claim, a cell's interval must
    stay outside when its 5% risk is divided by n (Bonferroni).
    """
    low, high = claimed
    inside, outside = [], []
    for cell in cells:
        reach = cell.high - cell.value
        luck = seed_luck if cell.seeds == 1 else 0.0
        stretch = stdtrit(cell.freedom, 1 - 0.025 / len(cells)) / stdtrit(cell.freedom, 0.975)
        inside.append(low < cell.value - reach - luck and cell.value + reach + luck < high)
        wide = stretch * reach + luck
        outside.append(cell.value + wide < low or cell.value - wide > high)
    if any(outside):
        return "against"
    return "for" if all(inside) else "neither"


def as_ratio(log: Estimate) -> str:
    """The logarithm of a ratio, written as the ratio itself."""
    return f"{math.exp(log.value):.2f} ({math.exp(log.low):.2f} to {math.exp(log.high):.2f})"


def as_score(score: Estimate) -> str:
    """In per cent, and without the plus sign of a gain."""
    return score.in_points().replace("+", "")


def measured(
    what: str, cells: Cells, claimed: Range = ABOVE, write: Writing = Estimate.in_points
) -> Evidence:
    """For differences with intervals. The text gives the lowest cell and the highest."""
    ordered = sorted(cells, key=lambda name: cells[name].value)
    lowest, highest = (f"{write(cells[n])} {n}".strip() for n in (ordered[0], ordered[-1]))
    several = f"of {len(cells)} comparisons, the lowest is {lowest}, and the highest is {highest}"
    spread = lowest if len(cells) == 1 else several
    estimates = list(cells.values())
    text = " ".join([f"{what}: {spread}.", *_widenings(estimates, claimed)])
    return Evidence(direction_of(estimates, claimed), text, cells=cells, claimed=claimed)


def _widenings(cells: Sequence[Estimate], claimed: Range) -> Iterator[str]:
    """Why a verdict can be more cautious than the intervals that are printed beside it."""
    if any(cell.seeds == 1 for cell in cells):
        yield (
            "An interval from one seed leaves out the seed variance, so the verdict widens it by "
            f"{100 * SEED_LUCK:g} points at each end."
        )
    against_alone = any(direction_of([cell], claimed) == "against" for cell in cells)
    if against_alone and direction_of(cells, claimed) != "against":
        yield (
            f"No interval contradicts the claim after the Bonferroni correction for {len(cells)} "
            "comparisons."
        )
