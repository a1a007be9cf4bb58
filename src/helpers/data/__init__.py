"""Labelled text: downloads, parsing and splits."""

from helpers.data.datasets import DATASETS, add_dataset, load
from helpers.data.examples import Examples, Splits, Text

__all__ = ["DATASETS", "Examples", "Splits", "Text", "add_dataset", "load"]
