"""The record: the results that ship with the package, and the user's own beside them.

The package has a JSON Lines file for each data set, sorted by the runs' keys, so a new result is
one new line. The user has a file for each run, so that two processes never write the same file.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Literal

from helpers.data import DATASETS
from helpers.errors import RecordError
from helpers.experiments.result import Result, explain_damage, parse_result, read_result
from helpers.experiments.run import Run
from helpers.files import home, write_atomically
from helpers.methods.registry import method_spec

SHIPPED = Path(__file__).parent / "recorded"
REINSTALL = "Restore it, or install fewlabels again."


def is_stale(result: Result) -> bool:
    """Whether it comes from another version of its method's recipe, or of a reader's data set."""
    spec = DATASETS.get(result.run.dataset)
    if spec and spec.checksums and result.data_checksum not in spec.checksums:
        return True
    return result.recipe != method_spec(result.run.method).recipe


class Record:
    """Results by run. The user's own takes precedence, and only the user's folder is written."""

    def __init__(self, own: Path | None = None, shipped: Path = SHIPPED) -> None:
        self.own, self.shipped = own or home() / "results", shipped

    @classmethod
    def as_shipped(cls) -> "Record":
        """The package's results alone, which is what the chapters' text was written about."""
        return cls(own=SHIPPED)

    def _own_file(self, run: Run) -> Path:
        return self.own / f"{run.key}.json"

    def _shipped_file(self, run: Run) -> Path:
        return self.shipped / f"{run.dataset}.jsonl"

    def shipped_runs(self, dataset: str) -> list[Run]:
        """Every run on that data set of which the package has a result."""
        with explain_damage(path := self.shipped / f"{dataset}.jsonl", REINSTALL):
            return list(lines_by_run(path))

    def _stored(self, run: Run) -> list[Result]:
        """The user's result and then the package's, as far as they exist."""
        results = []
        if self.own != self.shipped and (path := self._own_file(run)).exists():
            results.append(read_result(path))
            if results[0].run != run:
                raise RecordError(f"{path} holds another run's result. Rename or delete it.")
        with explain_damage(path := self._shipped_file(run), REINSTALL):
            if line := lines_by_run(path).get(run):
                results.append(parse_result(line, path))
        return results

    def get(self, run: Run) -> Result | None:
        """The run's result under today's recipe, if there is one."""
        return next(iter(self.results([run])), None)

    def results(self, runs: Iterable[Run], or_stale: bool = False) -> list[Result]:
        """The results of those runs that have one. With `or_stale`, an older recipe's will do."""
        best = (min(stored, key=is_stale) for stored in map(self._stored, runs) if stored)
        return [result for result in best if or_stale or not is_stale(result)]

    def state(self, run: Run) -> Literal["done", "stale", "missing"]:
        """A run is stale if its only results come from another version of the recipe."""
        stale = [is_stale(result) for result in self._stored(run)]
        return "missing" if not stale else "stale" if all(stale) else "done"

    def lacking(self, runs: Iterable[Run]) -> list[Run]:
        """Those of the runs that are missing or stale, once each and in order."""
        return [run for run in dict.fromkeys(runs) if self.state(run) != "done"]

    def superseded(self, planned: Iterable[Run]) -> list[Result]:
        """The user's results of other runs than these, such as those that a plan has dropped."""
        others = set(self.own.glob("*.json")) - set(map(self._own_file, planned))
        return [read_result(path) for path in sorted(others)]

    def add(self, result: Result) -> None:
        """Write a result into the user's folder."""
        with write_atomically(self._own_file(result.run)) as file:
            file.write(result.to_json().encode())

    def ship(self, runs: Iterable[Run]) -> int:
        """Copy the user's results for runs that the package lacks into it. Returns their number."""
        package = Record(own=self.shipped, shipped=self.shipped)
        new = self.results(package.lacking(runs))
        added: dict[Path, dict[Run, bytes]] = defaultdict(dict)
        for result in new:
            line = result.to_json(one_line=True).encode()
            added[self._shipped_file(result.run)][result.run] = line
        for path, new_lines in added.items():
            _write_lines(path, {**lines_by_run(path), **new_lines})
        return len(new)

    def retire(self, planned: Collection[Run]) -> int:
        """Drop the package's results of other runs than these. Returns their number."""
        dropped = 0
        for path in self.shipped.glob("*.jsonl"):
            lines = lines_by_run(path)
            kept = {run: line for run, line in lines.items() if run in planned}
            if len(kept) < len(lines):
                _write_lines(path, kept)
                dropped += len(lines) - len(kept)
        return dropped


def _write_lines(path: Path, lines: Mapping[Run, bytes]) -> None:
    with write_atomically(path) as file:
        file.writelines(lines[run] + b"\n" for run in sorted(lines, key=lambda run: run.key))


def lines_by_run(path: Path) -> Mapping[Run, bytes]:
    """The lines of a shipped file, which is read again only if it has changed."""
    if not path.exists():
        return {}
    status = path.stat()
    return _lines_by_run(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=32)
def _lines_by_run(path: Path, changed: int, size: int) -> Mapping[Run, bytes]:
    return {Run(**json.loads(line)["run"]): line for line in path.read_bytes().splitlines()}
