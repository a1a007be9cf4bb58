"""Random search with early termination, on Optuna, over a space that a CSV file describes."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import TrialState

from helpers.errors import DivergedError, SettingError, require, require_known
from helpers.files import explain_write_errors

REPORT_SPACE = Path(__file__).parent / "report_space.csv"  # Bai, Kim and Turk, section 5.4
# name: the lowest and the highest value that it can take
WHOLE = {"batch_size": (1, math.inf), "epochs": (1, math.inf), "ascent_steps": (0, math.inf)}
REAL = {
    **dict.fromkeys(("rate", "weight_decay", "epsilon", "eta"), (0, math.inf)),
    **dict.fromkeys(("smoothness_weight", "teacher_weight"), (0, math.inf)),
    **{"sigma": (1e-30, math.inf), "momentum": (0, 1), "warmup": (0, 1), "head_dropout": (0, 0.99)},
}
# As in `rate;0,001`, where it would pass for the two choices 0 and 1.
DECIMAL_COMMA = re.compile(r'[;\t"][\d ]*?(\d+,\d+)(?!\d*\.\d)')
STATES = {TrialState.COMPLETE: "finished", TrialState.PRUNED: "stopped", TrialState.FAIL: "failed"}

Space = dict[str, BaseDistribution]
Fit = Callable[[dict[str, Any], Callable[[float], None]], Any]  # (settings, where to report scores)


def read_space(path: str | Path) -> Space:
    """Rows of `name,values`. The values are choices, as in `0.9 0.95`, or a range, `1e-5..1e-3`."""
    try:
        content = Path(path).read_bytes()
        text = content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
        rows = list(csv.reader(io.StringIO(re.sub("[;\t]", ",", text), newline=None)))
    except (OSError, UnicodeError, csv.Error) as error:
        raise SettingError(f"Cannot read the search space {path}: {error}.") from error
    _require_decimal_points(text, path)
    space: Space = {}
    for line, row in enumerate(rows, start=1):
        name, *values = [cell.strip().lower() for cell in row if cell.strip()] or [""]
        if name in ("", "name"):
            continue
        try:
            require_known("setting", name, WHOLE | REAL)
            require(name not in space, f"{name} is given twice.")
            space[name] = _distribution(name, " ".join(values).replace(",", " "))
        except SettingError as error:
            raise SettingError(f"{path}, line {line}: {error}") from None
    require(bool(space), f"{path} names no setting. Write rows such as: rate,1e-5..1e-3")
    return space


def _require_decimal_points(text: str, path: str | Path) -> None:
    for line, row in enumerate(text.lower().splitlines(), start=1):
        if any(name in row for name in REAL) and (found := DECIMAL_COMMA.search(row)):
            raise SettingError(
                f"{path}, line {line}: Write {found[1]} with a decimal point or, "
                "if it is two choices, with a space."
            )


def _distribution(name: str, values: str) -> BaseDistribution:
    is_range, (lowest, highest) = ".." in values, (WHOLE | REAL)[name]
    try:
        numbers = [(int if name in WHOLE else float)(v) for v in values.replace("..", " ").split()]
    except ValueError:
        kind = "whole numbers" if name in WHOLE else "numbers"
        raise SettingError(f"{name} takes {kind}, not {values!r}.") from None
    require(bool(numbers), f"{name} has no values. Give choices, or a range such as 1..10.")
    for number in numbers:
        require(lowest <= number <= highest and number < math.inf, f"{name} cannot be {number}.")
    if not is_range:
        return CategoricalDistribution(numbers)
    ordered = len(numbers) == 2 and numbers[0] < numbers[1]
    require(ordered, f"The range {values!r} of {name} is empty. Write it as low..high.")
    low, high = numbers
    log = low > 0 and high >= 10 * low  # a range over decades is searched by decade
    kind_of_range: Any = IntDistribution if name in WHOLE else FloatDistribution
    distribution: BaseDistribution = kind_of_range(low, high, log=log)
    return distribution


@dataclass(frozen=True)
class Found:
    """Each trial's `settings`, its `scores` by epoch and its `state`, and the best settings."""

    trials: list[dict[str, Any]]
    best: dict[str, Any]


def search(
    fit: Fit,
    space: Space,
    trials: int,
    seed: int = 0,
    journal: Path | None = None,
    before_trial: Callable[[], None] | None = None,
) -> Found:
    """Call `fit` with random settings. It reports a validation score after each epoch.

    Once three trials have finished, one that falls below their median is stopped. A trial that
    diverges has failed, and the search goes on. With a `journal` file, it continues where it was.
    """
    require(isinstance(trials, int) and trials > 0, f"trials cannot be {trials!r}.")
    with _study(journal, space) as study:
        while len(ended := study.get_trials(states=tuple(STATES))) < trials:
            if before_trial:
                before_trial()
            # A seed for each trial, so that a search that is interrupted draws the same ones.
            study.sampler = optuna.samplers.RandomSampler((seed * 1009 + len(ended)) % 2**32)
            _try(fit, study, study.ask(space))
        finished = any(trial.state == TrialState.COMPLETE for trial in ended)
        if not finished:
            raise DivergedError("Every trial diverged. Lower the rates in the search space.")
        notes = [
            {
                "settings": trial.params,
                "scores": [round(score, 5) for score in trial.intermediate_values.values()],
                "state": STATES[trial.state],
            }
            for trial in ended
        ]
        return Found(notes, study.best_params)


def _try(fit: Fit, study: optuna.Study, trial: optuna.Trial) -> None:
    scores: list[float] = []

    def report(score: float) -> None:
        trial.report(score, len(scores))
        scores.append(score)
        if trial.should_prune():
            raise optuna.TrialPruned

    try:
        fit(trial.params, report)
        require(bool(scores), "fit must call its second argument with each epoch's score.")
        study.tell(trial, max(scores))
    except optuna.TrialPruned:
        study.tell(trial, state=TrialState.PRUNED)
    except DivergedError:
        study.tell(trial, state=TrialState.FAIL)


@contextmanager
def _study(journal: Path | None, space: Space) -> Iterator[optuna.Study]:
    verbosity, storage = optuna.logging.get_verbosity(), None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        if journal:
            with explain_write_errors(journal):
                journal.parent.mkdir(parents=True, exist_ok=True)
                # The default lock is a symbolic link, which Windows lets few users make.
                lock = JournalFileOpenLock(str(journal))
                storage = JournalStorage(JournalFileBackend(str(journal), lock))
        study = optuna.create_study(
            study_name="search",
            storage=storage,
            load_if_exists=True,
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=3),
        )
        same = all(t.distributions == space for t in study.get_trials(states=tuple(STATES)))
        require(same, f"{journal} holds a search of another space. Name another file.")
        yield study
    finally:
        optuna.logging.set_verbosity(verbosity)
