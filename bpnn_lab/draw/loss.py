"""Loss curves, with the best constant answer as a baseline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..text import number, shortened
from . import svg
from .axes import Axes, Scale
from .palette import BLUE, GREY, INK
from .svg import Box

LEGEND_ROW = 16
SMALLEST_SHOWN = 1e-16  # on a log axis; below this a loss is rounding error


class Trail(NamedTuple):
    """One curve: a row (x, loss) for each point."""

    label: str
    points: np.ndarray
    colour: str = BLUE
    dashes: str | None = None
    faint: bool = False

    @property
    def style(self) -> dict[str, object]:
        return {"stroke_dasharray": self.dashes, "stroke_width": 1.3 if self.faint else 2}


def earlier_trails(runs: Sequence[tuple[str, np.ndarray]]) -> list[Trail]:
    """Finished runs, newest first, in grey and told apart by their dashes."""
    dashes = (None, "7 2", "3 2", "7 2 2 2")
    return [Trail(*run, GREY, dashes[i % 4], faint=True) for i, run in enumerate(runs)]


def loss_plot(
    box: Box,
    trails: Sequence[Trail],
    baseline: float | None,
    log: bool = False,
    across: str = "epoch",
    heading: str = "Loss",
    reach: float = 10,
    legend: Box | None = None,
) -> str:
    """The first trail lies on top. The horizontal axis runs at least to `reach`. The legend goes
    at the foot of `box`, unless it has a box of its own."""
    xs, losses = np.concatenate([trail.points for trail in trails]).T
    if baseline is not None:
        losses = np.append(losses, baseline)
    lowest = max(float(losses[losses > 0].min(initial=1.0)), SMALLEST_SHOWN) if log else 0.0
    highest = max(float(losses.max()), lowest)
    if not log:  # an earlier run that blew up must not flatten the present one
        present = max(trail.points[:, 1].max() for trail in trails if not trail.faint)
        highest = min(highest, 3 * max(float(present), baseline or 0.0))
    horizontal = Scale.rounded(0, max(float(xs.max()), reach), across)
    vertical = Scale.rounded(lowest, highest, "loss (log scale)" if log else "loss", log)

    trails = list(trails)
    if baseline is not None:
        level = np.array([[0, baseline], [horizontal.high, baseline]])
        label = f"best constant answer: loss {number(baseline)}"
        position = sum(not trail.faint for trail in trails)
        trails.insert(position, Trail(label, level, INK, "2 3", faint=True))
    labelled = [trail for trail in trails if trail.label]
    if legend is None:
        box = box.inset(0, 0, 0, LEGEND_ROW * len(labelled))
        legend = Box(box.x + 12, box.bottom, box.width - 12, LEGEND_ROW * len(labelled))
    axes = Axes.within(box, horizontal, vertical)
    parts = [svg.heading(box, heading), axes.frame()]
    for trail in reversed(trails):
        x, y = axes.x(trail.points[:, 0]), axes.y(trail.points[:, 1])
        parts.append(svg.polyline(x, y, trail.colour, **trail.style))
        if not trail.faint:
            parts.append(svg.circle(x[-1], y[-1], 3, fill=trail.colour))
    for row, trail in enumerate(labelled):
        y = legend.y + 8 + LEGEND_ROW * row
        words = shortened(trail.label, int((legend.width - 28) / 6.3))
        parts.append(svg.legend_line(legend.x, y, words, trail.colour, **trail.style))
    return svg.group(parts)
