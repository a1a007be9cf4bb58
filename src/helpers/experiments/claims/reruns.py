"""Tests on the record, and which of its tiers a verdict comes from."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from helpers.errors import NotRecordedError
from helpers.experiments.claims.rules import (
    ABOVE,
    Departure,
    Evidence,
    Range,
    Reading,
    Tables,
    Writing,
    measured,
)
from helpers.experiments.statistics import Estimate

ENCODERS = {  # by tier
    "paper": "BERT-base",
    "base": "BERT-base",
    "small": "the encoder small (MiniLM)",
    "tiny": "the encoder tiny",
}
LARGEST_FIRST = tuple(ENCODERS)
STAND_INS = {
    "small": Departure("MiniLM, which has six layers, stands in for BERT-base."),
    "tiny": Departure("A BERT with two layers stands in for BERT-base, at its own learning rates."),
}


def from_the_record(network: str, seeds: Collection[int]) -> str:
    """The basis of a rerun. `seeds` holds the number of seeds behind each of its figures."""
    fewest, most = min(seeds), max(seeds)
    count = f"{fewest} to {most}" if fewest < most else f"{most}"
    noun = "seed" if most == 1 else "seeds"
    return f"Recorded runs of {network}, with {count} {noun} for each figure."


def deciding(by_tier: Iterator[Evidence]) -> Evidence | None:
    """The first tier's evidence, unless it is undecided and has a figure from one seed.

    Then the next tier with several seeds for every figure takes its place, whatever it found.
    Trying tiers until one gives a verdict would turn noise into verdicts.
    """

    def has_several_seeds(evidence: Evidence) -> bool:
        return all(cell.seeds > 1 for cell in evidence.cells.values())

    first = next(by_tier, None)
    if not first or first.direction != "neither" or has_several_seeds(first):
        return first
    if not (second := next(filter(has_several_seeds, by_tier), None)):
        return first
    earlier = f"With one seed, {ENCODERS[first.tier]} leaves the claim undecided. {first.text}"
    return replace(second, basis=f"{second.basis} {earlier}")


def rerun(
    plans: str,
    what: str,
    cells: Reading,
    claimed: Range = ABOVE,
    write: Writing = Estimate.in_points,
    tiers: Sequence[str] = LARGEST_FIRST,
    network: str = "",
) -> Callable[[Tables], Evidence]:
    """A test on the record, in one of those `tiers` that have a result for every cell.

    `plans` are separated by spaces. `network` names what ran, if that was not the tier's encoder.
    """

    def by_tier(tables: Tables) -> Iterator[Evidence]:
        for tier in tiers:
            first, *others = (tables(plan, tier) for plan in plans.split())
            try:
                found = cells(sum(others, first))
            except NotRecordedError:
                continue
            yield replace(
                measured(what, found, claimed, write),
                departures=(STAND_INS[tier],) if tier in STAND_INS and not network else (),
                tier=tier,
                basis=from_the_record(network or ENCODERS[tier], [c.seeds for c in found.values()]),
            )

    missing = Evidence("none", f"Its runs are not recorded in any tier: fewlabels run {plans}.")
    return lambda tables: deciding(by_tier(tables)) or missing
