import copy
from itertools import product

import pytest
import torch
from torch import nn

from helpers.errors import SettingError
from helpers.methods import make_method
from helpers.methods.multitask import MultiTask
from helpers.methods.objectives import classification_loss
from helpers.methods.sensitivity import (
    accuracy_under_attack,
    fit_and_measure,
    gradient_norm,
    log_spectral_product,
)
from helpers.methods.smart import Attack, Smart, Teacher, divergence, smoothness, worst_perturbation
from helpers.models.batch import tokenize
from helpers.models.encoder import Classifier
from helpers.models.hardware import Hardware, seeded
from helpers.models.other import OtherEncoder
from helpers.models.pretrained import Pretrained
from helpers.training.checkpoint import Checkpoint, OutOfTime


@pytest.fixture(autouse=True)
def same_random_numbers():
    with seeded(0):
        yield


@pytest.fixture
def bert(tiny_bert, toy):
    source = Pretrained.find(tiny_bert)
    model = Classifier(source.encoder(), 2).double().eval()
    nn.init.normal_(model.head.weight)
    return model, tokenize(source.tokenizer(), toy.test.texts, toy.test.labels)


def logistic(w):
    return lambda x: torch.stack([torch.zeros(len(x)), x @ w], dim=1)


def test_the_divergence_is_symmetric_kl_for_classes_and_squared_for_scores():
    a, b = torch.randn(2, 5, 3)
    p, q = (torch.distributions.Categorical(logits=logits) for logits in (a, b))
    kl = torch.distributions.kl_divergence
    torch.testing.assert_close(divergence(a, b), kl(p, q) + kl(q, p))
    torch.testing.assert_close(divergence(a[:, 0], b[:, 0]), (a - b)[:, 0] ** 2)


@pytest.mark.parametrize("epsilon", [1e-5, 1e-3, 0.1])
def test_on_a_logistic_model_it_finds_a_corner_that_the_closed_form_names(epsilon):
    w = torch.tensor([0.9, -0.2, 0.4, -1.1, 0.3, 0.6, -0.5, 0.1], dtype=torch.float64)
    x, f = torch.randn(20, 8, dtype=torch.float64), logistic(w)
    delta = worst_perturbation(f, x, f(x), Attack(epsilon))
    side = (delta @ w).sign()
    torch.testing.assert_close(delta, epsilon * side[:, None] * w.sign())

    def closed_form(side):
        a, b = x @ w, x @ w + side * epsilon * w.abs().sum()
        return (a.sigmoid() - b.sigmoid()) * (a - b)

    torch.testing.assert_close(divergence(f(x + delta), f(x)), closed_form(side), rtol=1e-5, atol=0)
    corners = epsilon * torch.tensor(list(product([-1, 1], repeat=8)), dtype=torch.float64)
    largest = torch.stack([divergence(f(x + corner), f(x)) for corner in corners]).amax(0)
    torch.testing.assert_close(largest, closed_form(1).maximum(closed_form(-1)), rtol=1e-5, atol=0)


def test_on_a_linear_score_the_term_and_its_gradient_are_exact():
    w, x = torch.tensor([2.0, -1.0, 0.5], requires_grad=True), torch.randn(6, 3)
    term = smoothness(lambda x: x @ w, x, x @ w, Attack(0.1))
    assert term.item() == pytest.approx((0.1 * 3.5) ** 2, rel=1e-5)
    assert w.grad is None  # the search leaves the weights' gradients alone
    term.backward()
    torch.testing.assert_close(w.grad, 2 * 0.1**2 * 3.5 * w.detach().sign())


@pytest.mark.parametrize("own_bert", [True, False])
def test_no_perturbation_gives_the_ordinary_logits(bert, own_bert, tiny_bert, toy_pairs):
    from transformers import AutoModel

    model, source = bert[0], Pretrained.find(tiny_bert)
    batch = tokenize(source.tokenizer(), toy_pairs.test.texts).batch()
    assert batch.segment_ids.any()
    if not own_bert:
        model.encoder = OtherEncoder(source.load(AutoModel).double())
    assert torch.equal(model(batch.with_vectors(model.encoder.look_up(batch))), model(batch))


def test_the_adversary_stays_in_the_ball_and_beats_noise_of_the_same_norm(bert):
    model, batch = bert[0], bert[1].batch()
    x, clean = model.encoder.look_up(batch), model(batch)

    def f(x):
        return model(batch.with_vectors(x))

    attacks = [Attack(1e-3, sigma=1.0, eta=5.0, ascent_steps=n) for n in (0, 1, 3)]
    deltas = [worst_perturbation(f, x, clean, attack) for attack in attacks]
    assert all(len(d) == sum(batch.lengths) and d.abs().max() == 1e-3 for d in deltas)
    noise, once, thrice = (divergence(f(x + delta), clean).mean() for delta in deltas)
    assert min(once, thrice) > 10 * noise


@pytest.mark.parametrize("epsilon", [1e-5, 1e-3])
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_changes_neither_the_adversary_nor_the_term(bert, precision, epsilon):
    model, batch = bert[0].float(), bert[1].batch()

    def f(x):
        return model(batch.with_vectors(x))

    def measured(precision):
        x = model.encoder.look_up(batch)
        with seeded(1), Hardware("cpu", precision).autocast():
            delta = worst_perturbation(f, x, f(x), Attack(epsilon))
            term = smoothness(f, x, f(x), Attack(epsilon))
        gradient = torch.autograd.grad(term, model.encoder.pooler.weight)
        return divergence(f(x + delta), f(x)), term, gradient

    torch.testing.assert_close(measured(precision), measured("fp32"), rtol=0.01, atol=0)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_training_and_its_measures_follow_fp32_in_half_precision(precision, tiny_bert, toy):
    def fit(precision):
        settings = {"rate": 1e-2, "epochs": 1, "batch_size": 16}
        method = make_method("smart", tiny_bert, hardware=Hardware("cpu", precision), **settings)
        return fit_and_measure(method, toy.train, toy.validation, 1), method.curve_.train_loss

    assert fit(precision) == fit("fp32")


@pytest.mark.parametrize("pairs", ["together", "apart"])
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_scores_and_cosines_follow_fp32_in_half_precision(precision, pairs, tiny_bert, toy_pairs):
    def losses(precision):
        settings = {"rate": 1e-2, "epochs": 1, "batch_size": 16}
        tuning = make_method("smart", tiny_bert, hardware=Hardware("cpu", precision), **settings)
        fitted = MultiTask(tuning, pairs).fit({"sts": toy_pairs.train}, {"sts": toy_pairs.test})
        return fitted.curve_.train_loss

    assert losses(precision) == losses("fp32")


def test_with_both_weights_zero_it_is_the_plain_loss(bert):
    model, batch = bert[0], bert[1].batch()
    objective = Smart(smoothness_weight=0, teacher_weight=0)
    objective.start(model)
    assert objective(model, batch) == classification_loss(model, batch)


def test_duplicating_a_batch_leaves_the_loss_unchanged(bert, monkeypatch):
    model, rows = bert
    monkeypatch.setattr(torch, "randn_like", lambda x: (1e3 * x.detach()).sin())  # by content
    objective = Smart(Attack(0.05))
    objective.start(model)
    model.head.bias.data[0] += 1
    once, twice = (objective(model, rows.batch([0, 1, 2] * n)) for n in (1, 2))
    torch.testing.assert_close(once, twice)
    assert once > classification_loss(model, rows.batch([0, 1, 2])) + 0.1


def test_only_fresh_dropout_masks_make_a_divergence_without_a_perturbation(bert):
    model, batch = bert[0].train(), bert[1].batch()

    def term(same_dropout):
        losses = []
        for weight in (1, 0):
            with seeded(1):
                losses.append(Smart(Attack(0), weight, 0, same_dropout=same_dropout)(model, batch))
        return (losses[0] - losses[1]).item()

    assert term(same_dropout=True) == 0 < 0.01 < term(same_dropout=False)


def test_the_teacher_trails_the_student_and_gets_no_gradient():
    student, x = nn.Linear(3, 2), torch.randn(4, 3)
    teacher, first = Teacher(student, 0.9), student.weight.detach().clone()
    assert teacher.distance(x, student(x)) == 0
    student.weight.data[0] += 1
    for _ in range(2):
        teacher.follow(student)
    torch.testing.assert_close(teacher.model.weight, 0.81 * first + 0.19 * student.weight)
    teacher.distance(x, student(x)).backward()
    assert teacher.model.weight.grad is None
    assert student.weight.grad.abs().sum() > 0


def test_an_interrupted_run_keeps_its_teacher_and_its_measures(tiny_bert, toy, own_home):
    def fit(checkpoint):
        settings = {"rate": 1e-2, "epochs": 1, "batch_size": 12}
        method = make_method("smart", tiny_bert, hardware=Hardware(), **settings)
        return fit_and_measure(method, toy.train, toy.validation, 2, checkpoint), method.curve_

    for _ in range(3):
        with pytest.raises(OutOfTime):
            fit(Checkpoint(own_home / "run.pt", deadline=0))
    resumed = fit(Checkpoint(own_home / "run.pt"))
    assert resumed == fit(None)
    assert resumed[0]["measured_steps"] == [0, 2, 4]


def test_the_spectral_product_matches_the_singular_values(bert):
    matrices = [p for p in bert[0].parameters() if p.ndim == 2]
    expected = sum(torch.linalg.matrix_norm(w, 2).log10().item() for w in matrices)
    assert log_spectral_product(bert[0]) == pytest.approx(expected)


def test_the_gradient_norm_scales_with_the_head_and_an_attack_lowers_accuracy(bert):
    model, batch = bert[0], bert[1].batch()
    steeper = copy.deepcopy(model)
    steeper.head.weight.data *= 3
    assert gradient_norm(steeper, batch) == pytest.approx(3 * gradient_norm(model, batch))
    clean, attacked = accuracy_under_attack(model, batch, [0, 0.1])
    assert attacked < clean == (model(batch).argmax(dim=1) == batch.labels).float().mean()


@pytest.mark.parametrize(
    "setting",
    [
        *({name: -1.0} for name in ("epsilon", "eta", "smoothness_weight", "teacher_weight")),
        *({"sigma": 0}, {"momentum": 1.5}, {"ascent_steps": 0.5}, {"epsilon": float("nan")}),
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(SettingError, match=next(iter(setting))):
        make_method("smart", **setting)


def test_the_teacher_is_heeded_and_moved_during_training(tiny_bert_without_dropout, toy):
    def answers(**teacher):
        settings = {"rate": 1e-2, "epochs": 1, "batch_size": 8, "smoothness_weight": 0} | teacher
        method = make_method("smart", tiny_bert_without_dropout, hardware=Hardware(), **settings)
        return method.fit(toy.train, toy.validation).predict_proba(toy.test.texts)

    usual = answers(teacher_weight=1, momentum=0.5)
    assert (answers(teacher_weight=1, momentum=0.5) == usual).all()
    for weight, momentum in [(0, 0.5), (10, 0.5), (1, 1.0)]:  # at 1, the teacher never moves
        assert abs(answers(teacher_weight=weight, momentum=momentum) - usual).max() > 1e-5
