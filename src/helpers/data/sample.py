"""Stand-ins for the real data, so that a quick chapter still runs without a network.

The phrases are model-written, for this project, and the examples are model-labelled: each label
follows from the phrases that were combined. They are far easier than the real sets. Their scores
show that the code runs and learns, and nothing more.
"""

from collections.abc import Callable
from itertools import product

from helpers.data.examples import Examples, Splits, Text, hold_out

_ASPECTS = (
    "the script", "the acting", "the last hour", "the camera work", "the score", "the opening",
    "the dialogue", "the whole production", "the direction", "the love story",
)  # fmt: skip
_OPENINGS = ("", "Frankly, ", "On a second viewing, ", "For my money, ", "In this remake, ")
_VERDICTS = (  # from one star to five
    ("is an unbearable mess", "is truly dreadful", "is an insult to the audience",
     "is the worst I have sat through", "is hideous and stupid", "is a total disaster"),
    ("is a little dull", "drags more than it should", "is somewhat disappointing",
     "does not quite work", "feels rather thin", "is weaker than I had hoped"),
    ("is neither good nor bad", "is about average", "has its ups and downs",
     "is much like any other", "is passable, no more", "left me undecided"),
    ("is quite pleasant", "works rather well", "is nicely done",
     "is better than I expected", "has real charm", "is good fun"),
    ("is an absolute triumph", "is magnificent", "is the finest of the decade",
     "is a breathtaking joy", "is brilliant from start to end", "is simply perfect"),
)  # fmt: skip

_ACTORS = (
    "The harbour council", "A dairy cooperative", "The teachers' union", "A software firm",
    "The mountain railway", "A children's hospital", "The city orchestra", "A fishing village",
    "The football league", "A northern university", "The weather service", "A bicycle maker",
)  # fmt: skip
_EVENTS = (  # a statement, a paraphrase of it, and its opposite
    ("raised its prices", "put up its charges", "cut its prices"),
    ("hired forty people", "took on forty workers", "dismissed forty people"),
    ("opened a new office", "set up a further branch", "shut its only office"),
    ("won the lawsuit", "prevailed in court", "lost the lawsuit"),
    ("delayed the election", "postponed the vote", "brought the election forward"),
    ("reported a profit", "said that it had made money", "reported a heavy loss"),
    ("accepted the offer", "agreed to the proposal", "rejected the offer"),
    ("repaired the old bridge", "mended the ageing bridge", "demolished the old bridge"),
    ("bought a warehouse", "purchased a depot", "sold a warehouse"),
    ("banned smoking", "forbade cigarettes", "allowed smoking"),
)
_TIMES = ("on Monday", "last spring", "in October", "after the storm", "two years ago")


def _split(rows: list[tuple[Text, int]], classes: int) -> Splits:
    examples = Examples(tuple(t for t, _ in rows), tuple(label for _, label in rows), classes)
    train, validation, test = hold_out(examples, 0, 1)
    return Splits(train, validation, test)


def _reviews() -> Splits:
    rows: list[tuple[Text, int]] = [
        ((f"{opening}{aspect} {verdict}.".capitalize(),), stars)
        for stars, verdicts in enumerate(_VERDICTS)
        for opening, aspect, verdict in product(_OPENINGS, _ASPECTS, verdicts)
    ]
    return _split(rows, classes=5)


def _paraphrases() -> Splits:
    rows: list[tuple[Text, int]] = []
    for actor, (event, same, opposite), time in product(_ACTORS, _EVENTS, _TIMES):
        first, moved = f"{actor} {event} {time}.", f"{time[0].upper()}{time[1:]}, {actor.lower()}"
        rows.append(((first, f"{actor} {same} {time}."), 1))
        rows.append(((first, f"{moved} {event}."), 1))
        rows.append(((first, f"{moved} {opposite}."), 0))
    return _split(rows, classes=2)


SAMPLES: dict[str, Callable[[], Splits]] = {"sst5": _reviews, "mrpc": _paraphrases}
