"""The large encoders, loaded as they are today, against what the record says of them."""

import numpy as np
import pytest

from helpers.experiments.cs224n import UNTUNED
from helpers.experiments.perform import perform
from helpers.experiments.protocols import method_for
from helpers.experiments.record import Record
from helpers.experiments.simpletran import (
    OTHER_ENCODERS,
    simpletran_run,
)
from helpers.experiments.tables import Table
from helpers.experiments.tiers import variant_of
from helpers.models.hardware import Hardware
from tests.support import python, real_data

pytestmark = pytest.mark.lengthy


@pytest.mark.parametrize(
    "model", ["bert-base", *(pytest.param(m, marks=pytest.mark.slow) for m in OTHER_ENCODERS)]
)
def test_a_frozen_result_replays_sentence_by_sentence(model):
    run = simpletran_run("yelp", "frozen", model)
    if model in OTHER_ENCODERS:
        run = variant_of(run, f"encoder={model}")
    replayed = perform(run, real_data("yelp"), hardware=Hardware()).outcomes
    for split, recorded in Record.as_shipped().get(run).outcomes.items():
        assert replayed[split].labels == recorded.labels
        # Rounding may tip a sentence that sits on the boundary.
        assert np.not_equal(replayed[split].predictions, recorded.predictions).sum() <= 1
        assert replayed[split].loss == pytest.approx(recorded.loss, abs=1e-3)


@pytest.mark.parametrize("variant", UNTUNED)
def test_untuned_bert_base_still_gives_the_recorded_cosines(variant):
    (result,) = Table.of("self-guided", "base").select("untuned", variant=variant)
    splits = real_data("stsb")
    method = method_for(result.run, Hardware()).fit(splits.train, splits.validation)
    recorded = result.outcomes["test"].predictions[::50]
    assert method.predict_proba(splits.test.texts[::50]) == pytest.approx(recorded, abs=1e-4)


@pytest.mark.slow
def test_tier_paper_starts_to_train_and_resumes(own_home):
    real_data("mrpc")
    command = ["-m", "helpers.cli", "run", "mrpc", "--tier", "paper", "--budget", "0.5"]
    first, second = python(*command), python(*command)
    assert "bert-base, 200 labels" in first.stderr
    assert "(resumed)" in second.stderr
