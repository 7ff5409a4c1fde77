import io
import struct

import numpy as np
import pytest
import soundfile

from evojax_sensory import InputError, Notice
from evojax_sensory.senses import read_sound

pytestmark = pytest.mark.filterwarnings("error::evojax_sensory.Notice")

RATE = 44_100
TONE = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(2 * RATE) / RATE)
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, 2 * RATE)
HISS_THEN_TONE = np.concatenate([NOISE[:8000], TONE[8000:]])  # so that an MP3's first frames are its largest


def encoded(samples, container, subtype=None, rate=RATE, **options):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=container, **options)
    return file.getvalue()


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def pitch(sound):
    return np.abs(np.fft.rfft(sound.samples)).argmax() / sound.duration


@pytest.fixture
def read(tmp_path):
    def from_bytes(data):
        """Under a suffix that is mostly wrong."""
        (path := tmp_path / "frog.wav").write_bytes(data)
        return read_sound(path)

    return from_bytes


MP3 = encoded(HISS_THEN_TONE, "MP3", bitrate_mode="VARIABLE", compression_level=0.2)
HEADLESS_MP3 = MP3[MP3.index(b"\xff\xfb", 4) :]
MP3_FORMAT = struct.pack("<HHIIHHHHIHHH", 0x55, 1, RATE, 16_000, 1, 0, 12, 1, 2, 417, 1, 0)
MP3_FORMS = {
    "plain": (MP3, 2),
    "no Xing header": (HEADLESS_MP3, 2),
    "padded": (bytes(5000) + MP3, 2),
    "padded after its tag": (b"ID3\3\0\0\0\0\0\x10" + bytes(600) + MP3, 2),
    "tagged at the end": (MP3 + b"TAG" + bytes(125), 2),
    "longer than its header says": (MP3 + HEADLESS_MP3, 4),
    "inside a WAV": (chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", MP3_FORMAT) + chunk(b"data", HEADLESS_MP3)), 2),
}


@pytest.mark.parametrize("form", MP3_FORMS)
def test_an_mp3_is_read_to_its_end(read, form):
    data, seconds = MP3_FORMS[form]
    sound = read(data)
    assert seconds <= sound.duration < seconds + 0.12
    assert pitch(sound) == pytest.approx(1000, abs=2)
    assert sound.samples[-RATE // 2 : -RATE // 4].std() == pytest.approx(0.5 / np.sqrt(2), rel=0.01)


@pytest.mark.parametrize(
    ("container", "endian"), [("WAV", "LITTLE"), ("WAV", "BIG"), ("WAVEX", None), ("RF64", None), ("AIFF", None)]
)
@pytest.mark.parametrize("frames_known", [0, 1001])
def test_a_file_that_its_recorder_never_closed_is_read_whole(read, container, endian, frames_known):
    samples = np.concatenate([np.zeros(2000), NOISE])
    stereo = np.outer(samples, [0.1, 1])
    whole, early = (encoded(each, container, "PCM_24", endian=endian) for each in (stereo, stereo[:frames_known]))
    unfinished = early + whole[len(early) :] + b"\1"  # it stopped within a sample
    np.testing.assert_allclose(read(unfinished).samples, samples, atol=2**-22)


@pytest.mark.parametrize("container", ["W64", "CAF", "AU", "NIST"])
def test_rarer_containers_are_read(read, container):
    np.testing.assert_allclose(read(encoded(NOISE, container)).samples, NOISE, atol=2**-14)


def test_a_wav_from_a_pipe_is_read_whole(read):
    data = bytearray(encoded(NOISE, "WAV"))
    data[4:8] = data[40:44] = b"\xff" * 4
    np.testing.assert_allclose(read(data).samples, NOISE, atol=2**-14)


@pytest.mark.parametrize("frames_known", [0, 5000])
@pytest.mark.parametrize("channels", [1, 6])
def test_a_flac_is_read_whole_and_at_full_depth_whatever_its_header_says(read, frames_known, channels):
    data = bytearray(encoded(np.outer(NOISE, 0.5 ** np.arange(channels)[::-1]), "FLAC", "PCM_24"))
    data[22:26] = frames_known.to_bytes(4)
    np.testing.assert_allclose(read(data).samples, NOISE, atol=2**-22)


@pytest.mark.parametrize(
    "ending",
    [chunk(b"LIST", b"INFOnotes"), chunk(b"LIST", b"INFO" * 9)[:20], b"TAG" + b"x" * 125, bytes(4096)],
    ids=["notes", "half of its notes", "tag", "padding"],
)
@pytest.mark.parametrize("is_padded", [True, False])
def test_what_follows_the_sound_is_not_taken_for_sound(read, ending, is_padded):
    data = encoded(NOISE[:1001], "WAV", "PCM_U8")
    assert len(read((data if is_padded else data[:-1]) + ending).samples) == 1001


@pytest.mark.parametrize("subtype", ["GSM610", "G721_32", "IMA_ADPCM", "MS_ADPCM", "ULAW", "ALAW"])
def test_a_compressed_wav_is_read(read, subtype):
    sound = read(encoded(TONE, "WAV", subtype))
    assert sound.duration == pytest.approx(2, abs=0.1)
    assert pitch(sound) == pytest.approx(1000, abs=2)


@pytest.mark.parametrize(("subtype", "rate"), [("VORBIS", RATE), ("OPUS", 16_000)])
def test_a_whole_ogg_is_not_said_to_lack_anything(read, subtype, rate):
    assert len(read(encoded(TONE, "OGG", subtype, rate)).samples) == len(TONE)


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "FLAC", "MP3", "OGG"])
def test_a_file_that_was_cut_short_gives_what_is_left_and_says_so(read, container):
    data = encoded(NOISE, container)
    with pytest.warns(Notice, match=r"Part of .*frog.wav is missing"):
        assert 1.0 < read(data[: len(data) * 3 // 4]).duration < 1.55


@pytest.mark.parametrize("container", ["FLAC", "MP3", "OGG"])
def test_a_hole_in_a_compressed_file_is_not_passed_over_in_silence(read, container):
    data = bytearray(encoded(NOISE, container))
    middle = len(data) // 2
    data[middle : middle + 4000] = bytes(4000)
    with pytest.warns(Notice, match="is missing"):
        assert read(data).duration < 1.95


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (encoded(TONE, "WAV") * 2, "several recordings"),
        (encoded(TONE, "OGG") + encoded(NOISE, "OGG"), "several recordings"),
        (MP3 + encoded(NOISE, "MP3", rate=22_050), "several recordings"),
        (encoded(TONE, "RF64") * 2, "several recordings"),
        (encoded(TONE, "CAF") + bytes(50_000), "more sound than its header"),
        (encoded(TONE, "WAV")[:30], "damaged header"),
        (encoded(TONE, "WAV")[:44], "cut short before its first samples"),
        (b"\0\0\0\x18ftypM4A " + bytes(200), "MP4 or M4A"),
        (np.random.default_rng(0).bytes(100_000), "not a sound file"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_cannot_be_read_whole_is_refused_with_the_true_cause(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("form", ["WAV", "FLAC", "MP3", "headless MP3", "FLAC of unknown length"])
def test_a_recording_past_the_limit_is_refused(read, monkeypatch, form):
    monkeypatch.setattr("evojax_sensory.senses.sound.readers._decoding.MOST_SAMPLES", len(TONE) - 1)
    flac = encoded(TONE, "FLAC")
    unusual = {"headless MP3": HEADLESS_MP3, "FLAC of unknown length": flac[:22] + bytes(4) + flac[26:]}
    with pytest.raises(InputError, match="too long"):
        read(unusual.get(form) or encoded(TONE, form))


def with_guano(fields, stored_rate, is_first=False):
    """A tone at a tenth of the sample rate."""
    wav = encoded(np.sin(2 * np.pi * np.arange(1000) / 10) / 2, "WAV", rate=stored_rate)
    notes = chunk(b"guan", f"GUANO|Version: 1.0\nNote: TE: 7\nWA|TE: 5\n{fields}".encode())
    form, sound = wav[8:36], wav[36:]
    return chunk(b"RIFF", form + (notes + sound if is_first else sound + notes))


@pytest.mark.parametrize(
    ("fields", "stored_rate"),
    [
        ("Samplerate: 384000\nTE: 10\n", 38_400),
        ("TE:  8\r\n\0\0", 48_000),
        ("Length: 3\rTE:10.0", 38_400),
        ("Samplerate: 384000\nTE: 1\n", 384_000),
        ("Samplerate: 384000\nTE: 10\n", 384_000),
        ("TE:\nLength: 3\n", 384_000),
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_time_expanded_recording_is_heard_at_its_true_frequency(read, fields, stored_rate, is_first):
    sound = read(with_guano(fields, stored_rate, is_first))
    assert len(sound.samples) == 1000
    assert pitch(sound) == pytest.approx(38_400)


@pytest.mark.parametrize("fields", ["Samplerate: 38400\nTE: 10", "Samplerate: 384000", "TE: ten", "TE: 0.1"])
def test_guano_that_leaves_the_true_rate_unclear_is_refused(read, fields):
    with pytest.raises(InputError, match="GUANO"):
        read(with_guano(fields, 38_400))
