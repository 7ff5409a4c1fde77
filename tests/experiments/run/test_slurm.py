"""Against a real one-node Slurm, which listens on loopback only."""

import contextlib
import ipaddress
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import jax
import pandas as pd
import pytest

from evojax_sensory import InputError, Notice, Slurm, evolve, load, status
from tests.toys import Peak

HOSTILE = """it's "$(touch pwned)" `touch pwned`; 100%j"""
TASK = """
import jax.random as jr
from evojax_sensory import Score, Task
from evojax_sensory.reports import mean_estimate
from evojax_sensory.studies import Arm, Claim, Expected, Study

class Climb(Task):
    slope: float = 1.0
    note: str = ""

    def individual(self, key):
        return jr.normal(key, (50,))

    def score(self, x, stimuli, key):
        return Score(self.slope * x.mean())

class Climbing(Study):
    def arms(self):
        return {"up": Arm(Climb, {"generations": 20}), "drift": Arm(Climb, {"generations": 20}).under_drift()}

    def claims(self, results):
        return [Claim("climbs", "", mean_estimate(results["up"].runs["fitness"]), Expected(above=0.3))]
"""
CONFIGURATION = """
ClusterName={name}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
MaxArraySize=5
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/ctld.pid
SlurmdPidFile={home}/d.pid
SlurmctldLogFile={home}/ctld.log
SlurmdLogFile={home}/d.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=parked Nodes=ALL Hidden=YES State=DOWN
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def require_slurm_on(host):
    can_start_daemons = shutil.which("slurmctld") is not None and os.geteuid() == 0
    if can_start_daemons and ipaddress.ip_address(socket.gethostbyname(host)).is_loopback:
        return
    reason = "needs Slurm, root, and a host name on loopback"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@contextlib.contextmanager
def running_cluster(name, *daemon_names):
    """Gives the path of its slurm.conf."""
    host = socket.gethostname().partition(".")[0]
    require_slurm_on(host)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        home.chmod(0o755)
        (home / "spool").mkdir()
        configuration = home / "slurm.conf"
        configuration.write_text(CONFIGURATION.format(name=name, host=host, home=home, ports=free_ports()))
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o400)
        environment = os.environ | {"SLURM_CONF": str(configuration)}
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        daemons = []
        try:
            daemons.append(
                subprocess.Popen(["munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files])
            )
            wait_until((home / "munge.socket").exists, 20)
            daemons += [subprocess.Popen([daemon, "-D"], env=environment) for daemon in daemon_names]
            wait_until(lambda: subprocess.run(["sinfo"], env=environment, capture_output=True).returncode == 0, 60)
            yield configuration
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


@pytest.fixture(scope="module")
def home_cluster():
    with running_cluster("home", "slurmctld", "slurmd") as configuration:
        yield configuration


@pytest.fixture
def slurm(home_cluster, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", str(home_cluster))
    yield
    subprocess.run(["scancel", "--me"], env=os.environ | {"SLURM_CONF": str(home_cluster)})


@pytest.fixture
def submit(tmp_path, capsys):
    """Asks for 6 runs in a hidden partition that starts nothing, and gives what the user is told."""
    (tmp_path / "climb.py").write_text(TASK)

    def submit(generations=5, **cluster):
        on = Slurm(**{"partition": "parked", "runs_per_shard": 2} | cluster)
        evolve(tmp_path / "climb.py", generations=generations, replicates=6, out=tmp_path / "out", on=on)
        said = capsys.readouterr()
        return said.out + said.err

    return submit


@pytest.fixture
def wrap(tmp_path, monkeypatch):
    """Puts a few lines of shell in front of one of Slurm's commands, which they call as $REAL."""
    (tmp_path / "bin").mkdir()
    usual_path = os.environ["PATH"]
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{usual_path}")

    def wrap(name, lines):
        (tmp_path / "bin" / name).write_text(f"#!/bin/bash\nREAL={shutil.which(name, path=usual_path)}\n{lines}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    return wrap


def queue(fields):
    return output_of("squeue", "--all", "--noheader", "--array", f"--format={fields}").splitlines()


def queue_is_empty():
    return not output_of("squeue", "--noheader")


@pytest.mark.slow
def test_a_sweep_is_cancelled_midway_and_finished_and_a_study_concludes(slurm, command, tmp_path):
    (tmp_path / "climb.py").write_text(TASK)
    out = tmp_path / HOSTILE
    sizes = ["--replicates", 3, "--generations", 60_000]
    sweep = ["run", "climb.py", "--sweep", "slope=1,2", "--set", f"note={HOSTILE}", *sizes]
    cluster = ["--on", "slurm", "--runs-per-shard", 2, "--partition", "main", "--time", "10"]
    submit = [*sweep, "--out", out, *cluster, f"--sbatch=--comment={HOSTILE}", "--cpus", 2]

    assert "Submitted 6 runs" in command(*submit).stderr
    assert output_of("squeue", "--noheader", "--format=%k|%l").splitlines()[0] == f"{HOSTILE}|10:00"
    wait_until(lambda: any("left" in log.read_text() for log in out.glob("slurm/*_1.log")) or queue_is_empty())
    output_of("scancel", "--me")
    wait_until(queue_is_empty)
    state = status(out)
    first_shard = (out / "shards/0-00000.npz").stat().st_mtime_ns
    assert (state.done, state.missing) == (2, 4)
    assert 0 < load(out).runs["generations"][2] < 60_000

    assert "Submitted 4 runs" in command(*submit, "--sbatch=--hold").stderr
    assert "already in the queue" in command(*submit).stderr
    assert "2 done, 0 running, 4 queued" in command("status", out).stdout
    output_of("scontrol", "release", output_of("squeue", "--noheader", "--format=%F").split()[0])
    wait_until(queue_is_empty)
    assert (out / "report.html").exists()
    assert (out / "shards/0-00000.npz").stat().st_mtime_ns == first_shard
    command(*sweep, "--out", "local")
    assert (out / "runs.csv").read_text() == (tmp_path / "local/runs.csv").read_text()
    assert not list(tmp_path.rglob("pwned"))

    command("study", "climb.py", "--quick", "--out", "study", "--on", "slurm")
    wait_until(queue_is_empty)
    assert pd.read_csv(tmp_path / "study/findings.csv")["verdict"].tolist() == ["reproduced"]


def test_jobs_in_a_hidden_partition_or_behind_filters_are_not_submitted_twice(
    slurm, submit, wrap, monkeypatch, tmp_path
):
    assert "Submitted 6 runs" in submit()
    assert "JobHeldUser" not in queue("%r")
    wrap("squeue", 'exec setpriv --reuid=65534 --regid=65534 --clear-groups $REAL "$@"')  # root sees what is hidden
    assert queue_is_empty()
    filters = {"SQUEUE_PARTITION": "main", "SQUEUE_STATES": "R", "SQUEUE_NAMES": "other", "SLURM_CLUSTERS": "other"}
    with monkeypatch.context() as patch:
        for name, value in filters.items():
            patch.setenv(name, value)
        assert "already in the queue" in submit()
        assert status(tmp_path / "out").queued == 6

    (record,) = tmp_path.glob("out/slurm/*.json")
    (job,) = set(queue("%F"))
    record.rename(record.with_stem(job)).write_text('[["0-00000"], ["0-00001"], ["0-00002"]]')  # as first released
    output_of("scancel", f"{job}_1")
    assert status(tmp_path / "out")[:5] == (0, 0, 4, 0, 2)


def test_jobs_on_another_cluster_are_not_submitted_twice(slurm, submit, wrap, monkeypatch, tmp_path):
    with running_cluster("away", "slurmctld") as away:
        with monkeypatch.context() as patch:
            patch.setenv("SLURM_CONF", str(away))
            assert "Submitted 6 runs" in submit()
        with pytest.raises(InputError, match=r"not known whether job 1 is still in the queue of away.*1-away\.json"):
            submit()
        with pytest.warns(Notice, match="may be queued"):
            assert status(tmp_path / "out").missing == 6

        # With an accounting database, Slurm's commands would find the other cluster themselves.
        redirect = f"""
            for word; do [[ $word = --clusters=away ]] && export SLURM_CONF={away} end=';away' || rest+=("$word"); done
        """
        for name in ("squeue", "scontrol"):
            wrap(name, redirect + 'exec $REAL "${rest[@]}"')
        wrap("sbatch", redirect + 'echo "$(grep -v clusters=away | $REAL "${rest[@]}")$end"')
        assert "already in the queue" in submit()
        shutil.rmtree(tmp_path / "out")
        assert "Submitted 6 runs as job" in submit(options=("--clusters=away",))
        assert "already in the queue" in submit()
        assert queue("%F") == []
        monkeypatch.setenv("SLURM_CONF", str(away))
        assert len(queue("%r")) == 6
        assert "JobHeldUser" not in queue("%r")


def test_a_refused_submission_fixes_nothing_and_the_array_can_be_capped_and_throttled(slurm, submit, tmp_path):
    with pytest.raises(InputError, match=r"Invalid job array.*--most-jobs"):
        submit(runs_per_shard=1)
    assert not any(tmp_path.glob("out/[!.]*"))

    script = submit(runs_per_shard=2, most_jobs=2, jobs_at_once=1, dry_run=True)
    assert "'0-00000 0-00002'\n  '0-00001'\n" in script
    submit(runs_per_shard=2, most_jobs=2, jobs_at_once=1)
    assert json.loads((tmp_path / "out/shards/plan.json").read_text())[0]["runs_per_shard"] == 2
    assert queue("%K") == ["0", "1"]
    assert "ArrayTaskThrottle=1" in output_of("scontrol", "show", "job", queue("%F")[0])
    with pytest.warns(Notice, match="keeps the shards of 2 runs"):
        assert "already in the queue" in submit(runs_per_shard=3)

    output_of("scancel", "--me")
    with pytest.raises(InputError, match="invalid partition"):
        submit(generations=50, partition="misspelt")
    assert load(tmp_path / "out").manifest.generations == 5


def test_a_job_that_cannot_be_put_on_record_is_cancelled(slurm, submit, monkeypatch):
    def full_disk(*arguments):
        assert set(queue("%r")) == {"JobHeldUser"}
        raise OSError("No space left on device")

    monkeypatch.setattr("evojax_sensory.experiments.run._cluster_runner.remember", full_disk)
    with pytest.raises(OSError, match="No space"):
        submit()
    assert queue("%F") == []


def test_memory_by_the_core_works_and_sbatchs_variables_do_not_overrule_what_was_asked(slurm, submit, monkeypatch):
    variables = {"SBATCH_WAIT": "1", "SBATCH_ARRAY_INX": "0", "SBATCH_MEM_PER_NODE": "9G", "SBATCH_PARTITION": "main"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    submit(options=("--mem-per-cpu=1500M",))
    assert queue("%K %P") == ["0 parked", "1 parked", "2 parked"]
    assert "MinMemoryCPU=1500M" in output_of("scontrol", "show", "job", queue("%F")[0])


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        *(({"options": (option,)}, "--wait cannot") for option in ("--wait", "-W", "-vW", "-A lab --wait")),
        *(({"options": (option,)}, "--quiet cannot") for option in ("--quiet", "-Q", "--qui")),
        *(({"options": (option,)}, "use --dry-run") for option in ("--test-only", "--test", "--version", "-h")),
        *(({"options": (option,)}, "--jobs-at-once") for option in ("--array=0-9%2", "-a 3", "-a3")),
        ({"options": ("--cpus-per-task=8",)}, "as --cpus"),
        ({"options": ("--wrap=date",)}, "place of the job's script"),
        ({"options": ("--comment it's",)}, "stray quote"),
        ({"options": ("--mem-per-cpu 2G",), "memory": "8G"}, "as --mem=8G and as --mem-per-cpu=2G"),
        ({"memory": "1.5G"}, "whole number"),
    ],
)
def test_options_that_cannot_work_are_refused(submit, tmp_path, cluster, message):
    with pytest.raises(InputError, match=message):
        submit(dry_run=True, **cluster)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("cluster", "gibibytes"),
    [
        ({}, 4),
        ({"memory": "2048"}, 2),
        ({"memory": "1t"}, 1024),
        ({"memory": "0"}, float("inf")),
        ({"memory": ""}, float("inf")),
        ({"cpus": 3, "options": ("--mem-per-cpu=2GB", "--wait-all-nodes=1", "--mem-bind=local", "-Jwhat")}, 6),
        ({"gpus": 2, "options": ("--mem-per-gpu 8G", "--gres=gpu:a100:2", "--comment=a --wait")}, 16),
    ],
)
def test_a_jobs_memory_is_read_as_sbatch_reads_it(cluster, gibibytes):
    assert Slurm(**cluster).hardware().host_bytes == gibibytes * 2**30


def test_jobs_get_the_precision_that_was_chosen_in_python(submit):
    assert "PRECISION" not in submit(dry_run=True)
    with jax.default_matmul_precision("bfloat16"):
        assert "export JAX_DEFAULT_MATMUL_PRECISION=bfloat16\n" in submit(dry_run=True)


def test_a_dry_run_prints_the_script_and_writes_nothing(tmp_path, capsys):
    cluster = Slurm(partition="gpu", gpus=2, time="1:00:00", runs_per_shard=2, most_jobs=3, dry_run=True)
    assert evolve("tungara", replicates=9, out=tmp_path / "out", on=cluster) is None
    script = capsys.readouterr().out
    for part in ("--partition=gpu", "--gres=gpu:2", "--time=1:00:00", "--array=0-2", "'0-00000 0-00003'", "'0-00002'"):
        assert part in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    assert not any(tmp_path.iterdir())


def test_what_a_job_could_not_do_safely_is_refused(tmp_path):
    with pytest.raises(InputError, match="on one line"):
        evolve("tungara", out=tmp_path, on=Slurm(partition="a\ntouch pwned", dry_run=True))
    with pytest.raises(InputError, match=r"installed task or a \.py file"):
        evolve(Peak(), out=tmp_path, on=Slurm(dry_run=True))
