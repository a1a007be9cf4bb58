"""Every method by name, with the version of its recipe.

A recipe is a method's mathematics. Raise its version when that changes: stored results then
count as stale. A faster kernel or other random numbers are no change of recipe.
"""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.errors import require, require_known
from helpers.methods.base import Constant, Method

if TYPE_CHECKING:
    from helpers.models.hardware import Hardware

METHODS = {
    "constant": 1,
    "frozen": 1,
    "finetune": 1,
    "scratch": 1,
    "scratch-l1": 1,
    "scratch-l2": 1,
}
_NORMS = {"scratch-l1": 1, "scratch-l2": 2}


def make_method(
    name: str,
    model: str = "small",
    *,
    seed: int = 0,
    hardware: Hardware | None = None,
    cache: Path | None = None,
    **settings: Any,
) -> Method:
    """A method, ready to fit. `cache` is a folder in which frozen embeddings may be kept.

    Settings: `max_length`; for a trained encoder, the fields of `TrainingSettings`; and for
    the two norm penalties, their weight `penalty`.
    """
    require_known("method", name, METHODS)
    if name == "constant":
        return Constant()

    # These take seconds to import, and a reader of the record needs only the names above.
    from helpers.methods.finetune import FineTune
    from helpers.methods.frozen import Frozen
    from helpers.methods.objectives import NormPenalty
    from helpers.models.hardware import best_hardware
    from helpers.training.schedule import TrainingSettings

    hardware, max_length = hardware or best_hardware(), settings.pop("max_length", 128)
    if name == "frozen":
        require(not settings, f"'frozen' takes only max_length, not {', '.join(settings)}.")
        return Frozen(model, max_length, hardware, cache)

    method = FineTune(model, seed=seed, max_length=max_length, hardware=hardware)
    method.from_scratch = name.startswith("scratch")
    if name in _NORMS:
        require("penalty" in settings, f"{name!r} needs a weight, such as penalty=0.001.")
        method.objective = NormPenalty(_NORMS[name], settings.pop("penalty"))
    for setting in settings:
        require_known("setting", setting, (field.name for field in fields(TrainingSettings)))
    method.settings = TrainingSettings(**settings)
    return method
