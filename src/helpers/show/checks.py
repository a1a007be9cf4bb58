"""The words of a check that has failed: what the chapter expected, and what it found."""

from collections.abc import Mapping

from helpers.show.text import escape, say

NOTE = """<div class="admonition warning">
<p class="admonition-title"><b>This run differs from the text</b></p>
<p>{message}</p>
<p>Other settings can give other results. The notebook goes on, but the conclusion that the text
draws here may not fit this run.</p></div>"""


def report_failure(expected: str, found: object, *, stop: bool) -> None:
    """Raise an error that fails the run, or show a note and let the notebook go on."""
    message = f"Expected {expected}. Found {in_words(found)}."
    if stop:
        raise AssertionError(message)
    say(NOTE.format(message=escape(message)))


def in_words(found: object) -> str:
    """Text, numbers, arrays, or a dictionary that names several of these, on one line."""
    if hasattr(found, "tolist"):
        found = found.tolist()
    if isinstance(found, Mapping):
        return "; ".join(f"{name}: {in_words(value)}" for name, value in found.items())
    if isinstance(found, list | tuple):
        return ", ".join(map(in_words, found))
    return f"{found:.4g}" if isinstance(found, float) else str(found)
