"""What the sweeps chose, and how a planned run takes it up.

`make record` writes a sweep's choice into `chosen.json` once all of its runs are recorded, and a
test holds that the record agrees. Until then, a run that needs the choice waits outside its plan.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from helpers.experiments.run import Run
from helpers.experiments.tiers import with_settings

Settings = Mapping[str, Any]
CHOSEN_FILE = Path(__file__).parent / "chosen.json"
CHOSEN: dict[str, Settings] = json.loads(CHOSEN_FILE.read_text(encoding="utf-8"))


def tuned(run: Run, *sweeps: str) -> Run:
    """The run with the settings that these sweeps chose, or marked as waiting for them."""
    for sweep in sweeps:
        run = with_settings(run, **CHOSEN.get(sweep, {"awaits": sweep}))
    return run


def is_waiting(run: Run) -> bool:
    """Whether it lacks a sweep's choice. No method accepts such a run's settings."""
    return "awaits" in run.settings
