"""Boxes around theorems and notes, for the places that lack the site's stylesheet."""

import re

COLOURS = {"important": "#0072B2", "warning": "#E69F00"}  # any other kind of box is grey
BOX = re.compile(
    r'(?:<blockquote class="fl-box"[^>]*>\n\n)?'
    r'(?P<box><div class="admonition (?P<kind>\w+).*?</div>)'
    r"(?:\n\n</blockquote>)?",
    re.DOTALL,
)


def with_frames(markdown: str) -> str:
    """Put each box into a quotation, once however often this is applied.

    JupyterLab draws the frame's style. Colab drops styles, but it rules off a quotation.
    """

    def framed(found: re.Match[str]) -> str:
        colour = COLOURS.get(found["kind"], "#888888")
        style = f"margin:1em 0;padding:0.6em 1em;border:1px solid {colour};border-left-width:6px"
        return f'<blockquote class="fl-box" style="{style}">\n\n{found["box"]}\n\n</blockquote>'

    return BOX.sub(framed, markdown)
