"""Downloads of an encoder, from a small hub that the test serves itself."""

import hashlib
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import nbformat
import papermill
import pytest

from tests.support import python, save_tiny_bert

pytestmark = pytest.mark.lengthy

COMMIT = "c0ffee" * 6 + "c0de"
LOAD = """
from helpers.models.pretrained import Pretrained
source = Pretrained.find({!r})
assert len(source.tokenizer()) == 60 and source.encoder().width == 512
"""
ON_A_TERMINAL = "import sys; sys.stderr.isatty = lambda: True"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        path = self.path.partition("?")[0]
        file = self.server.folder / path.rpartition("/")[2]
        status, content = 200, b""
        if "/tree/" in path:
            content = b"[]"
        elif path.startswith("/api/"):
            content = json.dumps({"id": "some/bert", "sha": COMMIT}).encode()
        elif file.is_file():
            content = file.read_bytes()
        else:
            status = 404
        self.send_response(status)
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-HF-Warning", "unauthenticated; Please log in.")
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        if self.path.endswith(".safetensors"):
            time.sleep(0.7)  # a bar appears only once there is a wait
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves an 18 MB BERT to the processes that the test starts, whose cache is empty."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.requests = Path(save_tiny_bert(tmp_path / "bert", width=512)), []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def errors_of(program):
    done = python("-c", program)
    assert done.returncode == 0, done.stderr
    assert done.stdout == ""
    return done.stderr


def test_a_download_is_announced_with_a_bar_and_then_needs_no_network(hub, tmp_path):
    first = errors_of(ON_A_TERMINAL + LOAD.format("some/bert"))
    announcement, *bars = filter(str.strip, first.splitlines())
    assert announcement == f"Downloading some/bert (19 MB) to {tmp_path / 'cache'}"
    assert bars
    assert all(bar.startswith("downloading:") for bar in bars)

    hub.requests.clear()
    again = ON_A_TERMINAL + LOAD.format("some/bert") + LOAD.format(str(hub.folder))
    assert errors_of(again) == ""
    assert hub.requests == []


def test_a_log_gets_the_announcement_alone(hub):
    (line,) = errors_of(LOAD.format("some/bert")).splitlines()
    assert line.startswith("Downloading some/bert")


def test_a_notebook_under_papermill_shows_nothing(hub):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(LOAD.format("some/bert"))])
    done = papermill.execute_notebook(
        notebook, None, kernel_name="python3", language="python", progress_bar=False
    )
    assert any(path.endswith(".safetensors") for path in hub.requests)
    assert done.cells[0].outputs == []
