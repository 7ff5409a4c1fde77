import pytest

from evojax_sensory import InputError
from evojax_sensory.task import without_inputs
from evojax_sensory_tasks.map_allocation import MapAllocation


def trained_on(tmp_path, header, sign=""):
    path = tmp_path / "calls.csv"
    path.write_text(header + "".join(f"{40 + row % 2 * 20}{sign}\n" for row in range(12)))
    return MapAllocation(inputs=path)


def probed(task, tmp_path, text):
    path = tmp_path / "probe.csv"
    path.write_text(text)
    return task.read_probe(path)


@pytest.mark.parametrize("header", ["pitch\nHz\n", "pitch\n(hz)\n", "pitch (Hz)\n", "pitch\n"])
def test_a_probe_in_the_maps_unit_is_standardised_as_its_table_was(tmp_path, header):
    assert probed(trained_on(tmp_path, "pitch\nHz\n"), tmp_path, header + "70\n") == pytest.approx([2])


@pytest.mark.parametrize(
    ("header", "sign", "probe", "message"),
    [
        ("pitch\nHz\n", "", "pitch\nkHz\n0.07\n", "unit kHz, but the map learned it with the unit Hz"),
        ("pitch\nm/s\n", "", "pitch\nms\n70\n", "unit ms, but"),
        ("pitch\nHz\n", "", "pitch\n0.07\n", "put Hz in a row of units"),
        ("pitch\n", "", "pitch\nkHz\n0.07\n", "leave the unit out"),
        ("cover (%)\n", "", "cover (%)\n70%\n", "unit proportion, but"),
        ("cover\n", "%", "cover\n70\n", "units may differ"),
    ],
)
def test_a_probe_in_another_unit_is_refused(tmp_path, header, sign, probe, message):
    with pytest.raises(InputError, match=message):
        probed(trained_on(tmp_path, header, sign), tmp_path, probe)


def test_a_map_that_was_stored_without_its_units_can_be_probed(tmp_path):
    fields = vars(trained_on(tmp_path, "pitch\nHz\n"))
    stored = without_inputs(MapAllocation, **fields | {"feature_units": None})
    assert probed(stored, tmp_path, "pitch\nHz\n70\n") == pytest.approx([2])
    with pytest.raises(InputError, match="units may differ"):
        probed(stored, tmp_path, "pitch\nkHz\n0.07\n")
