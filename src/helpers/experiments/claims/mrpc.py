"""The thesis's experiment on MRPC."""

import math

from helpers.experiments.claims.cells import IN_PROSE, by_size, growth
from helpers.experiments.claims.reruns import rerun
from helpers.experiments.claims.rules import FULL_LENGTH, LEVEL, Cells, Claim, Departure
from helpers.experiments.plans import MRPC_SIZES, SCRATCH_METHODS
from helpers.experiments.statistics import Estimate, estimate
from helpers.experiments.tables import Table

SHORT = Departure(
    "Three epochs, and seven at 200 labels, where the thesis tunes their number.",
    absent_in=FULL_LENGTH,
)
LEAD = "Fine-tuning's lead, on only those seeds that both methods have"


def over_constant(table: Table, method: str, size: int, metric: str = "accuracy") -> Estimate:
    ours, constant = (table.outcomes(m, train_size=size) for m in (method, "constant"))
    return estimate(ours, constant, metric)


def f1_over_constant(table: Table) -> Cells:
    return {"": over_constant(table, "finetune", 200, "f1")}


def frozen_over_constant(table: Table) -> Cells:
    return {f"at {n} labels": over_constant(table, "frozen", n) for n in MRPC_SIZES[:2]}


def growth_of_each(table: Table) -> Cells:
    methods = ("finetune", *SCRATCH_METHODS)
    return {f"for {IN_PROSE[m]}": growth(table, m, 200, 3668) for m in methods}


CLAIMS = [
    Claim("2.3a", "Thesis, Table 2.3", chapter=9, section="MRPC with larger encoders",
          statement="With all the labels, pre-training beats training from scratch, "
                    "penalised or not.",
          published="80.3 against 66.3 to 68.9",
          test=rerun("mrpc", LEAD, by_size([3668], "finetune", *SCRATCH_METHODS)),
          departures=(SHORT,)),
    Claim("2.3b", "Thesis, Table 2.3", chapter=9, section="MRPC with larger encoders",
          statement="With very few labels, pre-training beats training from scratch, penalised or "
                    "not.",
          published="68.1 against 54.7 to 65.3, at 200 labels",
          test=rerun("mrpc", LEAD, by_size(MRPC_SIZES[:2], "finetune", *SCRATCH_METHODS)),
          departures=(SHORT,)),
    Claim("2.3c", "Thesis §2.4.2", chapter=9, section="MRPC with larger encoders",
          statement="Fine-tuning and all three kinds of training from scratch improve with more "
                    "labels.",
          published="All four rows end higher than they begin",
          test=rerun("mrpc", "The gain from 200 labels to 3,668", growth_of_each),
          departures=(SHORT,)),
    Claim("2.3d", "Thesis §2.4.2", chapter=9, section="MRPC with larger encoders",
          statement="200 labels are enough for an F1 well above a constant answer's.",
          published="80.6, where a constant answer has 79.9",
          test=rerun("mrpc", "F1 beyond the constant answer's", f1_over_constant,
                     (LEVEL[1], math.inf)),
          departures=(SHORT,)),
    Claim("2.3e", "Thesis §2.4.2", chapter=9, section="MRPC with larger encoders",
          statement="With few labels, a head on frozen BERT learns nothing.",
          published="No figure",
          test=rerun("mrpc", "The head's lead over a constant answer",
                     frozen_over_constant, LEVEL),
          departures=(Departure("A logistic regression on the mean of the tokens, "
                                "fitted to convergence."),)),
]  # fmt: skip
