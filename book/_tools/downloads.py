"""What the site offers beside each chapter: the notebook, the wheel, and a link to Colab.

One setting, `FEWLABELS_SOURCE`, says where the package can be installed from.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

import helpers
from book._tools.execute import ROOT, chapters, package_fingerprint
from helpers.show.links import colab_folder, repository, with_absolute_links

WHEEL = f"fewlabels-{helpers.__version__}-py3-none-any.whl"


def source() -> str:
    """Such as git+https://github.com/OWNER/REPOSITORY@COMMIT; empty while there is no address."""
    return os.environ.get("FEWLABELS_SOURCE", "")


def links(notebook: str) -> str:
    """The row of links under a chapter's title."""
    items = [
        f'<a href="{notebook}" download>Download the notebook</a>',
        f'<a href="../{WHEEL}" download>Download the package (wheel)</a>',
    ]
    if found := repository(source()):
        items.insert(0, f'<a href="{colab_folder(found[0])}{notebook}">Open in Colab</a>')
    return f'<p class="fl-links">{" ".join(items)}</p>'


def write_notebooks(site: Path) -> None:
    """Copy each chapter beside its page, with `SOURCE` filled in, which `say` reads too."""
    for path in chapters().values():
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = with_absolute_links(cell.source, source())
            if "parameters" in cell.metadata.get("tags", []):
                cell.source = cell.source.replace('SOURCE = ""', f"SOURCE = {json.dumps(source())}")
        nbformat.write(notebook, site / "notebooks" / path.name)


def wheel() -> Path:
    """The package's wheel, built again only when its contents have changed."""
    folder, extras = ROOT / "_build" / "wheel", ("pyproject.toml", "README.md", "LICENSE")
    stamp = folder / "built-from.txt"
    inputs = package_fingerprint().encode() + b"".join((ROOT / n).read_bytes() for n in extras)
    if not (stamp.exists() and (folder / WHEEL).exists() and stamp.read_bytes() == inputs):
        # From a copy, because setuptools leaves a build folder whose old files creep back in.
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(ROOT / "src" / "helpers", Path(copy, "src", "helpers"))
            for name in extras:
                shutil.copy(ROOT / name, copy)
            build = ["build", "--quiet", "--wheel", "--no-isolation", "--outdir", str(folder), copy]
            subprocess.run([sys.executable, "-m", *build], check=True, stdout=subprocess.DEVNULL)
        stamp.write_bytes(inputs)
    return folder / WHEEL
