"""Around transformers' loaders: no needless request, a bar for a download, and clear errors."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm
from transformers.utils import logging as transformers_logging

from helpers.errors import ModelError, ResourceError
from helpers.files import is_disk_full
from helpers.models.memory import is_out_of_memory
from helpers.progress import bar_stream, is_watched

LARGE_BYTES = 10_000_000
TOKENIZER_FILES = (
    "tokenizer_config.json",
    "tokenizer.json",
    "added_tokens.json",
    "special_tokens_map.json",
)


def commit_of(model: str) -> str:
    """The revision of a model on the hub: the one in the cache or, on first use, the newest."""
    with loading(model):
        cached = try_to_load_from_cache(model, "config.json")
        config = cached if isinstance(cached, str) else hf_hub_download(model, "config.json")
    return Path(config).parent.name  # the cache files each download under its commit


def has_tokenizer(source: str, revision: str) -> bool:
    """Whether each file is here, or known not to exist. Given only some of them, transformers
    builds a wrong tokeniser in silence; and given all, it still asks the hub for more."""
    return Path(source).is_dir() or all(
        try_to_load_from_cache(source, name, revision=revision) is not None
        for name in TOKENIZER_FILES
    )


def download_bar(model: str) -> type:
    """A bar for the weights of `model`. The hub makes one only for a file that it has to fetch."""
    # Asked here, because only the thread that runs a cell can tell who is running it.
    watched = is_watched()
    stream = bar_stream()
    kept_in_a_page = "ipykernel" in sys.modules and not watched  # as under papermill

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *items: Any, position: int = 0, **options: Any) -> None:
            size = options.get("total") or 0
            is_first = position == 0  # a second bar would follow the same file onto the disk
            if is_first and size >= LARGE_BYTES and not kept_in_a_page:
                where = constants.HF_HUB_CACHE
                print(f"Downloading {model} ({size / 1e6:,.0f} MB) to {where}", file=stream)
            options |= {"desc": "downloading", "bar_format": None, "leave": False, "delay": 0.5}
            options |= {"file": stream, "disable": not (watched and is_first)}
            super().__init__(*items, **options)

    return Bar


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the libraries' own warnings, reports and bars."""
    bars: Any = transformers_logging
    had_bars = bars.is_progress_bar_enabled()
    loggers = [logging.getLogger(name) for name in ("transformers", "huggingface_hub")]
    levels = [logger.level for logger in loggers]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        bars.disable_progress_bar()
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)
            if had_bars:
                bars.enable_progress_bar()


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Load quietly, and say what to do if that fails."""
    try:
        with quietly():
            yield
    except Exception as error:  # the hub's clients raise classes that differ between versions
        if is_out_of_memory(error):
            raise
        if any(isinstance(e, OSError) and is_disk_full(e) for e in (error, error.__cause__)):
            raise ResourceError(
                f"No space for the model {model!r} in {constants.HF_HUB_CACHE}. "
                "Free some space, or set HF_HOME to another folder."
            ) from error
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load the model {model!r}. Use 'small', 'bert-base', a name on huggingface.co "
            "or a folder made by save_pretrained, and check the network, which a model's first "
            f"use needs. ({type(error).__name__}: {first_line})"
        ) from error
