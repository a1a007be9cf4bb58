"""A chapter alone in an empty folder, with the Python and the package versions that Colab has."""

import os
import shutil
import subprocess

import nbformat
import pytest

from book._tools import downloads
from book._tools.execute import CELL_TIMEOUT_SECONDS, chapters
from tests.notebooks.running import code, instrumented, printed
from tests.support import ROOT, python

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("colab")]  # they share one Python

VERSION = "3.13"

# A front end's request lets the kernel ask for input, and papermill's does not. This makes the
# chapter take the front end's path, and remembers the widgets that it displays.
AS_IF_LIVE = """
import helpers.show.sliders as _sliders
_sliders.in_live_notebook, _shown = lambda: True, []
_sliders.display = lambda *all, display=_sliders.display: (_shown.append(all[0]), display(*all))
"""
MOVE_EVERY_SLIDER = """
import ipywidgets
for box in _shown:
    *controls, picture = box.children
    for control in controls:
        pictures = set()
        for index in (0, len(control.options) - 1):
            control.set_state({"index": index})  # the message that a browser sends
            pictures.add(picture.value)
        assert len(pictures) == 2
print(len(_shown), "responded under ipywidgets", ipywidgets.__version__)
"""


def succeed(*arguments, **options):
    done = python(*arguments, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def colab():
    """Python with Colab's packages and without ours. Kept between runs, since it is large."""
    folder = ROOT / "_build" / f"colab-{VERSION}"
    if not folder.exists():
        base = shutil.which(os.environ.get("COLAB_PYTHON", f"python{VERSION}"))
        assert base, f"Install Python {VERSION}, or set COLAB_PYTHON to it."
        subprocess.run([base, "-m", "venv", folder], check=True)
    executable = folder / "bin" / "python"
    assert succeed("--version", executable=executable).startswith(f"Python {VERSION}.")
    pins = ROOT / "tests" / "notebooks" / "colab-requirements.txt"
    lines = pins.read_text(encoding="utf-8").splitlines()
    torch = os.environ.get("COLAB_TORCH") or next(s for s in lines if s.startswith("# torch=="))[2:]
    for packages in ([torch], ["-r", pins]):
        succeed("-m", "pip", "install", "--quiet", *packages, executable=executable)
    return executable


@pytest.mark.parametrize("number", chapters())
def test_with_colabs_versions_it_installs_upgrades_nothing_and_responds(number, colab, tmp_path):
    def installed():
        return set(succeed("-m", "pip", "list", "--format=freeze", executable=colab).split())

    succeed("-m", "pip", "uninstall", "--yes", "fewlabels", executable=colab)
    before, notebook = installed(), instrumented(number, AS_IF_LIVE, MOVE_EVERY_SLIDER)
    nbformat.write(notebook, tmp_path / "in.ipynb")
    command = ["-m", "papermill", "in.ipynb", "out.ipynb", "-p", "scale", "quick"]
    command += ["--execution-timeout", CELL_TIMEOUT_SECONDS]
    options = {"cwd": tmp_path, "executable": colab, "PATH": f"{colab.parent}:{os.defpath}"}

    if number == "02":  # with no source, it asks for the wheel; given the wheel, it goes on
        assert "Set SOURCE, or put fewlabels-*.whl" in python(*command, **options).stderr
        shutil.copy(downloads.wheel(), tmp_path / downloads.WHEEL.replace(".whl", " (1).whl"))
    else:
        command += ["-p", "SOURCE", downloads.wheel()]
    succeed(*command, **options)

    output = printed(nbformat.read(tmp_path / "out.ipynb", 4))
    figures = sum(cell.source.count("explore(") for cell in code(notebook))
    assert f"{figures} responded under ipywidgets 7.7.1" in output
    assert before < installed()  # Optuna and what it needs are added; no version changes
