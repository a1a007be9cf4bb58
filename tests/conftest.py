import sys

import pytest
from hypothesis import settings

from helpers import cli
from helpers.data import Examples, Splits
from helpers.data.examples import SCORES
from helpers.files import home
from tests.support import as_dataset, save_tiny_bert

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    """An empty FEWLABELS_HOME, so that a test neither sees nor touches the user's files."""
    monkeypatch.setenv("FEWLABELS_HOME", str(tmp_path / "home"))
    return home()


@pytest.fixture
def fewlabels(own_home, monkeypatch, capsys):
    """The command, in this process: its exit status, its output and its errors."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["fewlabels", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def tiny_bert_without_dropout(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("steady-bert"), dropout=0.0)


@pytest.fixture(scope="session")
def toy():
    """The label says whether "good" or "bad" occurs, among varying filler."""
    words = ["bad", "good"]
    texts = [(f"{'film ' * (i % 3)}{words[i % 2]} {'abcde'[i % 5]}",) for i in range(80)]
    examples = Examples(tuple(texts), tuple(i % 2 for i in range(80)), 2)
    return Splits(*(examples.take(r) for r in (range(48), range(48, 64), range(64, 80))))


@pytest.fixture(scope="session")
def toy_pairs():
    """The score is 4 if the two words agree and 1 if they do not, plus a little for length."""
    words = ["bad", "good"]
    texts = [
        (f"{words[i % 2]} {'abcde'[i % 5]}", "film " * (i % 3) + words[i // 2 % 2])
        for i in range(80)
    ]
    scores = [(4.0 if i % 4 in (0, 3) else 1.0) + 0.1 * (i % 3) for i in range(80)]
    examples = Examples(tuple(texts), tuple(scores), SCORES)
    return Splits(*(examples.take(r) for r in (range(48), range(48, 64), range(64, 80))))


@pytest.fixture
def toy_dataset(toy, monkeypatch):
    as_dataset(monkeypatch, "toy", toy)
    return "toy"
