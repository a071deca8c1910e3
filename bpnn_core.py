"""Backpropagation, derived twice: for one sample, and for a whole batch.

Layers are numbered 1 to L, and layer 0 is the input. W, b, z, a, delta, dW and db are dicts
keyed by that number. W[l][j, k] joins unit k of layer l-1 to unit j of layer l.
Tags such as (BP2) name the equations of the lessons.
"""

from __future__ import annotations

import copy
import functools
import itertools
import math
import numbers
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Layers = dict[int, Array]
quietly = np.errstate(all="ignore")  # exp(1e6) overflows to inf, and 1 / inf = 0 is the answer


# ---- Activations: each function, its slope written in terms of its output a, and its range ----


def sigmoid(z: Array) -> Array:
    return 1.0 / (1.0 + np.exp(-z))


def softmax(z: Array) -> Array:
    z = np.asfortranarray(z)  # the same numbers, stored so that max and sum are quick
    e = np.exp(z - z.max(axis=-1, keepdims=True))  # the shift cancels, and stops an overflow
    return e / e.sum(axis=-1, keepdims=True)


ACTIVATION: dict[str, Callable[[Array], Array]] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0.0),
    "linear": lambda z: z,
    "softmax": softmax,
}
SLOPE: dict[str, Callable[[Array], Any]] = {
    "sigmoid": lambda a: a * (1.0 - a),
    "tanh": lambda a: 1.0 - a * a,
    "relu": lambda a: (a > 0.0).astype(float),
    "linear": lambda a: 1.0,
}
RANGE = {"sigmoid": (0, 1), "softmax": (0, 1), "tanh": (-1, 1), "relu": (0, math.inf)}
LOSSES = ("squared", "half_squared", "cross_entropy")
MAX_LAYERS, MAX_PARAMETERS = 1000, 10_000_000
HUGE = 1e12  # a loss that has grown by this factor has diverged

# Ways to start a weight matrix of shape n = (units, inputs to each unit).
INIT: dict[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "xavier": lambda rng, n: rng.normal(0, math.sqrt(2 / (n[0] + n[1])), n),
    "he": lambda rng, n: rng.normal(0, math.sqrt(2 / n[1]), n),
    "normal": lambda rng, n: rng.normal(0, 1, n),
    "uniform": lambda rng, n: rng.uniform(-1, 1, n),
    "zeros": lambda rng, n: np.zeros(n),
}


@functools.lru_cache
def activations(L: int, hidden: str, output: str) -> Mapping[int, str]:
    return MappingProxyType({l: output if l == L else hidden for l in range(1, L + 1)})


class Network:
    """Fully connected layers. `sizes` counts the units of each, from input to output."""

    def __init__(
        self, sizes: Iterable[int], hidden: str = "sigmoid", output: str = "sigmoid",
        loss: str = "squared", bias: bool = True, seed: int = 0,
        init: str = "xavier", init_scale: float = 1.0,
    ) -> None:  # fmt: skip
        self.sizes = check_design(sizes, hidden, output, loss)
        check_choice("init", init, INIT)
        self.hidden, self.output, self.loss, self.bias = hidden, output, loss, bias
        self.L = len(self.sizes) - 1
        rng, n = np.random.default_rng(seed and check_number("seed", seed)), self.sizes
        init_scale = check_number("init_scale", init_scale)
        self.W = Parameters("W", {l: np.zeros((n[l], n[l - 1])) for l in self.activation})
        self.b = Parameters("b", {l: np.zeros(n[l]) for l in self.activation})
        for l in self.W:
            self.W[l] = init_scale * INIT[init](rng, (n[l], n[l - 1]))
            if bias and init in ("normal", "uniform"):  # the classic starts draw the biases too
                self.b[l] = init_scale * INIT[init](rng, (n[l], 1))[:, 0]

    def predict(self, X: ArrayLike) -> Array:
        """The outputs, with one row for each row of X."""
        return forward(self, as_rows("X", X, self.sizes[0]))[1][self.L]

    @property
    def activation(self) -> Mapping[int, str]:
        return activations(self.L, self.hidden, self.output)

    @property
    def parameter_count(self) -> int:
        return sum(self.W[l].size + self.bias * self.b[l].size for l in self.W)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("W", "b") and hasattr(self, name):  # net.W = {...} is checked as net.W[l] is
            need(isinstance(value, dict), f"net.{name} is a dict by layer. Set net.{name}[1].")
            for l in value:
                getattr(self, name)[l] = value[l]
            return
        if name in ("hidden", "output", "loss") and hasattr(self, "W"):
            design = {"hidden": self.hidden, "output": self.output, "loss": self.loss, name: value}
            check_design(self.sizes, **design)
        super().__setattr__(name, check_switch(name, value) if name == "bias" else value)

    def __repr__(self) -> str:
        title = f"Network {'-'.join(map(str, self.sizes))}, {self.loss} loss"
        lines = [f"{title}, {self.parameter_count:,} parameters"]
        for l, activation in self.activation.items():
            b = f"b {self.b[l].shape}" if self.bias else "b fixed"
            lines.append(f"  layer {l}: W {self.W[l].shape}, {b}, {activation}")
        return "\n".join(lines)


class Trace(NamedTuple):
    """Everything that one forward and one backward pass computed."""

    z: Layers
    a: Layers
    delta: Layers
    dW: Layers
    db: Layers
    loss: float


# ---- The loss, and the start of the backward pass. Both serve one sample or many ----


def summed_loss(net: Network, z: Array, a: Array, y: Array) -> float:
    if net.loss != "cross_entropy":
        error = a - y
        return float(np.vdot(error, error)) / (2 if net.loss == "half_squared" else 1)  # (E)
    # Cross-entropy needs z, because a can round to 0, whose log is -inf.
    if net.output == "sigmoid":
        return float((np.logaddexp(0.0, z) - y * z).sum())  # (E)  -y log a - (1-y) log(1-a)
    log_a = np.log(a) if a.min() > 1e-300 else z - np.logaddexp.reduce(z, axis=-1, keepdims=True)
    return 0.0 - float(np.vdot(y, log_a))  # (E)  -sum of y log a


def output_delta(net: Network, a: Array, y: Array) -> Array:
    if net.loss == "cross_entropy":
        return a - y  # (BP1)  the loss's derivative cancels the activation's slope
    slope = SLOPE[net.output]
    if net.loss == "half_squared":
        return (a - y) * slope(a)  # (BP1)
    return 2.0 * (a - y) * slope(a)  # (BP1)


# ---- The two derivations. checked=True skips the input checks, which training does once ----


@quietly
def backprop_sample(net: Network, x: Any, y: Any, checked: bool = False) -> Trace:
    """The gradient of one sample's loss. Changes nothing."""
    x, y = (x, y) if checked else as_sample(net, x, y)
    W, b, L, slope = net.W, net.b, net.L, SLOPE[net.hidden]

    z, a = {}, {0: x}
    for l in range(1, L + 1):
        z[l] = W[l] @ a[l - 1] + b[l]  # (F1)  shape (n_l,)
        a[l] = ACTIVATION[net.activation[l]](z[l])  # (F2)  shape (n_l,)
    loss = summed_loss(net, z[L], a[L], y)

    delta = {L: output_delta(net, a[L], y)}  # (BP1)  shape (n_L,)
    for l in range(L - 1, 0, -1):
        delta[l] = (W[l + 1].T @ delta[l + 1]) * slope(a[l])  # (BP2)  shape (n_l,)

    dW, db = {}, {}
    for l in range(1, L + 1):
        db[l] = delta[l].copy()  # (BP3)  shape (n_l,)
        dW[l] = np.outer(delta[l], a[l - 1])  # (BP4)  shape (n_l, n_(l-1))
    return Trace(z, a, delta, dW, db, loss)


@quietly
def forward(net: Network, X: Array) -> tuple[Layers, Layers]:
    Z, A = {}, {0: X}
    for l in range(1, net.L + 1):
        Z[l] = A[l - 1] @ net.W[l].T + net.b[l]  # (F1)  shape (m, n_l)
        A[l] = ACTIVATION[net.activation[l]](Z[l])  # (F2)  shape (m, n_l)
    return Z, A


@quietly
def backprop_batch(net: Network, X: Any, Y: Any, checked: bool = False) -> Trace:
    """The gradient of the mean loss of m samples, one in each row. Changes nothing."""
    X, Y = (X, Y) if checked else as_batch(net, X, Y)
    W, L, m, slope = net.W, net.L, len(X), SLOPE[net.hidden]

    Z, A = forward(net, X)
    loss = summed_loss(net, Z[L], A[L], Y) / m

    Delta = {L: output_delta(net, A[L], Y) / m}  # (BP1)  shape (m, n_L)
    for l in range(L - 1, 0, -1):
        Delta[l] = (Delta[l + 1] @ W[l + 1]) * slope(A[l])  # (BP2)  shape (m, n_l)

    dW, db, ones = {}, {}, np.ones(m)  # a bias is a weight whose input is always 1
    for l in range(1, L + 1):
        db[l] = Delta[l].T @ ones  # (BP3)  shape (n_l,): the column sums
        dW[l] = Delta[l].T @ A[l - 1]  # (BP4)  shape (n_l, n_(l-1))
    return Trace(Z, A, Delta, dW, db, loss)


# ---- The gradient check: the same numbers the slow way, with no calculus ----


@quietly
def mean_loss(net: Network, X: Any, Y: Any, checked: bool = False) -> float:
    X, Y = (X, Y) if checked else as_batch(net, X, Y)
    Z, A = forward(net, X)
    return summed_loss(net, Z[net.L], A[net.L], Y) / len(X)


def numerical_gradient(net: Network, X: Any, Y: Any, h: float = 1e-5) -> tuple[Layers, Layers]:
    """dW and db by central differences: two forward passes for every parameter."""
    X, Y = as_batch(net, X, Y)
    need(h > 0, f"The step h is {h!r}. Use a small positive number, such as 1e-5.")

    def slopes(p: Array) -> Array:
        slope = np.zeros(p.shape)
        for i, value in np.ndenumerate(p.copy()):
            try:
                p[i] = value + h
                above = mean_loss(net, X, Y, checked=True)
                p[i] = value - h
                slope[i] = (above - mean_loss(net, X, Y, checked=True)) / (2 * h)  # (CD)
            finally:
                p[i] = value
        return slope

    return {l: slopes(net.W[l]) for l in net.W}, {l: slopes(net.b[l]) for l in net.b}


def relative_error(g: Array, other: Array) -> float:
    size = np.linalg.norm(g) + np.linalg.norm(other)
    return float(np.linalg.norm(g - other) / size) if size else 0.0


def check_gradient(net: Network, X: Any, Y: Any, h: float = 1e-5) -> dict[int, float]:
    """For each layer, the relative error between backpropagation and central differences."""
    t, (dW, db) = backprop_batch(net, X, Y), numerical_gradient(net, X, Y, h)
    return {l: relative_error(np.append(t.dW[l], t.db[l]), np.append(dW[l], db[l])) for l in dW}


# ---- Training ----


class DivergenceError(ArithmeticError):
    """The steps overshot further and further. The network keeps its last finite weights."""


@dataclass
class Descent:
    """How to go downhill. A running `descend` follows changes to these."""

    learning_rate: float = 0.2
    batch_size: int | None = None  # None: the full batch; 1: one sample at a time
    shuffle: bool = True
    momentum: float = 0.0
    l1: float = 0.0  # descend on the loss plus l1 * sum of |W|
    l2: float = 0.0  # ... plus l2/2 * sum of W**2
    seed: int = 0

    def __setattr__(self, name: str, value: Any) -> None:
        check_choice("setting", name, self.__dataclass_fields__)
        check = check_switch if name == "shuffle" else check_number
        super().__setattr__(name, check(name, value))


@dataclass
class History:
    losses: list[float] = field(default_factory=list)  # per epoch: the mean of the losses met
    updates: int = 0

    def __repr__(self) -> str:
        last = f", last loss {self.losses[-1]:.3g}" if self.losses else ""
        return f"History({len(self.losses):,} epochs, {self.updates:,} updates{last})"


@quietly
def update(net: Network, trace: Trace, how: Descent, velocity: dict[Any, Array]) -> bool:
    """Take one step downhill. If that would overflow, change nothing and return False."""
    W, b, rate, size = {**net.W}, {**net.b}, np.array(how.learning_rate), 0.0
    for l in W:
        dW, db = trace.dW[l], trace.db[l]
        if how.l1:
            dW = dW + how.l1 * np.sign(W[l])
        if how.l2:
            dW = dW + how.l2 * W[l]
        if how.momentum:
            dW = velocity["W", l] = how.momentum * velocity.get(("W", l), 0.0) + dW
            db = velocity["b", l] = how.momentum * velocity.get(("b", l), 0.0) + db
        W[l] = W[l] - rate * dW  # (GD)
        if net.bias:
            b[l] = b[l] - rate * db  # (GD)
        size += np.vdot(W[l], W[l]) + b[l].dot(b[l])
    if math.isfinite(size):
        net.W.update(W)
        net.b.update(b)
    return math.isfinite(size)


def rows_of(X: Array, start: int, size: int, order: Any) -> Array:
    rows = slice(start, start + size)
    return X[rows] if order is None else X.take(order[rows], axis=0)


def descend(
    net: Network, X: Any, Y: Any, how: Descent, history: History,
    backprop: Callable[[Network, Array, Array], Trace] | None = None,
) -> Iterator[bool]:  # fmt: skip
    """The one training loop. After every update it yields whether that ended an epoch."""
    X, Y = as_training_set(net, X, Y)
    m, rng, velocity = len(X), np.random.default_rng(how.seed), dict[Any, Array]()
    at_first = copy.deepcopy(net)  # its loss is measured only if a later one looks huge
    ceiling = functools.cache(lambda: HUGE * (1 + mean_loss(at_first, X, Y, checked=True)))
    while True:
        size, total = min(how.batch_size or m, m), 0.0
        order = rng.permutation(m) if how.shuffle and size < m else None
        for start in range(0, m, size):
            if size == 1 and not backprop:
                row = start if order is None else order[start]
                trace = backprop_sample(net, X[row], Y[row], checked=True)
            else:
                x, y = rows_of(X, start, size, order), rows_of(Y, start, size, order)
                trace = backprop(net, x, y) if backprop else backprop_batch(net, x, y, checked=True)
            sane = trace.loss < HUGE or trace.loss < ceiling()
            if not (sane and update(net, trace, how, velocity)):
                raise DivergenceError(
                    f"Training diverged in epoch {len(history.losses) + 1}: each step overshot "
                    f"further than the last. Lower the learning rate from {how.learning_rate:.3g}, "
                    "or scale the inputs and targets to about 1."
                )
            total += trace.loss * min(size, m - start)
            history.updates += 1
            if start + size >= m:
                history.losses.append(total / m)
            yield start + size >= m


def train(
    net: Network, X: ArrayLike, Y: ArrayLike, learning_rate: float = 0.2, epochs: int = 100,
    batch_size: int | None = None, shuffle: bool = True, target_loss: float | None = None,
    momentum: float = 0.0, l1: float = 0.0, l2: float = 0.0, seed: int = 0,
    progress: Callable[..., Iterable[float]] | None = None,
) -> History:  # fmt: skip
    """Train `net` in place, for `epochs` or until an epoch's loss is below `target_loss`."""
    how, history = Descent(learning_rate, batch_size, shuffle, momentum, l1, l2, seed), History()
    epochs, target = check_number("epochs", epochs), check_number("target_loss", target_loss)
    ends = (history.losses[-1] for ended in descend(net, X, Y, how, history) if ended)
    losses = itertools.islice(ends, epochs)
    for loss in progress(losses, total=epochs) if progress else losses:
        if target is not None and loss < target:
            break
    return history


# ---- Input checks. There is no mathematics below this line ----


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    need(value in list(choices), f"{name}={value!r} is unknown. Use one of: {', '.join(choices)}.")


def check_switch(name: str, value: Any) -> bool:
    need(value in (True, False), f"{name} is {value!r}. Use True or False.")
    return bool(value)


def check_network(net: Any) -> None:
    need(isinstance(net, Network), f"net is a {type(net).__name__}, not a network. Make one with "
         "bp.Network([2, 3, 1]).")  # fmt: skip


def check_number(name: str, value: Any) -> Any:
    if value is None and name in ("batch_size", "target_loss"):
        return value
    v: Any = value if isinstance(value, numbers.Real) and math.isfinite(value) else math.nan
    whole = name in ("epochs", "batch_size", "seed", "a layer's size")
    valid, wanted = {
        "learning_rate": (v > 0, "a positive number, such as 0.1"),
        "momentum": (0 <= v < 1, "a number from 0 to just below 1, such as 0.9"),
        "seed": (v >= 0, "a whole number, 0 or more"),
    }.get(name, (v >= 1, "a whole number, 1 or more") if whole else (v >= 0, "a number, 0 or more"))
    need(valid and not (whole and v % 1), f"{name} is {value!r}. Use {wanted}.")
    return int(v) if whole else float(v)


def check_design(sizes: Any, hidden: str, output: str, loss: str) -> list[int]:
    n = [check_number("a layer's size", size) for size in sizes] if np.iterable(sizes) else []
    need(len(n) > 1, f"sizes={sizes!r} lacks an input or an output. Use a list like [2, 4, 1].")
    count = sum((inputs + 1) * units for inputs, units in itertools.pairwise(n))
    need(count <= MAX_PARAMETERS and len(n) - 1 <= MAX_LAYERS,
         f"{count:,} parameters in {len(n) - 1:,} layers is past the limit of {MAX_PARAMETERS:,} "
         f"parameters and {MAX_LAYERS:,} layers. Use fewer or smaller layers.")  # fmt: skip
    check_choice("hidden", hidden, SLOPE)
    check_choice("output", output, ACTIVATION)
    check_choice("loss", loss, LOSSES)
    need(loss != "cross_entropy" or output in ("sigmoid", "softmax"),
         f"cross_entropy needs probabilities, which a {output} output does not give. "
         "Use output='sigmoid' or 'softmax', or loss='squared'.")  # fmt: skip
    need(output != "softmax" or (loss == "cross_entropy" and n[-1] > 1),
         "A softmax output needs loss='cross_entropy' and two or more output units. "
         "Use those, or output='sigmoid'.")  # fmt: skip
    return n


def as_numbers(name: str, values: Any) -> Array:
    try:
        need(not np.iscomplexobj(values), "they are complex")
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        remedy = "Give rows of equal length, with any text encoded as numbers."
        raise ValueError(f"{name} is not a table of real numbers ({error}). {remedy}") from None
    need(array.size, f"{name} is empty: it has no rows or no columns. Give at least one sample.")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise ValueError(f"{name} has NaN or infinity at {where}. Fill in or remove that value.")
    return array


def as_rows(name: str, values: Any, width: int) -> Array:
    given = as_numbers(name, values)
    rows = given if given.ndim > 1 else given.reshape((-1, 1) if width == 1 else (1, -1))
    if rows.shape[1:] != (width,):
        remedy = "Make the network's sizes match the data."
        if given.ndim == 2 and len(given) == width:
            remedy = f"If its samples are columns, pass the transpose, {name}.T."
        elif name == "Y" and width > 1 and given.size == len(np.atleast_1d(given)):
            remedy = f"If these are class numbers, make them one-hot: np.eye({width})[y]."
        raise ValueError(f"{name} has shape {given.shape}, but this network needs one row per "
                         f"sample and {width} column(s). {remedy}")  # fmt: skip
    return rows


def check_rows(X: Array, Y: Array) -> None:
    need(len(X) == len(Y), f"X has {len(X)} rows but Y has {len(Y)}. Give one target per sample; "
         "if the samples are columns, pass X.T.")  # fmt: skip


def as_batch(net: Network, X: Any, Y: Any) -> tuple[Array, Array]:
    check_network(net)
    X, Y = as_rows("X", X, net.sizes[0]), as_rows("Y", Y, net.sizes[-1])
    check_rows(X, Y)
    need(net.output != "softmax" or np.allclose(Y.sum(axis=1), 1, rtol=0, atol=1e-6),
         "Softmax outputs sum to 1, but a row of Y does not. Use one-hot targets.")  # fmt: skip
    return X, Y


def as_sample(net: Network, x: Any, y: Any) -> tuple[Array, Array]:
    check_network(net)
    x, y = as_numbers("x", x).squeeze(), as_numbers("y", y).squeeze()
    need((x.size, y.size) == (net.sizes[0], net.sizes[-1]) and x.ndim < 2 and y.ndim < 2,
         f"One sample is {net.sizes[0]} input(s) and {net.sizes[-1]} target(s), but x holds "
         f"{x.size} and y {y.size}. Pass one row of each, or use backprop_batch.")  # fmt: skip
    X, Y = as_batch(net, x, y)
    return X[0], Y[0]


def as_training_set(net: Network, X: Any, Y: Any) -> tuple[Array, Array]:
    X, Y = as_batch(net, X, Y)
    low, high = RANGE.get(net.output, (-math.inf, math.inf))
    need(low - 1e-9 <= Y.min() and Y.max() <= high + 1e-9,
         f"The targets run from {Y.min():g} to {Y.max():g}, but a {net.output} output only reaches "
         f"{low} to {high}. Rescale the targets, or use output='linear'.")  # fmt: skip
    return np.ascontiguousarray(X), np.ascontiguousarray(Y)


class Parameters(dict[int, Array]):
    """A dict by layer that stores what is assigned to it as a float array of the right shape."""

    def __init__(self, name: str, arrays: Layers) -> None:
        super().__init__(arrays)
        self.name = name

    def __setitem__(self, l: int, values: Any) -> None:
        name = f"{self.name}[{l!r}]"
        need(l in self, f"There is no {name}. Layers are numbered 1 to {len(self)}.")
        array, shape = np.array(as_numbers(name, values), ndmin=self[l].ndim), self[l].shape
        need(array.shape == shape, f"{name} must have shape {shape}, with one row for each unit "
             f"of layer {l}, not {array.shape}. Reshape or transpose it.")  # fmt: skip
        super().__setitem__(l, array)

    def __reduce__(self) -> tuple[Any, ...]:  # for copy.deepcopy and pickle
        return Parameters, (self.name, dict(self))
