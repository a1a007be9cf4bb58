"""The claims of Bai, Kim and Turk."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from helpers.errors import require_recorded
from helpers.experiments.claims.cells import IN_PROSE
from helpers.experiments.claims.reruns import rerun
from helpers.experiments.claims.rules import (
    BELOW,
    FULL_LENGTH,
    LEVEL,
    Cells,
    Claim,
    Departure,
    Evidence,
    Reading,
    Tables,
    as_ratio,
    as_score,
    calculated,
    untested,
)
from helpers.experiments.cs224n import REDUCED_SIZES, TASK_LABELS, TASK_SIZES
from helpers.experiments.published import REPORT_TASKS
from helpers.experiments.result import Result
from helpers.experiments.statistics import Estimate, estimate, estimate_mean
from helpers.experiments.tables import Table

TASKS = list(TASK_SIZES)
BRIEF = Departure("Far fewer steps than the report takes.", absent_in=FULL_LENGTH)
QUORA = Departure("Only a part of the report's Quora pairs.")
# MiniLM was tuned on Quora's pairs, so on the three tasks it is the last resort.
on_three_tasks = partial(rerun, "multitask", tiers=("paper", "base", "tiny", "small"))
INPUTS = Departure("We measure the input-gradient norm. The report speaks of the loss surface.")
OUR_SMART = Departure("A radius chosen on validation, and weights of 1, which the report omits.")
BASELINE, FINAL = (np.array(list(row.values())) for row in REPORT_TASKS.values())


def with_most_labels(table: Table) -> Table:
    """The headline runs: those on all labels or, with MiniLM, on the most that it has."""
    return table.only(lambda run: run.train_size >= TASK_LABELS)


def overall(table: Table, method: str, minus: str | None = None, variant: str = "") -> Cells:
    rival = {"method": minus, "variant": variant} if minus else None
    return {"": with_most_labels(table).mean(TASKS, {"method": method, "variant": variant}, rival)}


def smarts_overall_lead(table: Table) -> Cells:
    """Where SMART's run is cut short, it is set against a plain run of the same length."""
    variant = "short" if table.select("smart", variant="short") else ""
    return overall(table, "smart", "finetune", variant)


def smarts_lead(table: Table) -> Cells:
    """On each task and number of labels. A variant, such as wrong labels, is not the claim's."""
    cells = sorted({(r.run.dataset, r.run.train_size) for r in table.select("smart")})
    require_recorded(bool(cells), {"method": "smart"})
    return {
        f"on {IN_PROSE[dataset]} with {size:,} labels": table.gain(
            "smart", "finetune", dataset=dataset, train_size=size
        )
        for dataset, size in cells
    }


def self_guided_start(table: Table, **where: object) -> Estimate:
    """Its gain in the overall score, on the seeds that have such a start."""
    started = table.select("finetune", variant="self-guided", **where)
    seeds = {result.run.seed for result in started}
    paired = table.only(lambda run: run.seed in seeds)
    usual = {"method": "finetune", **where}
    return paired.mean(TASKS, usual | {"variant": "self-guided"}, usual)


def start_with_most_labels(table: Table) -> Cells:
    return {"": self_guided_start(with_most_labels(table))}


def start_with_few_labels(table: Table) -> Cells:
    return {f"at {n} labels a task": self_guided_start(table, train_size=n) for n in REDUCED_SIZES}


def log_ratio(figure: Callable[[Result], float]) -> Reading:
    """ln(SMART's figure / plain fine-tuning's), over the seeds that both have on SST-5."""

    def cells(table: Table) -> Cells:
        pairs = product(*(table.select(m, dataset="sst5") for m in ("smart", "finetune")))
        logs = [math.log(figure(a) / figure(b)) for a, b in pairs if a.run.seed == b.run.seed]
        return {"": estimate_mean(logs)}

    return cells


def spectral_change(table: Table) -> Cells:
    curves = [r.details["log_spectral_product"] for r in table.select("smart", dataset="sst5")]
    return {"": estimate_mean([math.log(10) * (curve[-1] - curve[0]) for curve in curves])}


def gain_at_batch_16(table: Table) -> Cells:
    tuned, best = table.outcomes("sg-opt"), table.outcomes("untuned", variant="max, layer 2")
    return {"": estimate(tuned, best, "spearman")}


def gain_is_10_4(_: Tables) -> Evidence:
    before, after = (np.append(row, [row[:2].mean(), row.mean()]) for row in (BASELINE, FINAL))
    gains = np.append(after - before, 100 * (after / before - 1))
    nearest = gains[np.abs(gains - 10.4).argmin()]
    text = (
        "We computed the gains from the report's scores, by task and on average, in points and in "
        f"per cent. The nearest is {nearest:.1f}."
    )
    return calculated(abs(nearest - 10.4) < 0.15, text)


def sts_rises(_: Tables) -> Evidence:
    rise = FINAL[2] / BASELINE[2] - 1
    return calculated(round(100 * rise) == 393, f"The report's two scores give {rise:.0%}.")


def product_is_a_bound(_: Tables) -> Evidence:
    weights = np.full(12, 0.1)
    stretch, bound = np.prod(1 + weights), np.prod(weights)
    text = (
        f"Twelve blocks x + 0.1x stretch their input {stretch:.2f} times, but the product of "
        f"their norms is {bound:.0e}."
    )
    return calculated(bool(stretch <= bound), text)


CLAIMS = [
    Claim("R-scores", "Report, results", chapter=15, section="What matters most?",
          statement="One BERT can reach 60 overall on the three tasks.",
          published="60.0",
          test=on_three_tasks("Plain fine-tuning's overall score", lambda t: overall(t, "finetune"),
                              (FINAL.mean() / 100, math.inf), as_score),
          departures=(BRIEF, QUORA)),
    Claim("R-10.4", "Report, abstract", chapter=15, section="What matters most?",
          statement="The report's final model gains 10.4% in accuracy on its baseline.",
          published="10.4%",
          test=gain_is_10_4),
    Claim("R-393", "Report, results", chapter=15, section="What matters most?",
          statement="The report's correlation on STS-B rises by 393%, from its baseline to its "
                    "final model.",
          published="0.127 to 0.626",
          test=sts_rises),
    Claim("R-smart-a", "Report, results", chapter=15, section="What matters most?",
          statement="SMART raises the overall score.",
          published="38.8 to 60.0, with other changes",
          test=on_three_tasks("SMART's lead over plain fine-tuning", smarts_overall_lead),
          departures=(BRIEF, QUORA, OUR_SMART)),
    Claim("R-smart-b", "Report, analysis", chapter=14, section="What larger encoders say",
          statement="SMART makes the network smoother.",
          published="Inferred from Equation 2",
          test=rerun("smart", "The ratio of SMART's input-gradient norm to plain fine-tuning's",
                     log_ratio(lambda r: r.details["gradient_norm"][-1]), BELOW, as_ratio),
          departures=(OUR_SMART, INPUTS)),
    Claim("R-smart-c", "Report, analysis", chapter=14, section="What larger encoders say",
          statement="A smoother network is more accurate.",
          published="An explanation",
          test=rerun("smart robustness", "SMART's lead on one task", smarts_lead),
          departures=(OUR_SMART,)),
    Claim("R-smart-d", "Report, results", chapter=14, section="What larger encoders say",
          statement="SMART slows training.",
          published="No figure",
          test=rerun("smart", "The ratio of SMART's processor time to plain fine-tuning's",
                     log_ratio(lambda r: r.cost["cpu_seconds"]), write=as_ratio),
          departures=(Departure("Whole runs, with their scoring, on a busy machine.",
                                could_explain=False),)),
    Claim("R-eq2-a", "Report, Equation 2", chapter=14, section="How not to measure smoothness",
          statement="The product of spectral norms is a Lipschitz constant.",
          published="A definition",
          test=product_is_a_bound),
    Claim("R-eq2-b", "Report, Figure 2", chapter=14, section="What larger encoders say",
          statement="Under SMART, the product of spectral norms falls.",
          published="By a factor of a billion",
          test=rerun("smart", "The ratio of the product's last value to its first",
                     spectral_change, BELOW, as_ratio),
          departures=(OUR_SMART, Departure("Two epochs of one task, and matrices only."))),
    Claim("R-clsg-a", "Report, analysis", chapter=16,
          section="Batch size, and a start for other tasks",
          statement="Self-guidance learns nothing useful without very large batches.",
          published="No figure",
          test=rerun("self-guided", "Its lead over the best untuned vectors, with batches of 16",
                     gain_at_batch_16, (-math.inf, LEVEL[1])),
          departures=(Departure("We judge the vectors on STS-B, as the method's authors do.",
                                could_explain=False),)),
    Claim("R-clsg-b", "Report, results", chapter=16,
          section="Batch size, and a start for other tasks",
          statement="A self-guided start does nothing for the three tasks.",
          published="No figure",
          test=on_three_tasks("Its gain in the overall score", start_with_most_labels, LEVEL),
          departures=(BRIEF, QUORA)),
    Claim("R-clsg-c", "Report §5.2", chapter=16,
          section="Batch size, and a start for other tasks",
          statement="A self-guided start should help when labels are few.",
          published="A guess",
          test=on_three_tasks("Its gain in the overall score", start_with_few_labels),
          departures=(BRIEF, QUORA)),
    Claim("R-errors", "Report, analysis", chapter=15, section="Read the mistakes",
          statement="The model's errors come from word sense, from small changes to a question, "
                    "and from overfitting.",
          published="A few examples. The report calls the second kind “subtext”",
          test=untested("We have neither the report's model nor its errors. Chapter 15 looks for "
                        "all three kinds in our own models.")),
]  # fmt: skip
