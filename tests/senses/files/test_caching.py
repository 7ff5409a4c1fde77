import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, notify
from evojax_sensory.senses import read_once


class Reading(NamedTuple):
    levels: np.ndarray
    names: dict[str, list[str]]
    table: pd.DataFrame


@read_once
def read_with_notice(name):
    notify(f"{name} is odd.")
    return name


def test_a_folder_is_read_again_only_when_a_file_in_it_changes(tmp_path):
    reads = []

    @read_once
    def read(folder):
        reads.append(folder)
        return (folder / "a.txt").read_text()

    (tmp_path / "a.txt").write_text("one")
    assert [read(tmp_path), read(tmp_path)] == ["one", "one"]
    assert len(reads) == 1
    (tmp_path / "a.txt").write_text("three")
    assert read(tmp_path) == "three"


def test_arguments_that_only_look_alike_are_told_apart():
    describe = read_once(lambda *args, **kwargs: repr((args, kwargs)))
    assert describe(np.zeros(2, np.int32)) != describe(np.zeros(2, np.float32))
    assert describe("scale", 1) != describe(scale=1)


def test_no_caller_can_change_what_another_gets():
    read = read_once(lambda: Reading(np.zeros(3), {"z": ["frog"], "a": []}, pd.DataFrame({"hz": [900.0]})))
    for _ in range(3):
        reading = read()
        assert list(reading.names.items()) == [("z", ["frog"]), ("a", [])]
        assert reading.table.loc[0, "hz"] == 900
        reading.names["z"].append("bat")
        del reading.names["a"]
        reading.table.loc[0, "hz"] = 0
        with pytest.raises(ValueError, match="read-only"):
            reading.levels[0] = 1


def test_arrays_are_not_copied_and_an_argument_stays_writeable():
    levels = np.zeros(3)
    assert np.shares_memory(read_once(lambda array: array)(levels), levels)
    assert levels.flags.writeable


def test_every_call_gives_the_notices_even_if_the_first_ignored_them():
    with warnings.catch_warnings(action="ignore"):
        read_with_notice("frog")
    for _ in range(2):
        with pytest.warns(Notice, match="frog is odd") as notices:
            read_with_notice("frog")
        assert len(notices) == 1


def test_a_cached_function_keeps_the_notices_of_one_that_it_calls():
    read_outer = read_once(lambda: read_with_notice("bat"))
    for read in (lambda: read_with_notice("bat"), read_outer, read_outer):
        with pytest.warns(Notice, match="bat is odd"):
            read()


def test_a_refusal_comes_with_the_notices_before_it():
    @read_once
    def read():
        notify("A column is not used.")
        raise InputError("No column is left.")

    with pytest.warns(Notice, match="not used"), pytest.raises(InputError, match="is left"):
        read()
