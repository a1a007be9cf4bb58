"""Two kinds of damage: wrong labels to learn from, and perturbed texts to be tested on."""

from dataclasses import replace

import numpy as np

from helpers.data import Examples
from helpers.errors import require
from helpers.methods.base import Array, Method
from helpers.methods.sensitivity import probabilities_under_attack

RADII, WORDS_DROPPED = (1e-3, 3e-3), 0.2
# Of each test text: forward and back for the gradient, once for each radius, and the words left.
PERTURBED_READINGS = 2 + len(RADII) + (1 - WORDS_DROPPED)


def with_wrong_labels(examples: Examples, share: float, seed: int) -> Examples:
    """That share of the examples get another class, and each other class is equally likely."""
    require(0 <= share <= 1, f"label_noise is a share from 0 to 1, not {share}.")
    require(examples.classes > 1, "label_noise needs classes to confuse, and not scores.")
    random, labels = np.random.RandomState(seed), np.array(examples.labels)
    rows = random.permutation(len(labels))[: round(share * len(labels))]
    labels[rows] += random.randint(1, examples.classes, len(rows))
    return replace(examples, labels=tuple((labels % examples.classes).tolist()))


def with_words_dropped(examples: Examples, chance: float) -> Examples:
    """Every method and seed meets the same texts. A sentence that would lose all is left whole."""
    random = np.random.RandomState(0)

    def thinned(sentence: str) -> str:
        return " ".join(w for w in sentence.split() if random.rand() >= chance) or sentence

    return replace(examples, texts=tuple(tuple(map(thinned, text)) for text in examples.texts))


def perturbed_outputs(method: Method, examples: Examples) -> dict[str, Array]:
    """The method's probabilities, by the name of what was done to its input."""
    attacked = probabilities_under_attack(method, examples, RADII)
    outputs = {f"attacked by {r:g}": found for r, found in zip(RADII, attacked, strict=True)}
    thinned = with_words_dropped(examples, WORDS_DROPPED)
    return outputs | {"words dropped": method.predict_proba(thinned.texts)}
