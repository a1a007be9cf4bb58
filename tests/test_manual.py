import re

import pytest

from helpers.data import DATASETS
from helpers.experiments.cs224n import TASK_SIZES
from helpers.experiments.few_shot import DATASETS as SIX_SETS
from helpers.experiments.few_shot_table import FewShot
from helpers.experiments.tables import Table
from helpers.methods import METHODS
from tests.support import ROOT

TITLES = ("TREC", "Tweet emotion", "Amazon", "SST-5", "AG News", "SUBJ", "Mean")


@pytest.mark.lengthy
def test_the_api_pages_examples_run(capsys, own_home, monkeypatch):
    monkeypatch.setitem(METHODS, "nearest-mean", None)  # so that both are gone afterwards
    monkeypatch.setitem(DATASETS, "moods", None)
    page = (ROOT / "book" / "reference" / "api.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    printed = capsys.readouterr().out.splitlines()
    predicted, own_score, recommended, metrics, *rest = printed
    scored, searched, merged, compared, *verdicts = rest
    assert metrics == "['accuracy', 'f1']"
    assert (float(own_score) > 0.8, recommended) == (True, "nearest-mean")
    assert (scored, searched) == ("(3,)", "['epsilon', 'momentum', 'rate', 'sigma']")
    assert predicted.startswith("[1]")
    assert compared.startswith("Estimate(value=0.")
    assert merged == "[1.] (500, 1)"
    assert verdicts == ["fails", "violated", "holds"]


def test_the_readmes_links_lead_to_files():
    links = re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []


def test_the_readmes_headlines_are_the_records():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    mrpc, stsb = (Table.of(plan, "base", or_stale=True) for plan in ("mrpc-recipe", "self-guided"))
    assert (len(mrpc.select("finetune", train_size=3668)), len(stsb.select("sg-opt"))) == (3, 1)
    accuracy, f1 = mrpc.cell("finetune", train_size=3668).split(" / ")
    assert f"; three seeds | {accuracy} accuracy, {f1} F1 |" in readme
    before, after = stsb.cell("untuned", variant="cls"), stsb.cell("sg-opt")
    assert f"| Spearman from {before} to {after} |" in readme
    overall = Table.of("multitask", "base", or_stale=True).mean(
        list(TASK_SIZES), {"method": "finetune"}
    )
    assert f"| {100 * overall.value:.1f} overall |" in readme
    ours, theirs = (100 * few_shot(8).mean(arm).value for arm in ("contrastive", "setfit"))
    assert f"| {ours:.1f} accuracy | SetFit: {theirs:.1f}" in readme
    assert few_shot(8).mean("contrastive", "setfit").in_points() in readme
    banking = Table.of("few-shot", "base", or_stale=True)
    five, ten = (banking.cell("contrastive", dataset=f"banking77-{n}") for n in (5, 10))
    assert f"| {five} and {ten} | CPFT" in readme


def few_shot(per_class):
    plans = [Table.of(plan, "small", or_stale=True) for plan in ("few-shot", "setfit")]
    return FewShot(plans[0] + plans[1], per_class)


def rows_against_setfit(per_class):
    """For each set, and for their mean: the five arms, and the last two's paired difference."""
    table, sets = few_shot(per_class), [[name] for name in SIX_SETS] + [SIX_SETS]
    arms = ("frozen", "frozen-names", "contrastive, no names", "contrastive", "setfit")
    for title, names in zip(TITLES, sets, strict=True):
        scores = [f"{100 * table.mean(arm, None, names).value:.1f}" for arm in arms]
        gain = table.mean("contrastive", "setfit", names).in_points()
        yield f"| {' | '.join([title, *scores, gain])} |"


@pytest.mark.parametrize("per_class", [8, 32])
def test_the_manuals_table_against_setfit_is_the_records(per_class):
    page = (ROOT / "book" / "reference" / "record.md").read_text(encoding="utf-8")
    assert "\n".join(rows_against_setfit(per_class)) in page
    for gain in (
        few_shot(per_class).mean("contrastive, no names", "setfit"),
        few_shot(per_class).mean("contrastive", "setfit", SIX_SETS[-2:]),
    ):
        assert gain.in_points() in page
