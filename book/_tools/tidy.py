"""Write into each chapter what follows from its tags, so that nobody keeps it up by hand.

python -m book._tools.tidy
"""

import re
from typing import Any

import nbformat

from book._tools.execute import chapters
from helpers.show.boxes import with_frames

FOLDED_ON_THE_SITE = {"hide-input", "remove-input", "remove-cell"}
EDITED_BY_THE_READER = {"parameters", "exercise"}
TITLE = "# @title "  # Colab shows the rest of this line, and JupyterLab all of it, for folded code
TITLES = {  # for a cell that has none: the first whose key is in the code
    "= start(": "Imports",
    "@exercise": "The exercise's check",
    "explore(": "An interactive figure",
    "show(": "A figure",
    "show_table(": "A table",
    "show_findings(": "A table",
    "show_source(": "The package's code",
    "say(": "The result in words",
    "chapter.expect(": "Checks",
}


def tags(cell: Any) -> set[str]:
    return set(cell.metadata.get("tags", []))


def tagged(notebook: Any, tag: str) -> Any:
    return next(cell for cell in notebook.cells if tag in tags(cell))


def fold(cell: Any) -> None:
    """Fold in JupyterLab and Colab what the site folds or leaves out."""
    if tags(cell) & FOLDED_ON_THE_SITE and not tags(cell) & EDITED_BY_THE_READER:
        cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
        if not cell.source.startswith(TITLE):
            title = next((title for key, title in TITLES.items() if key in cell.source), "Code")
            cell.source = f"{TITLE}{title}\n{cell.source}"
    else:
        cell.metadata.pop("jupyter", None)
        cell.metadata.pop("cellView", None)


def label_opening_folds(notebook: Any) -> None:
    """The site labels every other fold "Show the code"."""
    imports = next(cell for cell in notebook.cells if " = start(" in cell.source)
    for cell, label in ((tagged(notebook, "parameters"), "Parameters"), (imports, "Imports")):
        cell.metadata["mystnb"] = {"code_prompt_hide": label, "code_prompt_show": label}


def tidy(notebook: Any) -> Any:
    """Fold code, frame boxes, copy chapter 2's set-up cell, and ask for a GPU only to use it."""
    tagged(notebook, "setup").source = tagged(nbformat.read(chapters()["02"], 4), "setup").source
    for cell in notebook.cells:
        if cell.cell_type == "code":
            fold(cell)
        else:
            cell.source = with_frames(cell.source)
    label_opening_folds(notebook)
    if re.search(r"^model =", tagged(notebook, "parameters").source, re.MULTILINE):
        notebook.metadata["accelerator"] = "GPU"
    else:
        notebook.metadata.pop("accelerator", None)
    return notebook


if __name__ == "__main__":
    for path in chapters().values():
        nbformat.write(tidy(nbformat.read(path, 4)), path)
