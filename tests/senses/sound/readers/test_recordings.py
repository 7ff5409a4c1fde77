import numpy as np
import pandas as pd
import pytest
import soundfile

from evojax_sensory import InputError
from evojax_sensory.senses import read_cepstrum, read_labelled_sounds, read_sound
from evojax_sensory.senses.sound import sound_files

TONE = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(22_050) / 44_100)
FORMS = [("wav", "PCM_16"), ("wav", "PCM_24"), ("WAV", "FLOAT"), ("wav", "PCM_U8"), ("flac", None), ("mp3", None)]


@pytest.mark.parametrize(("suffix", "subtype"), FORMS)
@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 1], [1, -1]], ids=["mono", "stereo", "one dead", "opposed"])
def test_duration_pitch_and_level_do_not_depend_on_storage(tmp_path, suffix, subtype, gains):
    soundfile.write(path := tmp_path / f"tône.{suffix}", np.outer(TONE, gains), 44_100, subtype)
    sound = read_sound(path)
    assert sound.duration == pytest.approx(0.5, abs=1e-3)
    assert np.abs(np.fft.rfft(sound.samples)).argmax() / sound.duration == pytest.approx(1000, abs=2)
    assert sound.samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.01)


def test_every_wav_container_is_read_to_its_reference(field_data):
    reference = pd.read_csv(field_data / "wav-formats/reference.csv")
    assert len(reference) == 9
    for row in reference.itertuples():
        sound = read_sound(field_data / "wav-formats" / row.file)
        assert (sound.rate, len(sound.samples)) == (row.rate_hz, row.frames)
        assert np.sqrt(np.mean(sound.samples**2)) == pytest.approx(row.rms, rel=1e-5)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("species,count\nfrog,3\n"), "not a sound file"),
        (lambda path: soundfile.write(path, [], 8000), "no samples"),
        (lambda path: soundfile.write(path, [0, np.nan], 8000, "FLOAT"), "not finite"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, write, cause):
    write(tmp_path / "bad.wav")
    with pytest.raises(InputError, match=f"bad.wav.*{cause}"):
        read_sound(tmp_path / "bad.wav")


def test_a_folder_gives_its_recordings_without_the_clutter(tmp_path):
    with pytest.raises(InputError, match="no recordings"):
        sound_files(tmp_path)
    (tmp_path / "night 2").mkdir()
    for name in ("B.WAV", "a.flac", "night 2/c.mp3", "._a.flac", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in sound_files(tmp_path)] == ["B.WAV", "a.flac", "c.mp3"]
    (tmp_path / "memo.m4a").touch()
    with pytest.raises(InputError, match=r"cannot be read: memo\.m4a"):
        sound_files(tmp_path)


def test_a_cepstrum_is_not_made_of_what_a_recording_lacks(tmp_path):
    soundfile.write(tmp_path / "slow.wav", TONE, 8000)
    with pytest.raises(InputError, match="nothing above 4000 Hz"):
        read_cepstrum(tmp_path / "slow.wav", 8000)
    soundfile.write(tmp_path / "high.wav", TONE, 20 * 44_100)
    with pytest.raises(InputError, match="lies above 8000 Hz"):
        read_cepstrum(tmp_path / "high.wav", 8000)


def test_one_name_without_a_speaker_does_not_drop_all_the_speakers(tmp_path):
    for name in ("a_ann_1.wav", "a_bo_1.wav", "a_2.wav"):
        soundfile.write(tmp_path / name, TONE, 44_100)
    with pytest.raises(InputError, match=r"but not a_2\.wav"):
        read_labelled_sounds(tmp_path, 36, 3)
