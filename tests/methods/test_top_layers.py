import numpy as np
import pytest
import torch

from helpers.errors import SettingError
from helpers.methods import make_method
from helpers.methods.multitask import MultiTask
from helpers.methods.shared import Shared
from helpers.models import layers
from helpers.models.batch import tokenize
from helpers.models.bert import Bert
from helpers.models.hardware import Hardware
from helpers.models.pretrained import Pretrained


def fit(model, toy, **changes):
    settings = {"rate": 1e-2, "epochs": 3, "batch_size": 8} | changes
    method = make_method("top-layers", model, hardware=Hardware(), **settings)
    return method.fit(toy.train, toy.validation)


@pytest.fixture
def texts_read(monkeypatch):
    sizes, embed = [], Bert.embed
    monkeypatch.setattr(Bert, "embed", lambda bert, b: sizes.append(len(b)) or embed(bert, b))
    return sizes


def test_only_the_top_moves_and_the_whole_bert_gives_the_same_answers(tiny_bert, toy):
    method, before = fit(tiny_bert, toy), Pretrained.find(tiny_bert).encoder().state_dict()
    moved = {name for name, w in method.encoder_.state_dict().items() if not w.equal(before[name])}
    assert moved == {name for name in before if name.startswith(("layers.1.", "pooler"))}

    batch = tokenize(method.tokenizer_, toy.test.texts).batch()
    with torch.no_grad():
        whole = method.classifier_.read(method.encoder_.summarize(batch)).softmax(dim=1)
    np.testing.assert_allclose(method.predict_proba(toy.test.texts), whole, atol=1e-5)


def test_the_lower_layers_read_the_texts_once_for_all_epochs_and_fits(tiny_bert, toy, texts_read):
    shared = Shared()
    for seed in range(2):
        fit(tiny_bert, toy, seed=seed, shared=shared)
    assert 0 < sum(texts_read) <= len(toy.train) + len(toy.validation)


def test_a_full_cache_changes_the_work_and_not_the_result(tiny_bert, toy, texts_read, monkeypatch):
    expected, once = fit(tiny_bert, toy).curve_.train_loss, sum(texts_read)
    monkeypatch.setattr(layers, "CACHE_BYTES", 0)
    method = fit(tiny_bert, toy)
    assert method.curve_.train_loss == pytest.approx(expected, abs=1e-3)
    assert method.lower_.cache.size == 0
    assert sum(texts_read) >= 4 * once


@pytest.mark.parametrize("count", [0, 3, 1.5])
def test_an_impossible_number_of_layers_is_named(tiny_bert, toy, count):
    with pytest.raises(SettingError, match="from 1 to 2"):
        fit(tiny_bert, toy, layers=count)


@pytest.mark.parametrize("name", ["top-layers", "adapter", "scratch"])
def test_multitask_does_not_train_everything_under_another_name(name):
    with pytest.raises(SettingError, match="trains the whole encoder"):
        MultiTask(make_method(name))
