import hashlib
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from book._tools.addresses import broken, public_files
from helpers.data.download import RemoteFile, fetch
from helpers.errors import DataError, DataUnreachableError, ResourceError

CONTENT = b"a sentence\t1\n" * 100
REPLIES = {  # status, body, promised length
    "/good": (200, CONTENT, len(CONTENT)),
    "/forbidden": (403, b"no", 2),
    "/cut": (200, CONTENT[:100], len(CONTENT)),
    "/short": (200, CONTENT[:100], 100),
    "/empty": (200, b"", 0),
    "/page": (200, b"<!DOCTYPE html>", 15),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/hang-up":
            return
        status, body, length = REPLIES[self.path]
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(own_home, monkeypatch):
    monkeypatch.delenv("FEWLABELS_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def remote(server, *paths):
    urls = tuple(f"http://127.0.0.1:{server.server_port}{path}" for path in paths)
    return RemoteFile("toy/a.txt", hashlib.sha256(CONTENT).hexdigest(), urls)


def test_the_second_source_is_tried_and_the_file_is_fetched_once(server):
    file = remote(server, "/forbidden", "/good")
    assert fetch(file).read_bytes() == fetch(file).read_bytes() == CONTENT
    assert server.asked == ["/forbidden", "/good"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/forbidden", "HTTP 403"),
        ("/cut", "cut short"),
        ("/short", "wrong checksum"),
        ("/empty", "wrong checksum"),
        ("/page", "web page"),
        ("/hang-up", "no connection"),
    ],
)
def test_a_bad_download_is_never_cached_and_the_remedy_works(server, own_home, path, cause):
    by_hand = own_home / "data" / "toy" / "a.txt"
    with pytest.raises(DataUnreachableError, match=cause) as caught:
        fetch(remote(server, path))
    assert f"save it as {by_hand}" in str(caught.value)
    assert not any(map(Path.is_file, own_home.rglob("*")))
    by_hand.write_bytes(CONTENT)
    assert fetch(remote(server, path)) == by_hand


def test_a_damaged_cache_is_replaced(server, own_home):
    fetch(remote(server, "/good"))
    (cached := own_home / "data" / "toy" / "a.txt").write_bytes(b"damaged")
    assert fetch(remote(server, "/good")) == cached
    assert cached.read_bytes() == CONTENT


@pytest.mark.parametrize("watched", [True, False])
def test_only_a_large_download_is_announced(server, own_home, capsys, monkeypatch, watched):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    large = replace(remote(server, "/good"), name="large.zip", megabytes=862)
    fetch(large)
    announcement, bar = capsys.readouterr().err.split("\n", 1)
    assert announcement == f"Downloading 862 MB to {own_home / 'data' / 'large.zip'}, once."
    assert "100%" in bar if watched else not bar
    fetch(large)
    fetch(remote(server, "/good"))
    assert capsys.readouterr() == ("", "")


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(server, own_home):
    own_home.mkdir()
    (own_home / "data").touch()
    with pytest.raises(ResourceError, match=r"Cannot write .*a\.txt"):
        fetch(remote(server, "/good"))


def test_a_mirror_is_verified_too(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FEWLABELS_DATA", str(tmp_path / "mirror"))
    with pytest.raises(DataError, match="is no folder"):
        fetch(remote(server, "/good"))
    (mirrored := tmp_path / "mirror" / "toy" / "a.txt").parent.mkdir(parents=True)
    mirrored.write_bytes(CONTENT)
    assert fetch(remote(server, "/good")) == mirrored
    mirrored.write_bytes(CONTENT[1:])
    with pytest.raises(DataError, match="wrong checksum"):
        fetch(remote(server, "/good"))
    assert server.asked == []


def test_the_weekly_check_names_a_dead_address_that_a_fallback_would_hide(server):
    (line,) = broken([remote(server, "/good", "/forbidden")])
    assert line.endswith("/forbidden: HTTP 403")
    assert {"mrpc/dev_ids.tsv", "mr/rt-polarity.pos"} < {file.name for file in public_files()}


def test_every_public_file_has_two_hosts():
    for file in public_files():
        assert len({urlsplit(url).netloc for url in file.urls}) > 1, file.name
