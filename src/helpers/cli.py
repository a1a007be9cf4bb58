"""The `fewlabels` command. Results go to standard output, and progress to standard error.

Each command imports what it needs, so that `--help` and a mistyped name answer at once.
"""

import io
import json
import math
import os
import sys
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, astuple
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from helpers import practice
from helpers.errors import FewLabelsError, FewLabelsWarning, ResourceError, require
from helpers.experiments.plans import PLANS, get_plan, plans_and_tiers
from helpers.experiments.record import Record
from helpers.experiments.tiers import TIERS
from helpers.files import user_path
from helpers.practice.candidates import BUDGET_MINUTES, DEFAULT_MODEL, all_candidates
from helpers.practice.outputs import (
    printable,
    require_free,
    require_room,
    write_csv,
    write_csv_file,
)
from helpers.progress import duration
from helpers.text_table import text_table

app = typer.Typer(
    help="Run the experiments of the book Few Labels, or try its methods on your own data.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# Typer does not export the base of its usage errors, and where that lives depends on its version.
UsageError: Any = typer.BadParameter.__base__


DataFile = Annotated[Path, typer.Argument(help="CSV, TSV, text, JSON, xlsx, Parquet or fastText.")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN",
        help="The text's column, by name or number. Join several as title+body. Twice for pairs.",
    ),
]
LabelColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The labels' column.")]
SheetName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or number.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1251.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is already there.")]


def _report(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def _printing() -> Iterator[None]:
    """Standard output may be a full disk, or a pipe that nobody reads any more."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again
        if not isinstance(error, BrokenPipeError):
            raise ResourceError(f"Cannot write the output: {error.strerror}.") from error


def _print(result: object = "") -> None:
    with _printing():
        print(printable(str(result)))


@app.command()
def status(as_json: AsJson = False) -> None:
    """Count what is recorded of each plan, and estimate the time that the rest needs here."""
    from helpers.experiments.status import status as plan_status

    entries = [plan_status(plan, tier, Record()) for plan, tier in plans_and_tiers()]
    if as_json:
        _print(json.dumps([asdict(entry) for entry in entries], indent=2))
        return
    header = ["plan", "tier", "done", "missing", "stale", "waiting", "time left here"]
    rows = [(*astuple(entry)[:-1], duration(entry.estimated_seconds)) for entry in entries]
    _print(text_table(header, rows))


@app.command()
def run(
    plans: Annotated[list[str], typer.Argument(help=f"Any of: {', '.join(PLANS)}.")],
    tier: Annotated[str, typer.Option(help=f"One of: {', '.join(TIERS)}.")] = "small",
    budget: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="Save and stop after this long.")
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(metavar="[ADDRESS]", help="Spread the runs over Ray: here, or on a cluster."),
    ] = None,
    cores: Annotated[
        int | None, typer.Option(metavar="N", help="With --ray: cores for each run. By default, 1.")
    ] = None,
) -> None:
    """Run what is missing or stale. An interrupted run continues where it stopped."""
    require(budget is None or budget >= 0, f"--budget is in minutes, and cannot be {budget}.")
    runs = dict.fromkeys(run for plan in plans for run in get_plan(plan).runs(tier))
    for plan in plans:
        tiers = [its_tier for _, its_tier in plans_and_tiers([plan])]
        require(tier in tiers, f"{plan} has no tier {tier}. Use --tier {' or '.join(tiers)}.")
    require(cores is None or ray is not None, "--cores needs --ray. Otherwise set OMP_NUM_THREADS.")
    record = Record()
    minutes = math.inf if budget is None else budget
    if ray is None:
        from helpers.experiments.runner import run_missing

        finished = run_missing(runs, record, budget_minutes=minutes, report=_report)
    else:
        from helpers.experiments.cluster import run_on_ray

        cores = 1 if cores is None else cores
        finished = run_on_ray(
            runs, record, address=ray, cores=cores, budget_minutes=minutes, report=_report
        )
    left = len(record.lacking(runs))
    _print(f"{finished} finished now, {left} left, of {len(runs)} runs. Yours are in {record.own}")
    if waiting := {run for plan in plans for run in get_plan(plan).waiting(tier)}:
        _print(f"{len(waiting)} more wait for a choice: run the plan sweeps, then `make record`.")


@app.command()
def results(
    plan: Annotated[str | None, typer.Argument(help="One plan; by default, all.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every score as CSV.")] = False,
) -> None:
    """Show the tables: the shipped results together with your own."""
    from helpers.experiments.tables import Table, all_scores

    plans = list(PLANS) if plan is None else [plan]
    if as_csv:
        _print(all_scores(plans, Record()).to_csv(index=False, lineterminator="\n").rstrip("\n"))
        return
    for name, tier in plans_and_tiers(plans):
        table, planned = Table.of(name, tier, Record()), len(get_plan(name).runs(tier))
        _print(f"{name}, tier {tier} ({TIERS[tier]}): {len(table.results)} of {planned} runs")
        if any(result.run.model for result in table.results):
            _print(table.as_text())
        _print()


@app.command()
def claims(as_json: AsJson = False) -> None:
    """Judge every claim of the two works, from the theory code and the record with your results."""
    from helpers.experiments.claims import scoreboard, tables_of

    lines = [judgement.summary() for judgement in scoreboard(tables_of(Record())).values()]
    if as_json:
        _print(json.dumps(lines, indent=2))
        return
    for line in lines:
        _print("{verdict:<10} {id} ({source}; chapter {chapter}): {statement}".format(**line))
        notes = [f"Published: {line['published']}.", line["evidence"]]
        for note in notes + [f"Departure: {text}" for text in line["departures"]]:
            _print(textwrap.fill(note, 100, initial_indent=" " * 11, subsequent_indent=" " * 13))
        _print()


@app.command()
def inspect(
    file: DataFile,
    text: TextColumns = None,
    label: LabelColumn = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Show how a file of labelled text is read."""
    data = practice.inspect(file, text=text, label=label, sheet=sheet, encoding=encoding)
    _print(json.dumps(data.summary(), indent=2) if as_json else data)


@app.command()
def compare(
    file: DataFile,
    text: TextColumns = None,
    label: LabelColumn = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="M", help=f"Try only this, or these. Any of: {', '.join(all_candidates())}."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="M", help="The encoder: a name or a folder.")
    ] = DEFAULT_MODEL,
    metric: Annotated[
        str | None,
        typer.Option(metavar="M", help="accuracy or macro-f1. By default, as the classes need."),
    ] = None,
    budget: Annotated[
        float, typer.Option(metavar="MINUTES", help="A later call carries on from where it ends.")
    ] = BUDGET_MINUTES,
    unlabelled: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More text, for self-guidance.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Refit the recommended method, or the one named, and save it."
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write the HTML report.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find out which method suits a file of labelled text."""
    save, report = save and user_path(save), report and user_path(report)
    inputs = [user_path(path) for path in (file, unlabelled, model) if path]
    require_room(save, report, force, inputs)
    found = practice.compare(
        file,
        text=text,
        label=label,
        sheet=sheet,
        encoding=encoding,
        methods=method,
        model=model,
        metric=metric,
        budget=budget,
        unlabelled=unlabelled,
        report=_report,
    )
    # Three things are written, and the failure of one must not cost the other two.
    page, failures = None, list[str]()
    with _noting_failure(failures):
        page = str(found.write_report(report, force))
    with _noting_failure(failures):
        _print(json.dumps(found.summary() | {"report": page}, indent=2) if as_json else found)
    if page:
        _report(f"The report is in {page}")
    if save:
        rows = len(found.data.examples)
        _report(f"Refitting {found.method_to_save} on all {rows:,} rows, to save it in {save}")
        with _noting_failure(failures):
            found.save(save, force=force)
    if failures:
        raise FewLabelsError(" ".join(failures))


@contextmanager
def _noting_failure(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except FewLabelsError as error:
        failures.append(str(error))


@app.command()
def predict(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A model that compare saved.")],
    file: DataFile,
    text: TextColumns = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, marked as UTF-8.")
    ] = None,
    force: Force = False,
) -> None:
    """Label each row of a file, as CSV with the probability of each class."""
    if output := output and user_path(output):
        require_free(output, force, inputs=[user_path(file)])
    rows = practice.load(folder).stream(file, text, sheet=sheet, encoding=encoding, report=_report)
    if output:
        write_csv_file(rows, output)
    else:
        with _printing():
            write_csv(rows, sys.stdout)


def _with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value is optional, so a bare --ray is given its default here."""

    def bare(word: str, following: str) -> bool:
        return word == "--ray" and (following.startswith("-") or following in PLANS)

    pairs = pairwise([*arguments, "--"])
    return ["--ray=local" if bare(word, following) else word for word, following in pairs]


def main() -> None:
    """A failure that the user can mend gets one line and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a user's text, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = _with_ray_address(sys.argv[1:]) or ["--help"]
    try:
        with warnings.catch_warnings():
            if not sys.warnoptions:  # a library's warnings are for us, who can ask with -W
                warnings.simplefilter("ignore")
            warnings.simplefilter("always", FewLabelsWarning)
            warnings.showwarning = lambda message, *_, **__: _report(f"Warning: {message}")
            sys.exit(app(args=arguments, standalone_mode=False) or 0)
    except MemoryError:
        _report("fewlabels: Out of memory. Close other programs, or use a sample of the rows.")
    except FewLabelsError as error:
        _report(f"fewlabels: {error}")
    except UsageError as error:
        _report(f"fewlabels: {error.format_message().rstrip('.')}. See fewlabels --help.")
    sys.exit(2)


if __name__ == "__main__":
    main()
