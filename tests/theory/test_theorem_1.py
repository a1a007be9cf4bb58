import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import binomtest

from helpers.errors import SettingError
from helpers.theory.bounds import finite_class_sizes
from helpers.theory.decoys import DecoyWorld, Group, near_tight_world
from helpers.theory.selectors import SelectorWorld
from helpers.theory.verdict import Verdict, smallest_size


@pytest.mark.parametrize(
    ("epsilon", "sizes", "exact", "fewest", "fewest_alone"),
    [
        (0.1, (176, 83), 0.0143, 72, 158),
        (0.05, (351, 166), 0.0180, 147, 324),
        (0.02, (876, 415), 0.0206, 371, 823),
    ],
)
def test_the_near_tight_world(epsilon, sizes, exact, fewest, fewest_alone):
    world = near_tight_world(epsilon)
    assert (world.size, world.pruned_size(epsilon)) == (10**6, 100)
    assert finite_class_sizes(encoders=10**6, pruned=100, epsilon=epsilon, delta=0.05) == sizes
    assert round(world.failure_probability(*sizes, epsilon), 4) == exact
    failures = world.simulate_failures(*sizes, epsilon, trials=20_000, seed=0)
    low, high = Verdict(failures, 20_000, 0.05).limits()
    assert low < exact < high
    for unlabelled, expected in ((sizes[0], fewest), (0, fewest_alone)):
        found = smallest_size(
            lambda m, u=unlabelled: world.failure_probability(u, m, epsilon), 0.05
        )
        assert found == expected


@pytest.mark.parametrize(
    ("sizes", "exact"), [((0, 83), 1.0), ((44, 83), 0.742), ((176, 41), 0.718), ((176, 37), 0.857)]
)
def test_the_controls(sizes, exact):
    assert round(near_tight_world(0.1).failure_probability(*sizes, 0.1), 3) == exact


groups = st.builds(Group, st.integers(0, 10**12), st.floats(0, 1), st.floats(0, 1))


@given(st.lists(groups, max_size=4), st.floats(0.02, 0.9), st.floats(0.001, 0.5))
def test_the_theorem_holds_in_any_decoy_world(decoys, epsilon, delta):
    world = DecoyWorld(tuple(decoys))
    pruned = world.pruned_size(epsilon)
    sizes = finite_class_sizes(encoders=world.size, pruned=pruned, epsilon=epsilon, delta=delta)
    assert world.failure_probability(*sizes, epsilon) <= delta


@pytest.mark.parametrize(("best", "threshold"), [((0, 0), 0), ((0.02, 0.03), 0.05)])
def test_the_formula_matches_literal_bits(best, threshold):
    rng, trials, decoys = np.random.default_rng(0), 3000, 50
    alpha, gamma = ([b] + [d] * decoys for b, d in zip(best, (0.05, 0.101), strict=True))
    kept = (rng.random((trials, 20, decoys + 1)) < alpha).mean(axis=1) <= threshold
    mistakes = (rng.random((trials, 30, decoys + 1)) < gamma).sum(axis=1)
    failed = ~kept[:, 0] | (kept & (mistakes <= mistakes[:, :1]))[:, 1:].any(axis=1)
    world = DecoyWorld((Group(decoys, 0.05, 0.101),), Group(1, *best))
    low, high = Verdict(failed.sum(), trials, 0.05).limits()
    assert low < world.failure_probability(20, 30, 0.1, threshold) < high
    assert low < world.simulate_failures(20, 30, 0.1, threshold, trials=10**5, seed=0) / 1e5 < high


def test_selector_losses_match_enumeration_of_all_inputs():
    world = SelectorWorld(bits=7)
    x = np.array(list(product((0, 1), repeat=7)))
    ones = x[:, world.encoders].sum(axis=2)
    answers = np.stack([ones == 3, ones > 0, ones >= 2, ones % 2 == 1], axis=2)
    for task, truth in (("label", ones[:, 0] == 3), ("pretext", ones[:, 0] % 2 == 1)):
        expected = (answers != truth[:, None, None]).mean(axis=0)
        assert np.array_equal(world.true_losses(task), expected)


def test_survival_is_geometric():
    world, rng = SelectorWorld(bits=6), np.random.default_rng(0)
    survived = np.array([world.survival("label", rng) for _ in range(2000)])
    for m in (1, 5, 20, 70):
        expected = (1 - world.true_losses("label")) ** m
        assert np.abs((survived >= m).mean(axis=0) - expected).max() < 0.045
    assert (survived[:, 0, 0] == 128).all()


@pytest.mark.parametrize(
    ("failures", "outcome"), [(0, "holds"), (50, "undecided"), (90, "violated"), (1000, "violated")]
)
def test_verdicts(failures, outcome):
    verdict = Verdict(failures, 1000, 0.05)
    assert verdict.outcome == outcome
    assert verdict.limits() == pytest.approx(binomtest(failures, 1000).proportion_ci(0.998))
    assert verdict.agrees_with(failures / 1000)
    assert not verdict.agrees_with(0.5)


@pytest.mark.parametrize(
    "change", [{"epsilon": 0}, {"epsilon": math.nan}, {"delta": 1.5}, {"pruned": 11}, {"pruned": 0}]
)
def test_impossible_settings_are_named(change):
    valid = {"encoders": 10, "pruned": 2, "epsilon": 0.1, "delta": 0.05}
    with pytest.raises(SettingError, match=next(iter(change))):
        finite_class_sizes(**valid | change)
