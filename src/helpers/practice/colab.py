"""Buttons that move files into and out of Colab. Neither waits, so "Run all" runs through."""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from IPython.display import display

from helpers.errors import FewLabelsError
from helpers.files import write_atomically
from helpers.show.text import escape


def offer_upload() -> None:
    """In Colab, a button that puts a file into the working folder. Elsewhere, nothing."""
    if "google.colab" not in sys.modules:
        return
    import ipywidgets

    button, note = ipywidgets.FileUpload(), ipywidgets.HTML()

    def receive(change: Any) -> None:
        files = change["new"]  # ipywidgets 7 gives a dictionary by name, and 8 a list
        named = files.items() if isinstance(files, dict) else [(f["name"], f) for f in files]
        for name, file in named:
            note.value = escape(_keep(Path(name).name, bytes(file["content"])))

    button.observe(receive, names="value")
    display(ipywidgets.VBox([button, note]))


def _keep(name: str, content: bytes) -> str:
    if Path(name).exists():
        return f"{name} is already here. Rename your file, or delete that one first."
    try:
        with write_atomically(Path(name)) as file:
            file.write(content)
    except FewLabelsError as error:
        return str(error)
    return f"Now set path = {name!r} in the first cell, and run all cells again."


def offer_download(folder: Path) -> None:
    """In Colab, a button that sends the folder to the reader as a zip file. Elsewhere, nothing."""
    if "google.colab" not in sys.modules:
        return
    import ipywidgets

    button, output = ipywidgets.Button(description="Download model"), ipywidgets.Output()

    def send(_: object) -> None:
        archive = shutil.make_archive(f"{tempfile.mkdtemp()}/{folder.name}", "zip", folder)
        with output:  # Colab starts a download by displaying a script, which needs a place
            importlib.import_module("google.colab.files").download(archive)

    button.on_click(send)
    display(ipywidgets.VBox([button, output]))
