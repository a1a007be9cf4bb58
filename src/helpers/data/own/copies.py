"""Find the rows that are copies or near-copies of each other, from their text alone.

1. Each text is reduced to its *core*, as `cores.py` describes. Texts with the same core are copies.
   For a short text that is all, since one word can reverse its meaning.
2. A longer core is a near-copy of another if the two share most of their *phrases*, which are runs
   of three words. Phrases that many different texts share are boilerplate, and count for nothing.

A text is compared with at most four others, so the time is linear in the rows.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from itertools import groupby
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from helpers.data.examples import Text
from helpers.data.own.cores import cores_of, word_length

PHRASE = 3  # words
FEWEST_IF_CUT = 6  # phrases, in a text that is the start of a longer one: eight words
FEWEST_IF_EDITED = 13  # in a text that differs from a longer one in any other way: fifteen words
SHARED = 0.7  # of those phrases. One changed word takes three away
MOST_WORDS = 300  # of a text that are searched for phrases
SAMPLE = 3000  # the texts in which boilerplate is looked for


def copy_groups(texts: Sequence[Text]) -> NDArray[np.int64]:
    """(rows,): a number that copies and near-copies share, counted in order of first appearance.

    Two pairs are copies if their first sentences are, and their second sentences too.
    """
    sentences = list(dict.fromkeys(sentence for text in texts for sentence in text))
    core_of = dict(zip(sentences, cores_of(sentences), strict=True))
    cores = list(dict.fromkeys(core_of.values()))
    original_of = dict(zip(cores, _originals(cores, _boilerplate(cores)), strict=True))
    return _numbered(tuple(original_of[core_of[s]] for s in text) for text in texts)


def _numbered(keys: Iterable[Hashable]) -> NDArray[np.int64]:
    number_of: dict[Hashable, int] = {}
    return np.array([number_of.setdefault(key, len(number_of)) for key in keys], dtype=np.int64)


def _phrases(core: str, boilerplate: Set[int]) -> list[int]:
    """A checksum of each phrase, in order. Unlike `hash`, it is the same in every process."""
    pieces = core.encode(errors="replace").split(maxsplit=MOST_WORDS)[:MOST_WORDS]
    runs = zip(*(pieces[start:] for start in range(PHRASE * word_length(core))), strict=False)
    return [phrase for phrase in map(crc32, map(b" ".join, runs)) if phrase not in boilerplate]


def _boilerplate(cores: Sequence[str]) -> set[int]:
    """The phrases of footers and templates.

    The phrases of a much-copied text are common too. So a phrase must be in several texts that each
    say something different, or else in over a fifth of all texts.
    """
    sample = [cores[i] for i in np.random.RandomState(0).permutation(len(cores))[:SAMPLE]]
    phrases = [_phrases(core, set()) for core in sample]
    in_all = Counter(phrase for found in phrases for phrase in set(found))

    def has_own_passage(i: int) -> bool:
        runs = groupby(phrases[i], lambda phrase: in_all[phrase] == 1)
        longest = max((len(list(run)) for is_own, run in runs if is_own), default=0)
        return longest >= (PHRASE + 1) * word_length(sample[i])  # more than one word can change

    different = {*_originals(sample, set()), *filter(has_own_passage, range(len(sample)))}
    in_different = Counter(phrase for i in different for phrase in set(phrases[i]))
    several, a_fifth = max(6, len(sample) // 200), max(20, len(sample) // 5)
    return {p for p, count in in_all.items() if in_different[p] >= several or count > a_fifth}


def _originals(cores: Sequence[str], boilerplate: Set[int]) -> list[int]:
    """For each core, the position of the longer one that it is a near-copy of, or else its own.

    Only an original can be copied, so small differences never add up along a chain.
    """
    originals = list(range(len(cores)))
    original_with: dict[int, int] = {}  # by phrase
    long_enough = (i for i, core in enumerate(cores) if core.count(" ") >= FEWEST_IF_CUT)
    for i in sorted(long_enough, key=lambda i: -len(cores[i])):
        phrases = _phrases(cores[i], boilerplate)
        if len(phrases) < FEWEST_IF_CUT:
            continue
        # The smallest checksums are a random sample that similar texts agree on (MinHash).
        keys = [phrases[0], *sorted(phrases)[:3]]
        candidates = dict.fromkeys(original_with[key] for key in keys if key in original_with)
        matches = (j for j in candidates if _is_near_copy(cores[i], cores[j], boilerplate))
        originals[i] = next(matches, i)
        if originals[i] == i:
            original_with.update(dict.fromkeys(keys, i))
    return originals


def _is_near_copy(shorter: str, longer: str, boilerplate: Set[int]) -> bool:
    ours, theirs = _phrases(shorter, boilerplate), _phrases(longer, boilerplate)
    shared, word = set(ours) & set(theirs), word_length(shorter)
    if longer.startswith(shorter):  # one was cut short, or the other was signed
        return len(ours) >= FEWEST_IF_CUT * word
    if len(ours) < FEWEST_IF_EDITED * word or len(shared) < SHARED * len(set(ours)):
        return False
    # If each opens in a way of its own, they are two messages above one footer.
    openings = [next(i for i, p in enumerate(found) if p in shared) for found in (ours, theirs)]
    return min(openings) == 0 or max(openings) <= PHRASE * word
