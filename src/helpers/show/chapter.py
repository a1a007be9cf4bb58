"""Turn a chapter's parameters into the scale, seeds and encoder that it runs with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from IPython.display import HTML, display

from helpers.data import Splits, load
from helpers.errors import require, require_known
from helpers.show.figures import use_style

if TYPE_CHECKING:
    from helpers.models.hardware import Hardware

SAMPLE_BANNER = """<div class="admonition warning" data-built-in="{name}">
<p class="admonition-title"><b>This run uses stand-in data</b></p>
<p>The data set <code>{name}</code> could not be reached, so the live cells use a small built-in
sample, which is model-written and model-labelled. Their scores say nothing about the real task.
Recorded tables are unaffected. For the real data, connect to the network or set
<code>FEWLABELS_DATA</code> to a mirror, and run the chapter again.</p></div>"""


@dataclass(frozen=True)
class Chapter:
    """How this execution of a chapter runs."""

    full: bool
    seeds: tuple[int, ...]
    model: str
    max_steps: int | None

    @property
    def hardware(self) -> Hardware:
        """The quick scale stays in fp32, so that its checks mean the same on every machine."""
        from helpers.models.hardware import best_hardware  # theory chapters never import torch

        return best_hardware(None if self.full else "fp32")

    @property
    def trains_fully(self) -> bool:
        """False in a smoke test, whose capped runs cannot support a claim about learning."""
        return self.max_steps is None

    def load(self, name: str) -> Splits:
        """The real data or, at the quick scale and under a banner, a stand-in."""
        splits = load(name, allow_sample=not self.full)
        if splits.built_in:
            display(HTML(SAMPLE_BANNER.format(name=name)))
        return splits


def start(
    scale: str, seeds: int | Sequence[int], model: str | None = None, max_steps: int | None = None
) -> Chapter:
    """Check the parameters, set the plot style, and say how the chapter will run.

    `seeds` is a count, or a list of the seeds themselves. A theory chapter has no `model`.
    """
    require_known("scale", scale, ("auto", "quick", "full"))
    listed = list(range(seeds)) if isinstance(seeds, int) else seeds
    valid = isinstance(listed, Sequence) and all(isinstance(s, int) and s >= 0 for s in listed)
    require(valid and len(listed) > 0, f"seeds is a count, or a list like [0, 1]; not {seeds!r}.")
    if scale == "auto":
        import torch

        scale = "full" if torch.cuda.is_available() else "quick"
    if model == "auto":
        model = "bert-base" if scale == "full" else "small"

    use_style()
    chapter = Chapter(scale == "full", tuple(listed), model or "", max_steps)
    summary = f"scale {scale}, seeds {list(listed)}"
    if model:
        summary += f", encoder {model}, {chapter.hardware.device} in {chapter.hardware.precision}"
    if not chapter.trains_fully:
        summary += f"\nSmoke test: {max_steps} steps a run, so the live scores mean nothing."
    print(summary)
    return chapter
