"""Reduce a text to its *core*: its words, without case, punctuation or what was attached to it.

A *tag*, such as a link, a mention or a date, says nothing, so any text is stripped of it. A *mark*
is whatever else at either end is no word of the sentence: a number, a hashtag, an emoji or a name.
It can be all the meaning of a short text, so only a whole sentence is stripped of it. A word of the
sentence always stays, since one word can reverse the meaning.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

FEWEST_WORDS = 8  # in what is surely a whole sentence
FEWEST_WITH_STOP = 5  # if it ends in a full stop or the like
LONGEST_ENDING = 80  # characters. Searching no further keeps the time linear

CHINESE_OR_JAPANESE = "\u3040-\u30ff\u3400-\u9fff"
SOUTH_EAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
UNSPACED = CHINESE_OR_JAPANESE + SOUTH_EAST_ASIAN
PUNCTUATION = r"""\-.,;:!?"/_()\[\]{}¡¿«»\u2010-\u2027\u3001-\u301f،؟।"""
WORD = re.compile(
    rf"""[:;]-?[()]                                 # an emoticon
    | (?<!\w)-\d+                                   # a negative number
    | [^\s{PUNCTUATION}{UNSPACED}]+
    | [{UNSPACED}]                                  # without spaces, each character by itself
    """,
    re.VERBOSE,
)
REFERENCE = r"\b(?:ref|id|no|nr|copy|ticket|case|order)\W{0,3}"
# As in "#7", "(2)", "[ticket 7]" and "ref 1003". A year or "(error 404)" is part of the message.
NUMBER_TAG = rf"(?:#\d+|[(\[](?:\d{{1,3}}|\d{{5,}}|{REFERENCE}\d+)[)\]]|{REFERENCE}\d{{3,}})"
SIGNATURE = r"(?:sent from my [\w ]{1,20}|(?:best|kind) regards,.{0,30}|(?:thanks|cheers), \w+)"
DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?:[ t]\d\d?:\d\d[\d:.z]*)?"
TAG = rf"(?<![^\s(\[])(?:@\w+|{DATE})"
EMOJI = "\u2600-\u2604\u2607-\u27bf\U0001f000-\U0001faff\ufe0f\u200d"  # without the rating stars
MARK = rf"{TAG}|(?<![^\s(\[])(?:[a-z_]*\d[\d:.,-]*|#\w+)(?![\w/])|(?<![{EMOJI}])[{EMOJI}]+"
SPEAKER = r"\w+(?: \w+)?: |\[[\w ]{1,20}\]"
SIGNED = r"(?<=[.!?] )[-–—|~] ?[^\W\d]+(?: [^\W\d]+)?"
GAP = r"[\s.,:;!?|)\]–—-]*+"
NO_RATING = r"(?!\W?[\d.]+[ -](?:stars?|out of)\b)"
# After a colon or a small word, as in "set it for 7" or "it is 👍", the sentence is not over.
AFTER_SENTENCE = r"(?![a-z]*+ )(?<!: )(?<!\b[^\W\d] )(?<!\b[^\W\d]{2} )(?<!\b[^\W\d]{3} )"

LINK_OR_MARKUP = re.compile(r"https?://[!-~]+|\bwww\.[!-~]+|</\w+>|<br ?/?>")
OPENING_TAGS = re.compile(
    rf"^(?:(?:rt @\w+|re:|fwd?:|<\w[^<>]*>|{NUMBER_TAG}|[(\[]?{TAG}|\d+[.)] )[:,)\]]? ?)+"
)
CLOSING_TAGS = (
    re.compile(rf"{AFTER_SENTENCE}(?:(?>{TAG}){GAP})+$"),
    re.compile(rf"{NUMBER_TAG}\W{{0,3}}$"),
    re.compile(rf"{SIGNATURE}[ .!]{{0,3}}$"),
)
OPENING_MARKS = re.compile(rf"^(?:{NO_RATING}(?:{SPEAKER}|[(\[]?(?:{MARK})){GAP})+")
CLOSING_MARKS = re.compile(rf"{AFTER_SENTENCE}(?:(?>{MARK}|{SIGNED}){GAP}[(\[]?)+$")


def cores_of(sentences: Sequence[str]) -> list[str]:
    """For each sentence, the words of its core, with one space between them.

    Where over a fifth of the texts differ only in their marks, they are a form that was filled in.
    The marks are then the message, and they stay.
    """
    found = list(map(_with_and_without_marks, sentences))
    variants = Counter(bare for _, bare in set(found))
    a_fifth = max(20, variants.total() // 5)
    return [marked if variants[bare] > a_fifth else bare for marked, bare in found]


def _with_and_without_marks(sentence: str) -> tuple[str, str]:
    whole = " ".join(unicodedata.normalize("NFKC", sentence.casefold()).split())
    untagged = OPENING_TAGS.sub("", LINK_OR_MARKUP.sub(" ", whole).strip())
    for tag in CLOSING_TAGS:
        untagged = _without_ending(untagged, tag)
    if re.fullmatch("[a-z]*", untagged):  # in "ticket #7" or "see a.org", the tag is the message
        untagged = whole
    marked = _words(untagged) or whole
    unmarked = _without_ending(OPENING_MARKS.sub("", untagged), CLOSING_MARKS)
    if unmarked == untagged:
        return marked, marked
    bare = _words(unmarked)
    fewest = (
        FEWEST_WITH_STOP
        if unmarked.rstrip(" \"'”)]").endswith((".", "!", "?", "。"))
        else FEWEST_WORDS
    )
    return marked, bare if len(bare.split()) >= fewest * word_length(bare) else marked


def _without_ending(text: str, ending: re.Pattern[str]) -> str:
    found = ending.search(text, max(0, len(text) - LONGEST_ENDING))
    return text[: found.start()].rstrip(" ([") if found else text


def _words(text: str) -> str:
    return " ".join(WORD.findall(text.replace("'", "").replace("’", "")))


def word_length(core: str) -> int:
    """About how many of the core's pieces make one word."""
    if core.isascii():
        return 1
    if re.search(f"[{SOUTH_EAST_ASIAN}]", core):
        return 4
    return 2 if re.search(f"[{CHINESE_OR_JAPANESE}]", core) else 1
