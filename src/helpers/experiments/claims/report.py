"""The claims of Bai, Kim and Turk."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from helpers.experiments.claims.rules import (
    ABOVE,
    BELOW,
    LEVEL,
    Cells,
    Claim,
    Departure,
    Evidence,
    Tables,
    exactly,
    rerun,
    untested,
)
from helpers.experiments.published import REPORT_TASKS
from helpers.experiments.report import REDUCED_SIZES, TASK_LABELS, TASK_SIZES
from helpers.experiments.result import Result
from helpers.experiments.statistics import estimate, estimate_mean
from helpers.experiments.tables import Table

TASKS = list(TASK_SIZES)
BRIEF = Departure("Far fewer steps than the report takes, and only a part of Quora.")
INPUTS = Departure("We measure steepness in the input. The report speaks of the loss surface.")
OUR_SMART = Departure("A radius chosen on validation, and weights of 1, which the report omits.")
BASELINE, FINAL = (np.array(list(row.values())) for row in REPORT_TASKS.values())


def overall(table: Table, method: str, minus: str | None = None, variant: str = "") -> Cells:
    """On the headline runs: all labels with BERT-base, and the most that the small encoder has."""
    whole = [r for r in table.results if r.run.train_size >= TASK_LABELS]
    sides = ({"method": name, "variant": variant} for name in (method, minus) if name)
    return {"": Table(whole, table.metrics).mean(TASKS, *sides)}


def smarts_overall_lead(table: Table) -> Cells:
    """Where SMART's run is cut short, it is set against a plain run of the same length."""
    variant = "short" if table.select("smart", variant="short") else ""
    return overall(table, "smart", "finetune", variant)


def smarts_lead(table: Table) -> Cells:
    dataset = "mrpc" if table.select("smart", dataset="mrpc") else "sst5"
    return {f"on {dataset}": table.gain("smart", "finetune", dataset=dataset)}


def self_guided_start(*sizes: int) -> Callable[[Table], Cells]:
    """Its gain in the overall score, at each number of labels."""

    def gain(table: Table, size: int) -> Cells:
        usual = {"method": "finetune", "train_size": size, "seed": 0}
        return {f"at {size}": table.mean(TASKS, usual | {"variant": "self-guided"}, usual)}

    return lambda table: {name: e for size in sizes for name, e in gain(table, size).items()}


def log_ratio(figure: Callable[[Result], float]) -> Callable[[Table], Cells]:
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
        f"Of its gains by task and on average, in points or per cent, the nearest is {nearest:.1f}."
    )
    return exactly(abs(nearest - 10.4) < 0.15, text)


def sts_rises(_: Tables) -> Evidence:
    rise = FINAL[2] / BASELINE[2] - 1
    return exactly(round(100 * rise) == 393, f"From its own two scores, {rise:.0%}.")


def product_is_a_bound(_: Tables) -> Evidence:
    weights = np.full(12, 0.1)
    stretch, bound = np.prod(1 + weights), np.prod(weights)
    text = f"Twelve blocks x + 0.1x stretch by {stretch:.2f}, and their product is {bound:.0e}."
    return exactly(bool(stretch <= bound), text)


CLAIMS = [
    Claim(
        "R-scores",
        "Report, results",
        15,
        "One BERT can reach 60 overall on the three tasks.",
        "60.0",
        rerun(
            "multitask",
            "Plain fine-tuning's overall score",
            lambda t: overall(t, "finetune"),
            (FINAL.mean() / 100, math.inf),
        ),
        (BRIEF,),
    ),
    Claim(
        "R-10.4",
        "Report, abstract",
        15,
        "The final model gains 10.4% in accuracy.",
        "10.4%",
        gain_is_10_4,
    ),
    Claim(
        "R-393",
        "Report, results",
        15,
        "Its correlation on STS-B rises by 393%.",
        "0.127 to 0.626",
        sts_rises,
    ),
    Claim(
        "R-smart-a",
        "Report, results",
        15,
        "SMART raises the overall score.",
        "38.8 to 60.0, with other changes",
        rerun("multitask", "Its lead over plain fine-tuning", smarts_overall_lead),
        (BRIEF, OUR_SMART),
    ),
    Claim(
        "R-smart-b",
        "Report, analysis",
        14,
        "SMART makes the network smoother.",
        "Inferred from Equation 2",
        rerun(
            "smart",
            "100 ln(its steepness / plain fine-tuning's)",
            log_ratio(lambda r: r.details["gradient_norm"][-1]),
            BELOW,
        ),
        (OUR_SMART, INPUTS),
    ),
    Claim(
        "R-smart-c",
        "Report, analysis",
        14,
        "A smoother network is more accurate.",
        "An explanation",
        rerun("smart", "SMART's lead on one task", smarts_lead, ABOVE),
        (OUR_SMART,),
    ),
    Claim(
        "R-smart-d",
        "Report, results",
        14,
        "SMART slows training.",
        "No figure",
        rerun(
            "smart",
            "100 ln(its processor time / plain fine-tuning's)",
            log_ratio(lambda r: r.cost["cpu_seconds"]),
        ),
        (Departure("Whole runs, with their scoring, on a busy machine.", False),),
    ),
    Claim(
        "R-eq2-a",
        "Report, Equation 2",
        14,
        "The product of spectral norms is a Lipschitz constant.",
        "A definition",
        product_is_a_bound,
    ),
    Claim(
        "R-eq2-b",
        "Report, Figure 2",
        14,
        "Under SMART, that product falls.",
        "By a factor of a billion",
        rerun("smart", "100 ln(at the end / at the start)", spectral_change, BELOW),
        (OUR_SMART, Departure("Two epochs of one task, and matrices only.")),
    ),
    Claim(
        "R-clsg-a",
        "Report, analysis",
        16,
        "Self-guidance learns nothing useful without very large batches.",
        "No figure",
        rerun(
            "self-guided",
            "At batch 16, its lead over the best untuned vectors",
            gain_at_batch_16,
            (-math.inf, LEVEL[1]),
        ),
        (Departure("We judge the vectors on STS-B, as the method's authors do.", False),),
    ),
    Claim(
        "R-clsg-b",
        "Report, results",
        16,
        "A self-guided start does nothing for the three tasks.",
        "No figure",
        rerun("multitask", "Its gain overall", self_guided_start(TASK_LABELS), LEVEL),
        (BRIEF,),
    ),
    Claim(
        "R-clsg-c",
        "Report §5.2",
        16,
        "It should help when labels are few.",
        "A guess",
        rerun("multitask", "Its gain overall", self_guided_start(*REDUCED_SIZES)),
        (BRIEF,),
    ),
    Claim(
        "R-errors",
        "Report, analysis",
        15,
        "Its errors come from word sense, subtext and overfitting.",
        "A few examples",
        untested(
            "We have neither its model nor its errors. Chapter 15 looks for all three in ours."
        ),
    ),
]
