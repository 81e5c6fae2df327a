"""A small site with one of everything, and all that it answers. It runs in `cafa manage shell`.

To add a sample to saved/, at a commit that changes what is stored:

    python -m tests.keeping.sample NAME
"""

import hashlib
import json
import sys
import tarfile
import tempfile
import zipfile
from io import BytesIO
from itertools import product
from pathlib import Path

from tests import releases, small

SAVED = Path(__file__).with_name("saved")
API = "/api/v1/challenges"


def in_site(site, call):
    code = f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
    return site.python(code + f"from tests.keeping.sample import *; {call}")


def client_of(name):
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username=name))
    return client


def work():
    from assessment.jobs import runner
    from assessment.models import Queue

    for queue in Queue.values * 2:
        runner.work(queue)


def upload(slug, method, rows):
    file = BytesIO(rows.encode())
    answer = client_of("owner").post(f"{API}/{slug}/submissions/", {"file": file, "method": method})
    assert answer.status_code == 201, answer.content


def fill():
    from django.contrib.auth.models import User

    User.objects.create_superuser("admin")
    User.objects.create_user("owner", "owner@example.org")
    admin, owner = client_of("admin"), client_of("owner")
    picks = {"ontology_path": "go.obo", "t0_path": "t0.gaf", "targets_path": "targets.fasta"}
    built = admin.post("/api/v1/builds/", picks | {"title": "Next", "slug": "next"})["Location"]
    work()
    admin.post(f"{built}publish/", {"only_naive": True})
    work()
    for slug in ("small", "blind", "next"):
        owner.post(f"{API}/{slug}/team/", {"name": "Owls “é”"})
        upload(slug, "poor", small.POOR)
    upload("small", "broken", "nonsense")
    work()
    upload("next", "owed", small.POOR)  # its job has not run


def answers():
    from datetime import timedelta

    from assessment.api import submissions
    from assessment.jobs import runner

    submissions.FOLLOWING_AN_UPLOAD = timedelta()
    admin, found = client_of("admin"), {}

    def ask(path, **parameters):
        answer = admin.get(path, parameters)
        if claim := runner.claim_next("analysis"):  # it has ordered intervals
            runner.run(claim)
            runner.work("analysis")
            answer = admin.get(path, parameters)
        assert answer.status_code == 200, (path, parameters, answer.content)
        found[f"{path} {parameters}"] = answer.json()
        return answer.json()

    def download(path):
        content = admin.get(path).getvalue()
        if path.endswith(".zip"):
            archive = zipfile.ZipFile(BytesIO(content))
            content = b"".join(map(archive.read, sorted(archive.namelist())))
        found[path] = hashlib.sha256(content).hexdigest()

    for slug in ("small", "blind", "next"):
        for benchmark in ask(f"{API}/{slug}/")["benchmarks"]:
            download(f"/challenges/{slug}/benchmarks/{benchmark['number']}/bundle.zip")
            for board, mode in product(benchmark["boards"], ("full", "partial")):
                where = {name: board[name] for name in ("aspect", "knowledge", "species")}
                for metric in ("fmax", "smin"):
                    ask(f"{API}/{slug}/leaderboard/", **where, mode=mode, metric=metric)
            for part in ("curves", "grid", "bins"):
                ask(f"{API}/{slug}/{part}/")
        download(f"/challenges/{slug}/folder.zip")
        ask(f"{API}/{slug}/events/")
        for submission in ask(f"{API}/{slug}/submissions/"):
            download(f"/api/v1/submissions/{submission['id']}/file/")
            ask(f"/api/v1/submissions/{submission['id']}/")
    ask("/api/v1/builds/1/species/", term=small.go(3))
    ask("/api/v1/evaluations/1/protein/", target="T1")
    print(json.dumps(found))


def save(name, program):
    from benchmarks.sites import Site

    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        site = Site(top / "home", program)
        folder = small.write(top / "folder", small.FILES | {"predictions/best.tsv": small.PERFECT})
        site.cafa("import", folder, "--slug", "small", "--set", "min_species_proteins=4")
        site.cafa("import", folder, "--slug", "blind", "--blind")
        small.write(site.home / "import", releases.FILES)
        small.write(site.home / "baselines", {"small/tale/mfo.safetensors": "weights"})
        in_site(site, "fill()")
        (top / "answers.json").write_text(in_site(site, "answers()"))
        site.attempt("backup", top / "backup.zip")
        (site.home / "secret_key").unlink()
        SAVED.mkdir(exist_ok=True)
        with tarfile.open(SAVED / f"{name}.tar.xz", "w:xz") as archive:
            for path in {*top.iterdir()} - {folder}:
                archive.add(path, path.name)


if __name__ == "__main__":
    save(sys.argv[1], sys.argv[2:])
