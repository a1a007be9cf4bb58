import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.decomposition import TruncatedSVD

from helpers.theory.subspaces import LinearWorld, principal_subspace
from helpers.theory.two_views import LOSSES, TwoViewWorld, best_accuracy

seeds = st.integers(0, 10**6)


def random_world(rng):
    draw = rng.standard_normal
    return TwoViewWorld(draw((5, 3)), draw(3), rng.random(), draw(5) / 3, spread=0.5 + rng.random())


@given(seeds, st.sampled_from(["absolute", "logistic"]))
def test_the_concatenation_theorem_holds_in_any_world(seed, loss):
    world = random_world(np.random.default_rng(seed))
    assert 0 <= world.excess_loss(world.recovering_weights, loss) <= world.bound()


@given(seeds, st.sampled_from(LOSSES))
def test_the_excess_loss_of_any_classifier_matches_a_simulation(seed, loss):
    rng = np.random.default_rng(seed)
    world, w = random_world(rng), rng.standard_normal(5) / 2
    simulated, standard_error = world.simulate_excess(w, loss, 20_000, rng)
    assert world.excess_loss(w, loss) == pytest.approx(simulated, abs=5 * standard_error)


@given(seeds, st.integers(1, 4))
def test_the_best_accuracy_is_what_regression_reaches(seed, width):
    rng = np.random.default_rng(seed)
    features, w, hidden = (rng.standard_normal(s) for s in ((width, 4), 4, (20_000, 4)))
    seen = hidden @ features.T
    guess = seen @ np.linalg.lstsq(seen, hidden @ w)[0]
    reached = np.mean((guess > 0) == (hidden @ w > 0))
    assert best_accuracy(features, w) == pytest.approx(reached, abs=0.02)


def test_the_linear_worlds_losses_match_samples():
    rng = np.random.default_rng(0)
    root = rng.standard_normal((6, 6))
    world = LinearWorld(root @ root.T, rng.standard_normal(6))
    x = world.sample((50_000,), rng)
    encoder = principal_subspace(x, rank=2)
    assert np.abs(encoder) == pytest.approx(np.abs(TruncatedSVD(2).fit(x).components_))
    missed = np.square(x - x @ encoder.T @ encoder).sum(axis=1).mean()
    assert world.pretext_loss(encoder) == pytest.approx(missed, rel=0.03)
    floor = np.linalg.lstsq(x @ encoder.T, x @ world.weights)[1][0] / len(x)
    assert world.label_losses(encoder, 2000, 5, rng) == pytest.approx(floor, rel=0.04)
    losses = [world.label_losses(np.eye(6), labels, 20, rng) for labels in (5, 6)]
    assert losses[1].max() < 1e-12 < losses[0].min()
