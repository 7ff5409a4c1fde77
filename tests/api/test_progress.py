import time

import jax

from evojax_sensory._api import _progress
from evojax_sensory._api._progress import Account, progress_display


def test_it_says_what_is_going_on_and_never_that_all_is_done():
    account = Account(now=0)
    account.update(0, 1000, now=1)
    assert account.describe(30, is_compiling=True) == "compiling, 0:00:30 so far"
    account.update(0, 1000, now=40)
    account.update(250, 1000, now=50)
    assert account.describe(50, is_compiling=True) == "25% done, 0:00:30 left"
    account.update(999, 1000, now=80)
    assert account.describe(80, is_compiling=False).startswith("99% done")
    account.update(1000, 1000, now=80)
    assert account.describe(81, is_compiling=False) == "scoring the champions"
    assert account.describe(200, is_compiling=True).startswith("compiling, 0:02:00 so far (`evojax-sensory check`")


def test_a_log_gets_lines_while_jax_is_busy(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_TICK_SECONDS", 0.01)
    monkeypatch.setattr(_progress, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(_progress, "_LINE_SECONDS", 0)
    with progress_display("frog") as show:
        show(0, 10)
        jax.jit(lambda: time.sleep(0.5))()
    lines = capsys.readouterr().err.splitlines()
    assert "frog: compiling, 0:00:00 so far" in lines
    assert lines.index("frog: 100% done") == len(lines) - 1
