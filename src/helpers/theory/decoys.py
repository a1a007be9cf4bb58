"""The decoy world, in which every encoder's two losses are whatever we choose.

Draw two fair bits: t, which the pretext task masks, and the label y. For each encoder j the
input holds a noisy copy of both, (t xor A_j, y xor C_j), with independent A_j ~ Bernoulli(alpha_j)
and C_j ~ Bernoulli(gamma_j). Encoder j returns its own pair. The only pretext head reads the first
bit and the only predictor the second, so L_r(h_j) = alpha_j and L_c(h_j) = gamma_j, exactly.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import xlog1py
from scipy.stats import binom

from helpers.errors import require
from helpers.theory.bounds import require_question


@dataclass(frozen=True)
class Group:
    """`count` encoders with the same true losses, which make their mistakes independently."""

    count: int
    pretext_loss: float  # alpha
    label_loss: float  # gamma

    def __post_init__(self) -> None:
        require(self.count >= 0, f"A group cannot have {self.count} encoders.")
        losses = (self.pretext_loss, self.label_loss)
        require(all(0 <= loss <= 1 for loss in losses), f"Losses lie in [0, 1], unlike {losses}.")

    def passes_pretext(self, unlabelled: int, threshold: float) -> float:
        """q: the chance that one of them has a pretext loss of at most `threshold` on U."""
        allowed = math.floor(threshold * unlabelled + 1e-9)  # 0.29 * 100 is 28.999...
        return float(binom.cdf(allowed, unlabelled, self.pretext_loss))


@dataclass(frozen=True)
class DecoyWorld:
    """The best encoder h*, hidden among groups of decoys.

    The learner keeps the encoders whose pretext loss on U is at most `threshold`, and of those
    picks one with the fewest mistakes on S. It *fails* if it has discarded h*, or if it kept an
    encoder with a label loss above epsilon that does as well as h* on S: ties go against it.
    When h* is perfect and the threshold is 0, this is the event that Theorem 1 rules out.
    """

    decoys: tuple[Group, ...]
    best: Group = Group(1, 0.0, 0.0)

    def __post_init__(self) -> None:
        require(self.best.count == 1, f"There is one best encoder, not {self.best.count}.")

    @property
    def size(self) -> int:
        """|H|: the number of encoders."""
        return self.pruned_size(1.0)

    def pruned_size(self, threshold: float) -> int:
        """|H(tau)|: the number of encoders whose true pretext loss is at most tau."""
        return sum(g.count for g in (self.best, *self.decoys) if g.pretext_loss <= threshold)

    def _bad_groups(self, unlabelled: int, labelled: int, epsilon: float) -> list[Group]:
        require_question(unlabelled, labelled, epsilon)
        return [group for group in self.decoys if group.label_loss > epsilon]

    def failure_probability(
        self, unlabelled: int, labelled: int, epsilon: float, threshold: float = 0.0
    ) -> float:
        """Exactly: 1 - q* sum_k P(h* makes k mistakes) prod_groups (1 - q B(k))^count.

        B(k) is the chance that one decoy of the group makes at most k mistakes on S.
        """
        bad_groups = self._bad_groups(unlabelled, labelled, epsilon)
        k = np.arange(labelled + 1)
        log_no_rival = np.zeros(len(k))
        for group in bad_groups:
            rival = group.passes_pretext(unlabelled, threshold)
            rival *= binom.cdf(k, labelled, group.label_loss)
            log_no_rival += xlog1py(group.count, -rival)  # stays accurate for 10^12 decoys
        wins = binom.pmf(k, labelled, self.best.label_loss) @ np.exp(log_no_rival)
        return max(0.0, float(1 - self.best.passes_pretext(unlabelled, threshold) * wins))

    def simulate_failures(
        self,
        unlabelled: int,
        labelled: int,
        epsilon: float,
        threshold: float = 0.0,
        *,
        trials: int,
        seed: int,
    ) -> int:
        """How many trials fail. Drawing counts and not bits makes a million decoys cost nothing."""
        bad_groups = self._bad_groups(unlabelled, labelled, epsilon)
        rng = np.random.default_rng(seed)
        failed = rng.random(trials) >= self.best.passes_pretext(unlabelled, threshold)
        best_mistakes = rng.binomial(labelled, self.best.label_loss, trials)
        for group in bad_groups:
            kept = rng.binomial(group.count, group.passes_pretext(unlabelled, threshold), trials)
            rivals = rng.binomial(kept, binom.cdf(best_mistakes, labelled, group.label_loss))
            failed |= rivals > 0
        return int(failed.sum())


def near_tight_world(epsilon: float, encoders: int = 10**6, pruned: int = 100) -> DecoyWorld:
    """Every decoy is only just bad enough to count, so it is as hard to catch as can be."""
    barely_bad = 1.01 * epsilon
    good_at_pretext = Group(pruned - 1, pretext_loss=0.0, label_loss=barely_bad)
    bad_at_both = Group(encoders - pruned, pretext_loss=barely_bad, label_loss=barely_bad)
    return DecoyWorld((good_at_pretext, bad_at_both))
