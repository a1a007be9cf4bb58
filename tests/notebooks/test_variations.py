"""The chapters under conditions that the site's build does not try."""

import re
import subprocess

import nbformat
import papermill
import pytest

from book._tools.execute import CELL_TIMEOUT_SECONDS, chapters
from helpers.models.pretrained import Pretrained
from tests.notebooks import breakages
from tests.notebooks.breakages import BREAKAGES
from tests.notebooks.running import cells, code, instrumented, printed, read, with_solutions
from tests.support import ROOT, real_data, save_tiny_bert

pytestmark = pytest.mark.slow
THEORY = [n for n in chapters() if "model =" not in cells(read(n), "parameters")[0].source]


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
def test_a_broken_method_turns_its_chapter_red(breakage, tmp_path):
    number, words = BREAKAGES[breakage]
    call = f"import runpy; runpy.run_path({breakages.__file__!r})[{breakage!r}]()"
    with pytest.raises(papermill.PapermillExecutionError) as failure:
        run(instrumented(number, call), tmp_path, scale="quick")
    assert failure.value.ename == "AssertionError", failure.value
    assert words in failure.value.evalue


def test_every_chapter_has_a_broken_method_to_notice():
    assert {number for number, _ in BREAKAGES.values()} == set(chapters())


@pytest.mark.parametrize("number", chapters())
def test_after_run_all_any_cell_gives_the_same_output_again(number, tmp_path):
    notebook = with_solutions(read(number))
    first = code(notebook)
    # From the last to the first, each with the cell after it, which shows what it has computed.
    order = [i for place in reversed(range(2, len(first) - 1)) for i in (place, place + 1)]
    notebook.cells += [nbformat.v4.new_code_cell(first[i].source) for i in order]
    executed = code(run(notebook, tmp_path))
    for i, again in zip(order, executed[len(first) :], strict=True):
        assert shown_by(again) == shown_by(executed[i]), again.source


def shown_by(cell):
    """Printed text may arrive in any number of pieces, and a table's stopwatch never repeats."""
    text = "".join(output.get("text", "") for output in cell.outputs)
    data = [str(output.data) for output in cell.outputs if "data" in output]
    return text, [re.sub(r"<td>[\d.]+ s</td>", "", shown) for shown in data]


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
        ("08", "Your fine-tuning is"),
        ("09", "Its test accuracy is"),
        ("12", "Accuracy on random labels"),
        ("13", "The adapters mended"),
        ("14", "Now the plain network scores"),
        ("15", "The shared encoder's overall score"),
        ("16", "sg-opt, seed 0: Spearman"),
        ("17", "labels that we spoiled"),
        ("19", "That is a rough figure"),
        ("20", "The new texts follow the labelled ones"),
        ("21", "with the balance term too"),
    ],
)
def test_the_full_scale_executes_on_a_tiny_bert(number, last_run, tmp_path):
    real_data("mrpc")
    tokenizer = Pretrained.find("small").tokenizer()
    model = save_tiny_bert(tmp_path / "tiny", tokenizer, width=8, head=True)
    assert last_run in printed(run(read(number), tmp_path, scale="full", model=model, max_steps=2))
