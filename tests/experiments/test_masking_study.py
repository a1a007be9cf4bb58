"""Tables 2.1 and 2.2 under the protocol of the author's code."""

import json
from dataclasses import asdict

import pytest
import torch
from torch import nn

from helpers.experiments import masking_study as study
from helpers.experiments.masking_record import STUDY_FILE, Protocol, study_errors
from helpers.models.hardware import seeded
from helpers.models.perceptrons import Perceptrons


def test_the_data_obey_both_equations():
    with seeded(0):
        x, y = study.sum_of_squares(2, 500)
    q = x[..., 1:9].square().sum(-1)
    assert (x[..., 0] + x[..., 9] + q).abs().max() < 1e-5
    assert torch.allclose(y[..., 0], -8 * x[..., 0] - 4 * q, atol=1e-4)


def test_each_end_is_hidden_once_and_asked_for():
    inputs, targets = study.masked_both_ways(torch.arange(1.0, 11.0).view(1, 1, 10))
    assert inputs[0].tolist() == [[0, *range(2, 11)], [*range(1, 10), 0]]
    assert targets.flatten().tolist() == [1, 10]


def test_networks_side_by_side_train_as_a_stock_one_does_alone():
    with seeded(0):
        together, (x, y) = Perceptrons(1, 10, 5, 1).repeated(3), study.sum_of_squares(3, 20)
    alone = nn.Sequential(nn.Linear(10, 5), nn.ReLU(), nn.Linear(5, 1))
    for layer, weight, bias in zip(alone[::2], together.weights, together.biases, strict=True):
        layer.load_state_dict({"weight": weight[2].T, "bias": bias[2, 0]})
    optimizer = torch.optim.SGD(alone.parameters(), lr=0.002, momentum=0.9)
    for _ in range(30):
        optimizer.zero_grad()
        nn.functional.mse_loss(alone(x[2]), y[2]).backward()
        optimizer.step()
    study.descend(together, x, y, 0.002, Protocol(steps=30))
    assert torch.allclose(together(x)[2], alone(x[2]), atol=1e-3)


@pytest.mark.parametrize("shipped", [True, False])
def test_the_record_has_every_run_of_every_cell_under_its_protocol(shipped, tmp_path):
    protocol, path = Protocol(), STUDY_FILE
    if not shipped:
        protocol, path = Protocol(steps=2, runs=2, frozen_runs=3), tmp_path / "study.json"
        study.record(protocol, path)
    stored = json.loads(path.read_text(encoding="utf-8"))
    assert stored["protocol"] == asdict(protocol)
    assert len(stored["errors"]) == 6
    for row in stored["errors"]:
        found, is_frozen = study_errors(row, path), "head" in row
        assert list(found) == (study.AMOUNTS if is_frozen else study.SIZES)
        for runs in found.values():
            assert len(set(runs)) == (protocol.frozen_runs if is_frozen else protocol.runs)
            assert (runs > 0).all()


@pytest.mark.slow
def test_a_recorded_cell_can_be_made_again():
    pretext, label = study.frozen(1, 1000, Protocol())
    assert pretext == pytest.approx(study_errors("linear head, pretext")[1000], rel=0.01)
    assert label == pytest.approx(study_errors("linear head, label")[1000], rel=0.01)
