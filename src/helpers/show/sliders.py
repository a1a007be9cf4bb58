"""Interactive figures: widgets where a kernel is listening, and precomputed frames elsewhere."""

import html
import inspect
import json
from collections.abc import Callable, Iterable
from functools import partial
from importlib.resources import files
from itertools import product
from typing import Any

from IPython.display import HTML, display
from matplotlib.figure import Figure

from helpers.errors import require
from helpers.progress import in_live_notebook
from helpers.show.figures import image_address, image_tag

# A widget lives only as long as its kernel, and JupyterLab then puts a line of error in its place.
# So a plain copy of the picture follows it, which shows only where the widget is gone.
DEAD_WIDGET = ".jp-OutputArea-child:has(> .jupyter-widgets):not(:has(.widget-box))"
SAVED_COPY = """<style>
.fl-saved, {dead}:has(+ * .fl-saved) {{ display: none }}
{dead} + * .fl-saved {{ display: block }}
</style><div class="fl-saved"><p><em>Run the notebook to get this figure's controls.</em></p>
{picture}</div>"""


def explore(function: Callable[..., Figure], **controls: Iterable[object]) -> None:
    """Show `function(**values)` with one slider per control, which runs over the values given.

    A choice among names is a menu. The function's docstring is the figure's alt text. A control
    starts at the default of its argument if there is one, and otherwise at its first value.
    """
    sliders = Sliders(function, {name: list(values) for name, values in controls.items()})
    if in_live_notebook():
        widget = sliders.as_widget()
        *_, picture = widget.children
        display(widget, HTML(SAVED_COPY.format(dead=DEAD_WIDGET, picture=picture.value)))
    else:
        display(HTML(sliders.as_html()))


class Sliders:
    """A figure as a function of slider positions."""

    def __init__(self, function: Callable[..., Figure], controls: dict[str, list[object]]) -> None:
        self.function, self.controls = function, controls
        self.alt = " ".join((function.__doc__ or "").split())
        require(bool(self.alt), "Give the function a docstring: it is the figure's alt text.")
        require(bool(controls), "explore needs at least one control.")
        parameters = inspect.signature(function).parameters
        self.start = {}
        for name, values in controls.items():
            require(name in parameters, f"The function has no argument {name!r}.")
            require(len(values) > 1, f"The control {name!r} needs at least two values.")
            default = parameters[name].default
            self.start[name] = values.index(default) if default in values else 0

    def frame(self, positions: Iterable[int]) -> str:
        """The picture with each slider at the given position."""
        chosen = zip(self.controls.items(), positions, strict=True)
        return image_address(self.function(**{name: values[i] for (name, values), i in chosen}))

    def as_widget(self) -> Any:
        """Only features that ipywidgets 7.7 (Colab's) and 8 share."""
        import ipywidgets

        slider = partial(ipywidgets.SelectionSlider, continuous_update=False)
        sliders = [
            (ipywidgets.Dropdown if _are_names(values) else slider)(
                options=[(_label(value), i) for i, value in enumerate(values)],
                value=self.start[name],
                description=_label(name),
                style={"description_width": "9em"},
                layout={"width": "28em", "max_width": "100%"},
            )
            for name, values in self.controls.items()
        ]
        picture = ipywidgets.HTML()

        def redraw(change: object = None) -> None:
            picture.value = image_tag(self.frame(each.value for each in sliders), self.alt)

        for each in sliders:
            each.observe(redraw, names="value")
        redraw()
        return ipywidgets.VBox([*sliders, picture])

    def as_html(self) -> str:
        """Every frame, drawn now, behind plain range inputs and menus."""
        grid = product(*(range(len(values)) for values in self.controls.values()))
        frames = {",".join(map(str, positions)): self.frame(positions) for positions in grid}
        first = frames[",".join(map(str, self.start.values()))]
        inputs = "".join(map(self._labelled_input, self.controls))
        script = files("helpers.show").joinpath("sliders.js").read_text(encoding="utf-8")
        return (
            f'<div class="fl-explore">{inputs}{image_tag(first, self.alt)}'
            f'<script type="application/json">{json.dumps(frames)}</script>'
            f"<script>{script}</script></div>"
        )

    def _labelled_input(self, name: str) -> str:
        values = self.controls[name]
        draw = _menu if _are_names(values) else _range_input
        control = draw([_label(value) for value in values], self.start[name])
        title = f"<span>{html.escape(_label(name))}</span>"
        return f'<label style="display:flex;gap:0.6em">{title}{control}</label>'


def _range_input(labels: list[str], start: int) -> str:
    """Its value is a position, so a screen reader is told the label to say in its place."""
    shown = html.escape(labels[start])
    return (
        f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" autocomplete="off" '
        f'aria-valuetext="{shown}" data-labels="{html.escape(json.dumps(labels))}">'
        f'<output aria-hidden="true">{shown}</output>'
    )


def _menu(labels: list[str], start: int) -> str:
    options = "".join(
        f'<option value="{i}"{" selected" if i == start else ""}>{html.escape(label)}</option>'
        for i, label in enumerate(labels)
    )
    return f'<select autocomplete="off">{options}</select>'


def _are_names(values: list[object]) -> bool:
    return any(isinstance(value, str) for value in values)


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).replace("_", " ")
