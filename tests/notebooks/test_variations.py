"""The chapters under conditions that the site's build does not try."""

import re
import shutil
import subprocess

import nbformat
import papermill
import pytest

from book._tools.execute import CELL_TIMEOUT_SECONDS, EXECUTED, chapters
from helpers.models.pretrained import Pretrained
from tests.notebooks.running import cells, printed, read, with_solutions
from tests.support import ROOT, python, real_data, save_tiny_bert

pytestmark = pytest.mark.slow
THEORY = [n for n in chapters() if "model =" not in cells(read(n), "parameters")[0].source]

# what is broken: the chapter that must notice, the file, the code, its replacement, and the
# assertion that must fail
BREAKAGES = {
    "a term left out of the bound": (
        "02",
        "theory/bounds.py",
        "elimination_size(on_s,",
        "elimination_size(predictors,",
        'verdict.outcome == "holds"',
    ),
    "a pretext task that scores nothing": (
        "01",
        "methods/pretext.py",
        ".square() * hidden)",
        ".square() * hidden * 0)",
        "np.mean(losses[-50:])",
    ),
    "a VC bound without its dimension": (
        "03",
        "theory/bounds.py",
        "dimension * math.log2(12 / epsilon)",
        "0",
        '== {"holds"}',
    ),
    "1 / epsilon for noisy labels": (
        "04",
        "theory/bounds.py",
        "if perfect_predictor else estimation_size",
        "",
        '["holds", "violated", "violated"]',
    ),
    "a pruned class that counts no decoy": (
        "05",
        "theory/decoys.py",
        "return sum(g.count for g in (self.best,",
        "return 1 if threshold < 1 else sum(g.count for g in (self.best,",  # |H| stays right
        '["holds", "holds", "violated", "violated"]',
    ),
    "a covering bound without B": (
        "06",
        "theory/bounds.py",
        "epsilon / (2 * largest_loss)",
        "epsilon / 2",
        "f.outcome for f in tested",
    ),
    "a mask that hides nothing": (
        "07",
        "methods/pretext.py",
        "x.masked_fill(hidden, 0.0)",
        "x",
        "when_masked - x[..., 0]",
    ),
    "noise measured per coordinate": (
        "10",
        "theory/two_views.py",
        "np.sum(self.hiss**2",
        "np.mean(self.hiss**2",
        "exact <= world.bound()",
    ),
    "CCA without whitening": (
        "11",
        "methods/cca.py",
        "svd(whiten_1 * cross * whiten_2.T",
        "svd(cross",
        "no weight on either clue",
    ),
    "a dropped attention mask": (
        "08",
        "models/attention.py",
        "if mask is not None:",
        "if False:",
        "with_mask < 1e-4",
    ),
    "attention across packed texts": (
        "08",
        "models/attention.py",
        "batch.mask[:, None, None, :]",
        "None",
        "attend(*packed",
    ),
    "a rate of zero": (
        "08",
        "training/loop.py",
        'group["lr"] = step.rate',
        'group["lr"] = 0.0',
        "curve.train_loss[-10:]",
    ),
    "shuffled labels": (
        "09",
        "methods/finetune.py",
        "train.texts, train.labels",
        "train.texts, train.with_shuffled_labels(0).labels",
        "pre-training wins",
    ),
    "a stack that judges its parts on rows they have seen": (
        "12",
        "methods/stacking.py",
        "fit(train.take(seen), validation)",
        "fit(train, validation)",
        "cnn_seen > cnn_unseen",
    ),
    "adapters that train all of BERT": (
        "13",
        "models/adapters.py",
        "isinstance(module, nn.LayerNorm)",
        "True",
        "not moved(adapter",
    ),
    "an adversary that never climbs": (
        "14",
        "methods/smart.py",
        "delta.detach() + eta * direction",
        "delta.detach()",
        "shares[epsilon, steps]",
    ),
    "a task whose batches are skipped": (
        "15",
        "training/schedule.py",
        "for i in shuffled_range(len(batches), seed)]",
        "for i in shuffled_range(len(batches) * 2 // 3, seed)]",
        "every label of every task",
    ),
    "a cached gradient that is never sent back whole": (
        "16",
        "methods/contrastive.py",
        "ctx.encode(), cached_gradient)",
        "ctx.encode()[:1], cached_gradient[:1])",
        "errors[0] < 1e-3",
    ),
    "a test of the winner that ignores how many were tried": (
        "17",
        "practice/scores.py",
        "0.025 / tried",
        "0.025",
        "corrected_test < 0.06",
    ),
    "a rule that waits for every interval to object": (
        "18",
        "experiments/claims/rules.py",
        "any(outside)",
        "all(outside)",
        "caught > 0.95",
    ),
}


def run(notebook, folder, **parameters):
    nbformat.write(notebook, folder / "in.ipynb")
    return papermill.execute_notebook(
        folder / "in.ipynb",
        folder / "out.ipynb",
        parameters,
        progress_bar=False,
        execution_timeout=CELL_TIMEOUT_SECONDS,
    )


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_a_broken_method_turns_its_chapter_red_with_every_cache_warm(breakage, tmp_path):
    number, file, right, wrong, assertion = BREAKAGES[breakage]
    for folder in ("src/helpers", "book", "notebooks", EXECUTED.relative_to(ROOT)):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def build():
        environment = {"PYTHONPATH": tmp_path / "src", "CHAPTERS": number}
        return python("-m", "book._tools.execute", cwd=tmp_path, **environment)

    assert "unchanged" in build().stdout, "run `make book` first"
    path = tmp_path / "src" / "helpers" / file
    source = path.read_text(encoding="utf-8")
    assert source.count(right) == 1
    path.write_text(source.replace(right, wrong), encoding="utf-8")
    failed = build()
    assert failed.returncode == 1
    assert "AssertionError" in failed.stderr
    plain = re.sub(r"\x1b\[[\d;]*m", "", failed.stderr)
    assert assertion in re.findall(r"^-+> .*", plain, re.MULTILINE)[-1]  # the innermost frame


@pytest.mark.parametrize("number", chapters())
def test_the_documented_recipe_passes_on_another_seed_with_every_solution(number, tmp_path):
    real_data("mrpc")
    page = (ROOT / "book" / "how-to-run.md").read_text(encoding="utf-8")
    (command,) = re.findall(r"^FEWLABELS_REQUIRE_DATA=1 papermill .*$", page, re.MULTILINE)
    notebook = with_solutions(read(number))
    nbformat.write(notebook, tmp_path / "09_mrpc.ipynb")  # the name that the recipe uses
    subprocess.run(f'{command} -y "seeds: [7]"', shell=True, cwd=tmp_path, check=True)
    output = printed(nbformat.read(tmp_path / "out.ipynb", 4))
    assert "seeds [7]" in output
    assert output.count("**Correct.**") == len(cells(notebook, "check"))


@pytest.mark.parametrize("number", THEORY)
def test_a_theory_chapter_passes_at_the_full_scale_and_downloads_nothing(
    number, tmp_path, own_home, monkeypatch
):
    monkeypatch.setenv("HF_HOME", str(own_home))
    monkeypatch.delenv("FEWLABELS_DATA", raising=False)
    assert "scale full, seeds [11]" in printed(
        run(read(number), tmp_path, scale="full", seeds=[11])
    )
    assert not own_home.exists()


@pytest.mark.parametrize(
    ("number", "last_run"),
    [
        ("08", "cfimdb: finetune"),
        ("09", "3668 labels, seed 0: accuracy"),
        ("12", "imdb, seed 0: done"),
        ("13", "mr, 2000 labels, seed 0: done"),
        ("14", "both, seed 0: done"),
        ("15", "smart, seed 0: done"),
        ("16", "sg-opt, seed 0: Spearman"),
        ("17", "labels that we spoiled"),
    ],
)
def test_the_full_scale_executes_on_a_tiny_bert(number, last_run, tmp_path):
    real_data("mrpc")
    model = save_tiny_bert(tmp_path / "tiny", Pretrained.find("small").tokenizer(), width=8)
    assert last_run in printed(run(read(number), tmp_path, scale="full", model=model, max_steps=2))
