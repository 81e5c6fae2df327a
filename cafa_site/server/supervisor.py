"""Keep a site's processes running, and see that no job is left lying."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection

from assessment.jobs import job_queue, monitoring, outages, runner, scratch
from assessment.models import Queue, Worker
from assessment.storage import disk_space
from assessment.usecases.challenges import mailings
from assessment.usecases.evaluations import orders
from assessment.usecases.series import steps
from assessment.usecases.submissions import pieces, quotas
from cafa_site.server import broker, children
from cafa_site.server.watchdog import Watchdog

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.5
UNRESPONSIVE_SECONDS = 30  # for which a free worker may ignore its queue before it is replaced


class Supervisor:
    def __init__(
        self, concurrency_by_queue: Mapping[str, int], listener: socket.socket | None = None
    ) -> None:
        settings.WORKER_NAME = f"{socket.gethostname()}:{os.getpid()}"
        self._concurrency, self._watchdog = concurrency_by_queue, Watchdog()
        self._workers = {
            queue: children.worker(queue, concurrency, self._watchdog.pipe)
            for queue, concurrency in concurrency_by_queue.items()
        }
        self._children = [children.web(listener)] if listener else []
        # The other workers start with their queue's first job, which many sites never have.
        self._children += [w for queue, w in self._workers.items() if queue == Queue.SCORING]
        self._ignored: dict[str, tuple[int, float]] = {}  # by queue: the next job, and since when
        self._sends_mail, self._mailer = bool(listener), threading.Thread()
        self._troubles: dict[str, str] = {}
        self._stopping = threading.Event()

    def run(self, announce: Callable[[], bool]) -> None:
        """Until a signal comes. `announce` is called on each tick until it returns true."""
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, lambda *_: self._stopping.set())
        for queue in self._workers:
            job_queue.wake(queue)  # also sets up the embedded broker, before workers race to do so
        chores: dict[Callable[[], object], float] = {  # and the seconds between their turns
            self._restart_children: 0,
            self._watchdog.record_outcomes: 0,
            job_queue.start_grace_for_lapsed_leases: 1,
            self._wake_idle_workers: 1,
            self._send_mail: 1,
            self._send_heartbeat: 5,
            scratch.remove_unused: 5,
            disk_space.trim_copies: 60,
            pieces.sweep: 60,
            orders.sweep: 60,
            quotas.sweep: 3600,
            broker.prune: 60,
            steps.advance: 3,
        }
        if self._sends_mail:
            chores[mailings.queue_due] = 10
        due, has_announced = dict.fromkeys(chores, 0.0), False
        try:
            while True:
                for chore, seconds in chores.items():
                    if time.monotonic() >= due[chore]:
                        due[chore] = time.monotonic() + seconds
                        with self._logging_errors(chore.__name__):
                            chore()
                if self._stopping.wait(TICK_SECONDS):
                    break
                with self._logging_errors("announce"):
                    has_announced = has_announced or announce()
        finally:
            self._stop()

    def _restart_children(self) -> None:
        variables = {
            "CAFA_WORKER_NAME": settings.WORKER_NAME,
            "CAFA_WATCHDOG_PIPE": str(self._watchdog.pipe),
        }
        for child in self._children:
            child.keep_running(variables)

    def _send_heartbeat(self) -> None:
        mail = {Queue.MAIL.value: 1} if self._sends_mail else {}
        monitoring.record_heartbeat({**self._concurrency, **mail})

    def _send_mail(self) -> None:
        """On a thread of each web server, so that it waits behind no job and needs no worker."""

        def send() -> None:
            with self._logging_errors("mail"), closing(connection):
                runner.work(Queue.MAIL)

        if self._sends_mail and not self._mailer.is_alive() and job_queue.next_in(Queue.MAIL):
            self._mailer = threading.Thread(target=send, daemon=True)
            self._mailer.start()

    def _wake_idle_workers(self) -> None:
        """Make up for lost messages, lapsed leases, and workers that have lost their broker."""
        for queue, worker in self._workers.items():
            ignored, busy = self._ignored.pop(queue, None), self._watchdog.busy(queue)
            if busy >= self._concurrency[queue] or not (job := job_queue.next_in(queue)):
                continue
            if worker not in self._children:
                self._children.append(worker)
            is_sent = job_queue.wake(queue)
            self._note("broker", "" if is_sent else "The broker cannot be reached.")
            since = ignored[1] if ignored and ignored[0] == job.pk else time.monotonic()
            if not is_sent or busy:
                continue
            if (
                time.monotonic() - max(since, worker.started + UNRESPONSIVE_SECONDS)
                < UNRESPONSIVE_SECONDS
            ):
                self._ignored[queue] = (job.pk, since)
            else:
                logger.warning("The %s worker takes no jobs.", queue)
                worker.stop()

    @contextmanager
    def _logging_errors(self, chore: str) -> Iterator[None]:
        """Nothing that goes wrong in a chore may take the site down."""
        try:
            yield
            self._troubles.pop(chore, None)
        except Exception as error:
            connection.close()
            self._note(chore, outages.cause_of(error) or f"{chore} failed: {error!r}")

    def _note(self, subject: str, trouble: str) -> None:
        """Log a trouble when it begins, and not on every tick."""
        if trouble and trouble not in self._troubles.values():
            logger.warning("%s", trouble)
        self._troubles[subject] = trouble

    def _stop(self) -> None:
        """Running jobs are broken off, and begin again or resume at the next start."""
        for child in self._children:
            child.stop()
        for child in self._children:
            child.wait()
        with self._logging_errors("release"):
            job_queue.release(settings.WORKER_NAME)
            Worker.objects.filter(name=settings.WORKER_NAME).delete()
