"""The pieces from which the tests of both back ends build programs."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from hypothesis import strategies as st
from jax import lax


def whole(x):
    """Whole numbers that rounding cannot move: they come from the inputs, which are multiples of 1/8."""
    return jnp.abs(x * 8).astype(int)


class Counted(NamedTuple):
    steps: jax.Array
    state: jax.Array


def repeated_while(function, start, times):
    """Apply a function in a while loop, which may end at a different time for each individual."""

    def step(carry):
        return Counted(carry.steps + 1, function(carry.state))

    return lax.while_loop(lambda carry: carry.steps < times, step, Counted(0, start))


def counted(a, b, limit):
    return repeated_while(lambda state: 0.5 * state + b, a, limit).state


def late_carry(a, b, n):
    """The first part of the carry depends on `a` only from the second step on."""

    def step(carry, _):
        _, second, count = carry
        return (second, a, count + 1), None

    final_carry, _ = lax.scan(step, (b, b, 0.0), length=3)
    return sum(final_carry)


@jax.custom_vjp
def doubled_gradient(x):
    return x


doubled_gradient.defvjp(lambda x: (x, None), lambda _, gradient: (2 * gradient,))

# Each takes two square matrices and a whole number, any of which may be shared, and gives a square matrix.
OPERATIONS = {
    "product": lambda a, b, n: jnp.tanh(a @ b.T),
    "batched product": lambda a, b, n: jnp.einsum("ijk,kjl->lj", a[:, :, None] * b, b[:, :, None] + a),
    "double sum": lambda a, b, n: jnp.einsum("ij,ji->", a, b) / 9 + a,
    "outer": lambda a, b, n: lax.dot_general(a[0], b[1], (((), ()), ((), ()))),
    "vector": lambda a, b, n: a - (b[0] @ a)[:, None] / 4,
    "smooth": lambda a, b, n: (
        jax.nn.sigmoid(a) * jnp.cos(b) + jnp.sin(3 * a) + jax.nn.relu(b) - jnp.clip(a, -1, b[0, 0])
    ),
    "softmax": lambda a, b, n: jax.nn.softmax(a, axis=0) + b.max(1) - b.prod() / 99 + a.min(),
    "long sum": lambda a, b, n: jnp.tile(a, (9, 2)).mean() + jnp.tile(b, (30, 1)).mean(0) + a,
    "long and short sums": lambda a, b, n: (
        jnp.tile(a, (2, 70, 1, 1)).mean((0, 1)) + jnp.tile(b, (70, 2, 1, 1)).max((0, 1, 3))
    ),
    "shapes": lambda a, b, n: jnp.concatenate([a.T[::-1], b])[::2].reshape(-1).reshape(a.shape),
    "stack": lambda a, b, n: jnp.stack([*a, *b], -1)[:, 1 : len(a) + 1] + jnp.split(a, len(a))[1],
    "pad": lambda a, b, n: lax.pad(a, b[0, 0], [(1, -1, 0), (0, 0, 0)]) + jnp.pad(b, 1)[2:, :-2],
    "cumulative": lambda a, b, n: jnp.cumsum(a, 1) / 3 + lax.cummax(b, 0, reverse=True),
    "scan": lambda a, b, n: lax.scan(lambda h, x: (jnp.tanh(b @ h + x), h), jnp.zeros(len(a)), a, reverse=True)[1],
    "late carry": late_carry,
    "fori": lambda a, b, n: lax.fori_loop(0, len(a), lambda i, x: x.at[i].set(b[i] * 0.5 + x[i - 1] / 2), a),
    "while": lambda a, b, n: counted(a, b, n % 4),
    "cond": lambda a, b, n: lax.cond(n % 2 == 0, lambda: a + 1, lambda: b),
    "switch": lambda a, b, n: lax.switch(n % 5 - 1, [lambda x: x, lambda x: b * x, jnp.ones_like], a),
    "gather": lambda a, b, n: a[(jnp.arange(len(a)) * n) % len(a)] + b[n % len(a)],
    "scatter": lambda a, b, n: a.at[n % len(a), jnp.array([0, 0, 1])].add(b[0, 0]),
    "dynamic": lambda a, b, n: lax.dynamic_update_slice(a, lax.dynamic_slice(b, (n, 0), (1, 2)), (0, n)),
    "sort": lambda a, b, n: jnp.sort(a, 0) + lax.top_k(b, 1)[0],
    "random": lambda a, b, n: a + jr.normal(jr.split(jr.fold_in(jr.key(0), n))[1], a.shape),
    "integers": lambda a, b, n: (
        a + (((n << 2) ^ 5) // 3 % 4) + jnp.argmax(jnp.arange(5) == n) + jnp.any(jnp.arange(3) > n)
    ),
    "integer product": lambda a, b, n: a + (jnp.full((2, 2), n % 3) @ jnp.full(2, n % 2))[0],
    "gradient": lambda a, b, n: jax.grad(lambda w: jax.checkpoint(jnp.tanh)(doubled_gradient(w) @ b).sum())(a),
    "solve": lambda a, b, n: jnp.linalg.solve(a @ a.T + 9 * jnp.eye(len(a)), b),
}


class Instruction(NamedTuple):
    """One of `OPERATIONS`, and which of the values so far it is applied to."""

    name: str
    first: int
    second: int
    number: int


def instructions(names):
    choices = st.integers(0, 20)
    return st.builds(Instruction, st.sampled_from(names), choices, choices, choices)


def run_program(program, inputs, numbers):
    """Each instruction takes one of the last two values, any value, and one of the whole numbers."""
    values = list(inputs)
    for instruction in program:
        first = values[-1 - instruction.first % 2]
        second = values[instruction.second % len(values)]
        number = numbers[instruction.number % len(numbers)]
        result = OPERATIONS[instruction.name](first, second, number)
        values.append(jnp.tanh(result))
    return values[-1]


def matrices(size, side, seed=0):
    """A population with two matrices for each individual, and a matrix for all to share."""
    eighths = np.random.default_rng(seed).integers(-12, 12, (2 * size + 1, side, side))
    drawn = eighths.astype("float32") / 8
    population = {"a": drawn[:size], "b": drawn[size:-1]}
    return population, drawn[-1]
