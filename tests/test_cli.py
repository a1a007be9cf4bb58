import csv
import io
import json
import socket
import sys

import pytest

from helpers.experiments import claims, plans
from helpers.experiments.choices import tuned
from helpers.experiments.run import Run
from tests.support import set_recipe


@pytest.fixture
def toy_plan(toy_dataset, tiny_bert, monkeypatch):
    runs = [Run("toy", "constant", "", 48), Run("toy", "finetune", tiny_bert, 48)]
    plan = plans.Plan(("accuracy",), lambda tier: iter(runs if tier == "small" else []))
    monkeypatch.setitem(plans.PLANS, "toy", plan)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["run", "mrcp"], "Unknown plan 'mrcp'. Choose from: sweeps, mrpc, sentiment"),
        (["results", "mrcp", "--csv"], "Unknown plan 'mrcp'"),
        (["run", "mrpc", "--tier", "huge"], "Unknown tier 'huge'. Choose from: tiny, small, base"),
        (["run", "mrpc", "sweeps"], "sweeps has no tier small. Use --tier tiny or base."),
        (["run", "mrpc", "--budget", "-1"], "--budget is in minutes"),
        (["run", "mrpc", "--budget", "soon"], "Invalid value for '--budget'"),
        (["run", "mrpc", "--cores", "2"], "--cores needs --ray"),
        (["run", "mrpc", "--ray", "--cores", "0"], "at least 1 core"),
        (["run"], "--help"),
        (["statsu"], "No such command"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(fewlabels, arguments, expected):
    code, out, err = fewlabels(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert expected in err


@pytest.mark.parametrize("arguments", ["mrpc --ray", "--ray mrpc", "mrpc --ray auto --tier base"])
def test_without_ray_the_flag_says_how_to_install_it(fewlabels, arguments, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    code, out, err = fewlabels("run", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "pip install" in err


def test_a_ray_address_where_nothing_listens_is_refused(fewlabels):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        code, _, err = fewlabels("run", "mrpc", "--ray", f"127.0.0.1:{closed.getsockname()[1]}")
    assert (code, err.count("\n")) == (2, 1)
    assert "Cannot reach Ray" in err


@pytest.mark.lengthy
def test_status_prices_exactly_what_is_left(fewlabels):
    code, out, _ = fewlabels("status", "--json")
    entries = json.loads(out)
    assert code == 0
    listed = [(entry["plan"], entry["tier"]) for entry in entries]
    assert sorted(listed) == sorted(plans.plans_and_tiers())
    assert {plan for plan, _ in listed} == set(plans.PLANS)
    for entry in entries:
        is_whole, left = entry["tier"] != "paper", entry["missing"] + entry["waiting"]
        assert (left == 0, entry["estimated_seconds"] == 0) == (is_whole, is_whole)


def test_runs_that_wait_for_a_sweep_are_counted_and_not_run(fewlabels, toy_dataset, monkeypatch):
    runs = [Run("toy", "constant", "", 48), tuned(Run("toy", "finetune", "tiny", 48), "unrun")]
    monkeypatch.setitem(plans.PLANS, "toy", plans.Plan(("accuracy",), lambda tier: iter(runs)))
    code, out, _ = fewlabels("run", "toy", "--tier", "tiny")
    assert (code, out[:32]) == (0, "1 finished now, 0 left, of 1 run")
    assert "1 more wait for a choice: run the plan sweeps" in out


def test_status_counts_a_run_as_missing_then_done_then_stale(fewlabels, toy_plan, monkeypatch):
    def counts():
        entry = next(e for e in json.loads(fewlabels("status", "--json")[1]) if e["plan"] == "toy")
        return entry["done"], entry["missing"], entry["stale"]

    for name in set(plans.PLANS) - {"toy"}:
        monkeypatch.delitem(plans.PLANS, name)
    assert counts() == (0, 2, 0)
    fewlabels("run", "toy")
    assert counts() == (2, 0, 0)
    set_recipe(monkeypatch, "constant", 2)
    assert counts() == (1, 0, 1)


def test_claims_as_text_and_as_json(fewlabels, monkeypatch):
    monkeypatch.setattr(claims, "CLAIMS", {name: claims.CLAIMS[name] for name in ("T1", "2.3a")})
    lines = json.loads(fewlabels("claims", "--json")[1])
    assert [(line["id"], line["verdict"]) for line in lines] == [("T1", "holds"), ("2.3a", "holds")]
    assert {"source", "statement", "evidence", "departures"} < lines[0].keys()
    assert "Departure: Three epochs, and seven at 200 labels" in fewlabels("claims")[1]


def test_results_as_csv(fewlabels):
    _, out, _ = fewlabels("results", "mrpc", "--csv")
    header = "plan,tier,dataset,method,variant,model,train_size,seed,split,metric,value"
    assert out.splitlines()[0] == header
    rows = [r for r in csv.DictReader(io.StringIO(out)) if r["method"] == "constant"]
    found = {(r["metric"], round(float(r["value"]), 4)) for r in rows if r["split"] == "test"}
    assert found == {("accuracy", 0.6649), ("f1", 0.7987)}


def test_own_runs_appear_in_the_results_and_are_not_repeated(fewlabels, toy_plan):
    code, out, err = fewlabels("run", "toy")
    assert code == 0
    assert out.startswith("2 finished now, 0 left")
    assert "[2/2] toy: finetune" in err
    assert fewlabels("run", "toy")[1].startswith("0 finished now, 0 left")
    assert "finetune" in fewlabels("results", "toy")[1]


def test_results_of_a_retired_run_are_kept_and_marked(fewlabels, toy_plan, monkeypatch, own_home):
    def scores(*arguments):
        rows = csv.DictReader(io.StringIO(fewlabels("results", *arguments, "--csv")[1]))
        return [(row["plan"], row["value"]) for row in rows if row["method"] == "finetune"]

    for name in set(plans.PLANS) - {"toy"}:
        monkeypatch.delitem(plans.PLANS, name)
    fewlabels("run", "toy")
    before, stored = scores(), {path: path.read_bytes() for path in own_home.glob("results/*")}
    assert [plan for plan, _ in before] == ["toy", "toy"]
    assert "superseded" not in fewlabels("results")[1]
    assert fewlabels("results", "superseded")[1].startswith("None of your results")

    constant = [Run("toy", "constant", "", 48)]
    monkeypatch.setitem(plans.PLANS, "toy", plans.Plan(("accuracy",), lambda _: iter(constant)))
    assert scores() == scores("superseded") == [("superseded", value) for _, value in before]
    assert scores("toy") == []
    assert "superseded: 1 of your results" in fewlabels("results", "toy")[1]
    assert f"{100 * float(before[1][1]):.1f}" in fewlabels("results", "superseded")[1]
    assert stored == {path: path.read_bytes() for path in own_home.glob("results/*")}


@pytest.mark.parametrize(("save", "report"), [("empty", "empty/r.html"), ("new", "new")])
def test_a_report_in_the_models_way_is_refused_before_any_work(fewlabels, tmp_path, save, report):
    (tmp_path / "empty").mkdir()
    outputs = ["--save", str(tmp_path / save), "--report", str(tmp_path / report)]
    code, _, err = fewlabels("compare", str(tmp_path / "never read.csv"), *outputs)
    assert (code, err.count("\n")) == (2, 1)
    assert "Put the report elsewhere" in err


@pytest.mark.lengthy
def test_a_damaged_result_is_named(fewlabels, own_home):
    path = own_home / "results" / f"{plans.mrpc_run('frozen', 'small', 200).key}.json"
    path.parent.mkdir(parents=True)
    path.write_text('{"format": 1, "ru', encoding="utf-8")
    for command in (["status"], ["results"], ["run", "mrpc"]):
        code, _, err = fewlabels(*command)
        assert code == 2
        assert f"{path} is damaged" in err
