"""What a command costs."""

import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

ETV_BEAM = (sys.executable, "-m", "etv_beam")
SAMPLE_SECONDS = 0.02


class Cost(NamedTuple):
    status: int
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return "exit {}, CPU {:.1f} s, wall {:.1f} s, peak {:.0f} MB".format(*self)


def measure(
    command: Sequence[object],
    *,
    cores: int | None = None,
    max_gb: float | None = None,
    kill_when: Callable[[], bool] | None = None,
    with_children: bool = False,
) -> Cost:
    """Run a command, on only some cores or under a cap on its memory if asked.

    The peak is its largest process's, or `with_children` their sum, which takes CPU time to watch.
    """

    def restrict() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        if max_gb:
            resource.setrlimit(resource.RLIMIT_DATA, (int(max_gb * 2**30),) * 2)

    started = time.monotonic()
    process = subprocess.Popen([*map(str, command)], preexec_fn=restrict, stderr=subprocess.DEVNULL)
    peak = 0
    while (kill_when or with_children) and not _has_ended(process.pid):
        if kill_when and kill_when():
            os.kill(process.pid, signal.SIGKILL)
        if with_children:
            peak = max(peak, _memory_of_tree(process.pid))
        time.sleep(SAMPLE_SECONDS if with_children else 0.5)
    _, status, usage = os.wait4(process.pid, 0)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    peak_mb = max(peak / 2**20, usage.ru_maxrss / 1024)
    return Cost(os.waitstatus_to_exitcode(status), cpu, wall, peak_mb)


def cpu_seconds() -> float:
    """Of this process and its children so far."""
    children = (child.cpu_times() for child in psutil.Process().children())
    return time.process_time() + sum(times.user + times.system for times in children)


def _has_ended(pid: int) -> bool:
    return bool(os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))


def _memory_of_tree(pid: int) -> int:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        # A child that has not yet run its own program shows its parent's memory.
        own = [child for child in root.children(True) if child.cmdline() != root.cmdline()]
        return sum(member.memory_info().rss for member in (root, *own))
    return 0
