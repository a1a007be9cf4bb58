"""The public files that the book reads, each pinned by its checksum and given two addresses."""

from helpers.data.download import RemoteFile

_FACEBOOK = "https://dl.fbaipublicfiles.com"
_MRPC = ("MegEngine/Models", "78882f9cbaa037ad701f47d47bb80b66ad95ce87")
_MRPC_FOLDER = "official/nlp/bert/glue_data/MRPC"
_CS224N = ("gpoesia/minbert-default-final-project", "7ac8260577fc12a86c7aaf38918056c30054ef39")
_UCI = ("microsoft/ML-Server-Python-Samples", "602efb8f561998d438fed0c51f63a6ecd3077248")


def _github(repository: str, commit: str, path: str) -> tuple[str, str]:
    """A committed file's address on GitHub, and on a network that mirrors GitHub."""
    return (
        f"https://raw.githubusercontent.com/{repository}/{commit}/{path}",
        f"https://cdn.jsdelivr.net/gh/{repository}@{commit}/{path}",
    )


def _mrpc(name: str, glue_path: str, sha256: str) -> RemoteFile:
    copy, _ = _github(*_MRPC, f"{_MRPC_FOLDER}/{name}")
    return RemoteFile(f"mrpc/{name}", sha256, (f"{_FACEBOOK}/{glue_path}", copy))


def _course(folder: str, name: str, sha256: str) -> RemoteFile:
    return RemoteFile(f"{folder}/{name}", sha256, _github(*_CS224N, f"data/{name}"))


MRPC_TRAIN = _mrpc(
    "msr_paraphrase_train.txt",
    "senteval/senteval_data/msr_paraphrase_train.txt",
    "60a9b09084528f0673eedee2b69cb941920f0b8cd0eeccefc464a98768457f89",
)
MRPC_TEST = _mrpc(
    "msr_paraphrase_test.txt",
    "senteval/senteval_data/msr_paraphrase_test.txt",
    "a04e271090879aaba6423d65b94950c089298587d9c084bf9cd7439bd785f784",
)
MRPC_DEV_IDS = _mrpc(
    "dev_ids.tsv",
    "glue/data/mrpc_dev_ids.tsv",
    "971d7767d81b997fd9060ade0ec23c4fc31cbb226a55d1bd4a1bac474eb81dc7",
)
SST_TRAIN = _course(
    "sst5", "ids-sst-train.csv", "03b2b625c090f94a6afd59f114cde5282e2053aab0b101e87ed695d8a0c5b1df"
)
SST_DEV = _course(
    "sst5", "ids-sst-dev.csv", "a186ce94577635fbe10beaaddd50f16cccf6c30973221cefdf90deed2a584bfe"
)
CFIMDB_TRAIN = _course(
    "cfimdb",
    "ids-cfimdb-train.csv",
    "140fc513045a966109faed46a5c7a898767b96714d71bcb9c15f659129fadcea",
)
CFIMDB_DEV = _course(
    "cfimdb",
    "ids-cfimdb-dev.csv",
    "3087f571b66860fe5d035b5a018d08202ad3fd3720e4821c04b2acf6c7ded559",
)
AMAZON = RemoteFile(
    "uci_sentiment/amazon_cells_labelled.txt",
    "47003fc0a0d4840b00e96e715b6189bad09e7443a3da41c4cbe12ffc79f86ae3",
    _github(*_UCI, "microsoftml/202/data/sentiment_analysis/amazon_cells_labelled.txt"),
)
