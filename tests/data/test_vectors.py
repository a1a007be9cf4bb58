import hashlib
import zipfile

import numpy as np
import pytest

from helpers.data import vectors
from helpers.data.download import RemoteFile
from helpers.data.vectors import read_example_vectors, read_word_vectors
from helpers.errors import DataError

GLOVE = 'the 1 2\n" 0.5 -1e-2\ncafé\u00a0 3 4\n'


def written(tmp_path, content, name="vectors.txt"):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "3 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n",
        GLOVE.replace(" ", "\t").rstrip("\n"),
    ],
)
def test_glove_and_word2vec_files_read_alike(content, tmp_path):
    words, matrix = read_word_vectors(written(tmp_path, content))
    assert words == ["the", '"', "café\u00a0"]
    assert matrix == pytest.approx(np.array([[1, 2], [0.5, -0.01], [3, 4]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + "\nragged 1 2 3\n", "line 5: the number of columns changed from 2 to 3.$"),
        (GLOVE + "short 1\n" + GLOVE, "line 4: the number of columns"),
        (GLOVE + "word 1 x\n" + GLOVE, "line 4: could not convert"),
        (GLOVE + "word 1 nan\n" + GLOVE, "line 4: expected a vector of finite"),
        ("lonely\n", "line 1: expected a vector"),
        ("5 2\n" + GLOVE, "announces 5 words of 2 numbers, but holds 3 of 2"),
        ("", "holds no vectors"),
        (b"3 2\nthe \xff\xfe\x00\x81", "Cannot read vectors"),
    ],
)
def test_a_bad_word_file_is_refused_with_its_line(content, message, tmp_path):
    with pytest.raises(DataError, match=message):
        read_word_vectors(written(tmp_path, content))


def test_glove_comes_out_of_its_verified_archive(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "g.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "other 1\n")
        archive.writestr(vectors.GLOVE_FILE, GLOVE)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    monkeypatch.setattr(vectors, "GLOVE", RemoteFile("g.zip", digest, ()))
    monkeypatch.setenv("FEWLABELS_DATA", str(tmp_path))
    assert vectors.download_glove()[1].shape == (3, 2)


def test_vectors_per_example_come_from_numpy_or_text(tmp_path):
    np.save(tmp_path / "a.npy", expected := np.arange(6.0).reshape(3, 2))
    for path in (tmp_path / "a.npy", written(tmp_path, "0,1\r\n2, 3\r\n4 5")):
        assert np.array_equal(read_example_vectors(path, 3), expected)
        with pytest.raises(DataError, match="has 3 vectors, but the data has 4 examples"):
            read_example_vectors(path, 4)


def test_other_files_are_refused(tmp_path):
    np.save(tmp_path / "flat.npy", np.zeros(3))
    np.save(tmp_path / "pickled.npy", np.array([{}, {}, {}]))
    cases = {"flat.npy": "must hold a matrix", "pickled.npy": "Cannot read", "no.npy": "No such"}
    for name, message in cases.items():
        with pytest.raises(DataError, match=message):
            read_example_vectors(tmp_path / name, 3)
