"""Hand back a GPU's memory, and notice when there is none left."""

import gc

import torch


def release_gpu_memory() -> None:
    """Free the tensors that only reference cycles still hold, and what torch keeps in reserve."""
    if torch.cuda.is_available():
        gc.collect()
        torch.cuda.empty_cache()


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception class for this; the CPU and MPS raise a plain RuntimeError."""
    signs = ("out of memory", "allocate memory", "not enough memory", "bad_alloc", "ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
