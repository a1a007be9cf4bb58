import errno
import io
import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given, strategies as st

from helpers.errors import DivergedError, RecordError, SettingError
from helpers.methods.objectives import classification_loss
from helpers.models.batch import tokenize
from helpers.models.encoder import Classifier
from helpers.models.hardware import Hardware, seeded
from helpers.models.pretrained import Pretrained
from helpers.training import checkpoint as checkpoints
from helpers.training.adamw import AdamW
from helpers.training.checkpoint import Checkpoint, OutOfTime
from helpers.training.loop import Loop
from helpers.training.schedule import TrainingSettings, plan_steps

LOOP = Loop(classification_loss, TrainingSettings(1e-2, epochs=2, batch_size=20), Hardware())


def fresh(folder, toy):
    source = Pretrained.find(folder)
    with seeded(0):
        model = Classifier(source.encoder(), 2, dropout_rate=0.0).double()
    return model, tokenize(source.tokenizer(), toy.train.texts, toy.train.labels)


def flat(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach().clone()


def trained(folder, toy, loop=LOOP):
    model, examples = fresh(folder, toy)
    scores = iter(range(99))
    curve = loop.train(model, examples, lambda: (next(scores), 0.0))
    return flat(model), curve


def changed(**settings):
    return replace(LOOP, settings=replace(LOOP.settings, **settings))


def test_our_adamw_equals_torchs(tiny_bert, toy):
    ours, _ = trained(tiny_bert, toy, replace(LOOP, make_optimizer=AdamW))
    torch.testing.assert_close(ours, trained(tiny_bert, toy)[0], atol=1e-8, rtol=0)


def test_uneven_accumulation_equals_one_batch(tiny_bert_without_dropout, toy):
    whole, curve = trained(tiny_bert_without_dropout, toy)
    parts, parts_curve = trained(tiny_bert_without_dropout, toy, changed(micro_batch_size=7))
    torch.testing.assert_close(parts, whole, atol=1e-8, rtol=0)
    assert parts_curve.train_loss == pytest.approx(curve.train_loss)


def test_the_gradient_is_clipped_before_the_step(tiny_bert, toy):
    loop = changed(rate=1.0, clip=0.01, weight_decay=0.0, max_steps=1)
    after, _ = trained(tiny_bert, toy, replace(loop, make_optimizer=torch.optim.SGD))
    assert (after - flat(fresh(tiny_bert, toy)[0])).norm() == pytest.approx(0.01, rel=1e-3)


def test_the_best_epoch_is_kept(tiny_bert, toy):
    model, examples = fresh(tiny_bert, toy)
    figures, seen = iter([(0.5, 0.1), (0.8, 0.5), (0.8, 0.4), (0.7, 0.2)]), []

    def validate():
        assert not model.training
        seen.append(flat(model))
        return next(figures)

    assert changed(epochs=4).train(model, examples, validate).best_epoch == 2
    assert [torch.equal(flat(model), weights) for weights in seen] == [False, False, True, False]


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_follows_fp32(tiny_bert, toy, precision):
    curves = []
    for hardware in (Hardware(), Hardware("cpu", precision)):
        model, examples = fresh(tiny_bert, toy)
        loop = replace(LOOP, hardware=hardware)
        curves.append(loop.train(model.float(), examples, lambda: (0, 0)).train_loss)
    assert curves[0] != curves[1]
    assert curves[1] == pytest.approx(curves[0], abs=0.03)


def test_a_loss_that_is_not_finite_fails(tiny_bert, toy):
    loop = replace(LOOP, objective=lambda model, batch: model(batch).sum() * math.nan)
    with pytest.raises(DivergedError, match="nan at step 1"):
        trained(tiny_bert, toy, loop)


def test_a_gradient_that_always_overflows_fails(tiny_bert, toy):
    def finite_loss_with_infinite_gradient(model, batch):
        return (model.head.bias - model.head.bias.detach()).sqrt().sum()

    model, examples = fresh(tiny_bert, toy)
    settings = TrainingSettings(min_steps=30)
    loop = Loop(finite_loss_with_infinite_gradient, settings, Hardware("cpu", "fp16"))
    with pytest.raises(DivergedError, match="keeps overflowing"):
        loop.train(model.float(), examples, lambda: (0, 0))


def test_stopping_after_every_step_changes_nothing(tiny_bert, toy, own_home):
    model, examples = fresh(tiny_bert, toy)
    expected = LOOP.train(model, examples, lambda: (0, 0))  # a tie, so the first epoch is kept
    for _ in expected.train_loss:
        late = Checkpoint(own_home / "run.pt", deadline=0)
        with pytest.raises(OutOfTime):
            LOOP.train(*fresh(tiny_bert, toy), lambda: (0, 0), late)
    resumed, _ = fresh(tiny_bert, toy)
    assert LOOP.train(resumed, examples, None, Checkpoint(own_home / "run.pt")) == expected
    assert torch.equal(flat(resumed), flat(model))


@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_named(tiny_bert, toy, own_home, damage):
    state, path = LOOP.start(fresh(tiny_bert, toy)[0]), own_home / "run.pt"
    Checkpoint(path, every_seconds=0).save_if_due(state)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content[:5000] if damage == "cut" else content)
    with pytest.raises(RecordError, match=r"run\.pt is damaged"):
        Checkpoint(path).restore(state)


def test_a_full_disk_is_not_hidden_by_torch(tiny_bert, toy, own_home, monkeypatch):
    class SmallDisk(io.BytesIO):
        def write(self, content):
            if self.tell() + len(content) > 20_000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content)

    monkeypatch.setattr(checkpoints, "write_atomically", lambda path: SmallDisk())
    with pytest.raises(OSError, match="No space left"):
        Checkpoint(own_home / "a.pt", 0).save_if_due(LOOP.start(fresh(tiny_bert, toy)[0]))


@given(st.integers(1, 99), st.integers(1, 40), st.integers(0, 30), st.floats(0, 1))
def test_each_epoch_sees_each_row_once(examples, batch_size, min_steps, warmup):
    settings = TrainingSettings(1.0, 2, batch_size, min_steps=min_steps, warmup=warmup)
    steps, rows = plan_steps(examples, settings, seed=0), []
    for step in steps:
        rows += step.rows
        if step.ends_epoch:
            assert sorted(rows) == list(range(examples))
            rows = []
    assert not rows
    assert len(steps) >= min_steps
    assert min(step.rate for step in steps) > 0
    assert max(step.rate for step in steps) == 1


def test_the_rate_climbs_and_falls():
    steps = plan_steps(6, TrainingSettings(4.0, epochs=1, batch_size=1, warmup=0.3), seed=0)
    assert [step.rate for step in steps] == [2, 4, 4, 3, 2, 1]


@pytest.mark.parametrize(
    "bad", [{"rate": -1}, {"rate": math.nan}, {"epochs": 0}, {"batch_size": 2.5}, {"warmup": 2}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(SettingError, match=next(iter(bad))):
        TrainingSettings(**bad)
