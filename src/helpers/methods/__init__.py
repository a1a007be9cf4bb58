"""The methods that the book compares. Each has `fit` and `predict`."""

from helpers.methods.base import Method
from helpers.methods.catalogue import METHODS, make_method

__all__ = ["METHODS", "Method", "make_method"]
