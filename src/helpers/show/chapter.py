"""Turn a chapter's parameters into the scale, seeds and encoder that it runs with."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from IPython.display import HTML, display

from helpers.data import Splits, load
from helpers.errors import require, require_known
from helpers.experiments.record import is_stale
from helpers.experiments.tables import Table
from helpers.show.figures import use_style

if TYPE_CHECKING:
    from helpers.models.hardware import Hardware

SAMPLE_BANNER = """<div class="admonition warning" data-built-in="{name}">
<p class="admonition-title"><b>This run uses stand-in data</b></p>
<p>The live cells use a small built-in sample, which is model-written and model-labelled, in place
of <code>{name}</code>. Their scores say nothing about the real task. Recorded tables are
unaffected.</p><p style="overflow-wrap:anywhere">{reason}</p></div>"""

STALE_BANNER = """<div class="admonition warning">
<p class="admonition-title"><b>Some recorded results are stale</b></p>
<p>In plan <code>{plan}</code>, tier <code>{tier}</code>, {count} come from an earlier version of
their method.</p></div>"""


@dataclass(frozen=True)
class Chapter:
    """How this execution of a chapter runs.

    A chapter's short runs carry its assertions. So that these mean the same on every machine,
    they use fp32 at either scale, and the small encoder unless the reader names another.
    """

    full: bool
    seeds: tuple[int, ...]
    model: str
    short_run_model: str
    max_steps: int | None

    @property
    def hardware(self) -> Hardware:
        """The best device, in the fp32 that the short runs use."""
        from helpers.models.hardware import best_hardware  # theory chapters never import torch

        return best_hardware("fp32")

    @property
    def trains_fully(self) -> bool:
        """False in a smoke test, whose capped runs cannot support a claim about learning."""
        return self.max_steps is None

    def load(self, name: str) -> Splits:
        """The real data or, at the quick scale and under a banner, a stand-in."""
        splits = load(name, allow_sample=not self.full)
        if splits.built_in:
            display(HTML(SAMPLE_BANNER.format(name=name, reason=html.escape(splits.unreachable))))
        return splits

    def recorded(self, plan: str, tier: str) -> Table:
        """The shipped results. Stale ones still show, under a banner, until they are rerun."""
        table = Table.of(plan, tier, or_stale=True)
        if count := sum(map(is_stale, table.results)):
            display(HTML(STALE_BANNER.format(plan=plan, tier=tier, count=count)))
        return table


def start(
    scale: str, seeds: int | Sequence[int], model: str = "", max_steps: int | None = None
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
    short_run_model = "small" if model == "auto" else model
    if model == "auto":
        model = "bert-base" if scale == "full" else "small"

    use_style()
    chapter = Chapter(scale == "full", tuple(listed), model, short_run_model, max_steps)
    summary = f"scale {scale}, seeds {list(listed)}"
    if model:
        summary += f", encoder {model}, device {chapter.hardware.device}"
    if not chapter.trains_fully:
        summary += f"\nSmoke test: {max_steps} steps a run, so the live scores mean nothing."
    print(summary)
    return chapter
