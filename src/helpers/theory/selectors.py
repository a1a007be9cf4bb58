"""A world of fair bits, in which an encoder selects three of them.

The masked bit is x1 xor x2 xor x3 and the label is x1 and x2 and x3, so the same three bits
explain both. A head, for either task, is one of AND, OR, majority and XOR.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from helpers.errors import require, require_known

HEADS = ("and", "or", "majority", "xor")
TARGETS = {"pretext": HEADS.index("xor"), "label": HEADS.index("and")}
WORD = 64  # examples travel 64 to an integer, so one bitwise operation handles them all


def apply_heads(selected: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """(encoders, 3) -> (encoders, heads), bit by bit."""
    a, b, c = selected.T
    return np.stack([a & b & c, a | b | c, a & b | a & c | b & c, a ^ b ^ c], axis=1)


@dataclass(frozen=True)
class SelectorWorld:
    """H is every choice of three of `bits` visible bits. The first choice is the right one."""

    bits: int = 24

    def __post_init__(self) -> None:
        require(3 <= self.bits <= 64, f"bits must lie between 3 and 64, not {self.bits}.")

    @cached_property
    def encoders(self) -> NDArray[np.intp]:
        """(encoders, 3): the bits that each one selects."""
        return np.array(list(combinations(range(self.bits), 3)))

    def _mistakes(self, selected: NDArray[np.uint64], task: str) -> NDArray[np.uint64]:
        require_known("task", task, TARGETS)
        answers = apply_heads(selected)
        mistakes: NDArray[np.uint64] = answers ^ answers[0, TARGETS[task]]
        return mistakes

    def true_losses(self, task: str) -> NDArray[np.float64]:
        """(encoders, heads), exactly: a loss involves at most six bits, so try all 64 settings."""
        settings = [sum((n >> bit & 1) << n for n in range(WORD)) for bit in range(6)]
        # The three true bits keep their names, and an encoder's other bits become 3, 4 or 5.
        renamed = np.where(self.encoders < 3, self.encoders, np.arange(3, 6))
        mistakes = self._mistakes(np.array(settings, dtype=np.uint64)[renamed], task)
        return np.bitwise_count(mistakes).astype(np.float64) / WORD

    def survival(self, task: str, rng: np.random.Generator, words: int = 2) -> NDArray[np.int64]:
        """(encoders, heads): how many fresh examples each pair gets right before its first mistake.

        `words` x 64 examples are drawn, so that is the most that a pair can score.
        """
        survived = np.zeros((len(self.encoders), len(HEADS)), dtype=np.int64)
        for word in range(words):
            examples = rng.integers(0, 2**WORD, self.bits, dtype=np.uint64)
            mistakes = self._mistakes(examples[self.encoders], task)
            before_first = np.bitwise_count(~mistakes & (mistakes - np.uint64(1)))  # trailing zeros
            unbeaten = survived == word * WORD
            survived[unbeaten] += before_first[unbeaten]
        return survived
