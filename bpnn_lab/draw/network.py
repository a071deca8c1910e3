"""Network diagrams: where the units lie, and edges drawn by sign and size."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bpnn_core import Layers, Network

from ..text import number
from . import svg
from .palette import GREY, NEGATIVE, PAPER, POSITIVE, signed
from .svg import Box

WIDTH_LEVELS = 10


class Layout:
    """The places of a network's units in `box`. A layer of more than `most` skips its middle."""

    def __init__(self, sizes: Sequence[int], box: Box, most: int = 10, radius: float = 10) -> None:
        self.sizes, self.box = list(sizes), box
        self.x = np.linspace(box.x, box.right, len(sizes)).tolist()
        pitch = min(box.height / min(max(sizes), most), 5 * radius)
        self.radius = min(radius, 0.42 * pitch, 0.3 * box.width / (len(sizes) - 1))
        self.y: list[dict[int, float]] = []  # for each layer, the height of each unit shown
        self.gaps: dict[int, float] = {}  # the height of the "⋮" in layers that have one
        for l, size in enumerate(sizes):
            rows = min(size, most)
            heights = (box.centre[1] + pitch * (np.arange(rows) - (rows - 1) / 2)).tolist()
            if size > most:
                self.gaps[l] = heights.pop(-2)
            self.y.append(dict(zip([*range(len(heights) - 1), size - 1], heights, strict=True)))

    def snap(self, step: float) -> None:
        """Moves the units to a grid of this step, through the first unit of the largest layer."""
        left, top = self.x[0], min(min(heights.values()) for heights in self.y)
        self.x = [left + step * round((x - left) / step) for x in self.x]
        self.y = [
            {j: top + step * math.floor((y - top) / step + 0.25) for j, y in heights.items()}
            for heights in self.y
        ]

    def at(self, l: int, j: int) -> tuple[float, float]:
        return self.x[l], self.y[l][j]

    def shown(self, l: int, matrix: np.ndarray) -> np.ndarray:
        """The part of a matrix shaped like W[l] whose edges are on view."""
        return matrix[np.ix_(list(self.y[l]), list(self.y[l - 1]))]

    def ellipses(self) -> str:
        return "".join(svg.text(self.x[l], y, "⋮", "middle") for l, y in self.gaps.items())


def edges(layout: Layout, values: Layers, full_width_at: float, clear: float = 0) -> str:
    """Edges of one sign and width share a path, which keeps large diagrams quick to paint.
    They end `clear` to the side of each unit's centre."""
    segments = defaultdict(list)
    for l, matrix in values.items():
        shown = layout.shown(l, matrix)
        levels = np.sign(shown) * np.ceil(WIDTH_LEVELS * np.fmin(np.abs(shown) / full_width_at, 1))
        starts = [f"M{layout.x[l - 1] + clear:.0f} {y:.0f}" for y in layout.y[l - 1].values()]
        for y, row in zip(layout.y[l].values(), levels.tolist(), strict=True):
            end = f"L{layout.x[l] - clear:.0f} {y:.0f}"
            for start, level in zip(starts, row, strict=True):
                segments[level].append(start + end)
    return svg.group(
        svg.element(
            "path",
            d="".join(segments[level]),
            stroke=signed(level) if level else GREY,
            stroke_width=0.4 + 3.4 * abs(level) / WIDTH_LEVELS,
            stroke_opacity=0.35 + 0.55 * abs(level) / WIDTH_LEVELS,
        )
        for level in sorted(segments, key=abs)
    )


def sign_key(x: float, y: float, full_width_at: float) -> str:
    """What the widest edges stand for, centred on `x`."""
    return "".join(
        svg.legend_line(left, y, sign + number(full_width_at, 2), colour, stroke_width=3.8)
        for left, colour, sign in ((x - 80, POSITIVE, "+"), (x + 10, NEGATIVE, "−"))
    )


def weight_diagram(box: Box, net: Network) -> str:
    layout = Layout(net.sizes, box.inset(26, 22, 26, 42))
    largest = max(1.0, *(float(np.abs(layout.shown(l, net.W[l])).max()) for l in net.W))
    parts = [svg.heading(box, "Weights (lines) and biases (discs)"), edges(layout, net.W, largest)]
    for l, heights in enumerate(layout.y):
        x, r = layout.x[l], layout.radius
        xs, ys = [x] * len(heights), list(heights.values())
        parts.append(svg.markers(xs, ys, r=round(r, 1), fill=PAPER, stroke=GREY))
        for j, y in heights.items() if l else ():
            bias = float(net.b[l][j])
            parts.append(
                svg.circle(x, y, r * min(abs(bias) / largest, 1) ** 0.5, fill=signed(bias))
            )
        role = {0: " in", net.L: " out"}.get(l, "")
        parts.append(svg.text(x, box.bottom - 32, f"{net.sizes[l]}{role}", "middle", font_size=12))
    return "".join([*parts, layout.ellipses(), sign_key(box.centre[0], box.bottom - 10, largest)])
