"""Whether an encoder can read the user's language."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from helpers.data import Text

if TYPE_CHECKING:
    from helpers.models.batch import Tokenizer

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_VOCABULARY = 100_000  # pieces; an English one has 30,000 to 50,000
PIECES_PER_WORD = 1.55  # English needs 1.1 to 1.3 in an English vocabulary, and French about 1.7
UNKNOWN_SHARE = 0.02
FEWEST_PIECES = 30  # in less text, a name or two would decide
TEXTS, CHARACTERS = 500, 300  # the sample that is judged


def coverage_warning(tokenizer: "Tokenizer", texts: Sequence[Text]) -> str:
    """A vocabulary made for another language shatters the words, or has no piece for them."""
    sample = texts[:: 1 + len(texts) // TEXTS]
    joined = " ".join(sentence[:CHARACTERS] for text in sample for sentence in text)
    # A word is letters, and the marks that many scripts write their vowels with.
    words = "".join(c if unicodedata.category(c)[0] in "LM" else " " for c in joined).split()
    pieces = tokenizer(" ".join(words), add_special_tokens=False, verbose=False)["input_ids"]
    if not words or not pieces or len(tokenizer) > MULTILINGUAL_VOCABULARY:
        return ""
    unknown, per_word = pieces.count(tokenizer.unk_token_id) / len(pieces), len(pieces) / len(words)
    shattered = per_word >= PIECES_PER_WORD and len(pieces) >= FEWEST_PIECES
    if not shattered and unknown < UNKNOWN_SHARE:
        return ""
    return (
        f"The encoder's vocabulary covers this text badly: {per_word:.1f} pieces a word, "
        f"{unknown:.0%} of them unknown. If it is not English, "
        f"compare with --model {MULTILINGUAL_MODEL}."
    )
