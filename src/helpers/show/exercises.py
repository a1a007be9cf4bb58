"""The check of an exercise. It answers in words, whatever it is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.errors import FewLabelsError, SettingError, require
from helpers.progress import in_live_notebook
from helpers.show.text import escape, say

IsRight = Callable[[Any], object]  # a reader's answer can be anything


def exercise(hint: str) -> Callable[[IsRight], Callable[[object], None]]:
    """Turn a function that says whether an answer is right into the exercise's check.

    The function and the hint can then stand in a folded cell, where they give nothing away.
    """
    return lambda is_right: partial(check, is_right=is_right, hint=hint)


def check(answer: object, is_right: IsRight, hint: str) -> None:
    """Say "Correct", or give the hint. While `answer` is None, the hint is folded."""
    if answer is None:
        if in_live_notebook():
            say("*Put your answer in place of `None`, and run this cell.*")
        say(f"<details>\n<summary><b>Hint</b></summary>\n\n{hint}\n\n</details>")
        return
    try:
        verdict = "**Correct.**" if is_right(answer) else f"**Not quite.** {hint}"
    except Exception as error:  # an answer may be a function, which can fail in any way
        kind = "" if isinstance(error, FewLabelsError) else f"{type(error).__name__}: "
        problem = escape(" ".join(f"{kind}{error}".split()))
        verdict = f"**Not quite.** {hint}\n\nThe check could not use your answer: {problem}"
    say(verdict)


def as_array(answer: object) -> NDArray[np.float64]:
    """Numbers in any usual form: lists, tuples, an array or a tensor."""
    plain = answer.tolist() if hasattr(answer, "tolist") else answer  # a tensor may be on a GPU
    require(plain is not None, "it needs numbers, and got None. Is a `return` missing?")
    try:
        return np.array(plain, dtype=float)
    except (TypeError, ValueError):
        raise SettingError(f"it needs numbers, and got {answer!r:.60}.") from None


def as_number(answer: object) -> float:
    """One number in any usual form, such as 300, 300.0, "300" or a tensor that holds it."""
    numbers = as_array(answer)
    require(numbers.size == 1, f"it needs one number, and got {numbers.size}.")
    return float(numbers.item())
