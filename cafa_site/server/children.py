"""The processes that a supervisor keeps running."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from celery.platforms import set_pdeathsig
from django.conf import settings

from assessment.models import Queue
from assessment.models.job import ONE_JOB_PER_PROCESS

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_STARTS = 3
STOP_SECONDS = 5
_KEPT_KILOBYTES = 2_000_000  # a process that has grown past this is replaced once it is idle


@dataclass
class Child:
    name: str
    arguments: list[str]
    descriptor: int  # a socket or a pipe that it inherits
    stop_signal: signal.Signals
    tuning: Mapping[str, str] = field(default_factory=dict)  # variables, unless they are set
    process: subprocess.Popen[bytes] | None = None
    started: float = -SECONDS_BETWEEN_STARTS

    def keep_running(self, variables: Mapping[str, str]) -> None:
        is_running = self.process and self.process.poll() is None
        if is_running or time.monotonic() - self.started < SECONDS_BETWEEN_STARTS:
            return
        if self.process:
            logger.warning("The %s process ended. Starting it again.", self.name)
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", *self.arguments],
            env={**self.tuning, **os.environ, **variables},
            pass_fds=[self.descriptor],
            # An orphan would hold the port, or run jobs that nobody watches.
            preexec_fn=partial(set_pdeathsig, self.stop_signal.name),
        )

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)

    def wait(self) -> None:
        try:
            if self.process:
                self.process.wait(STOP_SECONDS + 1)
        except subprocess.TimeoutExpired:
            assert self.process
            self.process.kill()


def web(listener: socket.socket) -> Child:
    # Threads, so that a slow upload holds up nobody and meets no time limit.
    options = [
        f"--bind=fd://{listener.fileno()}",
        "--worker-class=cafa_site.server.web_worker.WebWorker",
        f"--workers={settings.WEB_PROCESSES}",
        f"--threads={settings.WEB_THREADS}",
        f"--worker-connections={settings.WEB_THREADS}",  # a full process leaves the next to another
        "--keep-alive=0",  # under load, idle connections are closed just as requests arrive
        "--worker-tmp-dir=/dev/shm",  # its heartbeat, which a busy disk would stall
        f"--graceful-timeout={STOP_SECONDS}",
        *("--log-level=warning", "--no-control-socket"),
    ]
    return Child(
        "web", ["-m", "gunicorn", "cafa_site.wsgi", *options], listener.fileno(), signal.SIGTERM
    )


def worker(queue: str, concurrency: int, watchdog_pipe: int) -> Child:
    """It is simply killed, since a job can be broken off at any moment."""
    options = [
        *(f"--queues={queue}", f"--concurrency={concurrency}", f"--hostname={queue}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        f"--max-memory-per-child={_KEPT_KILOBYTES}",
    ]
    if queue in ONE_JOB_PER_PROCESS:
        options.append("--max-tasks-per-child=1")
    # Celery's warning against running as root is worth printing once, not for each queue.
    quiet = ["-Wignore:You're running the worker"] * (queue != Queue.SCORING)
    celery = ["-m", "celery", "--app=cafa_site.celery", "--quiet", "worker"]
    # Training shares its cores, and threads that spin would waste its turn on them. Elsewhere,
    # glibc would keep freed arrays of up to 32 MB, which adds a sixth to a large job's memory.
    is_training = queue == Queue.TRAINING
    tuning = (
        {"OMP_WAIT_POLICY": "PASSIVE"} if is_training else {"MALLOC_MMAP_THRESHOLD_": "2000000"}
    )
    return Child(queue, [*quiet, *celery, *options], watchdog_pipe, signal.SIGKILL, tuning)
