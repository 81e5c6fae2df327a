"""A site with the small challenge, whose jobs run when a test says so."""

from copy import deepcopy
from uuid import uuid4

import pytest
from django.core.cache import caches
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from tests import releases

INPUTS = {"ontology": "go.obo", "t0": "t0.gaf", "targets": "targets.fasta"}
# They look at no interval or analysis, whose jobs would take most of their time.
WITHOUT_INTERVALS = (
    "tests/assessment/usecases/submissions/",
    "tests/assessment/usecases/test_ranking_machine.py",
    "tests/assessment/usecases/challenges/test_cutoffs.py",
    "tests/assessment/usecases/leaderboards/test_live.py",
    "tests/assessment/api/test_uploads.py",
    "tests/assessment/admin/test_confirming.py",
    "tests/assessment/views/test_paging.py",
    "tests/assessment/views/test_downloads.py",
    "tests/assessment/views/test_desk.py",
    "tests/assessment/usecases/test_series.py",
    "tests/cafa_site/test_fetch.py",
    "tests/assessment/views/test_paperwork.py",
)


@pytest.fixture
def own_store(settings):
    """For tests that list every stored file."""
    stores = deepcopy(settings.STORAGES)
    stores["default"]["OPTIONS"]["location"] = (
        f"{stores['default']['OPTIONS']['location']}-{uuid4().hex}"
    )
    settings.STORAGES = stores


def work_instead_of_waiting(is_ready):
    from assessment.jobs import runner

    return is_ready() or runner.work("analysis") or is_ready()


@pytest.fixture
def work(db, monkeypatch, request):
    from assessment.jobs import runner

    monkeypatch.setattr("assessment.usecases.evaluations.scores.RESAMPLES", 400)
    monkeypatch.setattr(
        "assessment.usecases.evaluations.orders.wait_until", work_instead_of_waiting
    )
    for cache in caches.all():
        cache.clear()

    def work():
        for queue in ("building", "training", "scoring", "analysis", "mail"):
            if queue != "analysis" or not request.node.nodeid.startswith(WITHOUT_INTERVALS):
                runner.work(queue)

    return work


@pytest.fixture
def load(work):
    from assessment.formats.challenge.folder import ChallengeFiles
    from assessment.usecases.challenges.folder_import import import_challenge

    def load(folder, slug="small", protocol=None, rules=(), **settings):
        files = ChallengeFiles.in_folder(folder, protocol)
        files.protocol = files.protocol.changed(settings)
        challenge = import_challenge(files, slug, predictions=folder / "predictions", **dict(rules))
        work()
        return challenge

    return load


def reveal_again():
    """Moves the reveal of the fixture `challenge` to now, so that all uploads so far are ranked."""
    from assessment.models import Benchmark

    now = timezone.now()
    Benchmark.objects.filter(deadline=None, revealed__lte=now).update(revealed=now)


@pytest.fixture
def challenge(load, folder):
    """Its boards are public. The fixture `upload` puts each upload before the reveal."""
    challenge = load(folder, min_species_proteins=4)
    challenge.benchmarks.update(deadline=None)
    return challenge


@pytest.fixture
def person(db, django_user_model):
    """A client that is signed in, with its `user`."""

    def person(name, **fields):
        client = Client()
        client.user = django_user_model.objects.create_user(name, password="pass", **fields)
        client.force_login(client.user)
        return client

    return person


@pytest.fixture
def owner(person, challenge):
    from assessment.usecases.challenges.teams import create_team

    client = person("owner")
    client.team = create_team(client.user, challenge, "Owls")
    return client


@pytest.fixture
def organiser(person):
    return person("organiser", is_staff=True, is_superuser=True)


@pytest.fixture
def upload(owner, work):
    """Upload through the API, run the jobs, and return the submission as the API shows it."""

    def upload(content, method="", name="run.tsv", client=owner, slug="small", wait=True):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        url = f"/api/v1/challenges/{slug}/submissions/"
        response = client.post(url, {"file": file, "method": method})
        assert response.status_code == 201, response.content
        reveal_again()
        if wait:
            work()
        return client.get(response["Location"]).json()

    return upload


@pytest.fixture
def board(client):
    """A leaderboard's rows by method, in order, as anyone sees them."""

    def board(slug="small", **parameters):
        response = client.get(f"/api/v1/challenges/{slug}/leaderboard/", parameters)
        assert response.status_code == 200, response.content
        return {row["method"]: row for row in response.json()["results"]}

    return board


@pytest.fixture
def blind(load, folder):
    return load(folder, rules={"is_blind": True})


@pytest.fixture
def live(load, folder, monkeypatch):
    """A blind challenge whose public share is T1, T2 and T4."""
    monkeypatch.setattr(
        "assessment.usecases.challenges.drafts._random_draw",
        lambda salt, name: name not in "T1 T2 T4",
    )
    return load(folder, rules={"is_blind": True, "public_share": 0.5})


def offer(files, folder=""):
    from assessment.storage import store

    for name, text in files.items():
        store("imports").save(folder + name, ContentFile(text.encode()))


@pytest.fixture
def build(organiser, work):
    """Inputs are picked from the import folder. Gives the build, once its job has run."""
    offer(releases.FILES)

    def build(url="/api/v1/builds/", picks=INPUTS, **fields):
        fields = (
            {"name": "Later"} if "challenges" in url else {"title": "Next", "slug": "next"}
        ) | fields
        response = organiser.post(url, {f"{role}_path": n for role, n in picks.items()} | fields)
        assert response.status_code == 202, response.content
        work()
        return organiser.get(response["Location"]).json()

    return build


@pytest.fixture
def publish(organiser, work):
    def publish(built, **choices):
        assert built["state"] == "ready", built["job"]
        assert organiser.post(f"{built['url']}publish/", choices).status_code == 202
        work()
        assert organiser.get(built["url"]).json()["state"] == "published"

    return publish


@pytest.fixture
def entrants(build, publish, person, work):
    """Two teams of an open challenge, each with one upload."""
    from assessment.models import Challenge
    from assessment.usecases.challenges import teams

    publish(build(), only_naive=True)
    clients = []
    for name, rows in (("early", releases.EARLY), ("late", releases.LATE)):
        clients.append(client := person(name))
        teams.create_team(client.user, Challenge.objects.get(slug="next"), name)
        file = SimpleUploadedFile(f"{name}.tsv", rows.encode())
        client.submission = client.post(
            "/api/v1/challenges/next/submissions/", {"file": file}
        ).json()["url"]
        client.user.submission_set.update(received="2020-05-01T00:00Z")
    Challenge.objects.update(deadline="2020-06-01T00:00Z")
    work()
    return clients
