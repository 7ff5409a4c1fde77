import jax
import jax.random as jr
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit

from evojax_sensory import InputError, Notice, evolve
from evojax_sensory_tasks.retina import Retina, bird
from evojax_sensory_tasks.retina._views import Placement


def test_birds_are_seen_whole_at_every_place_and_turn_and_the_score_is_a_numpy_loop():
    task = Retina(trials=3000)
    trials = task.stimuli(jr.key(0))
    cross = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0], [0, 1, 0]])
    placed = [np.pad(cross, ((down, 2 - down), (across, 3 - across))) for down in range(3) for across in range(4)]
    expected = {tuple(np.rot90(each, turn).ravel()) for each in placed for turn in range(4)}
    assert set(map(tuple, np.asarray(trials.wanted, int))) == expected
    assert (np.sum(trials.unwanted, 1) == 5).all()
    assert (trials.unwanted <= trials.wanted).all()
    net = task.individual(jr.key(1))
    hidden, last = jax.tree.map(np.asarray, net.layers)
    scenes = trials.wanted, trials.unwanted, np.zeros((1, 36))
    means = [
        expit(expit(np.asarray(x) @ hidden.weight.T + hidden.bias) @ last.weight.T + last.bias).mean() for x in scenes
    ]
    assert task.score(net, trials, jr.key(2)).fitness == pytest.approx(means[0] - max(means[1:]), abs=1e-5)


def test_the_views_that_all_tasks_share_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        Placement(rows=4, columns=3, fitting_rows=4, side=6).every_view()[0] = 0


def test_champions_tell_drawn_birds_apart_at_any_size_and_on_paper(tmp_path, command):
    results = evolve(Retina, replicates=2, out=tmp_path / "out")
    assert (results.runs["recognition"] > 0.8).all()
    for name, tail in {"long": 2, "short": 1}.items():
        drawn = np.pad(np.asarray(bird(tail, 4)), ((1, 1), (1, 2)))
        Image.fromarray(np.uint8(255 * drawn)).save(tmp_path / f"{name}.png")
        Image.fromarray(np.uint8(255 * np.kron(1 - drawn, np.ones((40, 40))))).convert("RGB").save(
            tmp_path / f"{name}.tif"
        )
    small = results.probe([tmp_path / "long.png", tmp_path / "short.png"], runs=[0]).query("output == 'response'")
    with pytest.warns(Notice, match="shown as its negative"):
        large = results.probe([tmp_path / "long.tif", tmp_path / "short.tif"], runs=[0]).query("output == 'response'")
    np.testing.assert_allclose(small["response"], large["response"], atol=1e-4)
    assert small["response"].iloc[0] > 0.8 > 0.2 > small["response"].iloc[1]

    printed = command("strongest", "out", "--run", 1).stdout.splitlines()
    assert printed[0] == "run,output,usual_response,response"
    usual, strongest = map(float, printed[1].split(",")[2:])
    stimulus = pd.read_csv(tmp_path / "out/strongest/stimuli.csv")["strongest"].to_numpy()
    assert usual < strongest == pytest.approx(float(results.champion(1).drive(stimulus)[0]), rel=1e-4)

    with pytest.warns(Notice):
        own = Retina(accept=tmp_path / "long.tif", reject=tmp_path / "short.png")
    assert (own.accepted.sum(), own.rejected.sum()) == pytest.approx((6, 5))
    with pytest.raises(InputError, match="looks like the other"):
        Retina(accept=tmp_path / "long.png", reject=tmp_path / "long.png")


def test_a_mottled_picture_is_not_guessed_to_be_a_drawing_on_paper(tmp_path):
    pattern = np.full((6, 6), 255, np.uint8)
    pattern[0] = 0
    Image.fromarray(pattern).save(tmp_path / "fitting.png")
    np.testing.assert_array_equal(Retina(accept=tmp_path / "fitting.png").accepted, pattern / 255)
    Image.fromarray(pattern.repeat(5, 0).repeat(5, 1)).save(tmp_path / "large.png")
    with pytest.raises(InputError, match="ground is unclear"):
        Retina(accept=tmp_path / "large.png")
