"""Masked language modelling, and the probe on an encoder that has gone on with it."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM

from helpers.errors import SettingError
from helpers.experiments.plans import PLANS
from helpers.experiments.runner import jobs
from helpers.experiments.status import estimated_seconds
from helpers.methods import MaskedLanguageModel, Shared, make_method, mask_tokens, masked_word_loss
from helpers.models import Hardware, Pretrained, seeded, tokenize
from helpers.training.loop import Loop
from tests.support import save_tiny_bert


@pytest.fixture(scope="module")
def with_head(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("whole-bert"), head=True)


def fit(model, train, validation, **changes):
    settings = {"rate": 1e-2, "epochs": 2, "batch_size": 8, "hardware": Hardware()} | changes
    return make_method("tapt", model, **settings).fit(train, validation)


def test_the_masks_have_berts_shares_and_spare_the_markers(tiny_bert):
    tokenizer = Pretrained.find(tiny_bert).tokenizer()
    ids = torch.tensor(tokenizer("good bad film")["input_ids"] * 40_000)
    with seeded(0):
        seen, chosen = mask_tokens(ids, tokenizer)
    assert chosen.view(-1, 5).float().mean(dim=0).tolist() == pytest.approx(
        [0, 0.15, 0.15, 0.15, 0], rel=0.05
    )
    assert torch.equal(seen[~chosen], ids[~chosen])
    assert (seen[chosen] == tokenizer.mask_token_id).float().mean() == pytest.approx(0.8, abs=0.01)
    assert (seen[chosen] == ids[chosen]).float().mean() == pytest.approx(0.1, abs=0.01)


@pytest.mark.lengthy
def test_the_loss_is_transformers_own_with_the_pretrained_head():
    source = Pretrained.find("tiny")
    batch = tokenize(source.tokenizer(), [("I lost my card on the way to the bank.",)]).batch()
    with seeded(0):
        seen, chosen = mask_tokens(batch.token_ids, source.tokenizer(), 0.5)
    labels = batch.token_ids.masked_fill(~chosen, -100)
    theirs = source.load(AutoModelForMaskedLM)(seen[None], labels=labels[None]).loss
    ours = masked_word_loss(MaskedLanguageModel(source), batch, seen, chosen)
    torch.testing.assert_close(ours, theirs)
    assert 0 < ours < 8  # a random head scores ln 30,522 = 10.3


def test_an_encoder_without_its_head_is_refused_unless_it_starts_from_scratch(tiny_bert, toy):
    with pytest.raises(SettingError, match=r"no masked-word head.*'tiny', 'bert-base'"):
        fit(tiny_bert, toy.train, toy.validation)
    with pytest.raises(SettingError, match="no masked-word head"):
        MaskedLanguageModel(Pretrained.find(tiny_bert))
    details = fit(tiny_bert, toy.train, toy.validation, from_scratch=True).details()
    assert details["masked_loss_after"] < details["masked_loss_before"]


def test_a_batch_with_nothing_to_guess_has_no_loss(with_head):
    source = Pretrained.find(with_head)
    batch = tokenize(source.tokenizer(), [("good",)]).batch()
    none = torch.zeros(3, dtype=torch.bool)
    assert masked_word_loss(MaskedLanguageModel(source), batch, batch.token_ids, none) == 0


def test_the_held_out_loss_falls_on_the_texts_that_it_adapts_to(with_head, toy):
    own = fit(with_head, toy.train, toy.train, epochs=6).details()
    other = fit(with_head, toy.train, toy.train, epochs=6, unlabelled=[("x y z",)] * 48).details()
    assert own["masked_loss_before"] == other["masked_loss_before"]
    assert own["masked_loss_after"] < own["masked_loss_before"] - 0.5
    assert own["masked_loss_after"] < other["masked_loss_after"] - 0.5


def test_it_is_the_frozen_probe_until_the_encoder_moves(with_head, toy):
    frozen = make_method("frozen", with_head, hardware=Hardware()).fit(toy.train, toy.validation)
    expected = frozen.predict_proba(toy.test.texts)
    for changes, same in [
        ({"rate": 0}, True),
        ({}, False),
        ({"rate": 0, "from_scratch": True}, False),
    ]:
        found = fit(with_head, toy.train, toy.validation, **changes).predict_proba(toy.test.texts)
        assert np.allclose(found, expected, atol=1e-4) == same


def test_one_adaptation_serves_every_labelled_sample(with_head, toy, monkeypatch):
    trainings, train = [], Loop.train
    monkeypatch.setattr(Loop, "train", lambda *a, **k: trainings.append(1) or train(*a, **k))
    common = {"shared": Shared(), "unlabelled": toy.train.texts, "adaptation_seed": 0}
    for seed, size in enumerate((10, 20)):
        fit(with_head, toy.train.sample(size, seed), toy.validation, seed=seed, **common)
    assert len(trainings) == 1
    changes = {"adaptation_seed": 1, "share": 0.3, "rate": 1e-3, "unlabelled": toy.test.texts}
    changes |= {"mask": lambda *a: mask_tokens(*a), "loss": lambda *a: masked_word_loss(*a)}
    for name, value in changes.items():
        fit(with_head, toy.train, toy.validation, **common | {name: value})
    assert len(trainings) == 1 + len(changes)


def test_the_plan_adapts_each_encoder_once_and_is_priced_so():
    runs = [run for run in PLANS["masked-words"].runs("tiny") if run.tested]
    adapting = [job for job in jobs(runs) if job[0].method == "tapt"]
    assert len(adapting) == 6  # on each set's texts, with two more seeds, from scratch, not at all
    first, many = adapting[0][0], adapting[0][:5]
    assert estimated_seconds(many) < 1.5 * estimated_seconds([first])
    longer = replace(first, settings=first.settings | {"epochs": 40})
    assert estimated_seconds([longer]) > 5 * estimated_seconds([first])


@pytest.mark.parametrize("settings", [{"share": 0}, {"share": 15}, {"adaptation_seed": -1}])
def test_a_bad_setting_is_refused_by_name(settings):
    with pytest.raises(SettingError, match=next(iter(settings))):
        make_method("tapt", **settings)
