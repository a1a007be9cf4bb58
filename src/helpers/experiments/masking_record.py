"""The settings and the stored errors of `masking_study`. Reading them needs no torch."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STUDY_FILE = Path(__file__).parent / "masking_study.json"


@dataclass(frozen=True)
class Protocol:
    """The steps, the rates and the momentum are the code's. The sizes are the thesis's."""

    steps: int = 20_000
    pretext_rate: float = 0.02
    label_rate: float = 0.002
    momentum: float = 0.9
    unlabelled: int = 5000
    test: int = 1000
    runs: int = 5
    # Much depends on which ten labels one gets. So a run's error is the mean over as many samples
    # as make up this many labels: twenty of 10, and two of 100.
    labels_in_all: int = 200
    frozen_runs: int = 10  # a frozen encoder's label error depends much on its random start


def study_errors(row: str, path: Path = STUDY_FILE) -> dict[int, NDArray[np.float64]]:
    """For each size, the mean squared error of every run on its test set.

    Table 2.1 has the rows "end to end" and "pretext first". Those of Table 2.2 are named as in
    "linear head, pretext" and "square head, label".
    """
    by_size = json.loads(path.read_text(encoding="utf-8"))["errors"][row]
    return {int(size): np.array(runs) for size, runs in by_size.items()}
