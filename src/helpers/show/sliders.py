"""Interactive figures: widgets where a kernel is listening, and precomputed frames elsewhere."""

import html
import inspect
import json
from collections.abc import Callable, Iterable
from importlib.resources import files
from itertools import product

from IPython.display import HTML, display
from matplotlib.figure import Figure

from helpers.errors import require
from helpers.progress import in_live_notebook
from helpers.show.figures import image_address, image_tag


def explore(function: Callable[..., Figure], **controls: Iterable[object]) -> None:
    """Show `function(**values)` with one slider per control, which runs over the values given.

    The function's docstring is the figure's alt text. A slider starts at the default of its
    argument if there is one, and otherwise at its first value.
    """
    sliders = Sliders(function, {name: list(values) for name, values in controls.items()})
    display(sliders.as_widget() if in_live_notebook() else HTML(sliders.as_html()))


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

    def as_widget(self) -> object:
        """Only features that ipywidgets 7.7 (Colab's) and 8 share."""
        import ipywidgets

        sliders = [
            ipywidgets.SelectionSlider(
                options=[(_label(value), i) for i, value in enumerate(values)],
                value=self.start[name],
                description=_label(name),
                continuous_update=False,
                style={"description_width": "9em"},
                layout={"width": "28em", "max_width": "100%"},
            )
            for name, values in self.controls.items()
        ]
        picture = ipywidgets.HTML()

        def redraw(change: object = None) -> None:
            picture.value = image_tag(self.frame(slider.value for slider in sliders), self.alt)

        for slider in sliders:
            slider.observe(redraw, names="value")
        redraw()
        return ipywidgets.VBox([*sliders, picture])

    def as_html(self) -> str:
        """Every frame, drawn now, behind plain range inputs."""
        grid = product(*(range(len(values)) for values in self.controls.values()))
        frames = {",".join(map(str, positions)): self.frame(positions) for positions in grid}
        first = frames[",".join(map(str, self.start.values()))]
        inputs = "".join(map(self._range_input, self.controls))
        script = files("helpers.show").joinpath("sliders.js").read_text(encoding="utf-8")
        return (
            f'<div class="fl-explore">{inputs}{image_tag(first, self.alt)}'
            f'<script type="application/json">{json.dumps(frames)}</script>'
            f"<script>{script}</script></div>"
        )

    def _range_input(self, name: str) -> str:
        labels, start = [_label(value) for value in self.controls[name]], self.start[name]
        return (
            f'<label style="display:flex;gap:0.6em"><span>{html.escape(_label(name))}</span>'
            f'<input type="range" min="0" max="{len(labels) - 1}" value="{start}" '
            f'autocomplete="off" data-labels="{html.escape(json.dumps(labels))}">'
            f"<output>{html.escape(labels[start])}</output></label>"
        )


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).replace("_", " ")
