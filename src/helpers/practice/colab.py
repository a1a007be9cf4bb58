"""A button that takes a model out of Colab. It does not wait, so "Run all" runs through."""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

from IPython.display import display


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
