from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from helpers.errors import SettingError
from helpers.methods import make_method
from helpers.methods.measures import correlation
from helpers.methods.multitask import MultiTask
from helpers.models.hardware import Hardware
from helpers.training.schedule import deal_batches


@pytest.fixture(scope="module")
def tasks(toy, toy_pairs):
    def as_classes(examples):
        return replace(examples, labels=tuple(int(s > 2) for s in examples.labels), classes=2)

    def split(name):
        pairs = getattr(toy_pairs, name)
        return {"mood": getattr(toy, name), "same": as_classes(pairs), "score": pairs}

    return split("train"), split("validation"), split("test")


def network(model, method="finetune", pairs="together", **settings):
    settings = {"rate": 1e-2, "epochs": 2, "batch_size": 8} | settings
    return MultiTask(make_method(method, model, hardware=Hardware(), **settings), pairs)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(1, 9), st.integers(0, 99))
def test_an_epoch_has_every_row_once_and_no_batch_mixes_tasks(sizes, batch_size, seed):
    batches = deal_batches(sizes, batch_size, seed)
    assert sorted(row for rows in batches for row in rows) == list(range(sum(sizes)))
    task_of = np.repeat(range(len(sizes)), sizes)
    assert all(len(set(task_of[rows])) == 1 and len(rows) <= batch_size for rows in batches)


@pytest.mark.parametrize("pairs", ["together", "apart"])
@pytest.mark.parametrize("method", ["finetune", "smart"])
def test_every_tasks_batches_reach_the_optimiser(method, pairs, tiny_bert, tasks):
    whole, updates = network(tiny_bert, method, pairs), []

    def has_gradient(module):
        return any(p.grad is not None and p.grad.any() for p in module.parameters())

    def note_the_task(*_):
        assert has_gradient(whole.network_.encoder)
        (task,) = [task for task in train if has_gradient(whole.network_.head(task))]
        updates.append(task)

    def watched_optimizer(groups):
        optimizer = torch.optim.AdamW(groups)
        optimizer.register_step_pre_hook(note_the_task)
        return optimizer

    whole.tuning.make_optimizer = watched_optimizer
    train = {
        task: tasks[0][task].take(range(n)) for task, n in zip(tasks[0], (40, 9, 24), strict=True)
    }
    whole.fit(train, tasks[1])
    assert Counter(updates) == {"mood": 10, "same": 4, "score": 6}
    assert updates[:10] != updates[10:]  # each epoch draws its own order


def test_it_learns_classes_and_scores_at_once(tiny_bert_without_dropout, tasks):
    train, validation, test = tasks
    whole = network(tiny_bert_without_dropout, pairs="apart", epochs=10, rate=5e-3)
    whole.fit(train, validation)
    for task in ("mood", "same"):
        assert np.mean(whole[task].predict(test[task].texts) == test[task].labels) > 0.9
    assert correlation(whole["score"].predict(test["score"].texts), test["score"].labels) > 0.9


def test_the_cosine_head_does_not_care_which_sentence_comes_first(tiny_bert, tasks):
    whole = network(tiny_bert, pairs="apart", epochs=1).fit(*tasks[:2])
    texts = tasks[2]["score"].texts
    swapped = whole.outputs("score", [text[::-1] for text in texts])
    assert swapped == pytest.approx(whole.outputs("score", texts), abs=1e-5)
    with pytest.raises(SettingError, match="reads pairs"):
        whole.outputs("score", [("good",)])
    with pytest.raises(SettingError, match="Unknown task 'mode'"):
        whole.outputs("mode", texts)


def test_bad_input_is_named(tiny_bert, tasks):
    with pytest.raises(SettingError, match="Unknown way to read pairs"):
        network(tiny_bert, pairs="both")
    with pytest.raises(SettingError, match="both of its splits"):
        network(tiny_bert).fit(tasks[0], {"mood": tasks[1]["mood"]})
    with pytest.raises(SettingError, match="For scores, use MultiTask"):
        network(tiny_bert).tuning.fit(tasks[0]["score"], tasks[1]["score"])
