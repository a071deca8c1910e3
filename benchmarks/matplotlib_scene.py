"""Our scenes in matplotlib, written for speed: their artists are made once and updated."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection

import bpnn_core as bp
import bpnn_lab as lab


class Scene:
    """The trainer: a 2-8-8-1 network on the circle, with loss curve, decision map and weights."""

    sizes, panels, inches = [2, 8, 8, 1], [["loss", "fit", "weights"]], (9, 3)

    def __init__(self) -> None:
        points, self.Y = lab.toy_data("circle")
        self.net, self.losses = bp.Network(self.sizes, "tanh"), []
        side = np.linspace(-2.5, 2.5, 48)
        grid = np.dstack(np.meshgrid(side, side)).reshape(-1, 2)
        self.X, self.grid = self.inputs(points), self.inputs(grid)
        with plt.ioff():
            self.figure, self.axes = plt.subplot_mosaic(self.panels, figsize=self.inches)
        self.loss, fit, weights = (self.axes[name] for name in ("loss", "fit", "weights"))
        (self.curve,) = self.loss.plot([], [])
        self.loss.set(xlabel="epoch", ylabel="loss", ylim=(0, 0.3))
        self.map = fit.imshow(np.eye(48), "RdBu", vmin=0, vmax=1, extent=[-2.5, 2.5] * 2)
        fit.scatter(*points.T, c=self.Y[:, 0], s=9)
        n = self.net.sizes
        ends = [[(l - 1, k - n[l - 1] / 2), (l, j - n[l] / 2)]
                for l, W in self.net.W.items() for j, k in np.ndindex(W.shape)]  # fmt: skip
        self.edges = weights.add_collection(LineCollection(ends, cmap="RdBu"))
        weights.set(xlim=(-0.2, self.net.L + 0.2), ylim=(-5, 4))
        weights.set_axis_off()

    def inputs(self, points):
        return points

    def advance(self, rate: float = 0.2):
        """Takes one full-batch step, and returns the figure."""
        self.losses += bp.train(self.net, self.X, self.Y, rate, epochs=1).losses
        self.curve.set_data(range(len(self.losses)), self.losses)
        self.loss.set(xlim=(0, len(self.losses)), title=f"rate {rate:.2g}")
        self.A = bp.forward(self.net, self.grid)[1]
        self.map.set_data(self.A[self.net.L].reshape(48, 48))
        weights = np.concatenate([W.ravel() for W in self.net.W.values()])
        self.edges.set(array=weights, linewidth=np.abs(weights))
        return self.figure


class LargestPlayground(Scene):
    """Adds a bar for each layer's gradient, and each unit's map. The maps are one image."""

    sizes, inches = [7, *[8] * 6, 1], (9, 4.3)
    panels = [["weights", "weights", "fit"], ["gradients", "loss", "."]]

    def __init__(self) -> None:
        super().__init__()
        self.sheet = np.full((8, 19, 8, 40), np.nan)
        self.maps = self.axes["weights"].imshow(
            np.eye(2), "RdBu", vmin=-1, vmax=1, extent=(-0.2, 7.8, -4.5, 3.5), aspect="auto"
        )
        self.bars = self.axes["gradients"].bar(range(1, 8), 1)
        self.axes["gradients"].set(xlabel="layer", ylabel="log size", ylim=(0, 8))

    def inputs(self, points):
        return np.column_stack([points, points**2, points.prod(axis=1), np.sin(np.pi * points)])

    def advance(self, rate: float = 0.2):
        super().advance(rate)
        for l, a in self.A.items():
            maps = a.reshape(48, 48, -1)[1::3, 1::3].transpose(2, 0, 1)
            self.sheet[: len(maps), :16, l, :16] = maps
        self.maps.set_data(self.sheet.reshape(8 * 19, -1))
        dW = bp.backprop_batch(self.net, self.X, self.Y).dW
        for bar, gradient in zip(self.bars, dW.values(), strict=True):
            bar.set_height(8 + np.log10(np.abs(gradient).mean()))
        return self.figure
