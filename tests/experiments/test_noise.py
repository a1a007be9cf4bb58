from collections import Counter

import numpy as np
import pytest

from helpers.data import Examples
from helpers.errors import SettingError
from helpers.experiments.noise import with_words_dropped, with_wrong_labels
from helpers.experiments.perform import perform
from helpers.experiments.protocols import draw
from helpers.experiments.record import Record
from helpers.experiments.result import parse_result
from helpers.experiments.run import Run
from helpers.experiments.runner import run_missing
from helpers.methods import make_method
from helpers.methods.sensitivity import probabilities_under_attack
from helpers.models.hardware import Hardware

TRAINING = {"rate": 1e-2, "epochs": 4, "batch_size": 8}


def test_exactly_that_share_of_labels_is_wrong_and_any_other_class_may_stand_in():
    examples = Examples((("a",),) * 3000, (3,) * 3000, 5)
    counts = Counter(with_wrong_labels(examples, 0.4, seed=0).labels)
    assert counts.pop(3) == 1800
    assert counts == pytest.approx(dict.fromkeys((0, 1, 2, 4), 300), abs=50)
    assert with_wrong_labels(examples, 0.4, 0) != with_wrong_labels(examples, 0.4, 1)


def test_rivals_learn_from_the_same_wrong_labels_and_are_judged_on_true_ones(toy):
    clean = draw(Run("toy", "finetune", "tiny", 40), toy)
    runs = [Run("toy", m, "tiny", 40, 0, {"label_noise": 0.25}) for m in ("finetune", "smart")]
    noisy, rivals = (draw(run, toy) for run in runs)
    assert noisy == rivals
    assert np.not_equal(noisy.train.labels, clean.train.labels).sum() == 10
    assert noisy.train.texts == clean.train.texts
    assert (noisy.validation, noisy.test) == (toy.validation, toy.test)


def test_noise_that_makes_no_sense_is_refused(toy, toy_pairs):
    with pytest.raises(SettingError, match="share from 0 to 1"):
        with_wrong_labels(toy.train, 20, 0)
    with pytest.raises(SettingError, match="not scores"):
        with_wrong_labels(toy_pairs.train, 0.2, 0)


def test_words_are_dropped_in_order_and_no_sentence_is_emptied():
    examples = Examples(((" ".join(map(str, range(2000))), "alone"),), (0,), 2)
    kept = [int(word) for word in with_words_dropped(examples, 0.2).texts[0][0].split()]
    assert (len(kept), kept) == (pytest.approx(1600, abs=60), sorted(kept))
    assert with_words_dropped(examples, 1.0) == examples


def test_an_attack_lowers_each_true_class_and_one_of_size_zero_does_nothing(toy, tiny_bert):
    method = make_method("finetune", tiny_bert, hardware=Hardware(), max_steps=2)
    examples = toy.train  # more than one batch
    method.fit(examples, toy.validation)
    untouched, attacked = probabilities_under_attack(method, examples, (0.0, 3e-3))
    assert untouched == pytest.approx(method.predict_proba(examples.texts), abs=1e-6)
    assert (attacked < untouched)[range(len(examples)), examples.labels].all()


def test_a_perturbed_run_keeps_every_test_answer_and_a_sweep_none(toy_dataset, tiny_bert):
    settings = TRAINING | {"perturbed": True, "precision": "fp32"}
    result = perform(Run("toy", "finetune", tiny_bert, 48, 0, settings))
    outcomes = parse_result(result.to_json(), "").outcomes
    clean, weak, strong = (f"test{s}" for s in ("", ", attacked by 0.001", ", attacked by 0.003"))
    assert outcomes[clean].loss < outcomes[weak].loss < outcomes[strong].loss
    assert outcomes["test, words dropped"].labels == outcomes[clean].labels
    assert outcomes["test, words dropped"].loss > outcomes[clean].loss
    swept = perform(Run("toy", "finetune", tiny_bert, 48, 0, settings, tested=False))
    assert list(swept.outcomes) == ["validation"]
    with pytest.raises(SettingError, match="fine-tunes"):
        perform(Run("toy", "tfidf", "", 48, 0, {"perturbed": True}))


@pytest.mark.lengthy
def test_a_long_curve_is_recorded_as_means(toy_dataset, tiny_bert, own_home):
    run = Run("toy", "finetune", tiny_bert, 48, 0, {"epochs": 21, "batch_size": 1})
    run_missing([run], record := Record(), report=lambda _: None)
    details, whole = record.get(run).details, perform(run).details["train_loss"]
    assert (len(whole), details["steps_per_loss"]) == (1008, 6)
    assert details["train_loss"] == pytest.approx(np.reshape(whole, (-1, 6)).mean(axis=1), abs=1e-5)
