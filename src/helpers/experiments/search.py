"""Random search with early termination, on Optuna, over a space that a CSV file describes."""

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

from helpers.data.own.lines import encoding_of, lines_of
from helpers.errors import DataError, DivergedError, SettingError, require, require_known
from helpers.files import explain_write_errors

REPORT_SPACE = Path(__file__).parent / "report_space.csv"  # Bai, Kim and Turk, section 5.4
# name: the lowest and the highest value that it can take
WHOLE = {"batch_size": (1, math.inf), "epochs": (1, math.inf), "ascent_steps": (0, math.inf)}
AMOUNTS = ("rate", "weight_decay", "epsilon", "eta", "smoothness_weight", "teacher_weight")
REAL: dict[str, tuple[float, float]] = dict.fromkeys(AMOUNTS, (0, math.inf))
REAL |= {"momentum": (0, 1), "warmup": (0, 1), "head_dropout": (0, 0.99)}
REAL["sigma"] = (1e-30, math.inf)  # above 0
SEPARATORS = re.compile(r'[\s,;"]+')  # no name or value holds one, so any CSV dialect will do
# As in `rate;0,001`, where it would pass for the two choices 0 and 1.
DECIMAL_COMMA = re.compile(r'[;\t"][\d ]*?(\d+,\d+)(?!\d*\.\d)')
STATES = {TrialState.COMPLETE: "finished", TrialState.PRUNED: "stopped", TrialState.FAIL: "failed"}

Space = dict[str, BaseDistribution]
Fit = Callable[[dict[str, Any], Callable[[float], None]], Any]  # (settings, where to report scores)


def read_space(path: str | Path) -> Space:
    """Rows of `name,values`. The values are choices, as in `0.9 0.95`, or a range, `1e-5..1e-3`."""
    try:
        encoding, _ = encoding_of(Path(path), None)
        lines = list(lines_of(Path(path), encoding))
    except OSError as error:
        raise SettingError(f"Cannot read the search space {path}: {error.strerror}.") from error
    except DataError as error:
        raise SettingError(f"Cannot read the search space {path}. Save it as UTF-8 CSV.") from error
    space: Space = {}
    for number, line in lines:
        name, _, values = SEPARATORS.sub(" ", line).strip().lower().partition(" ")
        if name in ("", "name"):
            continue
        try:
            require_known("setting", name, WHOLE | REAL)
            require(name not in space, f"{name} is given twice.")
            if name in REAL and (found := DECIMAL_COMMA.search(line)):
                raise SettingError(
                    f"Write {found[1]} with a decimal point or, if it is two choices, with a space."
                )
            space[name] = _distribution(name, values)
        except SettingError as error:
            raise SettingError(f"{path}, line {number}: {error}") from None
    require(bool(space), f"{path} names no setting. Write rows such as: rate,1e-5..1e-3")
    return space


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
    if name in WHOLE:
        return IntDistribution(int(low), int(high), log=log)
    return FloatDistribution(low, high, log=log)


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
