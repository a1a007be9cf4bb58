"""`make bench`: measure, print, and write _build/bench.json. Run it on an idle machine."""

import json
import sys

from helpers.errors import FewLabelsError, require_known
from helpers.experiments.meter import environment
from helpers.models.hardware import best_hardware
from tests.benchmarks import (
    calibration,
    chapters,
    costs,
    dropout,
    embedding,
    encoders,
    enough_texts,
    learning,
    memory,
    merges,
    objectives,
    own_data,
    peer_setfit,
    prediction,
    profile,
    saved,
    suggestions,
    throughput,
    time_to_accuracy,
)
from tests.benchmarks.timing import alone
from tests.support import ROOT

BENCHMARKS = {
    "throughput": throughput.measure,
    "tiny": throughput.measure_tiny,
    "predict": prediction.measure,
    "embedding": embedding.measure,
    "smart-pytorch": objectives.measure_against_peer,
    "time-to-accuracy": time_to_accuracy.measure,
    "profile": profile.measure,
    "dropout": dropout.measure,
    "memory": memory.measure,
    "scaling": memory.measure_scaling,
    "learning": learning.measure,
    "merges": merges.measure,
    "costs": costs.measure,
    "smart": objectives.measure_smart,
    "contrast": objectives.measure_contrast,
    "encoders": encoders.measure,
    "enough-texts": enough_texts.measure,
    "calibration": calibration.measure,
    "saved": saved.measure,
    "own-data": own_data.measure,
    "suggestions": suggestions.measure,
    "large-sheets": own_data.measure_large_sheets,
    "setfit": peer_setfit.measure,
    "chapters": chapters.measure,
    "busy": chapters.measure_beside_busy,
}
ON_REQUEST = {"offline": throughput.measure_offline}


def main(names):
    for name in names:
        require_known("benchmark", name, BENCHMARKS | ON_REQUEST)
    hardware, path = best_hardware(), ROOT / "_build" / "bench.json"
    report = {"native_bf16": hardware.precision == "bf16", "environment": environment(hardware)}
    path.parent.mkdir(exist_ok=True)
    for name in names:
        print(f"Measuring {name} ...", file=sys.stderr)
        found = alone((BENCHMARKS | ON_REQUEST)[name])
        report |= found | {"ratios": report.get("ratios", []) + found.get("ratios", [])}
        path.write_text(json.dumps(report, indent=2), encoding="utf-8")
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    try:
        main(sys.argv[1:] or list(BENCHMARKS))
    except FewLabelsError as error:
        sys.exit(str(error))
