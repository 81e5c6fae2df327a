"""Who may use each route, in each phase. A new route fails here until it is listed."""

import io
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from assessment.jobs import monitoring
from assessment.models import ApiToken, Build, Challenge, Evaluation, Job, Series, Upload, Worker
from assessment.usecases.challenges import mailings, paperwork, rules, teams
from assessment.usecases.exports.orders import Basis
from assessment.usecases.submissions import pieces
from predictors.models import BaselineRun
from tests import small

ROLES = ("anonymous", "outsider", "teammate", "other organiser", "organiser")
PHASES = ("upcoming", "open", "closed", "revealed")
EVERYONE, SIGNED_IN, NOBODY = set(ROLES), set(ROLES[1:]), set()
TEAM, ORGANISER = {"teammate"}, {"organiser"}
ORGANISERS = {"organiser", "other organiser"}


def by_phase(*allowed):
    return dict(zip(PHASES, allowed, strict=True))


SCORES = by_phase(ORGANISER, ORGANISER, ORGANISER, EVERYONE)
REVEALED = by_phase(NOBODY, NOBODY, NOBODY, EVERYONE)
LIVE = by_phase(NOBODY, EVERYONE, EVERYONE, NOBODY)
DOWNLOADS = by_phase(ORGANISER, EVERYONE, EVERYONE, EVERYONE)
UPLOADS = by_phase(NOBODY, TEAM, NOBODY, TEAM)

# Each request, and those for whom it succeeds. The teammate is the team's captain.
ROUTES = {
    "get": [
        ("home about health health-all schema api-docs api-challenges api-challenge", EVERYONE),
        ("start agreement feed attachment unsubscribe api-announcements api-attachments", EVERYONE),
        ("glossary series api-series", EVERYONE),
        ("fetch api-fetches", ORGANISERS),
        ("desk-series", ORGANISER),
        ("new-series", NOBODY),
        ("images api-images", SIGNED_IN),
        ("figure look-up protein-page term api-predictions api-term", SCORES),
        ("exports all-boards api-export", SCORES),
        ("export", REVEALED),
        ("api-method", by_phase(*[TEAM | ORGANISER] * 3, EVERYONE)),
        ("method", TEAM),
        ("desks", ORGANISERS),
        ("desk desk-announcements desk-baselines desk-benchmark desk-settings", ORGANISER),
        ("desk-teams desk-team build build-change new-benchmark", ORGANISER),
        ("api-desk api-participation api-members api-activity", ORGANISER),
        ("new-challenge", NOBODY),
        ("team join tokens api-tokens api-submissions", SIGNED_IN),
        ("download folder", DOWNLOADS),
        ("live api-live", LIVE),
        ("leaderboard compare ranks analyses bundle evaluation protein", SCORES),
        ("api-leaderboard api-curves api-compare api-ranks api-grid api-bins api-keywords", SCORES),
        ("api-scores api-extremes api-protein", SCORES),
        ("submission submission-file api-submission api-file", TEAM | ORGANISER),
        ("api-team api-upload", TEAM),
        ("api-jobs api-benchmark", ORGANISER),
        ("api-rules api-events api-teams api-runs api-run api-build api-term-counts", ORGANISER),
    ],
    "post": [
        ("exports api-export", REVEALED),
        ("look-up", SCORES),
        ("fetch api-fetches", ORGANISERS),
        ("desk-series api-image images", ORGANISER),
        ("new-series", NOBODY),
        ("api-images", UPLOADS),
        ("withdraw api-withdraw", TEAM | ORGANISER),
        (
            "revoke-token team-invitation team-settings team-members api-invitation",
            TEAM,
        ),
        ("team-unfinished team-own method", TEAM),
        ("desk desk-announcements desk-baselines desk-benchmark desk-settings", ORGANISER),
        ("desk-team build build-change new-benchmark", ORGANISER),
        ("api-announcements api-attachments api-captain", ORGANISER),
        ("api-reopen", by_phase(NOBODY, ORGANISER, ORGANISER, NOBODY)),
        ("delete-file", TEAM | ORGANISER),
        ("team-finals", by_phase(TEAM, TEAM, NOBODY, NOBODY)),
        ("api-team", SIGNED_IN - TEAM),
        ("api-join", SIGNED_IN),
        ("api-submissions api-uploads api-finish", UPLOADS),
        ("api-disqualify api-reveal api-runs api-cancel-run api-publish", ORGANISER),
        ("api-build-benchmark api-retry api-dismiss", ORGANISER),
        ("api-build-challenge", NOBODY),
    ],
    "patch": [("api-team api-upload api-method", TEAM), ("api-rules api-benchmark", ORGANISER)],
    "delete": [
        ("api-token api-upload api-member", TEAM),
        ("api-build api-announcement api-attachment api-any-member api-account", ORGANISER),
        ("api-reopen", ORGANISER),
        ("api-file", TEAM | ORGANISER),
        ("api-reveal", by_phase(ORGANISER, ORGANISER, ORGANISER, NOBODY)),
    ],
}
LISTED = {
    (name, verb): who for verb in ROUTES for names, who in ROUTES[verb] for name in names.split()
}
# django-allauth's own pages, and the admin, whose records have a test of their own.
ELSEWHERE = ("accounts/", "admin/")


def patterns(resolver=None):
    for pattern in (resolver or get_resolver()).url_patterns:
        if str(pattern.pattern) not in ELSEWHERE:
            yield from patterns(pattern) if isinstance(pattern, URLResolver) else [pattern]


def test_every_route_and_every_verb_of_the_api_is_listed():
    assert {pattern.name for pattern in patterns()} == {name for name, _ in LISTED}
    for pattern in patterns():
        view = getattr(pattern.callback, "view_class", None)
        verbs = [verb for verb in ("get", "post", "put", "patch", "delete") if hasattr(view, verb)]
        assert all((pattern.name, verb) in LISTED for verb in verbs), pattern.name


@pytest.fixture
def challenge(live):
    return live


@pytest.fixture
def clients(challenge, owner, person, load, folder):
    other, organiser = person("other"), person("chief")
    rules.set_organisers(None, load(folder, "second"), [other.user])
    rules.set_organisers(None, challenge, [organiser.user])
    teams.join_team(person("mate").user, owner.team)
    rules.change(organiser.user, challenge, {"agreement": "Be fair."})
    return dict(zip(ROLES, (Client(), person("outsider"), owner, other, organiser), strict=True))


@pytest.fixture
def ask(challenge, clients, upload, work, settings):
    settings.REGISTRIES, reference = ["localhost"], f"localhost/a@sha256:{'0' * 64}"
    owner, organiser = clients["teammate"], clients["organiser"]
    submission = upload(small.POOR)["id"]
    unreadable = upload("junk\n")["id"]
    ApiToken.issue(owner.user, "laptop")
    release = SimpleUploadedFile(
        "t1", f"P1 {small.go(4)}\nT1 {small.go(3)}\nT2 {small.go(3)}\n".encode()
    )
    organiser.post(
        reverse("api-build-benchmark", args=["small"]),
        {
            "name": "Later",
            "t1": release,
            "t0": SimpleUploadedFile("t0", f"P1 {small.go(4)}\n".encode()),
        },
    )
    work()
    piece = Upload.objects.create(
        team=owner.team, user=owner.user, file_name="a", size=1, method="a"
    )
    pieces.append(piece, 0, 1, io.BytesIO(b"x").read)
    Upload.objects.update(completed=timezone.now() - pieces.GRACE)
    image = owner.team.images.create(method="a", reference=reference)
    Series.objects.create(
        slug="small", creator=organiser.user, annotations=[], protocol_settings={}
    )
    numbers = {
        "api-image": image.pk,
        "submission submission-file withdraw api-submission api-withdraw": submission,
        "api-file delete-file": unreadable,
        "evaluation protein api-scores api-extremes api-protein": Evaluation.objects.get(
            submission=submission
        ).pk,
        "revoke-token api-token": ApiToken.objects.get().pk,
        "api-upload api-finish": piece.pk,
        "api-build api-term-counts api-publish build build-change": Build.objects.get().pk,
        "api-run api-cancel-run api-retry api-dismiss": BaselineRun.objects.get(
            challenge=challenge
        ).pk,
        "api-disqualify api-captain api-reopen desk-team": owner.team.pk,
        "method api-method": owner.team.methods.first().pk,
        "api-announcement": paperwork.announce(organiser.user, challenge, "One", "Text").pk,
        "api-attachment": paperwork.attach(
            organiser.user, challenge, SimpleUploadedFile("a", b"a")
        ).pk,
    }
    parts = {
        "slug": "small",
        "role": "targets",
        "number": 1,
        "group": "curves",
        "stem": "curves",
        "name": "a",
        "token": mailings.token_for(owner.team.memberships.first()),
        "username": "mate",
        "invitation": owner.team.invitation,
    }
    query = {"target": "T3", "term": small.go(3), "first": submission, "second": submission}

    def body(name):
        file = SimpleUploadedFile("a", b"a")
        return {
            "api-team": {"name": "Larks", "accept": True},
            "api-join": {"accept": True},
            "api-fetches": {"kinds": "ontology"},
            "api-images": {"method": "b", "reference": reference},
            "api-image": {"state": "approved"},
            "images": {"state": "approved", "image": image.pk},
            "exports": {"kind": "report"},
            "api-announcements": {"title": "Two", "text": "Text"},
            "api-attachments": {"file": file},
            "api-captain": {"username": "mate"},
            "api-reopen": {"until": "2090-01-01T00:00Z", "reason": "x"},
            "desk-baselines": {"baselines": "naive"},
            "api-disqualify": {"reason": "x"},
            "api-runs": {"baselines": "naive"},
            "api-uploads": {"file_name": "b", "size": 1},
            "api-submissions": {"file": file},
            "api-build-benchmark": {"name": "Later", "t1": file},
            "team-members": {"captain": "mate"},
            "team-unfinished": {"discard": piece.pk},
        }.get(name, {})

    def ask(client, pattern, verb):
        own = parts | {
            "kind": "json" if pattern.name == "figure" else "report",
            "pk": next((n for names, n in numbers.items() if pattern.name in names.split()), 0),
        }
        [(_, names)], *_ = get_resolver().reverse_dict[pattern.name]
        url = reverse(pattern.name, kwargs={name: own[name] for name in names})
        if verb == "patch":
            is_piece = pattern.name == "api-upload"
            return client.patch(
                url,
                "" if is_piece else {},
                content_type="application/json",
                headers={"Upload-Offset": "1"},
            )
        if verb == "delete":
            return client.delete(url)
        return client.post(url, body(pattern.name)) if verb == "post" else client.get(url, query)

    return ask


def succeeds(response, verb):
    if response.status_code != 302:
        return response.status_code < 300
    refused = any(message.level_tag == "error" for message in response.wsgi_request._messages)
    is_led_on = verb == "post" or response.url.endswith("/desk/")
    return is_led_on and "/accounts/login/" not in response.url and not refused


@pytest.mark.parametrize("phase", PHASES)
def test_who_may_use_each_route(challenge, clients, ask, phase):
    monitoring.record_heartbeat({"scoring": 1})
    Worker.objects.update(seen=timezone.now() + timedelta(hours=1))
    now, hour = timezone.now(), timedelta(hours=1)
    times = {"upcoming": {"opens": now + hour}, "open": {"deadline": now + hour}}
    Challenge.objects.filter(pk=challenge.pk).update(**times.get(phase, {"deadline": now}))
    if phase == "revealed":
        challenge.benchmarks.update(revealed=now, deadline=now)
    benchmark = challenge.benchmarks.get()
    basis = Basis.of(benchmark).checksum("report", ())
    benchmark.exports.create(kind="report", basis=basis, file=ContentFile(b"a", "a.zip"), size=1)
    by_name, jobs, wrong = (
        {pattern.name: pattern for pattern in patterns()},
        Job.objects.count(),
        {},
    )
    for (name, verb), who in LISTED.items():
        allowed = set()
        for role, client in clients.items():
            with transaction.atomic():
                client.cookies.pop("messages", None)
                if succeeds(ask(client, by_name[name], verb), verb):
                    allowed.add(role)
                transaction.set_rollback(True)
        if allowed != (who[phase] if isinstance(who, dict) else who):
            wrong[name, verb] = allowed
    assert not wrong
    assert Job.objects.count() == jobs
