"""What a command costs."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

ETV_BEAM = (sys.executable, "-m", "etv_beam")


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
) -> Cost:
    """Run a command, on only some cores or under a cap on its memory if asked."""

    def restrict() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        if max_gb:
            resource.setrlimit(resource.RLIMIT_DATA, (int(max_gb * 2**30),) * 2)

    started = time.monotonic()
    process = subprocess.Popen([*map(str, command)], preexec_fn=restrict, stderr=subprocess.DEVNULL)
    if kill_when:
        while not kill_when() and not os.waitid(
            os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT
        ):
            time.sleep(0.5)
        process.kill()
    _, status, usage = os.wait4(process.pid, 0)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    return Cost(os.waitstatus_to_exitcode(status), cpu, wall, usage.ru_maxrss / 1024)
