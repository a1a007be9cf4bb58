"""STS-B, with its official splits and with CS224N's: how alike two sentences are, from 0 to 5."""

from helpers.data.download import RemoteFile, on_github
from helpers.data.examples import Examples, Splits
from helpers.data.parsing import scored, tab_separated
from helpers.data.sample import graded_pairs
from helpers.data.sets.course import course_file, course_rows
from helpers.data.spec import DatasetSpec, Sizes

_COPY = ("rgtjf/Semantic-Texual-Similarity-Toolkits", "4c53373bfd60e178cf9ef05548313ff2b5dfcf71")


def _file(part: str, sha256: str) -> RemoteFile:
    name = f"stsbenchmark/sts-{part}.csv"
    return RemoteFile(name, sha256, on_github(*_COPY, f"data/{name}"))


TRAIN = _file("train", "0f71910b59aa1ad973c5897f0791f3b0965a92b8f82b1a95f3eea9f4162fda82")
DEV = _file("dev", "5d7e944d8b02734b07bfdb5df67db3420c64bed153fcaa1ba47ad03480cf4234")
TEST = _file("test", "affe45928a66ee5a708531233c95b7dacbbdc57f974f002a3d32ea0180cf816a")
COURSE_TRAIN = course_file(
    "sts_cs224n/sts-train.csv", "15d12efc2d656fffb1d61ac1f08ec4227f43925fd16f420c037cbd063699c21b"
)
COURSE_DEV = course_file(
    "sts_cs224n/sts-dev.csv", "ce3cad6f16062586ac7ba462c28b010a9be10c530fd5074165860d7b7ab4e93d"
)


def _course_test() -> Examples:
    return scored(COURSE_DEV.name, course_rows(COURSE_DEV), 863)


def _course() -> tuple[Examples, Examples]:
    train, test = scored(COURSE_TRAIN.name, course_rows(COURSE_TRAIN), 6040), _course_test()
    return train.apart_from(test), test


def _official() -> Splits:
    """The official test split, and of the other two what neither version of STS-B scores.

    The course reshuffled all three official splits. An encoder that is trained and chosen here
    can still be scored there, because it has met no sentence of the course's dev file.
    """
    train, dev, test = (
        scored(file.name, [[row[5], row[6], row[4]] for row in tab_separated(file)], expected)
        for file, expected in ((TRAIN, 5749), (DEV, 1500), (TEST, 1379))
    )
    tested = test + _course_test()
    return Splits(train.apart_from(tested), dev.apart_from(tested), test)


STSB = DatasetSpec(
    "stsb", _official, Sizes(4614, 1229, 1379), 28, (TRAIN, DEV, TEST, COURSE_DEV), graded_pairs
)
STSB_COURSE = DatasetSpec(
    "stsb-course", _course, Sizes(5059, 564, 863), 29, (COURSE_TRAIN, COURSE_DEV), graded_pairs
)
