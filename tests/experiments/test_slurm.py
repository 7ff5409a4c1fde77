"""Against a real one-node Slurm, which listens on loopback only."""

import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest

from evojax_sensory import InputError, Slurm, evolve, load, status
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
ClusterName=test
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
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def slurm(monkeypatch):
    host = socket.gethostname().partition(".")[0]
    if not (
        shutil.which("slurmctld") and os.geteuid() == 0 and ipaddress.ip_address(socket.gethostbyname(host)).is_loopback
    ):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Slurm, root, and a host name on loopback")
    with tempfile.TemporaryDirectory() as name:
        (home := Path(name)).chmod(0o755)
        (home / "spool").mkdir()
        (home / "slurm.conf").write_text(CONFIGURATION.format(host=host, home=home))
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o400)
        monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        daemons = []
        try:
            daemons.append(
                subprocess.Popen(["munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files])
            )
            wait_until((home / "munge.socket").exists, 20)
            daemons += [subprocess.Popen([daemon, "-D"]) for daemon in ("slurmctld", "slurmd")]
            wait_until(lambda: output_of("sinfo", "--noheader", "--format=%t") == "idle", 60)
            yield
        finally:
            output_of("scancel", "--me")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


def queue_is_empty():
    return not output_of("squeue", "--noheader")


@pytest.mark.slow
def test_a_sweep_is_cancelled_midway_and_finished_and_a_study_concludes(slurm, command, tmp_path):
    (tmp_path / "climb.py").write_text(TASK)
    out = tmp_path / HOSTILE
    sweep = [
        "run",
        "climb.py",
        "--sweep",
        "slope=1,2",
        "--set",
        f"note={HOSTILE}",
        "--replicates",
        3,
        "--generations",
        60_000,
    ]
    cluster = ["--on", "slurm", "--runs-per-shard", 2, "--partition", "main", "--time", "10"]
    submit = [*sweep, "--out", out, *cluster, f"--sbatch=--comment={HOSTILE}", "--cpus", 2]

    assert "Submitted 6 runs" in command(*submit).stderr
    assert output_of("squeue", "--noheader", "--format=%k|%l").splitlines()[0] == f"{HOSTILE}|10:00"
    wait_until(lambda: any("left" in log.read_text() for log in out.glob("slurm/*_1.log")) or queue_is_empty())
    output_of("scancel", "--me")
    wait_until(queue_is_empty)
    state, first_shard = status(out), (out / "shards/0-00000.npz").stat().st_mtime_ns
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
