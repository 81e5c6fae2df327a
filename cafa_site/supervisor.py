"""Keep a site's processes running, and sweep up the jobs that they drop."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db import Error as DatabaseError
from django.db import connection

from assessment.models import Queue
from assessment.usecases import jobs, uploading

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 10
STOP_SECONDS = 10


@dataclass
class Child:
    name: str
    arguments: list[str]
    sockets: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None


def web(listener: socket.socket) -> Child:
    # Threads, so that a slow upload holds up nobody and meets no time limit.
    options = ["--workers=2", "--threads=8", "--log-level=warning", "--no-control-socket"]
    arguments = ["gunicorn", "cafa_site.wsgi", f"--bind=fd://{listener.fileno()}", *options]
    return Child("web", arguments, (listener.fileno(),))


def worker(queue: str, concurrency: int) -> Child:
    options = [f"--queues={queue}", f"--concurrency={concurrency}", f"--hostname={queue}@%h"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    if queue != Queue.SCORING:
        options.append("--max-tasks-per-child=1")  # gives memory back, a GPU's too
    return Child(queue, ["celery", "--app=cafa_site.celery", "--quiet", "worker", *options, *alone])


class Supervisor:
    def __init__(self, children: Sequence[Child]) -> None:
        self._children = children
        self._queues = [child.name for child in children if child.name in Queue.values]
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._stopping = threading.Event()

    def run(self, announce: Callable[[], bool]) -> None:
        """Until a signal comes. `announce` is called twice a second until it returns true."""
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, lambda *_: self._stopping.set())
        for queue in self._queues:
            jobs.wake(queue)  # also sets up the embedded broker, before workers race to do so
        has_announced, swept = False, time.monotonic()
        try:
            self._start_the_missing()
            while not self._stopping.wait(0.5):
                has_announced = has_announced or announce()
                if time.monotonic() - swept > SWEEP_SECONDS:
                    swept = time.monotonic()
                    self._start_the_missing()
                    self._sweep()
        finally:
            self._stop()

    def _start_the_missing(self) -> None:
        for child in self._children:
            if child.process and child.process.poll() is None:
                continue
            if child.process:
                logger.warning("The %s process ended. Starting it again.", child.name)
            # Celery's warning against running as root is worth printing once, not for each queue.
            quiet = ["-Wignore:You're running the worker"] * (child.name in self._queues[1:])
            child.process = subprocess.Popen(
                [sys.executable, "-P", *quiet, "-m", *child.arguments],
                env=os.environ | {"CAFA_WORKER_NAME": self._name},
                pass_fds=child.sockets,
            )

    def _sweep(self) -> None:
        try:
            for queue in self._queues:
                jobs.sweep(queue)
            uploading.sweep()
        except DatabaseError as error:
            logger.warning("Could not reach the database: %s", error)
            connection.close()

    def _stop(self) -> None:
        """Running jobs are broken off, and begin again or resume at the next start."""
        running = [child.process for child in self._children if child.process]
        for process in running:
            process.send_signal(signal.SIGQUIT)
        for process in running:
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
        jobs.release(self._name)
