import sys
import zipfile
from types import SimpleNamespace

import pytest

from helpers.practice import colab


@pytest.fixture
def shown(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(colab, "display", (boxes := []).append)
    return boxes


def test_outside_colab_there_is_no_button(shown, tmp_path):
    colab.offer_download(tmp_path)
    assert not shown


def test_a_download_waits_for_its_button(shown, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    files = SimpleNamespace(download=(sent := []).append)
    monkeypatch.setitem(sys.modules, "google.colab.files", files)
    (tmp_path / "model.json").write_text("{}", encoding="utf-8")
    colab.offer_download(tmp_path)
    assert not sent
    shown[0].children[0].click()
    assert zipfile.ZipFile(sent[0]).namelist() == ["model.json"]
