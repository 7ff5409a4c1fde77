import numpy as np
import pytest
import soundfile
from PIL import Image

from evojax_sensory import InputError
from evojax_sensory.senses import (
    paired,
    read_labelled_images,
    read_labelled_sounds,
)


def tone(hertz, rate=8000):
    return np.sin(2 * np.pi * hertz * np.arange(rate // 4) / rate)


def test_folders_pair_by_label_and_name_a_file_without_a_partner(tmp_path):
    for label, hertz in (("A", 300), ("B", 900)):
        (tmp_path / "pictures" / label).mkdir(parents=True)
        Image.fromarray(np.eye(9, dtype=np.uint8) * 255).save(tmp_path / "pictures" / label / "1.png")
        for speaker in ("ann", "Bo"):
            soundfile.write(tmp_path / f"{label.lower()}_{speaker}_0.wav", tone(hertz), 8000)
    seen, heard = paired([read_labelled_images(tmp_path / "pictures"), read_labelled_sounds(tmp_path, 36, 3)[0]])
    assert seen.labels == ["a", "b"]
    assert seen.groups is None
    assert set(heard.groups) == {"ann", "bo"}
    assert heard.vectors.shape == (4, 36)
    soundfile.write(tmp_path / "c_ann_0.wav", tone(500), 8000)
    with pytest.raises(InputError, match=r"c_ann_0\.wav has the label 'c'"):
        paired([seen, read_labelled_sounds(tmp_path, 36, 3)[0]])
    soundfile.write(tmp_path / "c_ann_0.wav", 0 * tone(500), 8000)
    with pytest.raises(InputError, match=r"c_ann_0\.wav is blank or silent"):
        read_labelled_sounds(tmp_path, 36, 3)
