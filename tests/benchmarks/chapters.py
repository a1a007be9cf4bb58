"""What a reader waits for: each chapter at the quick scale, and one move of its slider."""

import json
import tempfile
import time
from pathlib import Path

import nbformat
import papermill

from book._tools.execute import chapters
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


def measure():
    found = {}
    for number in chapters():
        notebook = instrumented(number, TIME_FRAMES, REPORT)
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(notebook, path := Path(folder, "in.ipynb"))
            started = time.monotonic()
            executed = papermill.execute_notebook(
                path, None, {"scale": "quick"}, progress_bar=False
            )
        figures = json.loads(printed(executed).splitlines()[-1])
        figures["seconds"] = time.monotonic() - started
        found[number] = {name: round(value, 2) for name, value in figures.items()}
    return {"chapters": found}
