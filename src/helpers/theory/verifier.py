"""Put a promise about sample sizes to the test, in one of the book's worlds or in your own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from helpers.errors import require
from helpers.theory.bounds import SampleSizes, require_question, require_share
from helpers.theory.verdict import Verdict

# (unlabelled, labelled, epsilon, rng) -> whether the learner failed, on one draw of the samples
Trial = Callable[[int, int, float, np.random.Generator], bool]


class World(Protocol):
    """A learning problem whose chance of failure can be both computed and simulated."""

    def failure_probability(
        self, unlabelled: int, labelled: int, epsilon: float, threshold: float
    ) -> float:
        """The exact chance of ending with a true loss above epsilon."""

    def simulate_failures(
        self,
        unlabelled: int,
        labelled: int,
        epsilon: float,
        threshold: float,
        *,
        trials: int,
        seed: int,
    ) -> int:
        """In how many trials that happens."""


@dataclass(frozen=True)
class Finding:
    """What became of one promise."""

    sizes: SampleSizes
    exact: float | None  # the failure probability, if the world has a formula for it
    verdict: Verdict

    @property
    def outcome(self) -> str:
        """The simulation's verdict: "holds", "violated" or "undecided"."""
        return self.verdict.outcome

    def cells(self) -> tuple[str, ...]:
        """For a table whose columns are `COLUMNS`."""
        exact = "–" if self.exact is None else f"{self.exact:.4f}"
        return (*(f"{size:,}" for size in self.sizes), exact, self.outcome, str(self.verdict))


COLUMNS = ("unlabelled", "labels", "exact", "verdict", "simulated")


def verify(
    world: World | Trial,
    sizes: tuple[int, int],
    epsilon: float,
    delta: float = 0.05,
    *,
    threshold: float = 0.0,
    trials: int = 20_000,
    seeds: Sequence[int] = (0,),
) -> Finding:
    """Test the promise that (m_u, m_l) examples give a loss of at most epsilon, w.p. 1 - delta.

    The learner keeps the encoders whose pretext loss on U is at most `threshold`. Each seed adds
    `trials` trials. A world's formula and its simulation check one another.
    """
    whole = len(sizes) == 2 and all(isinstance(size, int | np.integer) for size in sizes)
    require(whole, f"sizes must be two whole numbers, (unlabelled, labelled), unlike {sizes}.")
    require_question(*sizes, epsilon)
    require_share("delta", delta)
    require(trials > 0 and len(seeds) > 0, "There must be at least one trial and one seed.")
    exact, failures = None, 0
    for seed in seeds:
        if callable(world):
            rng = np.random.default_rng(seed)
            failures += sum(bool(world(*sizes, epsilon, rng)) for _ in range(trials))
        else:
            exact = world.failure_probability(*sizes, epsilon, threshold)
            failures += world.simulate_failures(
                *sizes, epsilon, threshold, trials=trials, seed=seed
            )
    verdict = Verdict(failures, trials * len(seeds), delta)
    if exact is not None and not verdict.agrees_with(exact):
        raise AssertionError(f"The formula gives {exact:.4f}, but the simulation {verdict}.")
    return Finding(SampleSizes(*sizes), exact, verdict)
