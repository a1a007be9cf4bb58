"""The `fewlabels` command. Results go to standard output, and progress to standard error.

Each command imports what it needs, so that `--help` and a mistyped name answer at once.
"""

import io
import json
import math
import sys
import textwrap
from dataclasses import asdict
from itertools import pairwise, product
from pathlib import Path
from typing import Annotated, Any

import typer

from helpers.errors import FewLabelsError, require
from helpers.experiments.plans import PLANS, get_plan
from helpers.experiments.record import Record
from helpers.experiments.tiers import TIERS
from helpers.practice.names import BUDGET_MINUTES, CANDIDATES, DEFAULT_MODEL

app = typer.Typer(
    help="Run the experiments of the book Few Labels, or try its methods on your own data.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# Typer does not export the base of its usage errors, and where that lives depends on its version.
UsageError: Any = typer.BadParameter.__base__


DataFile = Annotated[Path, typer.Argument(help="CSV, TSV, text, JSON Lines or xlsx.")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="The text's column, by name or number. Twice for pairs."),
]
LabelColumn = Annotated[str | None, typer.Option(metavar="COLUMN", help="The labels' column.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is already there.")]


def _report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Count what is recorded of each plan, and estimate the time that the rest needs here."""
    from helpers.experiments.status import status as plan_status
    from helpers.practice.comparison import duration

    entries = [plan_status(plan, tier, Record()) for plan, tier in product(PLANS, TIERS)]
    if as_json:
        print(json.dumps([asdict(entry) for entry in entries], indent=2))
        return
    line = "{:<19}{:<7}{:>5}{:>9}{:>7}{:>16}".format
    print(line("plan", "tier", "done", "missing", "stale", "time left here"))
    for e in entries:
        print(line(e.plan, e.tier, e.done, e.missing, e.stale, duration(e.estimated_seconds)))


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
    require(cores is None or ray is not None, "--cores needs --ray. Otherwise set OMP_NUM_THREADS.")
    record = Record()
    options: dict[str, Any] = {"budget_minutes": math.inf if budget is None else budget}
    if ray is None:
        from helpers.experiments.runner import run_missing

        finished = run_missing(runs, record, report=_report, **options)
    else:
        from helpers.experiments.cluster import run_on_ray

        options |= {"address": ray, "cores": 1 if cores is None else cores}
        finished = run_on_ray(runs, record, report=_report, **options)
    left = len(record.lacking(runs))
    print(f"{finished} finished now, {left} left, of {len(runs)} runs. Yours are in {record.own}")


@app.command()
def results(
    plan: Annotated[str | None, typer.Argument(help="One plan; by default, all.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every score as CSV.")] = False,
) -> None:
    """Show the tables: the shipped results together with your own."""
    from helpers.experiments.tables import Table, all_scores

    plans = list(PLANS) if plan is None else [plan]
    if as_csv:
        print(all_scores(plans, Record()).to_csv(index=False, lineterminator="\n"), end="")
        return
    for name, tier in product(plans, TIERS):
        table, planned = Table.of(name, tier, Record()), len(get_plan(name).runs(tier))
        print(f"{name}, tier {tier} ({TIERS[tier]}): {len(table.results)} of {planned} runs")
        if any(result.run.model for result in table.results):
            print(table.as_text())
        print()


@app.command()
def claims(as_json: AsJson = False) -> None:
    """Judge every claim of the two works, from the theory code and the record with your results."""
    from helpers.experiments.claims import scoreboard, tables_of

    lines = [judgement.summary() for judgement in scoreboard(tables_of(Record())).values()]
    if as_json:
        print(json.dumps(lines, indent=2))
        return
    for line in lines:
        print("{verdict:<10} {id} ({source}; chapter {chapter}): {statement}".format(**line))
        notes = [f"Published: {line['published']}.", line["evidence"]]
        for note in notes + [f"Departure: {text}" for text in line["departures"]]:
            print(textwrap.fill(note, 100, initial_indent=" " * 11, subsequent_indent=" " * 13))
        print()


@app.command()
def inspect(
    file: DataFile, text: TextColumns = None, label: LabelColumn = None, as_json: AsJson = False
) -> None:
    """Show how a file of labelled text is read."""
    from helpers.data.own import read_labelled

    data = read_labelled(file, text=text, label=label)
    print(json.dumps(data.summary(), indent=2) if as_json else data)


@app.command()
def compare(
    file: DataFile,
    text: TextColumns = None,
    label: LabelColumn = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="M", help=f"Try only this, or these. Any of: {', '.join(CANDIDATES)}."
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
    from helpers import practice
    from helpers.practice.outputs import require_room

    require_room(save, report, force, inputs=[file, unlabelled])
    found = practice.compare(
        file,
        text=text,
        label=label,
        methods=method,
        model=model,
        metric=metric,
        budget=budget,
        unlabelled=unlabelled,
        report=_report,
    )
    page = found.write_report(report, force)
    shown = json.dumps(found.summary() | {"report": str(page)}, indent=2) if as_json else found
    print(shown, flush=True)
    _report(f"The report is in {page}")
    if save:
        name = method[0] if method and len(method) == 1 else found.recommended
        _report(f"Refitting {name} on all {len(found.data.examples):,} rows, to save it in {save}")
        found.save(save, name, force)


@app.command()
def predict(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A model that compare saved.")],
    file: DataFile,
    text: TextColumns = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, marked as UTF-8.")
    ] = None,
    force: Force = False,
) -> None:
    """Label each row of a file, as CSV with the probability of each class."""
    from helpers.practice import load
    from helpers.practice.outputs import require_free, write_csv, write_csv_file

    if output:
        require_free(output, force, inputs=[file])
    rows = load(folder).stream(file, text, warn=lambda note: _report(f"Warning: {note}"))
    if output:
        write_csv_file(rows, output, force)
    else:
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
        sys.exit(app(args=arguments, standalone_mode=False) or 0)
    except FewLabelsError as error:
        _report(f"fewlabels: {error}")
    except UsageError as error:
        _report(f"fewlabels: {error.format_message().rstrip('.')}. See fewlabels --help.")
    sys.exit(2)


if __name__ == "__main__":
    main()
