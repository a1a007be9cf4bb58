"""The package's half of the record: a JSON Lines file for each data set."""

from dataclasses import replace

import pytest

from helpers.errors import RecordError
from helpers.experiments.record import Record
from helpers.experiments.result import Outcomes, Result
from helpers.experiments.run import Run

RUNS = [Run("toy", "constant", "", 8, seed) for seed in range(3)]


def result_of(run, recipe=1):
    return Result(run, recipe, "", "", {"test": Outcomes((0, 1), (1, 1), 0.5)}, {}, {}, {})


@pytest.fixture
def record(own_home, tmp_path):
    record = Record(shipped=tmp_path / "package")
    for run in RUNS:
        record.add(result_of(run))
    return record


@pytest.fixture
def package(record, tmp_path):
    """What a reader with no results of their own sees."""
    return Record(tmp_path / "nothing", record.shipped)


def test_a_new_result_is_one_new_line_in_its_place(record, package):
    record.ship([RUNS[2], RUNS[0]])
    first, last = (record.shipped / "toy.jsonl").read_bytes().splitlines()
    assert package.lacking(RUNS) == [RUNS[1]]
    assert record.ship(RUNS) == 1
    assert (record.shipped / "toy.jsonl").read_bytes().splitlines()[::2] == [first, last]
    assert package.results(RUNS) == [result_of(run) for run in RUNS]


def test_shipping_replaces_a_stale_line(record, package):
    record.shipped.mkdir()
    stale = result_of(RUNS[0], recipe=0).to_json(one_line=True)
    (record.shipped / "toy.jsonl").write_text(stale + "\n", encoding="utf-8")
    assert package.state(RUNS[0]) == "stale"
    assert record.ship(RUNS[:1]) == 1
    assert package.state(RUNS[0]) == "done"
    assert (record.shipped / "toy.jsonl").read_bytes().count(b"\n") == 1


def test_retiring_drops_the_packages_line_and_keeps_the_users_file(record, package):
    record.ship(RUNS)
    assert [record.retire(RUNS[1:]) for _ in range(2)] == [1, 0]
    assert package.lacking(RUNS) == RUNS[:1]
    assert record.superseded(RUNS[1:]) == [result_of(RUNS[0])]


def test_the_users_own_result_comes_first(record, package):
    record.ship(RUNS)
    record.add(own := replace(result_of(RUNS[0]), details={"again": True}))
    assert (record.get(RUNS[0]), package.get(RUNS[0])) == (own, result_of(RUNS[0]))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-40], "JSONDecodeError"),
        (lambda content: content.replace(b'"loss": 0.5', b'"loss": 0.25'), "checksum"),
    ],
)
def test_a_damaged_shipped_file_is_named(record, package, damage, cause):
    record.ship(RUNS)
    path = record.shipped / "toy.jsonl"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RecordError, match=rf"toy.jsonl is damaged \(.*{cause}.*install"):
        package.get(RUNS[0])
