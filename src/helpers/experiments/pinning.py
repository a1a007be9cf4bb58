"""Read each sweep's choice from the record, and pin it in `chosen.json`."""

import json
from pathlib import Path
from statistics import fmean

from helpers.experiments.choices import CHOSEN, CHOSEN_FILE, Settings
from helpers.experiments.record import Record
from helpers.experiments.statistics import score
from helpers.experiments.sweeps import Sweep, all_sweeps
from helpers.files import write_atomically


def choice_of(sweep: Sweep, record: Record) -> Settings | None:
    """The best mean validation score and, of equals, the lowest loss. None until all is run.

    Loss alone would favour runs too timid to grow confident, since long training inflates it.
    """
    merits = []
    for candidate in sweep.candidates:
        runs = sweep.runs_of(candidate)
        results = record.results(runs, or_stale=True)
        if len(results) < len(runs):
            return None
        outcomes = [result.outcomes["validation"] for result in results]
        scores = [score(o, "pearson" if o.scored else "accuracy") for o in outcomes]
        merits.append((round(fmean(scores), 9), -fmean(o.loss for o in outcomes)))
    return sweep.candidates[merits.index(max(merits))]


def choices_in(record: Record) -> dict[str, Settings]:
    """The choice of each sweep that the record has whole."""
    return {sweep.name: choice for sweep in all_sweeps() if (choice := choice_of(sweep, record))}


def pin_choices(record: Record, path: Path = CHOSEN_FILE) -> dict[str, Settings]:
    """Let the plans take up what the record has decided. Returns the choices that are new."""
    new = {name: found for name, found in choices_in(record).items() if CHOSEN.get(name) != found}
    CHOSEN.update(new)
    with write_atomically(path) as file:
        file.write(f"{json.dumps(CHOSEN, indent=2, sort_keys=True)}\n".encode())
    return new
