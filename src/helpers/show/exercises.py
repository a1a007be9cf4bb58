"""The check under each exercise."""

from collections.abc import Callable
from typing import TypeVar

from helpers.show.text import say

Answer = TypeVar("Answer")


def check(answer: Answer | None, is_right: Callable[[Answer], object], hint: str) -> None:
    """Pass quietly while `answer` is None, so that "Run all" works. A wrong answer raises."""
    if answer is None:
        say("*Not answered yet.*")
    elif is_right(answer):
        say("**Correct.**")
    else:
        raise AssertionError(f"Not quite. {hint}")
