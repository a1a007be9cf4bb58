"""The thesis's theorems and worked examples, each in a world built to be hard for it."""

import math
from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np
from scipy.stats import ortho_group

from helpers.experiments.claims.rules import (
    Claim,
    Departure,
    Evidence,
    Tables,
    calculated,
    simulated,
)
from helpers.methods.cca import CCA, residuals
from helpers.theory import bounds
from helpers.theory.decoys import DecoyWorld, Group, near_tight_world
from helpers.theory.infinite import CouponWorld
from helpers.theory.subspaces import LinearWorld
from helpers.theory.two_views import TwoViewWorld, best_accuracy
from helpers.theory.verdict import Verdict
from helpers.theory.verifier import verify

EPSILON, EPSILON_R, DELTA = 0.1, 0.1, 0.05
FINITE = Departure(
    "Finite classes, with explicit constants in the place of O(·).", could_explain=False
)


def theorem_1(_: Tables) -> Evidence:
    world = near_tight_world(EPSILON)
    pruned = world.pruned_size(EPSILON)
    sizes = bounds.finite_class_sizes(
        encoders=world.size, pruned=pruned, epsilon=EPSILON, delta=DELTA
    )
    return simulated(verify(world, sizes, EPSILON).verdict, "A million barely bad decoys")


def theorem_2(_: Tables, printed: bool) -> Evidence:
    bound = bounds.printed_vc_size if printed else bounds.vc_size
    size = bound(5, EPSILON, DELTA / 2)
    found = verify(CouponWorld(49, 49, most=5), (0, size), EPSILON)
    return simulated(found.verdict, f"VC dimension 5 and {size:,} labels", proved=not printed)


def composition(_: Tables) -> Evidence:
    answers = np.floor(np.arange(2**12)[:, None] * 0.5 ** np.arange(12)) % 2
    count = len(np.unique(answers, axis=0))
    text = (
        f"One real parameter and one fixed f give {count:,} of the 4,096 labellings of 12 points."
    )
    return calculated(count < 2**12, text)


def _imperfect(world: DecoyWorld, epsilon: float, slack: int = 2) -> Verdict:
    """With the labels paying for H(epsilon_r + slack epsilon)."""
    noise, pruned = world.best.label_loss, world.pruned_size(EPSILON_R + slack * epsilon)
    sizes = bounds.imperfect_sizes(
        encoders=world.size,
        pruned=pruned,
        epsilon=epsilon,
        delta=DELTA,
        perfect_predictor=not noise,
    )
    tolerated = noise + 2 * epsilon if noise else epsilon
    return verify(world, sizes, tolerated, threshold=EPSILON_R + epsilon).verdict


def theorem_3(_: Tables, slack: int) -> Evidence:
    crowd, rest = Group(2000, EPSILON_R + EPSILON + 0.001, 0.101), Group(10**6, 0.5, 0.101)
    world = DecoyWorld((crowd, rest), best=Group(1, EPSILON_R, 0.0))
    return simulated(_imperfect(world, EPSILON, slack), "2,000 decoys just past the threshold")


def noisy_theorem(_: Tables, pretext_loss: float, name: str) -> Evidence:
    decoys = (Group(999, 0.15, 0.351), Group(10**12, pretext_loss, 0.351))
    return simulated(_imperfect(DecoyWorld(decoys, Group(1, EPSILON_R, 0.25)), 0.05), name)


def covering_theorem(_: Tables, top: int) -> Evidence:
    """The loss is theta x for theta in [0, top], where x is rarely 1 and otherwise 0."""
    entropy = math.log(bounds.box_cover([top], radius=EPSILON / 2))
    size = math.ceil(math.log(1 / DELTA) * entropy / EPSILON)
    seen = np.random.default_rng(0).binomial(size, 1.01 * EPSILON / top, 20_000)
    verdict = Verdict(int((seen == 0).sum()), len(seen), DELTA)
    return simulated(verdict, f"A rare loss of size {top:,}")


def concatenation(_: Tables) -> Evidence:
    shares = []
    for c in (0.25, 1, 4):
        views = np.vstack([np.diag([c, 0, 1, 0]), np.diag([0, c, 0, 1])])
        world = TwoViewWorld(views, np.array([1.0, 1, 0, 0]))
        w = world.recovering_weights
        world = replace(world, noise_vector=w / np.linalg.norm(w))  # the worst noise, of size 1
        excess = world.excess_loss(w, "absolute")
        shares += [excess / world.bound(), excess / (math.sqrt(2) / c)]
    text = f"Under the worst noise, the excess loss is {max(shares):.3f} times the bound, √2 σ / c."
    return calculated(max(shares) <= 1 + 1e-9, text)


def _two_clues() -> tuple[CCA, list[np.ndarray], np.ndarray]:
    """Coordinates 0 and 1 decide the label, and each view sees one. They share five others."""
    hidden = np.random.default_rng(0).standard_normal((2000, 7))
    views = [2 * np.delete(np.eye(7), unseen, axis=0) for unseen in (1, 0)]
    return CCA(5, ridge=0).fit(*(hidden @ view.T for view in views)), views, hidden


def theorem_7(_: Tables) -> Evidence:
    cca, views, _hidden = _two_clues()
    w = np.array([1.0, 1, 0, 0, 0, 0, 0])
    averaged = sum(weights.T @ view for weights, view in zip(cca.weights_, views, strict=True))
    merged, joined = best_accuracy(np.asarray(averaged), w), best_accuracy(np.vstack(views), w)
    text = f"The best accuracy is {merged:.0%} after CCA, and {joined:.0%} after concatenation."
    return calculated(merged < 0.501 and joined > 0.999, text)


def residual_formula(_: Tables) -> Evidence:
    cca, views, hidden = _two_clues()
    left = residuals(cca, hidden @ views[0].T, hidden @ views[1].T, as_printed=True)[:, 1]
    r = abs(np.corrcoef(left, hidden[:, 2])[0, 1])
    text = f"This residual has a correlation of {r:.2f} with a coordinate that CCA kept."
    return calculated(r < 0.1, text)


def masked_coordinate(_: Tables, equal: bool) -> Evidence:
    """Each encoder in {-1, 0, 1}^6 guesses the last coordinate from the other five."""
    w = np.array(list(product((-1, 0, 1), repeat=6))) * [1, 1, 1, 1, 1, 0]
    covariance = np.ones((6, 6)) if equal else np.eye(6)
    loss = 1 - (w @ covariance[5]) ** 2 / np.maximum((w @ covariance * w).sum(axis=1), 1e-12)
    kept = int((loss <= loss.min() + 1e-9).sum())
    text = f"{kept} of {len(w)} linear encoders have the least pretext loss."
    return calculated(kept == (1 if equal else len(w)), text)


def _linear_world() -> LinearWorld:
    return LinearWorld(np.diag([1.0] * 3 + [0.5] * 17), np.eye(20)[:3].sum(axis=0) / 3**0.5)


def linear_cover(_: Tables) -> Evidence:
    families = [np.eye(20)[list(rows)] for rows in combinations(range(20), 3)]
    losses = np.array([_linear_world().pretext_loss(encoder) for encoder in families])
    kept, turns = (losses <= losses.min() + 1e-9).sum(), ortho_group.rvs(3, len(families) - 1, 0)
    gap = np.linalg.norm(families[0] - turns @ np.array(families[1:]), 2, axis=(1, 2)).min()
    text = (
        f"{kept} of {len(families):,} families survives, and the others are {gap:.2f} or more away."
    )
    return calculated(kept == 1 and gap >= math.sqrt(2) - 1e-9, text)


def linear_saving(_: Tables) -> Evidence:
    world, rng, needed = _linear_world(), np.random.default_rng(0), []
    for encoder in (np.eye(20), np.eye(20)[:3]):
        losses = np.array([world.label_losses(encoder, m, 200, rng) for m in range(1, 21)])
        needed.append([np.argmax((losses > e).mean(axis=1) <= DELTA) for e in (0.01, 0.001)])
    coarse, fine = np.subtract(needed[0], needed[1])
    return calculated(
        fine > 2 * coarse, f"Pruning saves {coarse} labels at ε = 0.01, and {fine} at 0.001."
    )


CLAIMS = [
    Claim("2.1.2a", "Thesis §2.1.2", chapter=1, section="No structure, no pruning",
          statement="With independent coordinates, masking prunes nothing.",
          published="An example",
          test=partial(masked_coordinate, equal=False)),
    Claim("2.1.2b", "Thesis §2.1.2", chapter=1, section="No structure, no pruning",
          statement="With equal coordinates, masking leaves only one encoder.",
          published="An example",
          test=partial(masked_coordinate, equal=True),
          departures=(Departure("The thesis names no class of encoders. Ours are linear."),)),
    Claim("T1", "Thesis, Theorem 1", chapter=2, section="A test that the theorem could fail",
          statement="For finite classes, the number of labels depends only on the pruned class.",
          published="A proof",
          test=theorem_1),
    Claim("T2", "Thesis, Theorem 2", chapter=3, section="A harder world",
          statement="For infinite classes, the number of labels depends only on the pruned "
                    "class's VC dimension.",
          published="A proof",
          test=partial(theorem_2, printed=False),
          departures=(Departure("We use the standard argument's constants, which are larger.",
                                could_explain=False),)),
    Claim("T2-constants", "Thesis, Theorem 2", chapter=3, section="A harder world",
          statement="The sample sizes that the thesis prints for infinite classes are enough.",
          published="Constants of 1",
          test=partial(theorem_2, printed=True)),
    Claim("composition", "Thesis §2.3.1", chapter=3, section="Composition needs care",
          statement="A composition's VC dimension is about the sum of the dimensions of its "
                    "parts.",
          published="A remark",
          test=composition,
          departures=(Departure("Our encoder is real-valued. The remark may mean binary "
                                "ones only."),)),
    Claim("T3", "Thesis, Theorem 3", chapter=4, section="Why the pruned class needs 2ε",
          statement="With an imperfect pretext task, of order 1/ε labels are enough.",
          published="A proof",
          test=partial(theorem_3, slack=2),
          departures=(FINITE,
                      Departure("We count the class pruned at εᵣ + 2ε.",
                                could_explain=False))),
    Claim("T3-class", "Thesis, Theorem 3", chapter=4, section="Why the pruned class needs 2ε",
          statement="With an imperfect pretext task, the number of labels depends only on the "
                    "class pruned at εᵣ + ε.",
          published="The theorem's last sentence",
          test=partial(theorem_3, slack=1),
          departures=(FINITE,)),
    Claim("T4", "Thesis, Theorem 4", chapter=4, section="Noisy labels",
          statement="With an imperfect pretext task and noisy labels, of order 1/ε² labels are "
                    "enough.",
          published="A proof",
          test=partial(noisy_theorem, pretext_loss=0.5, name="Labels that are a quarter wrong"),
          departures=(FINITE,)),
    Claim("T5", "Thesis, Theorem 5", chapter=5, section="Three shifts, put to the test",
          statement="The unlabelled data may come from another domain than the labelled data.",
          published="A proof",
          test=partial(noisy_theorem, pretext_loss=0.1, name="Source data that prunes nothing"),
          departures=(FINITE,
                      Departure("We prune the class on the source domain, as the proof's first "
                                "step requires. Its next step names the target domain.",
                                could_explain=False))),
    Claim("T6E", "Thesis §A.1", chapter=6, section="A sharper test, and why B is there",
          statement="Covering numbers can take the place of VC dimensions.",
          published="A proof",
          test=partial(covering_theorem, top=1),
          departures=(Departure("Losses lie between 0 and 1, and the proof takes L of 4 or more.",
                                could_explain=False),)),
    Claim("T6E-unbounded", "Thesis §A.1", chapter=6, section="A sharper test, and why B is there",
          statement="The theorem about covering numbers needs no bound on the loss.",
          published="None is stated",
          test=partial(covering_theorem, top=1000)),
    Claim("2.3.4a", "Thesis §2.3.4", chapter=6, section="The linear example",
          statement="Reconstruction leaves one of C(d, r) families of encoders, which "
                    "lie far apart.",
          published="An example",
          test=linear_cover),
    Claim("2.3.4b", "Thesis §2.3.4", chapter=6, section="The linear example",
          statement="In the linear example, the saving in labels grows as r/ε.",
          published="From the bound",
          test=linear_saving,
          departures=(Departure("The thesis compares two upper bounds. We count the "
                                "labels that least squares needs."),)),
    Claim("T6C", "Thesis §3.2.1", chapter=10, section="The noise that makes it tight",
          statement="Concatenation loses at most λσ‖w̄‖, which in the example is of order σ/c.",
          published="A proof",
          test=concatenation,
          departures=(Departure("We read σ² as the noise's total over all coordinates, as the "
                                "thesis's own proof does.",
                                could_explain=False),)),
    Claim("T7", "Thesis, Theorem 7", chapter=11, section="The test",
          statement="CCA can discard a label that concatenation keeps.",
          published="A proof",
          test=theorem_7),
    Claim("residual", "Thesis §3.2.2", chapter=11,
          section="What averaging loses",
          statement="v − ΦᵀΦv is what CCA left out of a view.",
          published="A definition",
          test=residual_formula),
]  # fmt: skip
