import equinox as eqx
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import Notice, evolve
from evojax_sensory_tasks.path_integration import PathIntegration, published_network
from evojax_sensory_tasks.path_integration._home_vector import find_home_vector
from evojax_sensory_tasks.path_integration._inspection import state_names, watch, with_states_clamped
from evojax_sensory_tasks.path_integration._l_journeys import mueller_wehner, true_direction
from evojax_sensory_tasks.path_integration._routes import as_route, homing_error

TASK = PathIntegration()
error_of = eqx.filter_jit(lambda network, route: homing_error(TASK.arena, network.circuit(), route, jr.key(0)))


def distance_to_steps(places, goal):
    start = places[:-1]
    along = np.diff(places, axis=0)
    share = np.clip(((goal - start) * along).sum(1) / np.maximum((along**2).sum(1), 1e-20), 0, 1)
    return np.linalg.norm(start + share[:, None] * along - goal, axis=1)


def test_a_journey_keeps_the_rules_when_checked_from_its_trace():
    watched = watch(TASK, published_network(), 48)
    assert set(watched.used) == {1, 2, 3}
    for number, places in enumerate(np.pad(watched.places, ((0, 0), (1, 0), (0, 0))).astype(float)):
        step = 0
        for beacon in watched.beacons[number, : int(watched.used[number])]:
            step += 1 + np.flatnonzero(distance_to_steps(places[step:], beacon) < 0.05)[0]
        assert step == watched.ants.outward[number, -1]
        closest = distance_to_steps(places[step : 4 * step + 1], np.zeros(2)).min()
        assert np.sqrt(watched.ants.nearest[number, -1]) == pytest.approx(closest, abs=1e-5)
    strides = np.linalg.norm(np.diff(watched.places, axis=1), axis=-1) / (0.05 / (1 + np.exp(-1)))
    assert np.quantile(strides, [0.02, 0.98]) == pytest.approx([0.5, 1], abs=0.03)


def test_the_published_network_homes_by_its_w2_and_needs_its_compass_and_its_decaying_gain():
    watched = watch(TASK, published_network(), 48)
    assert watched.homed(0.03).mean() > 0.75
    home_vector = find_home_vector(watch(TASK, published_network(1e4), 48))
    assert [state_names(published_network())[state] for state in home_vector.states] == ["W2_L", "W2_R"]
    assert home_vector.r_squared == pytest.approx(1, abs=0.01)
    assert watch(TASK, with_states_clamped(published_network(), home_vector.states), 48).homed(0.1).mean() < 0.2
    uncompensated = watch(TASK, published_network(compensated=False), 48)
    turning = watched.used > 1
    assert uncompensated.homed(0.03)[turning].mean() < watched.homed(0.03)[turning].mean() - 0.15  # its search is wide
    assert watch(PathIntegration(compass=0.0), published_network(), 48).homed(0.1).mean() < 0.2


def test_a_leaky_network_errs_as_a_leaky_integral_does_and_the_ants_stand_in_has_its_values():
    turns = np.array([30, 60, 90, 120, 150])
    np.testing.assert_allclose(
        [mueller_wehner(turn) for turn in turns.tolist()], [12.6, 25.3, 36.9, 45.6, 45.7], atol=0.1
    )
    np.testing.assert_allclose(true_direction(turns), [9.9, 19.1, 26.6, 30.0, 23.8], atol=0.05)
    second = 1 - np.exp(-0.5)
    expected = np.degrees(np.arctan2(second, (1 - np.exp(-1)) * np.exp(-0.5))) - 26.6
    route = as_route(np.array([[0, 0], [1, 0], [1, 0.5]]), 0.01)
    assert error_of(published_network(100, compensated=False, speed_bias=-1), route) == pytest.approx(expected, abs=2.5)


def test_real_routes_are_read_and_homed_from(field_data):
    with pytest.warns(Notice, match="not used: heading_deg"):
        routes = TASK.read_probe(field_data / "routes/cataglyphis_velox_homeward.csv")
    assert len(routes) == 133
    for route in routes:
        assert np.angle(route.strides.sum(0) @ [1, 1j], deg=True) == pytest.approx(-99.15, abs=0.01)
    assert routes[0].begun.sum() == round(811.4 / 754.6 / 0.025)
    assert np.median(np.abs([error_of(published_network(), route) for route in routes[::10]])) < 3


@pytest.mark.slow
@pytest.mark.thorough
def test_homing_evolves_from_random_wiring_and_the_report_moves(tmp_path):
    results = evolve(PathIntegration, generations=250, replicates=8, out=tmp_path)
    assert (results.history["mean_closest_approach"][:, 0] > 1).all()
    assert results.runs["closest_approach"].min() < 0.1
    assert "<animateMotion" in next(tmp_path.glob("figures/*in-motion.svg")).read_text()
