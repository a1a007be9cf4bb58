"""The thesis's experiments with SimpleTran."""

import math
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from helpers.experiments.claims.cells import IN_PROSE, by_set, by_size, growth
from helpers.experiments.claims.reruns import ENCODERS, from_the_record, rerun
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
    calculated,
    untested,
)
from helpers.experiments.published import THESIS_MR_SIZES, THESIS_SMALL_BASELINES, THESIS_SMALL_SETS
from helpers.experiments.simpletran import (
    CNNS,
    MEDIUM_SETS,
    MR_SIZES,
    RESIDUAL_SET,
    RESIDUALS,
    SMALL_SETS,
    SMALLS,
    UNSTANDARDISED,
)
from helpers.experiments.statistics import Estimate, accuracy, average
from helpers.experiments.tables import Table

SHORT = Departure(
    "Three epochs up to 1,000 labels and two beyond, but one for BERT-base on all of MR and SUBJ. "
    "The thesis allows twenty.",
    absent_in=FULL_LENGTH,
)
VECTORS = Departure("BERT's word vectors in the place of GloVe.", absent_in=("paper",))
POOLING = Departure("We average frozen BERT's token vectors. The thesis does not say what it does.")
SHORT_CNN = Departure(
    "Beyond 1,000 labels the CNN trains for 20 epochs at most. The authors' code has 50.",
    absent_in=("paper",),
)
ALL_SETS, SMALL, MEDIUM = SMALL_SETS | MEDIUM_SETS, "simpletran-small", "simpletran-medium"
VARIANTS = "simpletran-variants"  # where tier `base` has its unstandardised merges
RAW_MERGES, RAW_MEDIUM, RAW_SIZES = (f"{plan} {VARIANTS}" for plan in (SMALL, MEDIUM, "mr-sizes"))
CONCAT_FT, CONCAT, CCA, KCCA = "concat-ft/cnn-ns", "concat/cnn-ns", "cca/cnn-ns", "kcca/cnn-ns"
# The CNN alone reads no encoder, so it is judged in the tiers that give it its authors' 50 epochs.
of_the_cnn = partial(rerun, tiers=FULL_LENGTH, network="the CNN")


def printed(dataset: str, row: str, small: str) -> float:
    """A cell of Table 3.2, in per cent. One that it leaves empty can beat no other."""
    return THESIS_SMALL_SETS[dataset][row][SMALLS.index(small)] or 0.0


def less_published(ours: Estimate, per_cent: float) -> Estimate:
    theirs = per_cent / 100
    return replace(ours, value=ours.value - theirs, low=ours.low - theirs, high=ours.high - theirs)


def against_table_3_2(table: Table) -> Cells:
    ours = {name: table.accuracy("cnn-r", dataset=name) for name in SMALL_SETS}
    return {
        f"on {IN_PROSE[name]}": less_published(score, printed(name, "alone", "cnn-r"))
        for name, score in ours.items()
    }


def against_table_3_4(table: Table) -> Cells:
    ours = table.accuracy("cnn-ns", train_size=100)
    return {"": less_published(ours, THESIS_MR_SIZES["cnn-ns"][100])}


def merge_over(merge: str, rival: str) -> Reading:
    """On each small set. Like the thesis, the merge takes the two views as they come."""
    return by_set(SMALL_SETS, merge, rival, variant=UNSTANDARDISED)


def concat_over_trained(table: Table) -> Cells:
    """On each medium set, with all its labels."""
    whole = table.only(lambda run: run.train_size == MEDIUM_SETS.get(run.dataset))
    return by_set(MEDIUM_SETS, CONCAT, "adapter", "finetune", variant=UNSTANDARDISED)(whole)


def between_merges(*merges: str) -> Reading:
    """The first one's lead, as a mean over the small sets. Both are unstandardised."""

    def gain(table: Table, name: str) -> Estimate:
        return accuracy(*(table.select(m, variant=UNSTANDARDISED, dataset=name) for m in merges))

    return lambda table: {"on average": average([gain(table, name) for name in SMALL_SETS])}


def residual_over_average(table: Table) -> Cells:
    variants = (RESIDUALS, UNSTANDARDISED)
    return {"": accuracy(*(table.select(CCA, variant=v, dataset=RESIDUAL_SET) for v in variants))}


def printed_concat_ft_is_best(_: Tables) -> Evidence:
    best = [
        printed(name, "concat-ft", cnn) == max(printed(name, row, cnn) for row in rows)
        for (name, rows), cnn in product(THESIS_SMALL_SETS.items(), CNNS)
    ]
    text = f"In the thesis's own table, it is the best in {sum(best)} of {len(best)} settings."
    return calculated(all(best), text)


def printed_merges_beat_both(_: Tables) -> Evidence:
    tuned = THESIS_SMALL_BASELINES["finetune"]
    wins = [
        printed(name, merge, small) > max(printed(name, "alone", small), tuned[name])
        for name, merge, small in product(SMALL_SETS, ("concat", "kcca"), SMALLS)
    ]
    text = f"In the thesis's own table, they beat both in {sum(wins)} of {len(wins)} cases."
    return calculated(all(wins), text)


def rescued(tables: Tables) -> Evidence:
    table = tables(SMALL, "base") + tables(VARIANTS, "base")
    variants = {CONCAT: UNSTANDARDISED, "frozen": "", "cnn-ns": ""}
    answers = [
        [found for name in SMALL_SETS for found in table.outcomes(method, variant=v, dataset=name)]
        for method, v in variants.items()
    ]
    if not answers[0] or len(set(map(len, answers))) > 1:
        return Evidence(
            "none", f"Its runs are not recorded: fewlabels run {RAW_MERGES} --tier base"
        )
    seeds = len({result.run.seed for result in table.select(CONCAT, variant=UNSTANDARDISED)})
    merged, *parts = (np.hstack([np.equal(o.labels, o.predictions) for o in a]) for a in answers)
    won, lost = (merged & ~np.any(parts, axis=0)).sum(), (~merged & np.all(parts, axis=0)).sum()
    text = (
        f"With the thesis's α = 1, and not a tuned α, concatenation rescues {won} of "
        f"{len(merged):,} sentences, and loses {lost} that both parts get right."
    )
    return replace(calculated(won > 0, text), basis=from_the_record(ENCODERS["base"], [seeds]))


def cnn_adds_little(_: Tables) -> Evidence:
    from helpers.experiments.claims.weights import share_of_cnn  # other claims need no torch

    share = share_of_cnn(words=2282)
    text = (
        f"With the 2,282 word vectors that the thesis's count implies, it adds {share:.2%}. "
        "With a smaller vocabulary it adds less."
    )
    return calculated(round(100 * share) == 1, text)


def adapters_add_more(_: Tables) -> Evidence:
    from helpers.experiments.claims.weights import share_of_adapters

    share = share_of_adapters(bottleneck=64)
    return calculated(0.03 <= share <= 0.04, f"They add {share:.1%}.")


CLAIMS = [
    Claim("S1-table", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="ConcatFT, which concatenates both encoders and fine-tunes them, is the best "
                    "method in every setting.",
          published="The thesis's summary of its table",
          test=printed_concat_ft_is_best),
    Claim("S1a", "Thesis, Tables 3.2 and 3.3", chapter=13, section="Is training BERT worth it?",
          statement="ConcatFT beats fine-tuning on all seven sets.",
          published="By 0.65 to 6.7 points",
          test=rerun(f"{SMALL} {MEDIUM}", "ConcatFT's lead",
                     by_set(ALL_SETS, CONCAT_FT, "finetune")),
          departures=(SHORT, SHORT_CNN, VECTORS)),
    Claim("S1b", "Thesis, Table B.4", chapter=13, section="Is training BERT worth it?",
          statement="ConcatFT beats adapters on all seven sets.",
          published="By 0.2 to 7.9 points",
          test=rerun(f"{SMALL} {MEDIUM}", "ConcatFT's lead",
                     by_set(ALL_SETS, CONCAT_FT, "adapter")),
          departures=(SHORT, SHORT_CNN, VECTORS)),
    Claim("S1c", "Thesis, Table 3.4", chapter=13, section="From 100 labels to 8,528",
          statement="On MR, ConcatFT beats fine-tuning at every size.",
          published="By 0.6 to 1.9 points",
          test=rerun("mr-sizes", "ConcatFT's lead", by_size(MR_SIZES, CONCAT_FT, "finetune")),
          departures=(SHORT, SHORT_CNN, VECTORS)),
    Claim("S2-table", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="Concatenation and kernel CCA always beat both the domain encoder "
                    "and fine-tuning.",
          published="The thesis's summary of its table",
          test=printed_merges_beat_both),
    Claim("S2a", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="On Amazon, Yelp and IMDB, concatenation at α = 1 beats the CNN alone.",
          published="By 0.5 to 2.5 points",
          test=rerun(RAW_MERGES, "Concatenation's lead", merge_over(CONCAT, "cnn-ns")),
          departures=(VECTORS, POOLING)),
    Claim("S2b", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="On Amazon, Yelp and IMDB, concatenation at α = 1 beats fine-tuning.",
          published="By 2.4 to 6.6 points",
          test=rerun(RAW_MERGES, "Concatenation's lead", merge_over(CONCAT, "finetune")),
          departures=(SHORT, VECTORS, POOLING)),
    Claim("S2c", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="On Amazon, Yelp and IMDB, kernel CCA beats fine-tuning.",
          published="By 1.8 to 4.9 points",
          test=rerun(RAW_MERGES, "Kernel CCA's lead", merge_over(KCCA, "finetune")),
          departures=(SHORT, VECTORS, POOLING)),
    Claim("3.2", "Thesis, Table 3.2", chapter=12, section="The second trap: splitting twice",
          statement="A CNN with random word vectors scores over 90 from 800 labels.",
          published="91 to 93",
          test=of_the_cnn(SMALL, "Our score minus the thesis's",
                          against_table_3_2, (-0.05, math.inf)),
          departures=(Departure("The CNN reads BERT's word pieces, and not whole words. With a "
                                "leak, the same CNN reaches the thesis's scores.",
                                could_explain=False, absent_in=("paper",)),)),
    Claim("S3a", "Thesis, Table 3.2", chapter=12, section="Beside the published tables",
          statement="CCA falls below the CNN alone.",
          published="By 12 to 26 points",
          test=rerun(RAW_MERGES, "CCA's lead", merge_over(CCA, "cnn-ns"), BELOW),
          departures=(VECTORS, POOLING)),
    Claim("S3b", "Thesis §3.2.2", chapter=12, section="Three smaller questions",
          statement="The thesis's residuals predict the label better than CCA's output does.",
          published="96.3 against 81.3",
          test=rerun(RAW_MERGES, "The residuals' lead on Amazon", residual_over_average),
          departures=(VECTORS, POOLING)),
    Claim("S3c", "Thesis, Table 3.4", chapter=13, section="From 100 labels to 8,528",
          statement="CCA improves as the labels grow.",
          published="From 55.8 to 85.4",
          test=rerun(RAW_SIZES, "CCA's gain from 100 labels to 8,528",
                     lambda t: {"": growth(t, CCA, 100, 8528, UNSTANDARDISED)}),
          departures=(SHORT_CNN, VECTORS)),
    Claim("S3d", "Thesis §3.2.2", chapter=12, section="Beside the published tables",
          statement="Kernel CCA escapes CCA's fault, and so beats CCA.",
          published="By 12 to 27 points",
          test=rerun(RAW_MERGES, "Kernel CCA's lead", between_merges(KCCA, CCA)),
          departures=(VECTORS, POOLING,
                      Departure("Our CCA chooses its ridge on validation, which repairs it."))),
    Claim("S4a", "Thesis §3.3", chapter=12, section="Beside the published tables",
          statement="Concatenation beats kernel CCA.",
          published="By 0.6 to 2.1 points",
          test=rerun(RAW_MERGES, "Concatenation's lead at α = 1", between_merges(CONCAT, KCCA)),
          departures=(VECTORS, POOLING)),
    Claim("S4b", "Thesis §3.3", chapter=12, section="Beside the published tables",
          statement="A better domain encoder gives a better merge.",
          published="By 6.8 to 9.3 points",
          test=rerun(RAW_MERGES, "CNN-NS's lead over a bag of words, once each is concatenated",
                     between_merges(CONCAT, "concat/bow")),
          departures=(VECTORS, POOLING)),
    Claim("S5a", "Thesis, Table B.4", chapter=12, section="Beside the published tables",
          statement="On Amazon, Yelp and IMDB, concatenation beats adapters.",
          published="By 2.2 to 7.8 points",
          test=rerun(RAW_MERGES, "Concatenation's lead at α = 1", merge_over(CONCAT, "adapter")),
          departures=(SHORT, VECTORS, POOLING)),
    Claim("S5b", "Thesis, Tables 3.3 and B.4", chapter=13, section="Is training BERT worth it?",
          statement="On MR, MPQA, SUBJ and TREC, concatenation is level with adapters and "
                    "fine-tuning.",
          published="Within 1.5 points",
          test=rerun(RAW_MEDIUM, "Concatenation's lead", concat_over_trained, LEVEL),
          departures=(SHORT, SHORT_CNN, VECTORS, POOLING)),
    Claim("S5c", "Thesis, Table 3.4", chapter=13, section="From 100 labels to 8,528",
          statement="On MR, concatenation is level with fine-tuning from 500 labels on.",
          published="Within 1.9 points",
          test=rerun(RAW_SIZES, "Concatenation's lead",
                     by_size(MR_SIZES[2:], CONCAT, "finetune", variant=UNSTANDARDISED), LEVEL),
          departures=(SHORT, SHORT_CNN, VECTORS, POOLING)),
    Claim("3.4", "Thesis, Table 3.4", chapter=13, section="From 100 labels to 8,528",
          statement="The CNN scores 76 on MR from 100 labels.",
          published="76.2",
          test=of_the_cnn("mr-sizes", "Our score minus the thesis's",
                          against_table_3_4, (-0.05, math.inf)),
          departures=(VECTORS,)),
    Claim("B.2", "Thesis, Table B.2", chapter=12, section="Three smaller questions",
          statement="SimpleTran's gains carry over to the encoders InferSent and GenSen.",
          published="72 scores",
          test=untested("We did not run those encoders. Chapter 12 tries two others.")),
    Claim("B.3", "Thesis, Table B.3", chapter=12, section="Three smaller questions",
          statement="A merge gets some sentences right that both of its parts miss.",
          published="A few examples",
          test=rescued,
          departures=(VECTORS, POOLING)),
    Claim("S6", "Thesis §3.3.3", chapter=13, section="What does each method cost?",
          statement="Concatenation is faster than kernel CCA and fine-tuning, and "
                    "ConcatFT hardly slower.",
          published="Concatenation, fine-tuning and ConcatFT take 125, 180 and 195 "
                    "seconds on Amazon, and 290, 560 and 610 on MR; only the first runs "
                    "without a 12 GB GPU",
          test=untested("We had no V100, the thesis's GPU. The page on speed has these "
                        "methods' times and memory on a CPU.")),
    Claim("S7a", "Thesis §3.3.3", chapter=13, section="What does each method cost?",
          statement="The CNN adds about 1% to BERT's weights.",
          published="1.04%",
          test=cnn_adds_little),
    Claim("S7b", "Thesis §3.3.4", chapter=13, section="What does each method cost?",
          statement="Adapters add 3 to 4% to BERT's weights.",
          published="3 to 4%",
          test=adapters_add_more,
          departures=(Departure("A bottleneck of 64. The thesis names none."),)),
]  # fmt: skip
