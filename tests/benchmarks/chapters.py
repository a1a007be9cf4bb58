"""What a reader waits for: each chapter at the quick scale, and one move of its slider."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import papermill

from book._tools.execute import chapters
from tests.benchmarks.timing import ratio
from tests.notebooks.running import instrumented, printed

# Times each frame that `explore` draws, which is all that a live slider does when it moves.
TIME_FRAMES = """
import time as _time
from helpers.show.sliders import Sliders as _Sliders
_frames = []
def _timed(self, positions, frame=_Sliders.frame):
    started = _time.perf_counter()
    picture = frame(self, positions)
    _frames.append(_time.perf_counter() - started)
    return picture
_Sliders.frame = _timed
"""
REPORT = """
import json, resource, statistics
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts in kilobytes
slider = {"slider_median": statistics.median(_frames), "slider_slowest": max(_frames)}
print(json.dumps({"peak_gb": peak, **slider}))
"""


def figures_of(number):
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(instrumented(number, TIME_FRAMES, REPORT), path := Path(folder, "in.ipynb"))
        started = time.monotonic()
        executed = papermill.execute_notebook(path, None, {"scale": "quick"}, progress_bar=False)
    figures = json.loads(printed(executed).splitlines()[-1])
    figures["seconds"] = time.monotonic() - started
    return {name: round(value, 2) for name, value in figures.items()}


def measure():
    return {"chapters": {number: figures_of(number) for number in chapters()}}


def measure_beside_busy(numbers=("02", "07", "12")):
    """A chapter in NumPy, and the two whose many small operations suffer most from a neighbour."""
    found = {}
    for number in numbers:
        idle = figures_of(number)["seconds"]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
            try:
                found[number] = {"idle": idle, "busy": figures_of(number)["seconds"]}
            finally:
                neighbour.kill()
    busy, idle = ([seconds[name] for seconds in found.values()] for name in ("busy", "idle"))
    return {"beside_busy": found, "ratios": [ratio("time_beside_a_busy_process", busy, idle)]}
