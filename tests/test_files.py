import errno

import pytest

from helpers.errors import ResourceError
from helpers.files import write_atomically


def test_a_full_disk_keeps_the_old_file_and_names_the_remedy(own_home):
    path = own_home / "results" / "a.json"
    with write_atomically(path) as file:
        file.write(b"old")

    def fill_the_disk():
        with write_atomically(path) as file:
            file.write(b"half of the ne")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(ResourceError, match=r"a\.json: No space left.*Free some space"):
        fill_the_disk()
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_a_replaced_file_stays_private_and_no_neighbour_is_touched(tmp_path):
    path, neighbour = tmp_path / "answers.csv", tmp_path / "answers.csv.partial"
    neighbour.write_bytes(b"mine")
    path.touch(0o600)
    with write_atomically(path) as file:
        file.write(b"new")
    assert (path.stat().st_mode & 0o777, neighbour.read_bytes()) == (0o600, b"mine")


def test_a_home_that_is_a_file_is_explained(own_home):
    own_home.write_text("in the way", encoding="utf-8")
    with pytest.raises(ResourceError, match="FEWLABELS_HOME"), write_atomically(own_home / "x"):
        pass
