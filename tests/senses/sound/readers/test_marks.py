"""Raven's and Audacity's marks, on a synthetic pond in which a loud bird overlaps a quiet frog."""

import numpy as np
import pandas as pd
import pytest
import soundfile

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import read_calls, read_calls_by_file
from evojax_sensory.senses.sound import band_edges, sonogram

pytestmark = pytest.mark.filterwarnings("error::evojax_sensory.Notice")

RATE = 16_000
FROG = [(0.25, 0.5), (1.125, 1.375)]
BIRD = [(0.375, 0.75)]
HEADER = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
RAVEN = (
    f"{HEADER}\tDelta Time (s)\tPeak Freq Contour (Hz)\tAnnotation\n"
    "1\tWaveform 1\t1\t1.125000000\t1.375000000\t500.000\t1500.000\t0.2500\t\tfrog\n"
    "1\tSpectrogram 1\t1\t1.125000000\t1.375000000\t500.000\t1500.000\t0.2500\t990.5;1000.0\tfrog\n"
    "2\tWaveform 1\t1\t0.250000000\t0.500000000\t500.000\t1500.000\t0.2500\t\tfrog\n"
    "2\tSpectrogram 1\t1\t0.250000000\t0.500000000\t500.000\t1500.000\t0.2500\t1000.0;990.5\tFrog\n"
)
AUDACITY = (
    "0.250000\t0.500000\ttree frog\n"
    "\\\t500.000000\t1500.000000\n"
    "1.125000\t1.375000\ttree frog\n"
    "\\\t-1.000000\t1500.000000\n"
)
MIXED = "0.25\t0.5\tfrog\n0.375\t0.75\tbird\n0.9\t0.9\tgust?\n1.125\t1.375\tfrog\n1.6\t1.9\n"


def pond():
    time = np.arange(2 * RATE) / RATE
    samples = np.random.default_rng(0).normal(0, 0.002, len(time))
    for notes, hertz, amplitude in [(FROG, 1000, 0.02), (BIRD, 4000, 0.5)]:
        for onset, offset in notes:
            samples += amplitude * np.sin(2 * np.pi * hertz * time) * (onset <= time) * (time < offset)
    return samples


def written(path, content=None):
    """A file of text or of samples, or else the pond."""
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        soundfile.write(path, pond() if content is None else content, RATE)
    return path


def calls_marked(folder, text, **options):
    return read_calls(written(folder / "pond.wav"), marks=written(folder / "marks.txt", text), **options)[1]


def spans(calls):
    return [(call.onset, call.offset) for call in calls]


def table(*rows, more=""):
    """Raven's columns and `more`. A row is a channel, two times, and the cells of those other columns."""
    lines = [HEADER + more]
    for number, (channel, begin, end, *others) in enumerate(rows, 1):
        lines.append("\t".join(map(str, [number, "Spectrogram 1", channel, begin, end, 0, 8000, *others])))
    return "\n".join(lines)


FORMS = {
    "raven": RAVEN,
    "raven with decimal commas": RAVEN.replace(".", ","),
    "raven as csv": RAVEN.replace("\t", ","),
    "raven from r": RAVEN.replace(" Time (s)", ".Time..s.").replace(" Freq (Hz)", ".Freq..Hz."),
    "audacity": AUDACITY,
    "audacity with decimal commas": AUDACITY.replace(".", ","),
    "audacity with spaces": AUDACITY.replace("\t", " "),
}


@pytest.mark.parametrize("form", FORMS)
def test_marks_give_the_quiet_frog_and_not_the_loud_bird(tmp_path, form):
    calls = calls_marked(tmp_path, FORMS[form])
    assert spans(calls) == FROG
    low, high = band_edges(calls)
    assert 500 < low < 1000 < high < 1500
    for call in calls:
        assert call.power.sum() * call.bin_width_hz == pytest.approx(0.02**2 / 2, rel=0.1)
        assert call.background[5:-5].mean() == pytest.approx(0.002**2 / (RATE / 2), rel=0.15)


def test_marks_beside_a_recording_are_not_used_unasked(tmp_path):
    written(tmp_path / "pond.Table.1.selections.txt", RAVEN)
    _, calls = read_calls(written(tmp_path / "pond.wav"))
    np.testing.assert_allclose(spans(calls), BIRD, atol=0.015)


@pytest.mark.parametrize("frog", ["physalaemus_cuvieri.wav", "physalaemus_centralis.wav"])
def test_published_selections_give_the_calls_that_the_finder_does(tmp_path, field_data, frog):
    reference = pd.read_csv(field_data / "calls/reference.csv").query("file == @frog")
    times = list(zip(reference["raven_begin_s"], reference["raven_end_s"], strict=True))
    marks = written(tmp_path / "marks.txt", table(*[(1, *pair) for pair in times]))
    sound, marked = read_calls(field_data / "calls" / frog, marks=marks)
    _, found = read_calls(field_data / "calls" / frog)
    assert spans(marked) == times
    np.testing.assert_allclose(band_edges(marked), band_edges(found), rtol=0.05)
    edges = np.linspace(*band_edges(found), 16)
    energies = [np.square(sonogram(sound, calls[0], edges, 0.01)).sum(0) for calls in (marked, found)]
    np.testing.assert_allclose(*(energy / energy.sum() for energy in energies), atol=0.02)


def test_several_kinds_are_refused_until_one_is_chosen(tmp_path):
    with pytest.raises(InputError, match=r"'bird', 'frog', 'gust\?', 'unlabelled'. Set marked_as"):
        calls_marked(tmp_path, MIXED)
    with pytest.raises(InputError, match=r"marked as 'fro\?'.*'frog'"):
        calls_marked(tmp_path, MIXED, marked_as="fro?")
    with pytest.warns(Notice, match=r"not used: 'bird', 'gust\?', 'unlabelled'"):
        assert spans(calls_marked(tmp_path, MIXED, marked_as="Frog")) == FROG
    with pytest.warns(Notice, match="not used: 'frog'"):
        assert spans(calls_marked(tmp_path, MIXED, marked_as="b*")) == BIRD
    with pytest.warns(Notice, match="not used"), pytest.warns(Notice, match="nothing stands out"):
        assert spans(calls_marked(tmp_path, MIXED, marked_as="unlabelled")) == [(1.6, 1.9)]


def test_labels_that_count_the_calls_are_one_kind_but_numbered_species_are_not(tmp_path):
    assert spans(calls_marked(tmp_path, "0.25\t0.5\t1\n1.125\t1.375\t2\n")) == FROG
    with pytest.warns(Notice, match="'sound 1', 'sound 2'"):
        assert spans(calls_marked(tmp_path, "0.25\t0.5\tSound 1\n1.125\t1.375\tSound 2\n")) == FROG
    with pytest.raises(InputError, match="several kinds"):
        calls_marked(tmp_path, "0.25\t0.5\tsp1\n0.375\t0.75\tsp2\n1.125\t1.375\tsp1\n")


def test_a_column_of_any_name_can_choose_and_is_not_pooled_in_silence(tmp_path):
    text = table((1, *FROG[0], "rã", 0.9), (1, *BIRD[0], "ave", 0.7), more="\tEspécie\tScore")
    with pytest.warns(Notice, match="Espécie differs.*'ave', 'rã'"):
        assert len(calls_marked(tmp_path, text)) == 2
    assert spans(calls_marked(tmp_path, text, marked_as="ave")) == BIRD


@pytest.mark.parametrize("name", ["a.Table.1.selections.txt", "A.txt", "a.wav.txt", "a_labels.txt"])
def test_a_folders_marks_are_found_by_name(tmp_path, name):
    written(tmp_path / name, "0.25\t0.5\n")
    written(tmp_path / "a.1.txt", "1.125\t1.375\n")
    written(tmp_path / "README.txt", "Recorded at the pond.")
    first = written(tmp_path / "a.wav")
    second = written(tmp_path / "a.1.wav")
    by_file = read_calls_by_file(tmp_path, marks=tmp_path)
    assert {file: spans(calls) for file, (_, calls) in by_file.items()} == {first: FROG[:1], second: FROG[1:]}
    assert spans(read_calls(first, marks=tmp_path)[1]) == FROG[:1]


def test_the_kinds_of_a_whole_folder_are_judged_together(tmp_path):
    for site, label in [("north", "0.25\t0.5\tfrog"), ("south", "0.375\t0.75\tbird")]:
        written(tmp_path / site / "dusk.wav")
        written(tmp_path / site / "dusk.txt", label)
    with pytest.raises(InputError, match="'bird', 'frog'"):
        read_calls_by_file(tmp_path, marks=tmp_path)
    with pytest.warns(Notice, match="not used: 'bird'"), pytest.warns(Notice, match="left out.*south"):
        assert list(read_calls_by_file(tmp_path, marks=tmp_path, marked_as="frog")) == [tmp_path / "north/dusk.wav"]


@pytest.mark.parametrize(("column", "folder"), [("Begin File", ""), ("Begin Path", "C:\\My frogs\\")])
def test_one_table_marks_files_that_were_open_as_one_sound(tmp_path, column, folder):
    files = [written(tmp_path / name) for name in ("a.wav", "b.wav")]
    rows = (1, 0.2504, 0.5, f"{folder}a.wav", 0.25), (1, 3.125, 3.375, f"{folder}b.WAV", 1.125)
    marks = written(tmp_path / "all.txt", table(*rows, more=f"\t{column}\tFile Offset (s)"))
    by_file = read_calls_by_file(tmp_path, marks=marks)
    assert [spans(by_file[file][1]) for file in files] == [[(0.2504, 0.5)], FROG[1:]]
    with pytest.raises(InputError, match=r"no marks for .*c.wav, only for a.wav, b.WAV"):
        read_calls(written(tmp_path / "c.wav"), marks=marks)


@pytest.mark.parametrize(
    ("files", "marks", "cause"),
    [
        (["a.wav", "b.wav", "a.txt"], "", r"no marks for .*b.wav. Name them like b.txt"),
        (["a.wav", "b.wav", "a.txt"], "a.txt", "which of the 2 recordings"),
        (["a.wav", "a.Table.1.selections.txt", "a.Table.2.selections.txt"], "", "Several files"),
        (["north/a.wav", "south/a.wav", "north/a.txt"], "", "could mark .*north.* or .*south"),
        (["a.wav"], "absent.txt", "absent.txt cannot be opened"),
    ],
)
def test_marks_are_never_matched_by_guessing(tmp_path, files, marks, cause):
    for name in files:
        written(tmp_path / name, RAVEN if name.endswith(".txt") else None)
    with pytest.raises(InputError, match=cause):
        read_calls_by_file(tmp_path, marks=tmp_path / marks)


def test_the_marked_channel_is_heard(tmp_path):
    path = written(tmp_path / "stereo.wav", np.outer(pond(), [0.25, 1]))

    def level(*rows):
        sound, calls = read_calls(path, marks=written(tmp_path / "marks.txt", table(*rows)))
        assert spans(calls) == BIRD
        return sound.samples.std() / pond().std()

    assert level((1, *BIRD[0])) == pytest.approx(0.25, rel=0.01)
    assert level((1, *BIRD[0]), (2, *BIRD[0])) == pytest.approx(1, rel=0.01)
    with pytest.raises(InputError, match=r"line 3.*one of the 2 channels"):
        level((1, *BIRD[0]), (2, *FROG[0]))


def test_the_marks_of_a_time_expanded_file_are_sped_up_with_it(tmp_path):
    path = written(tmp_path / "bat.wav")
    notes = b"GUANO|Version: 1.0\nTE: 10\n"
    path.write_bytes(path.read_bytes() + b"guan" + len(notes).to_bytes(4, "little") + notes)
    _, calls = read_calls(path, marks=written(tmp_path / "marks.txt", RAVEN))
    np.testing.assert_allclose(spans(calls), np.divide(FROG, 10))
    assert all(call.share_within(9500, 10_500) > 0.95 for call in calls)


def test_a_mark_may_fill_a_trimmed_clip(tmp_path):
    path = written(tmp_path / "clip.wav", pond()[18_000:22_000])
    _, (call,) = read_calls(path, marks=written(tmp_path / "marks.txt", "0\t0.2505\n"))
    assert (call.onset, call.offset) == (0, 0.25)
    assert call.share_within(900, 1100) > 0.95


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no marks"),
        ("species,count\nfrog,3\n", "holds no marks"),
        (HEADER, "header but no rows"),
        ("0.25\t0.5\n1.9\t2.3\n", r"line 2: the mark from 1.9 to 2.3 s lies outside .*pond.wav, which lasts 2 s"),
        ("-0.5\t0.5\n", "lies outside"),
        ("0.25\t0.25\n", "is a point"),
        ("0.5\t0.25\n", "ends before it begins"),
        ("Pond, May\n0.25\t0.5\n", "line 1, is not a start, an end and a label"),
        ("0.25\t0.5\nfrog\n", "line 2, is not a start, an end and a label"),
        ("1\t1.125\t1.375\tfrog\n", "line 1, is not a start, an end and a label"),
        ("0.25\t0.5\n\\\t9000\t12000\n", "nothing to hear"),
        (table((1, 0.25, "")), "line 2: End Time.*is missing"),
        (RAVEN.replace("(Hz)", "(kHz)"), "frequencies in Hz"),
        (RAVEN.replace("End Time", "Stop"), "no column End Time"),
        (table((1, 0.25, 0.5, "pond.wav"), (1, 1.1, 1.3, "b.wav"), more="\tBegin File"), "add .* File Offset"),
        (table((1, 1.125, 1.375, 0.125), more="\tFile Offset (s)"), "add .* Begin File"),
    ],
)
def test_a_fault_in_the_marks_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"marks.txt.*{cause}"):
        calls_marked(tmp_path, text)


def test_marks_in_silence_and_a_label_without_marks_are_refused(tmp_path):
    path = written(tmp_path / "pond.wav", np.zeros(RATE))
    with pytest.raises(InputError, match="silent at this mark"):
        read_calls(path, marks=written(tmp_path / "marks.txt", "0.25\t0.5\n"))
    with pytest.raises(InputError, match="Set marks too"):
        read_calls(path, marked_as="frog")
