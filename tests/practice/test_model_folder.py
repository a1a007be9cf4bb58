"""Saving a model loses nothing: not the user's files, and not the model that was there."""

import errno
import itertools
import os
import re
import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from helpers.errors import FewLabelsError
from helpers.practice import load
from helpers.practice.model_folder import current, read_manifest, replacing

STORED = Path(__file__).parent / "format-1"
OPERATIONS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod"}
NOT_OF_THE_SAVE = re.compile(r"^/proc/|\.(py|pyc|lock)$")
WATCHERS = []  # Python announces each file operation to an audit hook, which cannot be removed
sys.addaudithook(lambda event, arguments: WATCHERS and WATCHERS[0](event, arguments))


class Killed(BaseException):
    """Raised by every operation from the fatal one on, so that nothing is cleaned up."""


@contextmanager
def failing_at(step, failure):
    """Yields a list that is not empty if that many operations were reached."""
    counter, reached = itertools.count(), []

    def watch(event, arguments):
        if event not in OPERATIONS or NOT_OF_THE_SAVE.search(str(arguments[0])):
            return
        if next(counter) == step or (reached and failure is Killed):
            if event == "open" and arguments[2] & os.O_TRUNC and not reached:
                WATCHERS.clear()
                Path(arguments[0]).write_bytes(b"half of")
                WATCHERS.append(watch)
            reached.append(event)
            raise failure

    WATCHERS.append(watch)
    try:
        with suppress(Killed, KeyboardInterrupt, FewLabelsError):
            yield reached
    finally:
        WATCHERS.clear()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def put(name, folder, force=False):
    """Save one of the stored models, which takes no fitting."""
    with replacing(folder, force) as draft:
        shutil.copytree(STORED / name, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)


FAILURES = [Killed, KeyboardInterrupt, OSError(errno.ENOSPC, "No space left on device")]


@pytest.mark.parametrize("failure", FAILURES, ids=["kill", "ctrl-c", "full disk"])
@pytest.mark.parametrize(
    ("old", "new"),
    [(None, "adapter"), ("tfidf", "adapter"), ("finetune", "adapter"), ("adapter", "tfidf")],
)
def test_a_failure_at_each_file_operation_in_turn(old, new, failure, tmp_path):
    survivors = set()
    for step in itertools.count():
        folder, mine = tmp_path / str(step), {}
        if old:
            shutil.copytree(STORED / old, folder)
            (folder / "notes.txt").write_bytes(b"mine")
            mine = {Path("notes.txt"): b"mine"}
        with failing_at(step, failure) as reached:
            put(new, folder, force=bool(old))
        if loads := (folder / "model.json").exists():
            survivors.add(read_manifest(current(folder))["method"])  # with every file's checksum
        assert loads or not old
        put(new, folder, force=loads)
        assert contents(folder) == contents(STORED / new) | mine
        if not reached:
            break
    assert step > 15
    assert survivors == {old, new} - {None}


@pytest.mark.lengthy
@pytest.mark.parametrize("failure", FAILURES, ids=["kill", "ctrl-c", "full disk"])
def test_the_same_through_a_comparison(failure, quickly, reviews, tmp_path):
    found, survivors = quickly(*reviews, methods="tfidf"), set()
    for step in itertools.count():
        shutil.copytree(STORED / "frozen", folder := tmp_path / str(step))
        with failing_at(step, failure) as reached:
            found.save(folder, force=True)
        survivors.add(load(folder).method)
        found.save(folder, force=True)
        assert load(folder).predict(["good"])["label"].tolist() == ["good"]
        if not reached:
            break
    assert survivors == {"frozen", "tfidf"}


def foreign_manifest(folder):
    (folder / "model.json").write_text('{"format": 1, "files": {"encoder/a": ""}}', "utf-8")


def own_encoder(folder):
    (folder / "encoder").mkdir(exist_ok=True)
    (folder / "encoder" / "a").write_bytes(b"mine")


def linked_encoder(folder):
    (folder / "encoder").rename(folder.with_name("elsewhere"))
    (folder / "encoder").symlink_to(folder.with_name("elsewhere"))


@pytest.mark.parametrize(
    ("old", "changes", "cause"),
    [
        (None, [own_encoder], "holds other files"),
        (None, [foreign_manifest, own_encoder], "holds other files"),
        ("tfidf", [own_encoder], "no part of the old model"),
        ("frozen", [linked_encoder], "not as it was saved"),
        ("frozen", [lambda f: (f / "encoder/config.json").write_bytes(b"{}")], "not as it was"),
    ],
)
def test_what_we_cannot_prove_that_we_wrote_stays(old, changes, cause, tmp_path):
    folder = tmp_path / "user" / "model"
    shutil.copytree(STORED / old, folder) if old else folder.mkdir(parents=True)
    for change in changes:
        change(folder)
    before = contents(folder.parent)
    with pytest.raises(FewLabelsError, match=cause):
        put("adapter", folder, force=True)
    assert contents(folder.parent) == before


def test_a_file_inside_the_old_encoder_stays_and_force_is_needed(tmp_path):
    shutil.copytree(STORED / "frozen", folder := tmp_path / "model")
    own_encoder(folder)
    with pytest.raises(FewLabelsError, match="--force"):
        put("tfidf", folder)
    put("tfidf", folder, force=True)
    assert contents(folder) == contents(STORED / "tfidf") | {Path("encoder/a"): b"mine"}
