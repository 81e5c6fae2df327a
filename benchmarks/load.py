"""Deadline night, on loopback: python -m benchmarks.load CAFA3_FOLDER [--at-scale]"""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import click
import numpy as np
import requests

from assessment.formats.text.sources import checksum
from benchmarks import rivals
from benchmarks.services import eventually, running_services
from benchmarks.sites import Site
from benchmarks.timing import timed
from benchmarks.workloads import Workloads
from cafa_site.cli.client import LARGEST_PIECE
from cafa_site.cli.options import FOLDER

CLIENTS, READERS, FOR_THROUGHPUT, ROUNDS = 50, 10, 30, 4
_SCORES = """
import json
done = Job.objects.filter(kind="score", state="done", pk__gt={after})
print(json.dumps(list(done.values_list("started", "finished")), default=str))
"""


class Night:
    def __init__(self, site: Site, files: Sequence[Path]) -> None:
        self.site, self.files, self.api = site, files, f"{site.url}/api/v1/challenges/cafa3"
        self.organiser, *self.teams = site.sessions(["admin", *map(str, range(CLIENTS))])
        for number, team in enumerate(self.teams):
            team.post(f"{self.api}/team/", json={"name": f"Team {number}"}).raise_for_status()
        self.checksums = {path: checksum(path) for path in files}

    def uploads(self) -> None:
        self.settle("scoring", "analysis")
        ours, theirs = multiprocessing.Pipe()
        readers = multiprocessing.get_context("spawn").Process(
            target=_poll, args=(self.site.url, theirs), daemon=True
        )
        readers.start()
        ours.recv()
        start = time.monotonic()
        receipts = self.send(self.files)
        received = time.monotonic()
        self.settle("scoring")
        print(f"{len(receipts)} uploads from {CLIENTS} clients were all received after ", end="")
        print(f"{received - start:.0f} s, and scored after {time.monotonic() - start:.0f} s")
        ours.send("stop")
        reads = ours.recv()
        for label, until in (("during the uploads", received), ("until all were scored", np.inf)):
            seconds = [took for at, took, _ in reads if start <= at <= until]
            median, high = 1000 * np.percentile(seconds, [50, 95])
            print(f"  {len(seconds)} reads {label}: median {median:.0f} ms, 95th {high:.0f} ms")
        print(f"  statuses of the reads: {dict(Counter(status for *_, status in reads))}")
        on_board = Counter(row["submission"] for row in self.site.board("cafa3")["results"])
        assert all(on_board[receipt["id"]] == 1 for receipt in receipts), on_board
        print("  each upload is on the board once")

    def send(self, files: Sequence[Path]) -> list[Any]:
        """No request is repeated, so any error ends the benchmark."""

        def client(number: int) -> list[Any]:
            os.nice(10)  # of this thread: real clients take no CPU from the server
            upload = send_in_pieces if number % 2 else _send_whole
            return [upload(self.teams[number], self.api, path) for path in files[number::CLIENTS]]

        with ThreadPoolExecutor(CLIENTS) as pool:
            receipts = [one for own in pool.map(client, range(CLIENTS)) for one in own]
        assert sorted(one["sha256"] for one in receipts) == sorted(self.checksums[f] for f in files)
        return receipts

    def rescoring(self) -> float:
        """From the change of the rules until the new benchmark's boards have every method."""
        start = time.monotonic()
        ok(self.organiser.patch(f"{self.api}/rules/", json={"protocol": {"count_roots": True}}))
        self.settle("building", "scoring")
        seconds = time.monotonic() - start
        rows = len(self.site.board("cafa3", benchmark=2)["results"])
        print(f"Rescoring {rows} submissions on a new benchmark: {seconds:.1f} s")
        return seconds

    def throughput(self, variables: dict[str, str]) -> None:
        """In turns, since a machine's speed may drift by more than the difference sought."""
        cores = sorted(os.sched_getaffinity(0))
        rates = [[self._rate(cores[:count], variables) for count in (1, 2)] for _ in range(ROUNDS)]
        one, two = np.mean(rates, axis=0)
        print(
            f"Uploads scored a minute: one worker {one:.0f}, two {two:.0f} ({two / one:.2f} times)"
        )
        print(f"  in each round: {', '.join(f'{one:.0f} and {two:.0f}' for one, two in rates)}")

    def _rate(self, cores: Sequence[int], variables: dict[str, str]) -> float:
        after = self.site.python("print(Job.objects.latest('pk').pk)")
        self.send(self.files[:FOR_THROUGHPUT])
        with ExitStack() as stack:
            for core in cores:
                home = self.site.home.with_name(f"core {core}") if variables else self.site.home
                program = ["taskset", "-c", core, sys.executable, "-m", "cafa_site"]
                held = Site(home, program, **variables)
                stack.enter_context(held.running("worker", "--queue=scoring", until="Taking"))
            self.settle("scoring")
        ends = sorted(
            datetime.fromisoformat(end)
            for _, end in json.loads(self.site.python(_SCORES.format(after=after)))
        )
        warm = ends[4:]  # each worker's first job also loads the scorer
        return 60 * (len(warm) - 1) / (warm[-1] - warm[0]).total_seconds()

    def settle(self, *names: str) -> None:
        wait_for(self.organiser, self.api, *names)


def _send_whole(team: requests.Session, api: str, path: Path) -> Any:
    """With curl, since requests would first build the whole body in memory."""
    options = [
        "-sS",
        "--fail-with-body",
        "-H",
        f"Authorization: {team.headers['Authorization']!s}",
    ]
    command = ["curl", *options, "-F", f"file=@{path}", f"{api}/submissions/"]
    return json.loads(subprocess.check_output(command))


def send_in_pieces(team: requests.Session, api: str, path: Path) -> Any:
    facts = {"file_name": path.name, "size": path.stat().st_size}
    upload = ok(team.post(f"{api}/uploads/", json=facts))
    with path.open("rb") as file:
        while piece := file.read(LARGEST_PIECE):
            offset = {"Upload-Offset": str(upload["offset"])}
            upload = ok(team.patch(upload["url"], piece, headers=offset))
    return ok(team.post(f"{upload['url']}finish/"))


def wait_for(organiser: requests.Session, api: str, *queue_names: str) -> None:
    def is_idle() -> bool:
        time.sleep(0.8)  # asking costs the server time too
        queues = ok(organiser.get(f"{api}/jobs/"))["queues"]
        return not any(q["waiting"] + q["running"] for q in queues if q["name"] in queue_names)

    eventually(is_idle, 3600)


def _poll(url: str, parent: Connection) -> None:
    """Each reader asks for a board drawn at random, once a second, as a page or from the API."""
    boards = requests.get(f"{url}/api/v1/challenges/cafa3/").json()["benchmarks"][0]["boards"]
    reads, stopped = [], threading.Event()

    def read(seed: int) -> None:
        session, lots = requests.Session(), random.Random(seed)
        while not stopped.wait(lots.uniform(0.5, 1.5)):
            path = lots.choice(["challenges/cafa3/", "api/v1/challenges/cafa3/leaderboard/"])
            start = time.monotonic()
            status = session.get(f"{url}/{path}", params=lots.choice(boards)).status_code
            reads.append((start, time.monotonic() - start, status))

    with ThreadPoolExecutor(READERS) as pool:
        readers = pool.map(read, range(READERS))
        time.sleep(3)
        parent.send("reading")
        parent.recv()
        stopped.set()
        list(readers)
    parent.send(reads)


def ok(response: requests.Response) -> Any:
    assert response.ok, (response.status_code, response.text)
    return response.json()


def _rival_seconds(inputs: Workloads, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for path in inputs.entries(count):
            Path(folder, path.name).symlink_to(path.resolve())
        files = (
            inputs.ontology,
            Path(folder),
            inputs.files.path("truth"),
            rivals.WORK / "table.csv",
        )
        return timed(
            rivals.command("protea", *files, {"ia": inputs.ia, "n_cpu": os.cpu_count()})
        ).seconds


@contextmanager
def stack_variables(at_scale: bool) -> Iterator[dict[str, str]]:
    with ExitStack() as stack:
        yield stack.enter_context(running_services()).new_site() if at_scale else {}


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--at-scale", is_flag=True, help="On PostgreSQL, Redis and S3, started here.")
@click.option("--uploads", default=150)
@click.option("--rival-files", default=150, help="With fewer, the rival's time is extrapolated.")
@click.option("--seed", default=0, help="Another seed makes other files.")
@click.option("--skip", multiple=True, type=click.Choice(["rescoring", "throughput"]))
def main(
    cafa3: Path, at_scale: bool, uploads: int, rival_files: int, seed: int, skip: tuple[str, ...]
) -> None:
    inputs = Workloads(cafa3, seed)
    files = inputs.entries(uploads)
    with (
        tempfile.TemporaryDirectory(dir=rivals.WORK) as top,
        stack_variables(at_scale) as variables,
    ):
        site = Site(Path(top, "web"), CAFA_API_RATE="100000/min", **variables)
        elsewhere = Site(Path(top, "worker"), **variables) if at_scale else site
        site.logs = elsewhere.logs = rivals.WORK
        site.cafa("import", cafa3, "--slug", "cafa3")
        with site.serving("--no-worker"):
            night = Night(site, files)
            with elsewhere.running("worker", until="Taking"):
                night.uploads()
                ours = None if "rescoring" in skip else night.rescoring()
            if ours and rival_files:
                theirs = _rival_seconds(inputs, rival_files)
                if rival_files < uploads:
                    each = (theirs - _rival_seconds(inputs, 1)) / (rival_files - 1)
                    theirs += each * (uploads - rival_files)
                print(f"  cafaeval-protea: {theirs:.0f} s ({theirs / ours:.1f} times)")
            if "throughput" not in skip:
                night.throughput(variables)


if __name__ == "__main__":
    main()
