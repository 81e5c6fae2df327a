"""Time every feature through each interface: python -m benchmarks.corners CAFA3_FOLDER

Each runs on CAFA3, and on a challenge with ten times its benchmark and 200,000 targets.
"""

import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import requests

from assessment.formats.challenge.folder import find_files
from assessment.scorer import Scorer
from benchmarks.load import stack_variables, wait_for
from benchmarks.rivals import WORK
from benchmarks.services import eventually
from benchmarks.sites import Site
from benchmarks.workloads import Workloads
from cafa_site.cli.options import FOLDER
from cafa_site.cli.output import print_table

_OF_THE_CHALLENGE = ("", "compare/", "analyses/", "ranks/", "about/", "team/", "folder.zip")
_IN_ITS_API = ("", *(f"{name}/" for name in ("leaderboard", "curves", "grid", "bins", "ranks")))
_IN_THE_ADMIN = (
    *("challenge", "benchmark", "benchmarkprotein", "target", "species", "submission"),
    *("evaluation", "team", "job", "event"),
)
_JOBS = """
for job in Job.objects.filter(kind={kind!r}, submission__method__name="first").order_by("-pk")[:1]:
    print((job.finished - job.started).total_seconds())
"""


class Tour:
    def __init__(
        self, folder: Path, predictions: Path, top: Path, variables: dict[str, str]
    ) -> None:
        self.folder, self.predictions, self.top = folder, predictions, top
        self.site = Site(top / "site", CAFA_API_RATE="100000/min", **variables)
        self.site.logs, self.seconds = WORK, dict[str, float]()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.note(name, time.perf_counter() - start)

    def note(self, name: str, seconds: float) -> None:
        self.seconds[name] = seconds
        click.echo(f"{seconds:8.2f} s  {name}", err=True)

    def command(self, name: str, *arguments: object) -> None:
        with self.timing(f"cafa {name}"):
            self.site.cafa(*name.split(), *arguments)

    def offline(self) -> None:
        files, naive = find_files(self.folder), self.top / "naive.tsv.gz"
        self.site.cafa("score", self.folder, self.predictions)  # fills the caches
        for options in ("", "--all-metrics", "--bootstrap 10000"):
            self.command(f"score {options}".strip(), self.folder, self.predictions)
        self.command("validate", files["ontology"], self.predictions, "--targets", files["targets"])
        self.command("predict naive --aspect cco", self.folder, "--out", naive)
        self.command("compare", self.folder, self.predictions, self.predictions)
        with self.timing("Python: Scorer.from_folder"):
            scorer = Scorer.from_folder(self.folder)
        with self.timing("Python: evaluate, metrics"):
            (assessment := scorer.evaluate(self.predictions)).metrics()
        with self.timing("Python: curves, term_aurocs"):
            assessment.curves(), assessment.term_aurocs()

    def online(self) -> None:
        self.command("import", self.folder, "--slug", "tour")
        with self.site.serving() as site:
            self.api, self.admin = f"{site.url}/api/v1/challenges/tour", site.session("admin")
            self.admin.post(f"{self.api}/team/", json={"name": "Tourists"}).raise_for_status()
            with self.timing("jobs: Naive and the imported methods, in full"):
                wait_for(self.admin, self.api, "scoring", "analysis")
            submission = self.uploads()
            self.pages(submission)
            self.command("backup", self.top / "site.zip")
            self.organising()
        self.site = Site(self.top / "restored")
        self.command("restore", self.top / "site.zip")

    def uploads(self) -> Any:
        """The second arrives while the first is being resampled."""
        receipts = []
        for name in ("first", "second"):
            with self.predictions.open("rb") as file, self.timing(f"API: the {name} upload"):
                answer = self.admin.post(
                    f"{self.api}/submissions/", {"method": name}, files={"file": file}
                )
            receipts.append(answer.json())
            with self.timing(f"from the {name} upload's end to its rank"):
                eventually(lambda: name in self.site.rows("tour"))  # noqa: B023
        first = (
            f"{self.site.url}/api/v1/evaluations/{self.site.rows('tour')['first']['evaluation']}"
        )
        eventually(lambda: self.admin.get(f"{first}/extremes/").json()["results"], 3600)
        for kind in ("board intervals", "analysis"):
            self.note(f"job: {kind}", float(self.site.python(_JOBS.format(kind=kind))))
        token = str(self.admin.headers["Authorization"]).split()[1]
        self.site.variables["CAFA_TOKEN"] = token
        self.command("submit", self.predictions, f"{self.site.url}/challenges/tour/")
        return self.admin.get(receipts[0]["url"]).json()

    def pages(self, submission: Any) -> None:
        """The slowest of three requests, the first with nothing cached. Resampling goes on."""
        browser, login = requests.Session(), f"{self.site.url}/accounts/login/"
        form = {"csrfmiddlewaretoken": browser.get(login).cookies["csrftoken"], "login": "admin"}
        browser.post(login, form | {"password": self.site.password}).raise_for_status()
        evaluation = f"evaluations/{submission['evaluation']['id']}/"
        protein = re.findall(
            r"protein/\?target=\w+", browser.get(f"{self.site.url}/{evaluation}").text
        )[0]
        paths = [
            *("", f"submissions/{submission['id']}/", f"submissions/{submission['id']}/file/"),
            *(f"challenges/tour/{page}" for page in _OF_THE_CHALLENGE),
            "challenges/tour/benchmarks/1/bundle.zip",
            *(evaluation, evaluation + protein),
            *(f"api/v1/challenges/tour/{name}" for name in _IN_ITS_API),
            *(f"api/v1/{evaluation}{name}" for name in ("scores/", "extremes/", protein)),
            *("api/v1/schema/", "admin/assessment/worker/", "admin/assessment/target/?q=T96"),
            *(
                f"admin/assessment/{name}/{page}"
                for name in _IN_THE_ADMIN
                for page in ("", "1/change/")
            ),
        ]
        for path in paths:
            times = []
            for _ in range(3):
                start = time.perf_counter()
                with browser.get(f"{self.site.url}/{path}", stream=True) as answer:
                    answer.raise_for_status()
                    sum(map(len, answer.iter_content(1 << 20)))
                times.append(time.perf_counter() - start)
            self.note("/" + re.sub(r"\b\d+/", "N/", path.partition("=")[0]), max(times))
        self.browser = browser

    def organising(self) -> None:
        files = find_files(self.folder)
        with self.timing("API: a new protocol, until every method is ranked"):
            self.admin.patch(f"{self.api}/rules/", json={"protocol": {"count_roots": True}})
            wait_for(self.admin, self.api, "building", "scoring")
        with self.timing("admin: deleting the challenge"):
            form = {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"], "post": "yes"}
            self.browser.post(
                f"{self.site.url}/admin/assessment/challenge/1/delete/", form
            ).raise_for_status()
        roles = {
            "ontology": "ontology",
            "t0": "train_terms",
            "targets": "targets",
            "sequences": "train_sequences",
        }
        given = {role: (files[own].name, files[own].read_bytes()) for role, own in roles.items()}
        with self.timing("API: building a challenge"):
            order = {"title": "Built", "slug": "built"}
            url = self.admin.post(f"{self.site.url}/api/v1/builds/", order, files=given).json()[
                "url"
            ]
            eventually(lambda: self.admin.get(url).json()["state"] == "ready")
        with self.timing("API: publishing it"):
            self.admin.post(f"{url}publish/", {"only_naive": True}).raise_for_status()
            eventually(lambda: self.admin.get(url).json()["state"] == "published")


@click.command()
@click.argument("cafa3", type=FOLDER)
@click.option("--at-scale", is_flag=True, help="On PostgreSQL, Redis and S3, started here.")
@click.option("--size", "sizes", multiple=True, type=click.Choice(["cafa3", "tenfold"]))
@click.option("--only", type=click.Choice(["offline", "online"]))
@click.option("--seed", default=0, help="Another seed makes other predictions.")
def main(cafa3: Path, at_scale: bool, sizes: tuple[str, ...], only: str | None, seed: int) -> None:
    inputs, found = Workloads(cafa3, seed), {}
    for size in sizes or ("cafa3", "tenfold"):
        folder = cafa3 if size == "cafa3" else inputs.tenfold()
        predictions = inputs.for_targets_of(folder, 300 if size == "cafa3" else 150)
        with tempfile.TemporaryDirectory(dir=WORK) as top, stack_variables(at_scale) as variables:
            tour = Tour(folder, predictions, Path(top), variables)
            for part in [only] if only else ["offline", "online"]:
                getattr(tour, part)()
        found[size] = tour.seconds
    names = sorted(tour.seconds, key=lambda name: -tour.seconds[name])
    print_table(
        [
            {"seconds": name} | {size: f"{own[name]:.2f}" for size, own in found.items()}
            for name in names
        ],
        words=1,
    )


if __name__ == "__main__":
    main()
