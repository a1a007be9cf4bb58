"""The book's methods on a user's own data: `inspect` it, `compare` them, and `predict`."""

from helpers.data.own import read_labelled as inspect
from helpers.practice.comparison import Comparison, compare
from helpers.practice.model import Model, load, predict

__all__ = ["Comparison", "Model", "compare", "inspect", "load", "predict"]
