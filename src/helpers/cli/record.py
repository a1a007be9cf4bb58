"""The commands that fill and read the book's record."""

import json
import math
import textwrap
from dataclasses import asdict, astuple
from typing import Annotated

import typer

from helpers.cli.options import AsJson
from helpers.cli.output import emit, tell
from helpers.errors import require
from helpers.experiments.plans import PLANS, get_plan, planned_runs, plans_and_tiers
from helpers.experiments.record import Record
from helpers.experiments.tiers import TIERS
from helpers.progress import duration
from helpers.text_table import text_table


def status(as_json: AsJson = False) -> None:
    """Count what is recorded of each plan, and estimate the time that the rest needs here."""
    from helpers.experiments.status import status as plan_status

    entries = [plan_status(plan, tier, Record()) for plan, tier in plans_and_tiers()]
    if as_json:
        emit(json.dumps([asdict(entry) for entry in entries], indent=2))
        return
    header = ["plan", "tier", "done", "missing", "stale", "waiting", "time left here"]
    rows = [(*astuple(entry)[:-1], duration(entry.estimated_seconds)) for entry in entries]
    emit(text_table(header, rows))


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

        finished = run_missing(runs, record, budget_minutes=minutes, report=tell)
    else:
        from helpers.experiments.cluster import run_on_ray

        cores = 1 if cores is None else cores
        finished = run_on_ray(
            runs, record, address=ray, cores=cores, budget_minutes=minutes, report=tell
        )
    left = len(record.lacking(runs))
    emit(f"{finished} finished now, {left} left, of {len(runs)} runs. Yours are in {record.own}")
    if waiting := {run for plan in plans for run in get_plan(plan).waiting(tier)}:
        emit(f"{len(waiting)} more wait for a choice: run the plan sweeps, then `make record`.")


def results(
    plan: Annotated[
        str | None, typer.Argument(help="One plan, or superseded; by default, all.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every score as CSV.")] = False,
) -> None:
    """Show the tables: the shipped results together with your own."""
    from helpers.experiments.tables import SUPERSEDED, Table, all_scores

    plans = [*PLANS, SUPERSEDED] if plan is None else [plan]
    if as_csv:
        emit(all_scores(plans, Record()).to_csv(index=False, lineterminator="\n").rstrip("\n"))
        return
    for name, tier in plans_and_tiers(name for name in plans if name != SUPERSEDED):
        table, planned = Table.of(name, tier, Record()), len(get_plan(name).runs(tier))
        emit(f"{name}, tier {tier} ({TIERS[tier]}): {len(table.results)} of {planned} runs")
        if any(result.run.model for result in table.results):
            emit(table.as_text())
        emit()
    if count := len(Record().superseded(planned_runs())):
        emit(f"{SUPERSEDED}: {count} of your results, whose runs no plan asks for any more")
        if SUPERSEDED in plans:  # their settings may differ, so no two are averaged
            scores = all_scores([SUPERSEDED], Record()).drop(columns=["plan", "tier"])
            scores["value"] = (100 * scores["value"]).map("{:.1f}".format)
            emit(text_table(list(scores.columns), scores.to_numpy().tolist()))
        else:
            emit(f"To see them: fewlabels results {SUPERSEDED}")
    elif plan == SUPERSEDED:
        emit("None of your results is superseded.")


def claims(as_json: AsJson = False) -> None:
    """Judge every claim of the two works, from the theory code and the record with your results."""
    from helpers.experiments.claims import scoreboard, tables_of

    judgements = scoreboard(tables_of(Record())).values()
    lines = [judgement.summary() for judgement in judgements]
    if as_json:
        emit(json.dumps(lines, indent=2))
        return
    for judgement, line in zip(judgements, lines, strict=True):
        title = "{id} ({source}; chapter {chapter}): {statement}".format(**line)
        emit(f"{judgement.wording:<10} {title}")
        notes = [f"Published: {line['published']}.", line["evidence"]]
        for note in notes + [f"Departure: {text}" for text in line["departures"]]:
            emit(textwrap.fill(note, 100, initial_indent=" " * 11, subsequent_indent=" " * 13))
        emit()
