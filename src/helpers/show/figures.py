"""One plot style, and one way to put a figure on the page."""

import base64
import html
import io
from typing import Any

import matplotlib as mpl
from cycler import cycler
from IPython.display import HTML, display
from matplotlib.figure import Figure

from helpers.errors import require

# Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PINK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
GREY = "#666666"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PINK, GREY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "font.size": 11,  # still legible when a phone shrinks the figure
    "legend.frameon": False,
    "legend.fontsize": 10,
    "lines.linewidth": 2,
}
WIDTH_INCHES, SCREEN_DPI, DRAWN_DPI = 6.4, 100, 170


def use_style() -> None:
    """Apply the book's style to every figure from now on."""
    mpl.rcParams.update(STYLE)


def new_figure(columns: int = 1, height: float = 3.6, **options: Any) -> tuple[Figure, Any]:
    """A figure of the book's width, and its axes. pyplot never hears of it, so nothing piles up."""
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    return figure, figure.subplots(1, columns, **options)


def image_address(figure: Figure) -> str:
    """The figure as a data address. Lossless WebP is smaller than PNG, and sliders need many."""
    buffer, options = io.BytesIO(), {"lossless": True, "quality": 20, "method": 2}
    figure.savefig(buffer, format="webp", dpi=DRAWN_DPI, facecolor="white", pil_kwargs=options)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()


def image_tag(address: str, alt: str) -> str:
    """An image that fits the page. It keeps its white ground, so it reads in dark mode too."""
    require(bool(alt.strip()), "A figure needs alt text: say in a sentence what it shows.")
    style = f"width:{WIDTH_INCHES * SCREEN_DPI:.0f}px;max-width:100%;border-radius:4px"
    return f'<img class="fl-figure" src="{address}" alt="{html.escape(alt)}" style="{style}">'


def show(figure: Figure, alt: str) -> None:
    """Display a figure, with a description for those who cannot see it."""
    display(HTML(image_tag(image_address(figure), alt)))
