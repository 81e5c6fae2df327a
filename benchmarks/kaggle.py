"""A challenge of Kaggle's size, on loopback: python -m benchmarks.kaggle CAFA3_FOLDER"""

import json
import random
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np
import requests

from benchmarks import rivals
from benchmarks.kaggle_inputs import ROWS, KaggleInputs
from benchmarks.load import ok, send_in_pieces, stack_variables, wait_for
from benchmarks.scoring import Bench
from benchmarks.services import eventually
from benchmarks.sites import Site
from benchmarks.timing import CAFA, timed
from benchmarks.watching import Watch
from benchmarks.workloads import Workloads
from cafa_site.cli.options import FOLDER

CLIENTS, READERS = 8, 4
USUAL_EVERY = 100  # one team in so many sends rows for every target, and the others a few
_JOBS = """
import json
jobs = Job.objects.filter(pk__gt={after}).exclude(queue="mail")
rows = jobs.values_list("pk", "kind", "state", "started", "finished")
print(json.dumps([[*row[:3], (row[4] - row[3]).total_seconds() if row[4] else 0] for row in rows]))
"""
_STORED = """
from django.db import connection
sizes = [evaluation.curves.size for evaluation in Evaluation.objects.all()]
query = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
    "postgresql": "SELECT pg_database_size(current_database())",
}[connection.vendor]
(cursor := connection.cursor()).execute(query)
print(len(sizes), max(sizes), cursor.fetchone()[0])
"""
_PLAN_AGAIN = """
from assessment.usecases.evaluations import orders
from django.db import transaction
with transaction.atomic():
    orders.plan_default_boards(Benchmark.objects.get())
"""


class Competition:
    """Blind, with a live board, until all uploads are scored."""

    def __init__(self, site: Site, inputs: KaggleInputs, watch: Watch) -> None:
        self.site, self.inputs, self.watch = site, inputs, watch
        self.api, self.pages = (f"{site.url}{at}/challenges/kaggle" for at in ("/api/v1", ""))
        self.organiser, *self.teams = site.sessions(["admin", *map(str, range(inputs.teams))])
        for number, team in enumerate(self.teams):
            ok(team.post(f"{self.api}/team/", json={"name": f"Team {number}"}))
        self.boards = ok(self.organiser.get(f"{self.api}/"))["benchmarks"][0]["boards"]
        self.last_job, self.statuses = 0, Counter[int]()

    def alone(self) -> None:
        """Each upload has the machine to itself. The first loads the scorer."""
        self._send(0, 1000)
        self._jobs()
        self.at_first = self._stored()
        print(f"{len(self.boards)} boards. One upload at a time, by kind of job:")
        sizes: list[int | str] = [3, "usual", "large"]
        for number, size in enumerate(sizes, 1):
            self.watch.reset()
            self._send(number, size)
            label = f"{size} rows" if size == 3 else _rows(self.inputs, str(size))
            print(f"  {label}: {self._jobs()}; {self._memory()}")

    def crowd(self, backup: Path | None) -> None:
        def send(number: int) -> None:
            size = "usual" if number % USUAL_EVERY == 0 else random.Random(number).randint(3, 1000)
            self._send(number, "full" if number == 4 else size)

        self.watch.reset()
        start = time.monotonic()
        with self._readers("during the uploads and their scoring", is_revealed=False):
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(send, range(4, len(self.teams))))
            received = time.monotonic() - start
            if backup:
                self.site.cafa("backup", backup)
            wait_for(self.organiser, self.api, "scoring")
            print(f"{len(self.teams) - 4:,} uploads, one of {_rows(self.inputs, 'full')}: ", end="")
            print(f"received after {received:.0f} s, scored after {time.monotonic() - start:.0f} s")
        print(f"  jobs: {self._jobs()}; all done after {time.monotonic() - start:.0f} s")
        print(f"  {self._memory()}; longest write {self.watch.longest_write:.2f} s")
        count, curves, database = self._stored()
        each = (database - self.at_first[2]) / (count - self.at_first[0])
        print(f"  stored for an evaluation: {each / 1e6:.2f} MB of database, and ", end="")
        print(f"up to {curves / 1e6:.1f} MB of curves")
        self.site.python(_PLAN_AGAIN)
        print(f"  with nothing new: {self._jobs()}")

    def revealed(self) -> None:
        ok(self.organiser.post(f"{self.api}/benchmarks/1/reveal/"))
        rows = self.site.board("kaggle", limit=100)["results"]
        assert all(row["low"] is not None and row["ties_leader"] is not None for row in rows)
        assert self.site.board("kaggle", limit=1)["count"] == len(self.teams) + 1
        print("After the reveal, one request at a time:")
        for label, url in {
            "the default board": f"{self.pages}/",
            "its search": f"{self.pages}/?q=team+17",
            "API leaderboard/?limit=100": f"{self.api}/leaderboard/?limit=100",
            "API teams/": f"{self.api}/teams/",
        }.items():
            reads = [self._read(self.organiser, url) for _ in range(60)][10:]
            print(
                f"  {label}: {_spread(reads)}, {len(self.organiser.get(url).content) / 1e3:.0f} kB"
            )
        start, where = time.monotonic(), self.boards[0] | {"metric": "smin", "limit": 1}
        eventually(lambda: self.site.board("kaggle", **where)["results"][0]["low"] is not None)
        print(f"  the first interval of another board: {time.monotonic() - start:.1f} s")
        self.watch.reset()
        with self._readers("on boards that nobody has opened yet", is_revealed=True):
            time.sleep(45)
        print(f"  {self._memory()}; longest write {self.watch.longest_write:.2f} s")
        print(f"Statuses of all reads: {dict(self.statuses)}")
        assert set(self.statuses) == {200}

    def _send(self, number: int, size: int | str) -> None:
        """No request is repeated, so any error ends the benchmark."""
        team = self.teams[number]
        if isinstance(size, str):
            send_in_pieces(team, self.api, self.inputs.for_every_target(size))
        else:
            file = {"file": (f"method {number}.tsv", self.inputs.small(number, size))}
            ok(team.post(f"{self.api}/submissions/", files=file))
        team.close()

    @contextmanager
    def _readers(self, label: str, is_revealed: bool) -> Iterator[None]:
        """Each opens a page about once a second: the live board, or a board drawn at random."""
        reads, stopped = list[float](), threading.Event()

        def browse(seed: int) -> None:
            session, lots = requests.Session(), random.Random(seed)
            while not stopped.wait(lots.uniform(0.5, 1.5)):
                url = f"{self.pages}/" if is_revealed else f"{self.pages}/live/"
                reads.append(
                    self._read(session, url, lots.choice(self.boards) if is_revealed else {})
                )

        with ThreadPoolExecutor(READERS) as pool:
            readers = pool.map(browse, range(READERS))
            try:
                yield
            finally:
                stopped.set()
            list(readers)
        print(f"  {len(reads):,} reads {label}: {_spread(reads)}")

    def _read(self, session: requests.Session, url: str, parameters: Any = None) -> float:
        start = time.monotonic()
        self.statuses[session.get(url, params=parameters).status_code] += 1
        return time.monotonic() - start

    def _jobs(self) -> str:
        """Once all have ended: the time that those since the last call took."""
        wait_for(self.organiser, self.api, "scoring", "analysis")
        jobs = json.loads(self.site.python(_JOBS.format(after=self.last_job)))
        assert {state for _, _, state, _ in jobs} == {"done"}, jobs
        self.last_job, seconds = max(pk for pk, *_ in jobs), defaultdict(list)
        for _, kind, _, took in jobs:
            seconds[kind].append(took)
        return ", ".join(
            f"{len(own):,} {kind} {sum(own):.2f} s"
            + f" (longest {max(own):.0f} s)" * (max(own) > 5 and len(own) > 1)
            for kind, own in seconds.items()
        )

    def _stored(self) -> list[int]:
        return list(map(int, self.site.python(_STORED).split()))

    def _memory(self) -> str:
        roles = ("scoring", "analysis", "web", "all")
        return "GB: " + ", ".join(f"{role} {self.watch.peaks[role] / 1e9:.2f}" for role in roles)


def _rows(inputs: KaggleInputs, size: str) -> str:
    return f"{len(inputs.targets) * ROWS[size] / 1e6:.3g} million rows"


def _spread(seconds: list[float]) -> str:
    median, high = 1000 * np.percentile(seconds, [50, 95])
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms"


def _restore(backup: Path, home: Path, teams: int) -> None:
    """Into an embedded site. The uploads that were waiting are still owed."""
    start, restored = time.monotonic(), Site(home)
    restored.cafa("restore", backup)
    counts = "Submission.objects.count(), Evaluation.objects.count()"
    owed = "Job.objects.filter(kind='score', state__in=['queued', 'running']).count()"
    uploads, scored, waiting = map(int, restored.python(f"print({counts}, {owed})").split())
    assert uploads == teams + 1 == scored + waiting, (uploads, scored, waiting)
    print(
        f"Restored {backup.stat().st_size / 1e9:.2f} GB in {time.monotonic() - start:.0f} s: ",
        end="",
    )
    print(f"{uploads} uploads, {scored} of them scored and {waiting} in the queue")


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--share", default=1.0, help="Of the targets, species, benchmark and teams.")
@click.option("--at-scale", is_flag=True, help="On PostgreSQL, Redis and S3, with a backup.")
@click.option("--cap", default=12.0, help="The site is killed if it takes more GB than this.")
@click.option("--seed", default=0, help="Another seed makes other files.")
@click.option("--skip", multiple=True, type=click.Choice(["validate", "site", "rival"]))
def main(
    cafa3: Path, share: float, at_scale: bool, cap: float, seed: int, skip: tuple[str, ...]
) -> None:
    inputs = KaggleInputs(workloads := Workloads(cafa3, seed), share)
    folder, files = inputs.folder, {size: inputs.for_every_target(size) for size in ROWS}
    for size, path in () if "validate" in skip else files.items():
        print(f"cafa validate, {_rows(inputs, size)}: {timed([CAFA, 'validate', folder, path])}")
    if "site" not in skip:
        with (
            tempfile.TemporaryDirectory(dir=rivals.WORK) as top,
            stack_variables(at_scale) as variables,
        ):
            site = Site(Path(top, "site"), CAFA_API_RATE="100000/min", **variables)
            site.logs, backup = rivals.WORK, Path(top, "backup.zip") if at_scale else None
            site.cafa("import", folder, "--slug", "kaggle", "--blind", "--public-share", "0.1")
            with site.serving(), Watch(site, cap * 1e9).running() as watch:
                competition = Competition(site, inputs, watch)
                competition.alone()
                competition.crowd(backup)
                competition.revealed()
            if backup:
                _restore(backup, Path(top, "restored"), inputs.teams)
    if "rival" not in skip:
        Bench(workloads).side_by_side(("protea",))


if __name__ == "__main__":
    main()
