"""What the site offers beside each chapter: the notebook, the wheel, and a link to Colab.

One setting, `FEWLABELS_SOURCE`, says where the package can be installed from.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

import helpers
from book._tools.execute import ROOT, chapters, package_fingerprint

WHEEL = f"fewlabels-{helpers.__version__}-py3-none-any.whl"
COLAB_BRANCH = "gh-pages"  # Colab opens notebooks from a GitHub branch, not from a web site


def source() -> str:
    """Such as git+https://github.com/OWNER/REPOSITORY@COMMIT; empty while there is no address."""
    return os.environ.get("FEWLABELS_SOURCE", "")


def repository() -> tuple[str, str] | None:
    """OWNER/REPOSITORY and the commit, if the source is on GitHub."""
    pattern = r"git\+https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:@(.+))?"
    found = re.fullmatch(pattern, source())
    return (found[1], found[2] or "HEAD") if found else None


def colab_folder(name: str) -> str:
    """The address under which Colab opens the published notebooks of the repository `name`."""
    return f"https://colab.research.google.com/github/{name}/blob/{COLAB_BRANCH}/notebooks/"


def links(notebook: str) -> str:
    """The row of links under a chapter's title."""
    items = [
        f'<a href="{notebook}" download>Download the notebook</a>',
        f'<a href="../{WHEEL}" download>Download the package (wheel)</a>',
    ]
    if found := repository():
        items.insert(0, f'<a href="{colab_folder(found[0])}{notebook}">Open in Colab</a>')
    return f'<p class="fl-links">{" ".join(items)}</p>'


def with_absolute_links(markdown: str) -> str:
    """In Colab a notebook is alone, so its relative links would lead nowhere."""
    if not (found := repository()):
        return markdown
    name, commit = found
    markdown = markdown.replace("](../book/", f"](https://github.com/{name}/blob/{commit}/book/")
    return re.sub(r"\]\((\w+\.ipynb)\)", rf"]({colab_folder(name)}\1)", markdown)


def write_notebooks(site: Path) -> None:
    """Copy each chapter beside its page, with `SOURCE` filled in."""
    for path in chapters().values():
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = with_absolute_links(cell.source)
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
