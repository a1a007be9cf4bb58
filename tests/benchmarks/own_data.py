"""What a user waits for, through the command and from nothing: MR's first 1,000 and 10,000 rows."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from helpers.data import load
from helpers.models.pretrained import Pretrained
from helpers.practice.candidates import DEFAULT_MODEL


def timed(folder, *arguments):
    command = [sys.executable, "-c", "from helpers.cli import main; main()", *arguments]
    environment, started = {**os.environ, "FEWLABELS_HOME": folder}, time.monotonic()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return {"seconds": round(time.monotonic() - started, 2), "peak_gb": usage.ru_maxrss / 1e6}


def measure():
    Pretrained.find(DEFAULT_MODEL).word_table()  # a download is no part of the cost
    splits, found = load("mr"), {}
    for rows in (1000, 10_000):
        examples = (splits.train + splits.validation + splits.test).sample(rows, 0)
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "a.csv").open("w", encoding="utf-8", newline="") as file:
                table = zip((text for (text,) in examples.texts), examples.labels, strict=True)
                csv.writer(file).writerows([("text", "label"), *table])
            first = ["--method", "tfidf", "--method", "frozen", "--budget", "60"]
            found[rows] = {
                "inspect": timed(folder, "inspect", "a.csv"),
                "first ranking": timed(folder, "compare", "a.csv", *first),
            }
    return {"own_data": found}
