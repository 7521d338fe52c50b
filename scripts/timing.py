"""Timing rivals in turn, so that a busy moment costs each of them alike."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


def best_seconds(rivals: Mapping[str, Callable[[], Any]], rounds: int = 3) -> dict[str, float]:
    seconds = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, run in rivals.items():
            started = time.perf_counter()
            run()
            seconds[name] = min(seconds[name], time.perf_counter() - started)
    return seconds


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def command_cost(command: Sequence[Any], cores: int = 1) -> Cost:
    """Run a command on the first few cores, and give its time and the peak memory of its largest process."""
    allowed = ",".join(map(str, range(cores)))
    environment = os.environ | {"OMP_NUM_THREADS": str(cores)}
    # GNU time starts small. A child of this process would count this process's memory as its own peak.
    timed = ["taskset", "-c", allowed, "/usr/bin/time", "-f", "%M", *map(str, command)]
    started = time.perf_counter()
    done = subprocess.run(timed, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return Cost(time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024)
