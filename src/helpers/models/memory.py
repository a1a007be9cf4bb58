"""Memory: keep it while a model runs, hand it back afterwards, and notice when there is none."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

# Options of glibc's `mallopt`, as numbered in malloc.h.
TRIM_THRESHOLD, MMAP_THRESHOLD, MMAP_MAX = -1, -3, -4
KEEPING = {MMAP_MAX: 0, TRIM_THRESHOLD: -1}
# The settings cannot be read back. These are where glibc's own adjustments end up.
ORDINARY = {MMAP_MAX: 65536, MMAP_THRESHOLD: 32 << 20, TRIM_THRESHOLD: 64 << 20}

_keeping = False


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Inside, the memory of a freed tensor stays with the process, for the next tensor.

    Left alone, glibc returns large blocks to the system at once. Each step of BERT-base then asks
    for the same gigabytes again, and the system maps and zeroes them, 4 kB at a time. torch keeps
    a GPU's memory in this way already. Whoever has tuned the allocator keeps their own settings.
    """
    global _keeping
    tuned = any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ)
    if _keeping or tuned or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc, _keeping = ctypes.CDLL(None), True
    for option, value in KEEPING.items():
        libc.mallopt(option, value)
    try:
        yield
    finally:
        for option, value in ORDINARY.items():
            libc.mallopt(option, value)
        libc.malloc_trim(0)
        _keeping = False


def release_gpu_memory() -> None:
    """Free the tensors that only reference cycles still hold, and what torch keeps in reserve."""
    if torch.cuda.is_available():
        gc.collect()
        torch.cuda.empty_cache()


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception class for this; the CPU and MPS raise a plain RuntimeError."""
    signs = ("out of memory", "allocate memory", "not enough memory", "bad_alloc", "ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
