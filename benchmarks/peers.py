"""The same descent in each library: one start, 64-bit numbers, rows in order, plain steps.

Each function prepares a job, and returns a function that trains and gives the first layer's
weights. Only that function is timed.
"""

import copy
import warnings
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import torch
from sklearn.neural_network import MLPClassifier, MLPRegressor
from torch import nn

import bpnn_core as bp

jax.config.update("jax_enable_x64", True)
Training = Callable[[], np.ndarray]


class Job(NamedTuple):
    """Cross-entropy for classes and half-squared for a linear output, as scikit-learn has it."""

    net: bp.Network
    X: np.ndarray
    Y: np.ndarray
    batch_size: int  # divides the number of rows
    epochs: int
    rate: float = 0.05
    shuffle: bool = False  # only bpnn and scikit-learn heed it, each with an order of its own

    @property
    def updates(self) -> int:
        return self.epochs * len(self.X) // self.batch_size


def trained(job: Job) -> bp.Network:
    net = copy.deepcopy(job.net)
    bp.train(net, job.X, job.Y, job.rate, job.epochs, job.batch_size, job.shuffle)
    return net


def bpnn(job: Job) -> Training:
    return lambda: trained(job).W[1]


def products_alone(job: Job) -> Callable[[], None]:
    """Only the matrix products of the job's steps: the least that any numpy program could do."""
    W, t = job.net.W, bp.backprop_batch(job.net, job.X[: job.batch_size], job.Y[: job.batch_size])
    factors = [(t.a[l - 1], W[l].T) for l in W] + [(t.delta[l].T, t.a[l - 1]) for l in W]
    factors += [(t.delta[l], W[l]) for l in W if l > 1]

    def multiply() -> None:
        for _ in range(job.updates):
            for left, right in factors:
                left.dot(right)

    return multiply


def scikit_learn(job: Job) -> Training:
    net = job.net
    kind = MLPRegressor if net.output == "linear" else MLPClassifier
    model = kind(
        hidden_layer_sizes=net.sizes[1:-1], activation=net.hidden.replace("sigmoid", "logistic"),
        solver="sgd", alpha=0, momentum=0, batch_size=job.batch_size, learning_rate_init=job.rate,
        shuffle=job.shuffle, max_iter=1, n_iter_no_change=10**9, warm_start=True,
    )  # fmt: skip
    y = job.Y.argmax(axis=1) if net.output == "softmax" else job.Y.squeeze()
    warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
    model.fit(job.X, y).set_params(max_iter=job.epochs)  # now its weights can be replaced

    def train() -> np.ndarray:
        model.coefs_ = [W.T.copy() for W in net.W.values()]
        model.intercepts_ = [b.copy() for b in net.b.values()]
        return model.fit(job.X, y).coefs_[0].T

    return train


def pytorch(job: Job) -> Training:
    net, size = job.net, job.batch_size
    bend = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU}[net.hidden]
    layers = [nn.Linear(*W.shape[::-1]).double() for W in net.W.values()]
    model = nn.Sequential(*[part for layer in layers for part in (layer, bend())][:-1])
    loss, scale = {
        "linear": (nn.MSELoss(), net.sizes[-1] / 2),
        "sigmoid": (nn.BCEWithLogitsLoss(), net.sizes[-1]),
        "softmax": (nn.CrossEntropyLoss(), 1),
    }[net.output]
    targets = job.Y.argmax(axis=1) if net.output == "softmax" else job.Y
    X, Y = torch.tensor(job.X), torch.tensor(targets)
    optimiser = torch.optim.SGD(model.parameters(), lr=scale * job.rate)

    def train() -> np.ndarray:
        for l, layer in enumerate(layers, start=1):
            layer.load_state_dict(dict(weight=torch.tensor(net.W[l]), bias=torch.tensor(net.b[l])))
        for _ in range(job.epochs):
            for start in range(0, len(X), size):
                optimiser.zero_grad()
                loss(model(X[start : start + size]), Y[start : start + size]).backward()
                optimiser.step()
        return layers[0].weight.detach().numpy()

    return train


def jax_warm(job: Job) -> Training:
    """The whole run, every epoch of it, is compiled as one program."""
    net = job.net
    bend = {"sigmoid": jax.nn.sigmoid, "tanh": jnp.tanh, "relu": jax.nn.relu}[net.hidden]
    summed = {
        "linear": lambda z, y: jnp.sum((z - y) ** 2) / 2,
        "sigmoid": lambda z, y: jnp.sum(jnp.logaddexp(0, z) - y * z),
        "softmax": lambda z, y: -jnp.sum(y * jax.nn.log_softmax(z)),
    }[net.output]

    def loss(layers, a, y):
        for W, b in layers:
            z = a @ W + b
            a = bend(z)
        return summed(z, y) / len(y)

    def step(layers, batch):
        gradient = jax.grad(loss)(layers, *batch)
        return jax.tree.map(lambda p, g: p - job.rate * g, layers, gradient), None

    @jax.jit
    def run(layers, batches):
        return jax.lax.fori_loop(
            0, job.epochs, lambda _, p: jax.lax.scan(step, p, batches)[0], layers
        )

    start = [(jnp.array(net.W[l].T), jnp.array(net.b[l])) for l in net.W]
    batches = [jnp.array(v.reshape(-1, job.batch_size, v.shape[1])) for v in (job.X, job.Y)]
    return lambda: np.array(run(start, batches)[0][0]).T


def jax_compiling(job: Job) -> Training:
    return lambda: jax_warm(job)()
