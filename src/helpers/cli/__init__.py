"""The `fewlabels` command. Results go to standard output, and progress to standard error.

Each command imports what it needs, so that `--help` and a mistyped name answer at once.
"""

import io
import os
import sys
import warnings
from itertools import pairwise
from typing import Any

import typer

from helpers.cli import clean, compare, experiment, export, record, saved, suggest
from helpers.cli.output import tell
from helpers.errors import FewLabelsError, FewLabelsWarning
from helpers.experiments.plans import PLANS

app = typer.Typer(
    help="Run the experiments of the book Few Labels, or try its methods on your own data.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command()(experiment.experiment)
app.command()(record.status)
app.command()(record.run)
app.command()(record.results)
app.command()(record.claims)

app.command()(compare.inspect)
app.command()(compare.compare)
app.command()(suggest.suggest)

app.command()(saved.predict)
app.command()(saved.evaluate)
app.command()(export.export)

app.command()(clean.clean)

# Typer does not export the base of its usage errors, and where that lives depends on its version.
UsageError: Any = typer.BadParameter.__base__


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value is optional, so a bare --ray is given its default here."""

    def bare(word: str, following: str) -> bool:
        return word == "--ray" and (following.startswith("-") or following in PLANS)

    pairs = pairwise([*arguments, "--"])
    return ["--ray=local" if bare(word, following) else word for word, following in pairs]


def main() -> None:
    """A failure that the user can mend gets one line and exit status 2."""
    # torch's threads spin while they wait for each other, which is slow beside other programs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's text, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = _with_ray_address(sys.argv[1:]) or ["--help"]
    try:
        with warnings.catch_warnings():
            if not sys.warnoptions:  # a library's warnings are for us, who can ask with -W
                warnings.simplefilter("ignore")
            warnings.simplefilter("always", FewLabelsWarning)
            warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
            sys.exit(app(args=arguments, standalone_mode=False) or 0)
    except MemoryError:
        tell("fewlabels: Out of memory. Close other programs, or use a sample of the rows.")
    except FewLabelsError as error:
        tell(f"fewlabels: {error}")
    except UsageError as error:
        tell(f"fewlabels: {error.format_message().rstrip('.')}. See fewlabels --help.")
    sys.exit(2)
