"""Execute the chapters under papermill, each only if it, the package or the record has changed.

python -m book._tools.execute        CHAPTERS="02 09" limits it to those
"""

import hashlib
import json
import os
import re
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import papermill
import psutil
from joblib import Parallel, cpu_count, delayed
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

import helpers
from helpers.data import load
from helpers.errors import DataUnreachableError, FewLabelsError, require_known

ROOT = Path(__file__).resolve().parents[2]
EXECUTED = ROOT / "_build" / "executed"
PACKAGE = Path(helpers.__file__).parent
LIBRARIES = ("torch", "transformers", "numpy", "scipy", "scikit-learn", "matplotlib")
CHAPTER_BYTES = 3 * 10**9  # the most memory that a chapter needs
CELL_TIMEOUT_SECONDS = 900  # far beyond any cell's need: it only turns a hang into a failure


def chapters() -> dict[str, Path]:
    """Every notebook, by its two-digit number."""
    return {path.name[:2]: path for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}


def package_fingerprint() -> str:
    """Changes with any file of the package, the record included."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def fingerprint(path: Path) -> str:
    """Everything that a chapter's outputs depend on. Its prose is not among that."""
    cells = nbformat.read(path, 4).cells
    code = [(cell.id, cell.source) for cell in cells if cell.cell_type == "code"]
    inputs = [code, package_fingerprint(), [version(name) for name in LIBRARIES]]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def executed(path: Path) -> Any | None:
    """The chapter's last successful execution, unless something has changed since."""
    if not (EXECUTED / path.name).exists():
        return None
    notebook = nbformat.read(EXECUTED / path.name, 4)
    return notebook if notebook.metadata.get("fingerprint") == fingerprint(path) else None


def stand_ins(notebook: Any) -> list[str]:
    """The data sets that the built-in sample stood in for, as the banners name them."""
    return re.findall(r'data-built-in=\\"(\w+)', json.dumps(notebook))


def stand_in_is_obsolete(notebook: Any) -> bool:
    """Whether it ran on the built-in sample, and real data is now at hand or required."""
    for name in stand_ins(notebook):
        try:
            if not load(name, allow_sample=True).built_in:
                return True
        except DataUnreachableError:
            return True
    return False


def is_current(path: Path) -> bool:
    """Whether executing the chapter again would change nothing."""
    previous = executed(path)
    return previous is not None and not stand_in_is_obsolete(previous)


def execute(path: Path) -> str:
    """Run one chapter, and return a line that says how it went."""
    EXECUTED.mkdir(parents=True, exist_ok=True)
    stamp, started = fingerprint(path), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        # Socket files of its own, where there are such, and not an unencrypted port.
        sockets = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
        try:
            notebook = papermill.execute_notebook(
                path,
                EXECUTED / path.name,
                parameters={"scale": "quick"},
                progress_bar=False,
                request_save_on_cell_execute=False,
                execution_timeout=CELL_TIMEOUT_SECONDS,
                config=Config(KernelManager=sockets),
                # Jupyter interrupts a kernel to shut it down, which the kernel may log as an error.
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            where = f"The notebook, up to the failure, is in {EXECUTED}"
            raise FewLabelsError(f"{path.name} failed{error}\n{where}") from None
        except DeadKernelError:
            cause = f"most likely for lack of memory. It needs about {CHAPTER_BYTES / 1e9:g} GB."
            raise FewLabelsError(f"{path.name} failed: its process died, {cause}") from None
    notebook.metadata["fingerprint"] = stamp  # only a run that passed is ever stamped
    nbformat.write(notebook, EXECUTED / path.name)
    note = " (on stand-in data; see its page)" if stand_ins(notebook) else ""
    return f"{path.name}: {time.monotonic() - started:.0f} s{note}"


def execute_chosen(quiet: bool = False) -> None:
    """Bring all chapters up to date, or those that `CHAPTERS` names, with a line for each.

    The chapters' networks are too small to keep several cores busy, so each core gets a chapter,
    as far as the memory goes. joblib divides the threads among them.
    """
    known = chapters()
    numbers = [word.zfill(2) for word in os.environ.get("CHAPTERS", "").split()] or list(known)
    for number in numbers:
        require_known("chapter", number, known)
    due = [known[number] for number in sorted(set(numbers)) if not is_current(known[number])]
    room = psutil.virtual_memory().available // CHAPTER_BYTES
    at_once = max(min(len(due), cpu_count(), room), 1)
    if not quiet:
        print(f"Chapters to execute: {len(due)} of {len(numbers)}", flush=True)
    side_by_side = Parallel(at_once, return_as="generator_unordered", batch_size=1)
    for count, line in enumerate(side_by_side(map(delayed(execute), due)), start=1):
        if not quiet:
            print(f"[{count}/{len(due)}] {line}", flush=True)


if __name__ == "__main__":
    try:
        execute_chosen()
    except FewLabelsError as error:
        sys.exit(str(error))
