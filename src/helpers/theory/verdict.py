"""Whether "this fails with probability at most delta" survives a simulation."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from scipy.stats import beta

from helpers.errors import require
from helpers.theory.bounds import require_share


@dataclass(frozen=True)
class Verdict:
    """`failures` in `trials` independent trials, against a promised `delta`."""

    failures: int
    trials: int
    delta: float

    def __post_init__(self) -> None:
        valid = self.trials > 0 and 0 <= self.failures <= self.trials
        require(valid, f"There cannot be {self.failures} failures in {self.trials} trials.")
        require_share("delta", self.delta)

    @property
    def rate(self) -> float:
        """The share of trials that failed."""
        return self.failures / self.trials

    def limits(self, risk: float = 1e-3) -> tuple[float, float]:
        """Clopper-Pearson limits on the failure probability. Each errs with probability `risk`."""
        k, n = self.failures, self.trials
        low = beta.ppf(risk, k, n - k + 1) if k > 0 else 0.0
        high = beta.isf(risk, k + 1, n - k) if k < n else 1.0
        return float(low), float(high)

    @property
    def outcome(self) -> Literal["holds", "violated", "undecided"]:
        """Decided only when both limits lie on one side of delta."""
        low, high = self.limits()
        if high <= self.delta:
            return "holds"
        return "violated" if low > self.delta else "undecided"

    def __str__(self) -> str:
        low, high = self.limits()
        return f"{self.rate:.4f} [{low:.4f}, {high:.4f}]"

    def agrees_with(self, exact: float) -> bool:
        """Whether the simulation is compatible with an exact failure probability.

        Chapters assert this many times and on any seed, so a false alarm must be very rare.
        """
        low, high = self.limits(risk=1e-6)
        return low <= exact <= high


def smallest_size(failure: Callable[[int], float], delta: float, limit: int = 100_000) -> int:
    """m*: the first sample size whose failure probability is at most delta."""
    found = next((m for m in range(limit + 1) if failure(m) <= delta), -1)
    require(found >= 0, f"No sample size up to {limit} brings the failure probability to {delta}.")
    return found


def crossing_size(failure: Callable[[int], float], delta: float, limit: int = 10**7) -> int:
    """m* by doubling and bisection, for sizes in the thousands.

    It is exact if the failure probability falls steadily. Ties make some curves slightly jagged,
    and then this is one of several crossings that lie close together.
    """
    high = 1
    while failure(high) > delta:
        require(high < limit, f"No sample size up to {limit} brings the failure down to {delta}.")
        high *= 2
    return bisect_left(range(high), True, lo=high // 2, key=lambda m: failure(m) <= delta)
