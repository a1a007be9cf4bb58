"""The baseline that counts words. It loads no torch, so a saved one answers at once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from helpers.data import Examples, Text
from helpers.data.examples import as_sentences
from helpers.errors import require
from helpers.methods.base import Array, Arrays, Method, Saved
from helpers.methods.head import Head, fit_head

# Where no space shows the end of a word, each character counts as one, and pairs stand in for
# words. These are Thai, Lao, Tibetan, Burmese, Khmer, and the scripts of China, Japan and Korea.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ufaff\uff66-\uff9f\U00020000-\U000323af"
# Python's \w leaves out accents that stand alone, and the vowel signs of India's scripts.
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
TOKEN = rf"(?:[^\W{UNSPACED}]|[{MARKS}])+|\S"
FORMAT_1_TOKEN = r"\w+|\S"
# The solver keeps some thirty copies of the weights, so this many take about 1.5 GB. With very
# many classes, only the commonest terms are counted.
MOST_WEIGHTS = 6_000_000
TERMS_FILE = "terms.json"


def _counter(token: str, **options: object) -> TfidfVectorizer:
    return TfidfVectorizer(token_pattern=token, ngram_range=(1, 2), sublinear_tf=True, **options)


@dataclass
class Tfidf(Method):
    """Logistic regression on counts of words, marks and their pairs, with rare ones weighted up."""

    inverse_penalties: Sequence[float] = (0.1, 1.0, 10.0, 100.0, 1000.0)

    def fit(self, train: Examples, validation: Examples, checkpoint: object = None) -> Self:
        sentences = as_sentences(train.texts)
        require(any(map(str.strip, sentences)), "The training texts are all empty.")
        self.counter_ = _counter(TOKEN, max_features=MOST_WEIGHTS // max(train.classes, 1))
        counts = self.counter_.fit_transform(sentences)
        held_out = self.counter_.transform(as_sentences(validation.texts))
        self.head_ = fit_head(counts, train, held_out, validation, self.inverse_penalties)
        return self

    def predict_proba(self, texts: Sequence[Text]) -> Array:
        return self.head_.predict_proba(self.counter_.transform(as_sentences(texts)))

    def details(self) -> dict[str, object]:
        return {"inverse_penalty": self.head_.inverse_penalty}

    def choices(self) -> dict[str, list[float]]:
        return {"inverse_penalties": [self.head_.inverse_penalty]}

    def export(self, folder: Path) -> Arrays:
        terms = list(self.counter_.get_feature_names_out())
        (folder / TERMS_FILE).write_text(json.dumps(terms), encoding="utf-8")
        # Format 1 cut texts by another pattern, so the array "any_script" marks today's.
        return {"idf": self.counter_.idf_, "any_script": np.ones(1), **self.head_.export()}

    def restore(self, saved: Saved) -> Self:
        terms = json.loads((saved.folder / TERMS_FILE).read_text(encoding="utf-8"))
        token = TOKEN if "any_script" in saved.arrays else FORMAT_1_TOKEN
        self.counter_ = _counter(token, vocabulary=terms)
        self.counter_.idf_, self.head_ = saved.arrays["idf"], Head.restore(saved.arrays)
        return self
