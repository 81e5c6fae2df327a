"""Watch a running site from outside: its memory, and how long its writes hold the database."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import psutil
import psycopg2

from benchmarks.sites import Site

_OLDEST_WRITE = """
SELECT coalesce(max(extract(epoch FROM clock_timestamp() - xact_start)), 0) FROM pg_stat_activity
WHERE backend_xid IS NOT NULL AND backend_type = 'client backend'
"""


class Watch:
    """Past `cap` bytes in all, it kills the site rather than let the machine run out."""

    def __init__(self, site: Site, cap: float) -> None:
        self._site, self._cap = site, cap
        self.reset()

    def reset(self) -> None:
        self.peaks = defaultdict[str, int](int)  # of one process of each queue, and of `all`
        self.longest_write = 0.0

    @contextmanager
    def running(self) -> Iterator["Watch"]:
        stopped = threading.Event()

        def repeat(look: Callable[[], None], seconds: float) -> None:
            while not stopped.wait(seconds):
                look()

        with self._write_probe() as probe:
            threads = [
                threading.Thread(target=repeat, args=pair)
                for pair in ((self._weigh, 0.1), (probe, 0.02))
            ]
            for thread in threads:
                thread.start()
            try:
                yield self
            finally:
                stopped.set()
                for thread in threads:
                    thread.join()

    def _weigh(self) -> None:
        total = 0
        with suppress(psutil.Error):
            for process in psutil.Process(self._site.server.process.pid).children(recursive=True):
                total += (size := process.memory_info().rss)
                queue = next((a for a in process.cmdline() if a.startswith("--queues=")), "=web")
                role = queue.partition("=")[2]
                self.peaks[role] = max(self.peaks[role], size)
        self.peaks["all"] = max(self.peaks["all"], total)
        if total > self._cap:
            print(f"The site took {total / 1e9:.1f} GB, which is past the cap.")
            self._site.server.kill()

    @contextmanager
    def _write_probe(self) -> Iterator[Callable[[], None]]:
        if url := self._site.variables.get("CAFA_DATABASE_URL"):
            with closing(psycopg2.connect(url)) as server:
                server.autocommit = True

                def ask() -> None:
                    (cursor := server.cursor()).execute(_OLDEST_WRITE)
                    self.longest_write = max(self.longest_write, float(cursor.fetchall()[0][0]))

                yield ask
            return
        path, last_free = self._site.home / "db.sqlite3", time.monotonic()

        def try_the_lock() -> None:
            """Writes that follow each other without a gap count as one."""
            nonlocal last_free
            try:
                file.executescript("BEGIN IMMEDIATE; ROLLBACK")
                last_free = time.monotonic()
            except sqlite3.OperationalError:
                self.longest_write = max(self.longest_write, time.monotonic() - last_free)

        with closing(sqlite3.connect(path, timeout=0, check_same_thread=False)) as file:
            yield try_the_lock
