import equinox as eqx
import jax.random as jr
import numpy as np
import pytest

from evojax_sensory import InputError, Notice, evolve
from evojax_sensory_tasks.path_integration import PathIntegration, published_network
from evojax_sensory_tasks.path_integration._inspection import watch
from evojax_sensory_tasks.path_integration._l_journeys import mueller_wehner, true_direction
from evojax_sensory_tasks.path_integration._routes import as_route, homing_error

TASK = PathIntegration()
error_of = eqx.filter_jit(lambda network, route: homing_error(TASK, network.circuit(), route, jr.key(0)))


def distance_to_steps(places, goal):
    start, along = places[:-1], np.diff(places, axis=0)
    share = np.clip(((goal - start) * along).sum(1) / np.maximum((along**2).sum(1), 1e-20), 0, 1)
    return np.linalg.norm(start + share[:, None] * along - goal, axis=1)


def test_a_journey_keeps_the_rules_when_checked_from_its_trace():
    watched = watch(TASK, published_network(), 48)
    assert set(watched.journeys.used) == {1, 2, 3}
    for number, places in enumerate(np.pad(watched.places, ((0, 0), (1, 0), (0, 0))).astype(float)):
        step = 0
        for beacon in watched.journeys.beacons[number, : int(watched.journeys.used[number])]:
            step += 1 + np.flatnonzero(distance_to_steps(places[step:], beacon) < 0.05)[0]
        assert step == watched.ants.outward[number, -1]
        closest = distance_to_steps(places[step : 4 * step + 1], np.zeros(2)).min()
        assert np.sqrt(watched.ants.nearest[number, -1]) == pytest.approx(closest, abs=1e-5)
    strides = np.linalg.norm(np.diff(watched.places, axis=1), axis=-1) / (0.05 / (1 + np.exp(-1)))
    assert np.quantile(strides, [0.02, 0.98]) == pytest.approx([0.5, 1], abs=0.03)


def test_the_published_network_homes_by_its_w2_and_needs_its_compass_and_its_decaying_gain():
    watched = watch(TASK, published_network(), 48)
    assert watched.homed(0.03).mean() > 0.75
    pair, fit, _ = watch(TASK, published_network(1e4), 48).home_vector()
    assert ([published_network().plan.link_names[state] for state in pair], fit) == (
        ["W2_L", "W2_R"],
        pytest.approx(1, abs=0.01),
    )
    assert watch(TASK, published_network(), 48, clamped=pair).homed(0.1).mean() < 0.2
    uncompensated = watch(TASK, published_network(compensated=False), 48)
    turning = watched.journeys.used > 1
    assert uncompensated.homed(0.03)[turning].mean() < watched.homed(0.03)[turning].mean() - 0.15  # its search is wide
    assert watch(PathIntegration(compass=0.0), published_network(), 48).homed(0.1).mean() < 0.2


def test_a_leaky_network_errs_as_a_leaky_integral_does_and_the_ants_stand_in_has_its_values():
    turns = np.array([30, 60, 90, 120, 150])
    np.testing.assert_allclose(list(map(mueller_wehner, turns)), [12.6, 25.3, 36.9, 45.6, 45.7], atol=0.1)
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


@pytest.mark.parametrize(
    "text",
    [
        "X (mm);Y (cm)\n0;0\n0;0\n1000;0\n1000;0\n1000;50",
        "x,y,time_s\n12,6,3\n10,5,0\n12,5,1.5\n12,5,1.5",
        "ant,route,x,y\na,1,0,0\n,,NA,0\n,,2,0\n,,2,1\nb,1,0,0\n,,1,1",
        "Frame,Time,x,y\n2,0,2,1\n0,0,0,0\n1,0,2,0",
        "id,POSITION_X,POSITION_Y,POSITION_T,TRACK_ID\n7,2,1,9,a\n8,0,0,1,a\n9,2,0,5,a",
        "time,x,y\n1:00:05 PM,2,1\n12:59:59 PM,2,0\n11:30:00 AM,0,0",
        "time;x;y\n10:00,5;2;1\n9:59,5;2;0\n0:01;0;0",
        "timestamp,x,y\n2024-06-01T00:30:00Z,2,1\n2024-06-01T02:10:00+02:00,2,0\n2024-05-31 23:59:00,0,0",
        "Date,Time,x,y\n01/06/2024,00:02:00,2,1\n01/06/2024,00:01:00,2,0\n31/05/2024,23:59:00,0,0",
        "timestamp;x;y\n1-Jun-24 9:00;2;1\nMay 31, 2024 10:00;2;0\n31 May 2024 9:59;0;0",
        "ant,x,y\nAnt 1,0,0\nant1,2,0\nANT 1,2,1",
        "ant,x,y\nna,0,0\nna,2,0\nna,2,1\nnone,0,0\nnone,5,5",
    ],
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_units_repeats_order_and_gaps_leave_a_route_the_same(tmp_path, text):
    (path := tmp_path / "route.csv").write_text(text)
    expected = as_route(np.array([[0, 0], [2, 0], [2, 1]]) / np.sqrt(5), 0.025)
    np.testing.assert_allclose(TASK.read_probe(path)[0].strides, expected.strides, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,step\n0,0\n1,1", "no column y"),
        ("x,y\n0,0\n1,1\n0,0", "ends where it began"),
        ("route,x,y\n1,0,0\n1,1,1\n2,5,5", "from line 4: the route has only one point"),
        ("x,y,step\n0,0,0\n1,1,1\n3,3,0\n4,4,1", "second place for step 0"),
        ("ant,x,y\na,0,0\na,1,1\n,-9,-9", "lines 4 have no ant"),
        ("GPS_time,x,y\n2,1,1\n1,0,0", "column 'GPS_time'. If it orders the rows"),
        ("time,x,y\n2,1,1\n,3,3\n1,0,0", "line 3, has no time"),
        ("time,frame,x,y\n1,2,1,1\n2,1,0,0", "different orders"),
        ("time,x,y\n23:59:00,0,0\n00:01:00,1,1", "may pass midnight"),
        ("date,x,y\n01/02/2024,0,0\n02/01/2024,1,1", "day or the month"),
        ("x_cm,y\n0,0\n1,1", "only one of x and y has a unit"),
    ],
)
def test_routes_that_cannot_be_used_say_why(tmp_path, text, message):
    (path := tmp_path / "route.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        TASK.read_probe(path)


@pytest.mark.slow
@pytest.mark.thorough
def test_homing_evolves_from_random_wiring_and_the_report_moves(tmp_path):
    results = evolve(PathIntegration, generations=250, replicates=8, out=tmp_path)
    assert (results.history["mean_closest_approach"][:, 0] > 1).all()
    assert results.runs["closest_approach"].min() < 0.1
    assert "<animateMotion" in next(tmp_path.glob("figures/*in-motion.svg")).read_text()
