"""The reader's cells are what the experiments train, and no display beside them."""

import json
from functools import cache

import nbformat
import papermill
import pytest

from book._tools.execute import CELL_TIMEOUT_SECONDS
from tests.notebooks.edits import EDITS
from tests.notebooks.running import code, instrumented, read
from tests.support import real_data

# Note the test loss of every experiment, since a few steps may change no answer.
NOTE_LOSSES = """
import json, pathlib, helpers.experiments.live as live
def noting(*arguments, carry_out=live.carry_out, losses=[], **options):
    found = carry_out(*arguments, **options)
    losses += [one.test.loss for one in found.values()]
    pathlib.Path("losses.json").write_text(json.dumps(losses))
    return found
live.carry_out = noting
"""
# An edited cell no longer agrees with the package, which in a live notebook is only a note.
AS_IF_LIVE = "import helpers.show.chapter; helpers.show.chapter.in_live_notebook = lambda: True"


@pytest.fixture(scope="module")
def losses(tmp_path_factory):
    @cache
    def run(number, old="", new=""):
        notebook, folder = (
            instrumented(number, NOTE_LOSSES + AS_IF_LIVE),
            tmp_path_factory.mktemp("e"),
        )
        for cell in code(notebook):
            cell.source = cell.source.replace(old, new)
        nbformat.write(notebook, folder / "in.ipynb")
        papermill.execute_notebook(
            folder / "in.ipynb",
            folder / "out.ipynb",
            {"scale": "quick", "max_steps": 4},
            progress_bar=False,
            execution_timeout=CELL_TIMEOUT_SECONDS,
            cwd=folder,
        )
        return json.loads((folder / "losses.json").read_text(encoding="utf-8"))

    return run


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_to_one_open_cell(name):
    number, old, _ = EDITS[name]
    (cell,) = [cell for cell in code(read(number)) if old in cell.source]
    assert cell.source.count(old) == 1
    assert not {"hide-input", "remove-input", "remove-cell"} & set(cell.metadata.get("tags", []))


@pytest.mark.slow
@pytest.mark.xdist_group("edits")  # they share the unedited runs
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_to_the_readers_cell_changes_the_experiments_result(name, losses):
    real_data("mrpc")
    number, old, new = EDITS[name]
    assert losses(number, old, new) != pytest.approx(losses(number), rel=1e-7)
