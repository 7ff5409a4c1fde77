import jax.random as jr
import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy import stats

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import (
    Components,
    Examples,
    as_glyph,
    draw_rows,
    held_out,
    mel_cepstrum,
    paired,
    read_examples,
    read_labelled_images,
    read_labelled_sounds,
)
from evojax_sensory.senses.sound import Sound
from evojax_sensory.senses.tables import read_columns

ROWS = [f"{'iI'[n % 2]},s{n // 4},{n},{200.5 + n * n},{900 - n},7,x" for n in range(12)]
CLEAN = "\n".join(["Vowel,Speaker,ID,F1 (Hz),F2 (Hz),room,note", *ROWS])


def saved(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        f"{CLEAN}\nTotal,s9,66,2912,10734,84,x",
        f"Vowels, 2020,,,,,\n\n{CLEAN}\n,,,,,,\n",
    ],
)
def test_a_table_gives_its_measurements_however_it_is_saved(tmp_path, text):
    with pytest.warns(Notice, match="not used: ID, room, note"):
        table = read_examples(saved(tmp_path, text))
    assert (table.features, table.examples.names, table.examples.groups) == (("F1 (Hz)", "F2 (Hz)"), ("I", "i"), 3)
    np.testing.assert_allclose(
        table.examples.vectors[:, 0], stats.zscore(np.arange(12) ** 2)[table.examples.order], rtol=1e-5
    )


def test_a_row_with_an_empty_cell_is_named_and_left_out(tmp_path):
    with pytest.warns(Notice) as notices:
        assert len(read_examples(saved(tmp_path, CLEAN.replace("204.5", ""))).values) == 11
    assert "F1 (Hz), on lines 4" in " ".join(str(notice.message) for notice in notices)


@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("204.5", "2o4"), {}, "line 4: F1"),
        (CLEAN, {"label": "vowl"}, "no column"),
        (CLEAN, {"features": ("note",)}, "line 2: note should hold numbers"),
        (CLEAN, {"features": ("room",)}, "0 columns of measurements"),
        (CLEAN.replace("ID", "species"), {}, "could be Vowel or species"),
        (CLEAN.replace("room", "value").replace("898,7", "898,-7"), {}, "line 4: a value is -7"),
        (CLEAN.replace("room", "ID"), {}, "2 columns called 'ID'"),
        ("\n".join(ROWS), {}, "no header"),
        ("", {}, "holds no table"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(tmp_path, text), **options)


def test_one_column_with_decimal_commas_is_not_two(tmp_path):
    assert read_columns(saved(tmp_path, "x\n1,5\n2,25\n"))["x"].tolist() == [1.5, 2.25]
    assert read_columns(saved(tmp_path, "x,y\n1,5\n2,25\n"))["y"].tolist() == [5, 25]


def test_speakers_are_held_out_whole_and_draws_keep_to_what_is_allowed():
    speakers = np.arange(60) % 6
    examples = Examples.of(np.zeros((60, 1)), list("abc" * 20)[::-1], speakers.astype(str).tolist())
    for key in jr.split(jr.key(0), 4):
        learned, tested = held_out(examples.turns, 1 / 3, key)
        of_each = [set(speakers[examples.order][np.asarray(rows)]) for rows in (learned, tested)]
        assert (len(of_each[0]), len(of_each[1]), of_each[0] & of_each[1]) == (4, 2, set())
        first, _ = draw_rows(tested, examples.labels, 500, key)
        second, exists = draw_rows(tested, examples.labels, examples.labels[first], jr.key(1), besides=first)
        assert set(first.tolist()) == set(second.tolist()) == set(np.flatnonzero(tested))
        assert (exists & (first != second) & (examples.labels[first] == examples.labels[second])).all()
    assert not draw_rows(examples.labels > 0, examples.labels, np.zeros(3, int), key)[1].any()


def test_components_are_those_of_a_singular_value_decomposition():
    vectors = np.random.default_rng(0).normal(size=(40, 9)) * np.arange(1, 10) + 5
    left, values, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    np.testing.assert_allclose(abs(Components.of(vectors, 3)(vectors)), abs(left * values)[:, :3], atol=1e-8)


def test_a_glyph_ignores_place_size_and_which_is_ink():
    mark = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0.0]]).repeat(32, 0).repeat(32, 1)
    assert abs(as_glyph(np.pad(mark, 9)) - as_glyph(1 - np.pad(mark[::2, ::2], ((40, 3), (5, 70))))).mean() < 0.02


def tone(hertz, rate=8000):
    return np.sin(2 * np.pi * hertz * np.arange(rate // 4) / rate)


def test_a_cepstrum_peaks_in_the_tones_mel_band_whatever_its_level_or_rate():
    cepstrum = mel_cepstrum(Sound(tone(1000), 8000), 4000, 39)
    np.testing.assert_allclose(mel_cepstrum(Sound(0.01 * tone(1000, 44_100), 44_100), 4000, 39), cepstrum, atol=0.1)
    levels = np.cos(np.pi * np.outer(np.arange(40) + 0.5, np.arange(1, 40)) / 40) @ cepstrum
    low, middle, top = 2595 * np.log10(1 + np.array([60, 1000, 4000]) / 700)
    assert levels.argmax() == round(41 * (middle - low) / (top - low)) - 1


def test_folders_pair_by_label_and_name_a_file_without_a_partner(tmp_path):
    for label, hertz in (("A", 300), ("B", 900)):
        (tmp_path / "pictures" / label).mkdir(parents=True)
        Image.fromarray(np.eye(9, dtype=np.uint8) * 255).save(tmp_path / "pictures" / label / "1.png")
        for speaker in ("ann", "Bo"):
            soundfile.write(tmp_path / f"{label.lower()}_{speaker}_0.wav", tone(hertz), 8000)
    seen, heard = paired([read_labelled_images(tmp_path / "pictures"), read_labelled_sounds(tmp_path, 36, 3)[0]])
    assert (seen.labels, seen.groups, set(heard.groups), heard.vectors.shape) == (
        ["a", "b"],
        None,
        {"ann", "bo"},
        (4, 36),
    )
    soundfile.write(tmp_path / "c_ann_0.wav", tone(500), 8000)
    with pytest.raises(InputError, match=r"c_ann_0\.wav has the label 'c'"):
        paired([seen, read_labelled_sounds(tmp_path, 36, 3)[0]])
    soundfile.write(tmp_path / "c_ann_0.wav", 0 * tone(500), 8000)
    with pytest.raises(InputError, match=r"c_ann_0\.wav is blank or silent"):
        read_labelled_sounds(tmp_path, 36, 3)
