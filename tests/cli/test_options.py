"""The commands hand every option on to the Python API."""

from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from evojax_sensory import InputError, Slurm
from evojax_sensory.cli._main import app
from evojax_sensory.experiments.design import RunOptions
from evojax_sensory.settings import describe_settings

ON_A_CLUSTER = """
    --on slurm --partition long --cpus 2 --gpus 1 --time 2:00 --memory 8G --runs-per-shard 3 --most-jobs 4
    --jobs-at-once 5 --sbatch=--account=lab --dry-run
"""
CLUSTER = Slurm(
    partition="long",
    cpus=2,
    gpus=1,
    time="2:00",
    memory="8G",
    runs_per_shard=3,
    most_jobs=4,
    jobs_at_once=5,
    options=("--account=lab",),
    dry_run=True,
)


def keywords_given_to(function, command_line):
    with mock.patch(function, return_value=None) as called, mock.patch("evojax_sensory.configure"):
        done = CliRunner().invoke(app, command_line.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return called.call_args.kwargs


def test_run_has_an_option_for_every_keyword_of_evolve():
    command_line = """
        run moth --out runs --generations 1 --population 2 --replicates 3 --seed 4 --snapshot-every 5 --set a=1
        --sweep b=1,2 --cell c=1,d=2 --stages e=1,2 --criterion f>1 --stop-at-criterion --algorithm pgpe
        --protocol classic --from ancestors
    """
    expected = {
        "generations": 1,
        "population": 2,
        "replicates": 3,
        "seed": 4,
        "snapshot_every": 5,
        "settings": {"a": "1"},
        "sweep": {"b": "1,2"},
        "cells": [{"c": "1", "d": "2"}],
        "stages": {"e": "1,2"},
        "criterion": "f>1",
        "stop_at_criterion": True,
        "algorithm": "pgpe",
        "protocol": "classic",
        "founders": Path("ancestors"),
    }
    assert keywords_given_to("evojax_sensory.evolve", command_line) == expected | {"out": Path("runs"), "on": None}
    only_with_set = {"criterion_generations"}
    assert set(expected) == set(RunOptions.__annotations__) - only_with_set


def test_options_that_are_left_out_override_nothing():
    keywords = keywords_given_to("evojax_sensory.evolve", "run moth --out runs")
    del keywords["out"]
    assert all(value in (None, {}, []) for value in keywords.values())


@pytest.mark.parametrize(
    ("command", "function"), [("run", "evojax_sensory.evolve"), ("study", "evojax_sensory.studies.run_study")]
)
def test_there_is_an_option_for_every_setting_of_a_cluster(command, function):
    cluster = keywords_given_to(function, f"{command} moth --out runs {ON_A_CLUSTER}")["on"]
    assert cluster == CLUSTER
    assert all(setting.value != setting.declared.default for setting in describe_settings(cluster).values())
    with pytest.raises(InputError, match="--most-jobs is for a cluster"):
        keywords_given_to(function, f"{command} moth --out runs --most-jobs 2")
