"""The methods that the book compares. Each has `fit` and `predict`."""

from helpers.methods.base import Method
from helpers.methods.registry import METHODS, MethodSpec, add_method, make_method

__all__ = ["METHODS", "Method", "MethodSpec", "add_method", "make_method"]
