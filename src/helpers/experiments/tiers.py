"""The three tiers of cost, and what every plan shares.

`small` uses the small encoder. `base` uses BERT-base, with fewer seeds and cells than the
papers. `paper` is each paper's whole protocol, for a reader with a GPU.
"""

from dataclasses import replace

from helpers.experiments.run import Run

TIERS = {"small": "small", "base": "bert-base", "paper": "bert-base"}  # tier: its encoder


def peak_rate(model: str) -> float:
    """The learning rate for fine-tuning. The narrower encoder takes larger steps."""
    return 1e-4 if model == "small" else 5e-5


def short_run_rate(model: str) -> float:
    """The rate for a chapter's live run, which has only a few dozen steps to get anywhere."""
    return 2e-4 if model == "small" else 5e-5


def with_settings(run: Run, **changes: object) -> Run:
    """The same run with some settings changed."""
    return replace(run, settings={**run.settings, **changes})


def variant_of(run: Run, variant: str, **changes: object) -> Run:
    """The same, under a name that keeps it out of a table's headline rows."""
    return replace(with_settings(run, **changes), variant=variant)
