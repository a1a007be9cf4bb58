"""The check under each exercise."""

from collections.abc import Callable
from typing import Any

from helpers.show.text import say


def check(answer: Any, is_right: Callable[[Any], Any], hint: str) -> None:
    """Pass quietly while `answer` is None, so that "Run all" works. A wrong answer raises."""
    if answer is None:
        say("*Not answered yet.*")
    elif is_right(answer):
        say("**Correct.**")
    else:
        raise AssertionError(f"Not quite. {hint}")
