import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy.special import expit

from evojax_sensory import InputError
from evojax_sensory.networks import (
    CTRNN,
    Elman,
    FeedForward,
    Kohonen,
    Link,
    ModCTRNN,
    Plan,
    Recurrent,
    clamp,
    closed_loop,
    edit,
    lesion,
    links_of,
    record,
    tuning_curves,
    units_of,
)

KEY = jr.key(0)
SOUND = np.random.default_rng(0).uniform(-1, 1, (6, 3)).astype(np.float32)
SIDED = Plan(("a_L", "a_R", "s"), ("m_L", "m_R"), interneurons=2, links=10, mirror=True)


def filled(shapes, arrays):
    return jax.tree.unflatten(jax.tree.structure(shapes), [jnp.asarray(array, float) for array in arrays])


def made(kind, *sizes):
    """With weights from NumPy, since drawing them in JAX would take most of these tests' time."""
    shapes = eqx.filter_eval_shape(kind, *sizes, key=KEY)
    random = np.random.default_rng(1)
    return filled(shapes, [random.uniform(-1, 1, leaf.shape) for leaf in jax.tree.leaves(shapes)])


def arrays_of(network):
    return [np.array(leaf) for leaf in jax.tree.leaves(network)]


LAYERED = {
    "FeedForward": made(FeedForward, (3, 3, 2, 2)),
    "Elman": made(Elman, 3, 3, 2, 2),
    "Recurrent": made(Recurrent, 3, 3, 2),
}
CIRCUIT = [Link("a_L", "N1_L", 2), Link("N1_L", "m_R", -3, 4), Link("s", "m_L", 1.5), Link("N1_L", "N1_R", 0.7)]
WIRED = {
    "CTRNN": CTRNN.built(SIDED, CIRCUIT, {"N1_L": 0.5}),
    "ModCTRNN": ModCTRNN.built(SIDED, [*CIRCUIT, Link("a_R", "W2_L", 5)], {"N1_L": 0.5}),
}
NETWORKS = LAYERED | WIRED


@eqx.filter_jit
def outcome(network, stimulus):
    """The output and the three quantities that are charged for. Even silent neurons cost something here."""
    response = network.respond(stimulus[-1] if isinstance(network, FeedForward) else stimulus, lambda a: 1 + a * a)
    return response.output, jnp.stack(network.usage(response.signalling))


def assert_alike(ours, expected):
    for one, other in zip(ours, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-6)


def by_name(network, stimulus, clamps):
    """The equations in NumPy, from nothing but the listed units and links."""
    units = network.units()
    links = network.links()
    weight = {link.name: link.weight for link in links}
    potential = dict.fromkeys([unit.name for unit in units], 0.0)
    is_wired = hasattr(network, "plan")
    activity = {unit.name: expit(unit.bias) if is_wired and unit.layer != "input" else 0.0 for unit in units}
    for state in (activity, weight):
        state.update({name: value for name, value in clamps.items() if name in state})
    neurons = [unit for unit in units if unit.layer != "input"]

    def arriving(name):
        return sum(weight[link.name] * activity[link.source] for link in links if link.target == name)

    def fired(unit):
        if isinstance(network, Recurrent):
            drive = arriving(unit.name) + unit.bias
            return drive if unit.layer == "output" else np.tanh(drive)
        return expit((potential[unit.name] if is_wired else arriving(unit.name)) + unit.bias)

    rows = []
    for senses in stimulus:
        activity |= {unit.name: clamps.get(unit.name, sense) for unit, sense in zip(units, senses, strict=False)}
        if is_wired:
            for unit in neurons:
                potential[unit.name] -= np.expm1(-1 / unit.time) * (arriving(unit.name) - potential[unit.name])
            weight |= {
                link.name: weight[link.name]
                - np.expm1(-1 / link.time) * (link.weight + arriving(link.name) - weight[link.name])
                for link in links
                if link.time and link.name not in clamps
            }
        for layer in dict.fromkeys(unit.layer for unit in neurons):
            activity |= {unit.name: clamps.get(unit.name, fired(unit)) for unit in neurons if unit.layer == layer}
        rows.append(activity | weight)
    return rows


CLAMPS = {
    "FeedForward": {"I2": 0.3, "H4": 0.9, "O1": 0.2, "I1->H1": 3.0},
    "Elman": {"I2": 0.3, "F1": 0.1, "C2": 0.9, "O1": 0.2, "C1->F2": 3.0},
    "Recurrent": {"I2": 0.3, "H2": -0.9, "O1": 0.2, "H1->H1": 3.0},
    "CTRNN": {"s": 0.3, "N1_L": 0.9, "W2_R": 300.0},
    "ModCTRNN": {"s": 0.3, "N1_R": 0.9, "W2_R": -1.0},
}


@pytest.mark.parametrize("is_clamped", [False, True])
@pytest.mark.parametrize("kind", NETWORKS)
def test_a_recording_follows_the_equations_with_the_listed_weights_and_ends_in_the_answer(kind, is_clamped):
    clamps = CLAMPS[kind] if is_clamped else {}
    network = clamp(NETWORKS[kind], clamps)
    recorded = record(network, SOUND)
    expected = by_name(NETWORKS[kind], SOUND, clamps)
    np.testing.assert_allclose(recorded, [[row[name] for name in recorded] for row in expected], rtol=1e-4, atol=1e-5)
    modulated = ["W2_L", "W2_R"] if kind == "ModCTRNN" else []
    assert list(recorded) == [unit.name for unit in network.units()] + modulated
    outputs = [unit.name for unit in network.units() if unit.layer == "output"]
    answer, _ = outcome(network, SOUND)
    np.testing.assert_allclose(np.atleast_2d(answer)[-1], recorded[outputs].iloc[-1], rtol=1e-5, atol=1e-6)


def without(array, rows=(), columns=()):
    array = np.delete(array, list(rows), axis=0)
    return np.delete(array, list(columns), axis=1) if array.ndim == 2 else array


def test_a_lesioned_feed_forward_network_equals_a_smaller_one():
    first, first_bias, second, second_bias, last, last_bias = arrays_of(LAYERED["FeedForward"])
    first[0, 0] = 0
    kept = without(first, [1], [2]), without(first_bias, [1]), without(second, [0], [1]), without(second_bias, [0])
    small = filled(made(FeedForward, (2, 2, 1, 1)), [*kept, without(last, [1], [0]), without(last_bias, [1])])
    output, usage = outcome(lesion(LAYERED["FeedForward"], ["I3", "H2", "H4", "O2", "I1->H1"]), SOUND)
    assert_alike((output[:1], usage), outcome(small, SOUND[:, :2]))
    assert output[1] == 0


def test_a_lesioned_elman_network_equals_a_smaller_one():
    heard, feature_bias, feedback, context, context_bias, last, last_bias = arrays_of(LAYERED["Elman"])
    feedback[0, 1] = 0
    kept = [without(heard, [1], [2]), without(feature_bias, [1]), without(feedback, [1], [0])]
    kept += [without(context, [0], [1]), without(context_bias, [0]), without(last, [1], [1]), without(last_bias, [1])]
    output, usage = outcome(lesion(LAYERED["Elman"], ["I3", "F2", "C1", "O2", "C2->F1"]), SOUND)
    assert_alike((output[:1], usage), outcome(filled(made(Elman, 2, 2, 1, 1), kept), SOUND[:, :2]))
    assert output[1] == 0


def test_a_lesioned_recurrent_network_equals_a_smaller_one():
    heard, bias, feedback, last, last_bias = arrays_of(LAYERED["Recurrent"])
    feedback[0, 2] = 0
    kept = [without(heard, [1], [2]), without(bias, [1]), without(feedback, [1], [1])]
    kept += [without(last, [1], [1]), without(last_bias, [1])]
    output, usage = outcome(lesion(LAYERED["Recurrent"], ["I3", "H2", "O2", "H3->H1"]), SOUND)
    assert_alike((output[:, :1], usage), outcome(filled(made(Recurrent, 2, 2, 1), kept), SOUND[:, :2]))
    assert not output[:, 1].any()


@pytest.mark.parametrize("kind", [CTRNN, ModCTRNN])
def test_a_lesion_on_one_side_of_a_wired_network_equals_a_smaller_one(kind):
    # N1_L goes, and with it W1_L, W2_L, both W4, and W5_L, which ends on W2_L. N1_R is now N1.
    left = [Link("a_R", "N1", 2), Link("N1", "m_L", -3, 4), Link("s", "m_L", 1.5)]
    if kind is ModCTRNN:
        left.append(Link("a_L", "W2", 5))
    small = kind.built(Plan(SIDED.sensors, ("m_L",), interneurons=1, links=4), left, {"N1": 0.5})
    output, usage = outcome(lesion(WIRED[kind.__name__], ["N1_L", "m_R"]), SOUND)
    assert_alike((output[:1], usage), outcome(small, SOUND))
    assert output[1] == 0


def test_a_wired_network_without_a_sensor_and_a_link_equals_one_built_without_them():
    small = ModCTRNN.built(SIDED, [CIRCUIT[0], CIRCUIT[3]], {"N1_L": 0.5})
    lesioned = lesion(lesion(WIRED["ModCTRNN"], "s"), ["W2_L", "W2_R"])
    assert_alike(outcome(lesioned, SOUND), outcome(small, SOUND))
    assert_alike([record(lesioned, SOUND)["N1_R"]], [record(small, SOUND)["N1_R"]])


def test_a_clamp_without_a_value_holds_a_part_as_it_begins():
    recorded = record(clamp(WIRED["ModCTRNN"], {"N1_L": None, "W2_R": None}), SOUND)
    np.testing.assert_allclose(recorded[["N1_L", "W2_R"]], [[expit(0.5), -3]] * len(SOUND), rtol=1e-5)
    assert recorded["W2_L"].std() > 0.1


def test_an_edited_layered_network_keeps_its_form():
    network = LAYERED["Elman"]
    edited = edit(network, weights={"C2->F1": 7.0, "I1->F3": 0}, biases={"C1": -2.0})
    edited = edit(edited, new_links=[Link("I1", "F3", 4.0)])
    expected = arrays_of(network)
    expected[2][0, 1], expected[0][2, 0], expected[4][0] = 7, 4, -2
    assert eqx.tree_equal(edited, filled(network, expected))


def test_an_edited_wired_network_equals_one_built_that_way():
    plan = Plan(SIDED.sensors, SIDED.motors, links=3)
    network = ModCTRNN.built(plan, [Link("s", "m_L", 1, 2), Link("a_L", "m_R", 2)])
    edited = edit(network, weights={"W2": -4}, times={"W1": 9}, biases={"m_R": 1}, new_links=[Link("a_R", "W1", 3)])
    by_hand = ModCTRNN.built(plan, [Link("s", "m_L", 1, 9), Link("a_L", "m_R", -4), Link("a_R", "W1", 3)], {"m_R": 1})
    assert_alike(outcome(edited, SOUND), outcome(by_hand, SOUND))
    with pytest.raises(InputError, match="room for 0 more links"):
        edit(edited, new_links=[Link("s", "m_R", 1)])


def test_the_networks_of_an_animal_are_known_by_their_places_in_it():
    animal = {"ear": LAYERED["Elman"], "eye": LAYERED["Recurrent"], "size": 3.0}
    changed = edit(lesion(animal, "ear.F1"), weights={"eye.I1->H1": 5.0})
    lost = {unit.name for unit in units_of(animal)} - {unit.name for unit in units_of(changed)}
    assert lost == {"ear.F1"}
    assert Link("eye.I1", "eye.H1", 5.0, name="eye.I1->H1") in links_of(changed)
    assert changed["size"] == 3.0
    with pytest.raises(InputError, match="Give one of them: ear, eye"):
        record(animal, SOUND)


def test_a_closed_loop_is_recorded_by_name():
    network = WIRED["ModCTRNN"]
    sound = jnp.asarray(SOUND)
    life = closed_loop(
        network.circuit(), 0.0, lambda _, now: sound[now.step], lambda body, *_: body, steps=6, trace=True
    )
    assert_alike([record(network, life.brain)], [record(network, SOUND).drop(columns=list(SIDED.sensors))])


def test_tuning_curves_summarise_each_trial():
    adder = filled(made(Recurrent, 1, 1, 1), [[[1]], [0], [[0]], [[2]], [0]])
    stimuli = {level: [0, level, level / 2] for level in (0.5, 1.0)}
    answers = 2 * np.tanh(list(stimuli.values()))
    for summary, expected in {"mean": answers.mean(1), "last": answers[:, -1], "peak": answers[:, 1]}.items():
        curves = tuning_curves(adder, stimuli, summary=summary, name="level")
        np.testing.assert_allclose(curves.loc[[0.5, 1.0], "O1"], expected, rtol=1e-5)
    assert curves.index.name == "level"


def test_a_maps_units_are_tuned_to_their_weights():
    line = Kohonen(1, (1, 4), key=KEY, size=(1, 3)).with_grid(np.array([[[1], [2], [3], [4]]]))
    assert [(link.name, link.weight) for link in line.links()] == [("I1->M1", 1), ("I1->M2", 2), ("I1->M3", 3)]
    curves = tuning_curves(line, {place: [place] for place in (0.9, 2.2, 4.0)})
    np.testing.assert_array_equal(curves[["M1", "M2", "M3"]], np.eye(3))
    with pytest.raises(InputError, match="A map cannot be lesioned"):
        lesion(line, "M1")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda elman: lesion(elman, "f2"), "Did you mean 'F2'"),
        (lambda elman: lesion(lesion(elman, "F2"), "I1->F2"), "or has lost it"),
        (lambda elman: lesion({"genes": SOUND}, "F2"), "holds no network"),
        (lambda elman: clamp(elman, {"F2": np.nan}), "one finite number"),
        (lambda elman: edit(elman, weights={"F2": 1}), "F2 has no weight"),
        (lambda elman: edit(elman, biases={"I1": 1}), "I1 has no bias"),
        (lambda elman: edit(elman, times={"F1": 1}), "F1 has no time"),
        (lambda elman: edit(elman, new_links=[Link("I1", "O1", 1)]), "links go from input to feature"),
        (lambda elman: edit(elman, new_links=[Link("I1", "F1", 1)]), "already a link"),
        (lambda elman: edit(WIRED["CTRNN"], new_links=[Link("m_L", "m_R", 1)]), "no source for a link"),
        (lambda elman: record(elman, SOUND.T), r"3 inputs, but this has the shape \(3, 6\)"),
    ],
)
def test_mistakes_are_refused_by_name(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(LAYERED["Elman"])
