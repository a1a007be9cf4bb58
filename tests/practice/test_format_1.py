"""Models that release 0.1.0 saved, with the answers that it gave. They must never be made anew."""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers.practice import load, predict

STORED = Path(__file__).parent / "format-1"
ANSWERS = json.loads((STORED / "answers.json").read_text(encoding="utf-8"))
UNSEEN = ["good film z", "bad q", "film"]
TOLERANCE = 2e-5
METHODS = {  # folder: the method in it
    "constant": "constant",
    "tfidf": "tfidf",
    "frozen": "frozen",
    "concat": "concat/cnn-ns",
    "cca": "cca/cnn-ns",
    "stack": "stack/cnn-ns",
    "top-layers": "top-layers",
    "adapter": "adapter",
    "finetune": "finetune",
    "concat-ft": "concat-ft/cnn-ns",
    "smart": "smart",
    "sg-frozen": "sg/frozen",
    "sg-finetune": "sg/finetune",
    "pairs": "cca/cnn-ns",  # in three classes of unequal sizes, whose probabilities are reweighted
}


@pytest.mark.parametrize("folder", METHODS)
def test_a_model_saved_in_format_1_answers_as_it_did(folder):
    texts = [(text, text[::-1]) if folder == "pairs" else (text,) for text in UNSEEN]
    model, expected = load(STORED / folder), np.array(ANSWERS[folder])
    assert model.method == METHODS[folder]
    assert folder == "constant" or np.ptp(expected[:, 0]) > 20 * TOLERANCE
    np.testing.assert_allclose(model.probabilities(texts), expected, rtol=0, atol=TOLERANCE)

    table = predict(STORED / folder, texts if folder == "pairs" else UNSEEN)
    assert table["label"].tolist() == [model.classes[best] for best in expected.argmax(axis=1)]
    shown = table[[f"p({name})" for name in model.classes]]
    np.testing.assert_allclose(shown, expected, rtol=0, atol=TOLERANCE)
