"""DSGD-GD of a small neural network on Spambase, in JAX: the work of experiments/network.toml.

    taskset -c 0 python network.py SPAMBASE_FILE [--iterations T]

25 agents on a ring, 57-50-10-1 with tanh, batch 8, float64. Users move by eps times the gradient of the deployed
score. Prints one JSON line, from the best of three turns. Compilation, loading and the draws are not timed.
XLA_FLAGS=--xla_cpu_max_isa=AVX2 holds it to AVX2.
"""

import os

os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + " --xla_cpu_multi_thread_eigen=false"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import network_task  # noqa: E402
from network_task import L2, STEP, Layers  # noqa: E402

jax.config.update("jax_enable_x64", True)

Parameters = list[tuple[jax.Array, jax.Array]]


def scores(layers: Parameters, x: jax.Array) -> jax.Array:
    for weights, bias in layers[:-1]:
        x = jnp.tanh(x @ weights.T + bias)
    return (x @ layers[-1][0].T + layers[-1][1])[:, 0]


def loss(layers: Parameters, x: jax.Array, y: jax.Array) -> jax.Array:
    score = scores(layers, x)
    return jnp.mean(jnp.logaddexp(0, score) - y * score) + L2 / 2 * sum(jnp.sum(w**2) for w, _ in layers)


def gradient(layers: Parameters, x: jax.Array, y: jax.Array, eps: jax.Array) -> Parameters:
    moved = x + eps * jax.grad(lambda x: scores(layers, x).sum())(x)
    slopes: Parameters = jax.grad(loss)(layers, moved, y)
    return slopes


def descend(part: jax.Array, slope: jax.Array) -> jax.Array:
    return (part + jnp.roll(part, 1, 0) + jnp.roll(part, -1, 0)) / 3 - STEP * slope


def main() -> None:
    task = network_task.from_arguments(__doc__)
    shards, eps, start, picks = jax.tree.map(jnp.asarray, (task.shards, task.eps, task.start, task.picks[..., None]))

    def iterate(layers: Parameters, pick: jax.Array) -> tuple[Parameters, None]:
        rows = jnp.take_along_axis(shards, pick, axis=1)
        return jax.tree.map(descend, layers, jax.vmap(gradient)(layers, rows[..., :-1], rows[..., -1], eps)), None

    compiled = jax.jit(lambda layers, picks: jax.lax.scan(iterate, layers, picks)[0]).lower(start, picks).compile()

    def run() -> Layers:
        end: Layers = jax.device_get(compiled(start, picks))
        return end

    task.report("jax", run)


if __name__ == "__main__":
    main()
