"""Time whole processes."""

import os
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CAFA = str(Path(sys.executable).with_name("cafa"))

# A child inherits its parent's peak memory, so a small process in between does the measuring.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def timed(command: Sequence[object], runs: int = 1, env: Mapping[str, str] | None = None) -> Timing:
    """The median time, and the highest peak of resident memory."""
    seconds, peaks = [], []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-c", _STOPWATCH, *map(str, command)],
            capture_output=True,
            text=True,
            env=os.environ | dict(env or {}),
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        elapsed, peak = map(float, done.stdout.split())
        seconds.append(elapsed)
        peaks.append(peak * (1 if sys.platform == "darwin" else 1024))
    return Timing(statistics.median(seconds), max(peaks) / 1e9)
