"""`compare` beside SetFit: the same encoder, labels and test set, with 8 and 64 labels a class."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from helpers import practice
from helpers.data import load
from helpers.data.examples import shuffled_range
from helpers.experiments.result import Outcomes
from helpers.experiments.statistics import estimate, score
from helpers.models.pretrained import Pretrained
from helpers.practice.candidates import DEFAULT_MODEL
from tests.support import ROOT

HERE, BUDGET_MINUTES = Path(__file__).parent, 0.5


def environment():
    folder = ROOT / "_build" / "setfit"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for packages in (["torch==2.13.0"], ["-r", HERE / "setfit-requirements.txt"]):
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *packages], check=True)
    return folder / "bin" / "python"


def task_of(dataset, per_class):
    """Amazon's own test fold is small, so there every sentence that is not trained on is tested."""
    splits, source = load(dataset), Pretrained.find(DEFAULT_MODEL)
    pool = splits.train.take(shuffled_range(len(splits.train), 0))
    rows = [np.flatnonzero(np.equal(pool.labels, k))[:per_class] for k in range(pool.classes)]
    train, test = pool.take(np.sort(np.concatenate(rows))), splits.test
    if dataset == "amazon":
        test = (pool + splits.validation + test).apart_from(train)
    return {
        "model": source.source,
        "revision": source.revision,
        "texts": [text for (text,) in train.texts],
        "labels": train.labels,
        "test": [text for (text,) in test.texts],
    }, test.labels


def ours(task, folder):
    started = time.monotonic()
    found = practice.compare(task["texts"], task["labels"], budget=BUDGET_MINUTES, resume=False)
    found.save(folder / "model")
    whole = time.monotonic() - started
    answers = practice.predict(folder / "model", task["test"])["label"].tolist()
    # The comparison has the vectors already, so the method alone is timed again from nothing.
    started = time.monotonic()
    practice.compare(task["texts"], task["labels"], budget=0, resume=False).save(
        folder / "again", found.recommended
    )
    times = {"seconds": time.monotonic() - started, "seconds_with_comparison": whole}
    return {"method": found.recommended, "tried": len(found.methods), **times}, answers


def one_case(python, dataset, per_class):
    task, labels = task_of(dataset, per_class)
    with tempfile.TemporaryDirectory() as folder:
        with patch.dict(os.environ, FEWLABELS_HOME=folder):
            found, answers = ours(task, Path(folder))
        command, given = [python, HERE / "fit_setfit.py"], json.dumps(task)
        printed = subprocess.check_output(command, input=given, text=True, cwd=folder)
    peer = json.loads(printed.splitlines()[-1])
    mine, theirs = (Outcomes(labels, tuple(a), 0.0) for a in (answers, peer["answers"]))
    gap = estimate([mine], minus=[theirs])
    return {
        "ours": found | {"accuracy": score(mine)},
        "setfit": {"seconds": peer["seconds"], "accuracy": score(theirs)},
        "difference": [gap.value, gap.low, gap.high],
    }


def measure():
    python, found = environment(), {}
    for per_class in (8, 64):
        for dataset in ("amazon", "trec"):
            found[case := f"{dataset}, {per_class} a class"] = one_case(python, dataset, per_class)
            print(case, found[case], file=sys.stderr, flush=True)
    return {"setfit": found}
