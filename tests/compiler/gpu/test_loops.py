"""Whole loops as kernels: they equal `jax.vmap`, have a thread for each trial, and give way to XLA where they must."""

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import Phase, given, settings, strategies as st
from jax import lax

from evojax_sensory.compiler import population_map
from evojax_sensory.compiler.gpu import _lookups, _registers
from evojax_sensory.networks import Elman
from tests.compiler.kernels import FUSED, HAS_CARD, assert_equals_vmap
from tests.compiler.programs import OPERATIONS, instructions, matrices, repeated_while, run_program, whole

FUSABLE = [name for name in OPERATIONS if name not in ("solve", "long and short sums")]  # too long a step


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 0.5, shape).astype("float32")


def over_runs(mapped):
    """Three runs, whose individuals and stimuli all differ."""

    def runs(population, shared):
        def of_run(run):
            return mapped(*jax.tree.map(lambda leaf: jnp.roll(leaf, run, 0), (population, shared)))

        return jax.vmap(of_run)(jnp.arange(3))

    return runs


def recur(weights, sound):
    def step(state, heard):
        return jnp.tanh(weights @ state + heard), state[0]

    return lax.scan(step, jnp.zeros(len(weights)), sound)


def in_trials(weights, sounds):
    return jax.vmap(recur, (None, 0))(weights, sounds)


@pytest.mark.parametrize("name", FUSABLE)
def test_each_operation_with_any_operand_shared(name):
    def function(own, shared):
        def step(state, _):
            numbers = whole(own["a"][0, 0]), whole(shared[0, 0])
            pairs = (state, own["b"]), (state, shared), (shared, state), (shared, shared)
            return -state, [OPERATIONS[name](*pair, numbers[turn % 2]) for turn, pair in enumerate(pairs)]

        return lax.scan(step, own["a"], length=2)

    assert_equals_vmap(function, *matrices(5, 3))


LOOPS = {
    "scan": lambda body, start, n: lax.scan(lambda x, _: (body(x), x.sum()), start, length=3),
    "reversed": lambda body, start, n: lax.scan(lambda x, row: (body(x + row), x), start, start, reverse=True),
    "while": lambda body, start, n: repeated_while(body, start, n % 3),
    "nested": lambda body, start, n: lax.scan(
        lambda x, _: lax.scan(lambda y, _: (body(y), y[0]), x, length=2), start, length=2
    ),
    "cond": lambda body, start, n: lax.fori_loop(0, 3, lambda i, x: lax.cond(i == 1, jnp.negative, body, x), start),
}


@settings(max_examples=40, phases=[Phase.generate])  # shrinking a failure would compile for minutes
@given(
    program=st.lists(instructions(FUSABLE), min_size=1, max_size=4),
    loop=st.sampled_from(list(LOOPS)),
    size=st.sampled_from([1, 2, 7, 33, 131]),
    trials=st.sampled_from([1, 2, 3]),
    side=st.integers(2, 4),
    has_runs=st.booleans(),
    odd_value=st.sampled_from([1.0, np.nan, np.inf, -np.inf]),
)
def test_generated_programs_equal_vmap(program, loop, size, trials, side, has_runs, odd_value):
    def function(own, shared):
        numbers = whole(own["b"][0, 1]), whole(shared[1, 0])

        def body(state):
            result = run_program(program, [own["a"], shared, own["b"], state], numbers)
            return (result + state) / 2

        def one_trial(start, trial):
            return LOOPS[loop](body, start, numbers[0] + trial)

        starts = own["a"] + shared * jnp.arange(trials)[:, None, None]
        return jax.vmap(one_trial)(starts, jnp.arange(trials))

    population, shared = matrices(size, side)
    population["a"][1::3, -1, 0] = odd_value
    assert_equals_vmap(function, population, shared, around=over_runs if has_runs else lambda mapped: mapped)


@pytest.mark.parametrize("trials", [1, 4, 5])
def test_one_kernel_has_a_thread_for_each_trial_of_each_individual_of_each_run(trials):
    (loop,) = assert_equals_vmap(in_trials, normal(7, 4, 4), normal(trials, 9, 4), around=over_runs)
    assert loop.threads == 3 * 7 * trials


def test_trials_batched_by_hand_on_a_last_axis_are_threads_too():
    def function(weights, sounds):
        return lax.scan(lambda state, heard: (jnp.tanh(weights @ state + heard), None), jnp.zeros((3, 5)), sounds)

    (loop,) = assert_equals_vmap(function, normal(7, 3, 3), normal(9, 3, 5))
    assert loop.threads == 7 * 5


@pytest.mark.parametrize(
    "meeting",
    [
        lambda state: state - state.mean(0),
        lambda state: jnp.roll(state, 1, 0),
        lambda state: state[::-1],
        lambda state: state @ state.T @ state / 9,
        lambda state: state + state[0],
        lambda state: state.T.reshape(state.shape),
        lambda state: lax.while_loop(lambda x: abs(x).max() > 0.2, lambda x: x / 2, state),
    ],
)
def test_trials_that_meet_stay_in_one_thread(meeting):
    def function(weights, starts):
        return lax.fori_loop(0, 3, lambda _, state: meeting(jnp.tanh(state @ weights)), starts)

    (loop,) = assert_equals_vmap(function, normal(7, 3, 3), normal(3, 3, seed=1))
    assert loop.threads == 7


def test_a_wide_tally_is_not_taken_for_trials():
    def function(weights, sound):
        def step(carry, heard):
            state = jnp.tanh(weights @ carry[0] + heard)
            return (state, carry[1] + (jnp.arange(40) == state.argmax())), None

        return lax.scan(step, (jnp.zeros(8), jnp.zeros(40)), sound)[0]

    (loop,) = assert_equals_vmap(function, normal(7, 8, 8), normal(9, 8))
    assert loop.threads == 7


@pytest.mark.parametrize(("units", "trials", "together"), [(12, 6, 2), (8, 6, 3), (12, 5, 1), (12, 1, 1)])
def test_weights_that_are_read_at_every_step_serve_several_trials(monkeypatch, units, trials, together):
    monkeypatch.setattr(_registers, "_BUSY_CARD", 1)
    ears = jax.vmap(lambda key: Elman(15, units, units, 1, key=key))(jr.split(jr.key(0), 7))

    def listen(ear, sounds):
        return jax.vmap(ear.respond)(sounds)

    (loop,) = assert_equals_vmap(listen, ears, normal(trials, 9, 15), around=over_runs)
    assert loop.threads == 3 * 7 * trials // together


@pytest.mark.parametrize("together", [True, False])
def test_trials_share_a_thread_through_inner_loops_unless_they_stop_at_different_times(monkeypatch, together):
    monkeypatch.setattr(_registers, "_BUSY_CARD", 1)

    def function(weights, sounds):
        def trial(sound, number):
            def block(carry, part):
                last, firsts = recur(weights, part + carry[0])
                settled = lax.fori_loop(0, 2 if together else number, lambda _, x: jnp.tanh(weights @ x), last)
                return (settled + firsts.sum(), carry[1] + weights[0, 0]), firsts

            return lax.scan(block, (jnp.zeros(16), 0.0), sound)

        return jax.vmap(trial)(sounds, jnp.arange(4))

    (loop,) = assert_equals_vmap(function, normal(5, 16, 16) / 3, normal(4, 2, 3, 16))
    assert loop.threads == (5 * 2 if together else 5 * 4)


@pytest.mark.parametrize("units", [7, 32, 33, 100])
def test_a_warp_shares_the_units_of_a_trial_that_is_too_large_for_a_thread(units):
    def function(start, stimuli):
        def step(carry, stimulus):
            weights, turn = carry
            distances = jnp.square(weights - stimulus[:, None]).sum(0)
            rounded = jnp.round(weights[0] * 2)  # with ties
            pull = jnp.exp(-jnp.square(jnp.arange(units) - distances.argmin()) / 8)
            weights = lax.while_loop(lambda each: abs(each).max() > 1, lambda each: each / 2, weights)
            weights += 0.1 * pull * (stimulus[:, None] - weights) + weights.mean(1, keepdims=True) / 9
            facts = rounded.argmax(), (rounded > 0).sum(), (rounded > 2).any(), (rounded < 2).all(), weights.min()
            return (weights, turn + 1), (*facts, jnp.ones_like(distances).sum(), pull)

        return lax.scan(step, (start, 0), stimuli)

    starts = normal(5, 40, units)
    starts[1, 0, -1] = np.nan
    (loop,) = assert_equals_vmap(function, starts, normal(4, 40, seed=1), around=over_runs)
    assert loop.threads == 3 * 5 * 32


def test_a_loop_that_would_never_end_is_not_entered_in_a_branch_that_is_not_taken():
    def function(start, divisor):
        def shrink(value):
            return lax.while_loop(lambda x: x > 1, lambda x: x / divisor, value)

        return lax.fori_loop(0, 3, lambda _, x: lax.cond(divisor > 1, shrink, jnp.negative, x), start)

    assert_equals_vmap(function, np.float32([5, 9]), np.float32(1))


def test_a_walk_through_a_large_table_with_noise_of_its_own():
    def function(own, maze):
        def step(carry):
            key, place, steps = carry
            key, step_key = jr.split(key)
            turn = (own["policy"][maze[place[0], place[1]]] + jr.gumbel(step_key, (4,))).argmax()
            return key, place + jnp.array([[0, 1], [1, 0], [0, -1], [-1, 0]])[turn], steps + 1

        return lax.while_loop(lambda carry: abs(carry[1] - 100).sum() < 4, step, (own["key"], jnp.full(2, 100), 0))

    population = {"policy": normal(33, 3, 4), "key": jr.split(jr.key(0), 33)}
    assert_equals_vmap(function, population, np.random.default_rng(0).integers(0, 3, (200, 200)))


def test_gradients_through_a_life_and_within_one():
    def function(weights, sounds):
        return jax.grad(lambda own: jnp.square(in_trials(own, sounds)[1]).mean())(weights)

    assert len(assert_equals_vmap(function, normal(7, 4, 4), normal(3, 9, 4))) == 2


def test_empty_arrays_and_empty_loops():
    def function(weights, sound):
        def step(carry, _):
            last, nothing = recur(weights, sound[:0])
            return (carry[0] + last + nothing.sum() + weights[0], carry[1]), carry[1]

        return lax.scan(step, (sound[0], weights[:0]), length=2)

    assert_equals_vmap(function, normal(7, 4, 4), normal(9, 4))


def long_chain(state):
    for _ in range(1000):
        state = jnp.cos(state)
    return state


@pytest.mark.parametrize(
    ("step", "size", "obstacle"),
    [
        (lambda x: jnp.fft.ifft(jnp.fft.fft(x)).real, 4, "complex64"),
        (lambda x: (x.astype(jnp.bfloat16) * 2).astype(float), 4, "bfloat16"),
        (lambda x: x - jnp.roll(x, 1), 300, "carries 300 values"),
        (lambda x: x - x.mean(), 8000, "carries 8,000 values"),
        (lambda x: jnp.tanh(jnp.outer(x, x) @ x), 64, "operations"),
        (lambda x: x + jnp.tile(x, 1000).mean(), 4, "combines 4,000 values"),
        (lambda x: jnp.tanh(jnp.outer(x, x) @ jnp.outer(x, x + 1)).mean(0), 100, "too long"),
        (lambda x: x + long_chain(jnp.tile(x, 100)).mean(), 4, "too long"),
        (lambda x: x + jr.uniform(jr.fold_in(jr.key(0, impl="rbg"), x.argmax())), 4, "keys"),
    ],
)
def test_what_cannot_be_a_kernel_is_left_to_xla_with_the_reason(step, size, obstacle):
    def function(start, _):
        return lax.fori_loop(0, 2, lambda _, state: step(state), start)

    assert_equals_vmap(function, normal(3, size), None, obstacles=[obstacle])


def test_loops_within_one_that_is_left_to_xla_are_still_fused():
    def function(weights, sounds):
        def step(state, sound):
            last, _ = lax.cond(sound[0, 0] > 0, recur, lambda *_: recur(weights.T, sound), weights, sound + state)
            return jnp.linalg.solve(weights + 9 * jnp.eye(4), last), None

        return lax.scan(step, jnp.zeros(4), sounds)[0]

    outcomes = assert_equals_vmap(function, normal(7, 4, 4), normal(6, 9, 4), obstacles=["uses "])
    assert [outcome.threads for outcome in outcomes] == [0, 7, 7]


@pytest.mark.skipif(HAS_CARD, reason="only the host checks bounds")
def test_the_host_notices_a_read_outside_an_array(monkeypatch):
    monkeypatch.setattr(_lookups, "clamped", lambda position, highest: position)

    def function(place, table):
        return lax.fori_loop(0, 2, lambda _, at: table[at], place)

    with pytest.raises(jax.errors.JaxRuntimeError, match="outside its arrays"):
        jax.block_until_ready(jax.jit(population_map(function, FUSED))(jnp.arange(3), jnp.array([1, 2, 3])))


def test_a_life_that_prints_is_left_alone():
    seen = []

    def step(_, state):
        jax.debug.callback(seen.append, state)
        return state + 10

    def function(start, _):
        return lax.fori_loop(0, 2, step, start)

    population_map(function, FUSED)(jnp.arange(3), None)
    jax.effects_barrier()
    assert sorted(map(int, seen)) == [0, 1, 2, 10, 11, 12]


def test_trials_of_one_while_loop_end_at_their_own_steps():
    def function(weights, lengths):
        def trial(steps):
            return lax.fori_loop(0, steps, lambda _, state: jnp.tanh(weights @ state), jnp.ones(3))

        return jax.vmap(trial)(lengths)

    (loop,) = assert_equals_vmap(function, normal(7, 3, 3), jnp.array([1, 4, 2]))
    assert loop.threads
