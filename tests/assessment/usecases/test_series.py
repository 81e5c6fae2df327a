import gzip
from datetime import date, timedelta

import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from assessment.models import Benchmark, Challenge, Image, Job, Series
from assessment.usecases.challenges import rules, teams
from assessment.usecases.series import looking, steps
from tests import releases
from tests.forms import Form

T0, T1, T2 = (releases.FILES[f"t{number}.gaf"] for number in range(3))
DESK = "/desk/series/roll/"


def day(ahead):
    return date.today() + timedelta(days=ahead)


@pytest.fixture
def come(providers, organiser, work, settings):
    """Lets a release come out, and the site do all that follows."""
    settings.SENDS_MAIL, organiser.user.email = True, "chief@example.org"
    organiser.user.save()
    targets = SimpleUploadedFile("targets.fasta", releases.FILES["targets.fasta"].encode())
    fields = {"title": "Roll", "slug": "roll", "annotations": "human", "protocol": "cafa3"}
    assert (
        Form(organiser, "/desk/new-series/").send(**fields, targets=targets, pace_days=2).url
        == DESK
    )

    def come(ahead=None, gaf=None):
        if gaf:
            providers.release(day(ahead), gaf)
            Series.objects.update(next_look=timezone.now())
        for _ in range(5):
            steps.advance()
            work()
        return list(Challenge.objects.order_by("pk").values_list("slug", flat=True))

    assert come(-1, T0) == ["roll-1"]
    return come


def send(client, slug, rows):
    file = SimpleUploadedFile("net.tsv", rows.encode())
    assert client.post(f"/api/v1/challenges/{slug}/submissions/", {"file": file}).status_code == 201


def test_teams_and_rules_carry_over_and_each_method_is_followed(come, person, organiser, client):
    first, owl = Challenge.objects.get(), person("owl")
    rules.change(organiser.user, first, {"agreement": "Be fair.", "final_methods": 1})
    teams.create_team(owl.user, first, "Owls", teams.Consent(True))
    send(owl, "roll-1", releases.EARLY)
    assert come(-1, T0) == come(0, T1) == ["roll-1"]  # not new, and then too soon
    assert come(2, T1) == ["roll-1", "roll-2"]
    second = Challenge.objects.get(slug="roll-2")
    assert (Challenge.objects.get(pk=first.pk).phase, second.final_methods) == ("closed", 1)
    assert owl.user.memberships.get(challenge=second).accepted_version == second.agreement_version
    assert (
        "waits for its reveal" in mail.outbox[-1].body
        and "Check and reveal" in organiser.get(DESK).text
    )
    assert client.get("/api/v1/series/roll/").json()["results"] == []

    send(owl, "roll-2", releases.LATE)
    Form(organiser, DESK).send(reveals_itself="on")
    come(4, T2)
    found = Benchmark.objects.order_by("pk").values_list("challenge__slug", "revealed")
    assert [(slug, bool(revealed)) for slug, revealed in found] == [
        *(("roll-1", False), ("roll-1", True), ("roll-2", True))
    ]

    def courses():
        rows = client.get("/api/v1/series/roll/").json()["results"]
        return {(row["course"], row["round"]): row["rank"] for row in rows if not row["baseline"]}

    assert courses() == {(1, 1): 2, (1, 2): 1}
    assert "rank 2" in client.get("/series/roll/").text
    teams.change_settings(owl.user, teams.team_of(owl.user, second), is_anonymous=True)
    assert len({course for course, _ in courses()}) == 2


@pytest.mark.parametrize(
    ("gaf", "cause"),
    [
        (releases.gaf(*releases.GAINED_FIRST), "has 2 usable annotations, where"),
        (T0 + releases.row("P9", 4), "has no annotation from after 2020-01-01"),
        (gzip.compress(T1.encode())[:-20], "is cut short or damaged"),
    ],
    ids=["smaller", "no newer", "cut short"],
)
def test_a_release_that_looks_wrong_stops_its_round(come, organiser, gaf, cause):
    assert come(2, gaf) == come(2, gaf) == ["roll-1"]
    assert [cause in one.body for one in mail.outbox] == [True]
    assert cause in organiser.get(DESK).text
    if isinstance(gaf, str) and "usable" in cause:
        organiser.post(DESK, {"step": "go-on"})
        assert come() == ["roll-1", "roll-2"]
    else:
        assert come(3, T1) == ["roll-1", "roll-2"]


def test_two_servers_order_one_look(come):
    Series.objects.update(next_look=timezone.now())
    for _ in range(2):
        looking.queue_due()
        Series.objects.update(next_look=timezone.now())
    assert Job.objects.filter(kind="series").count() == 1


def test_an_approved_image_runs_on_later_rounds_as_of_its_registration(
    come, person, organiser, settings
):
    settings.REGISTRIES, owl = ["localhost/good"], person("owl")
    teams.create_team(owl.user, Challenge.objects.get(), "Owls")
    url, digest = "/api/v1/challenges/roll-1/images/", f"@sha256:{'a' * 64}"
    for wrong in ("localhost/good/a:latest", f"localhost/goodish/a{digest}", f"-v/x{digest}"):
        assert owl.post(url, {"method": "a", "reference": wrong}).status_code == 400
    first, _ = (
        owl.post(url, {"method": m, "reference": f"localhost/good/a:1{digest}"}) for m in "ab"
    )
    assert not Job.objects.filter(kind="container")
    assert owl.post(f"{url}{first.json()['id']}/", {"state": "approved"}).status_code == 403
    organiser.post(f"{url}{first.json()['id']}/", {"state": "approved"})
    come(2, T1)
    copy, original = Image.objects.filter(method="a")
    assert (copy.team.challenge.slug, copy.job.state) == ("roll-2", "queued")
    assert copy.registered == original.registered
    assert "Images wait" in mail.outbox[-1].body
    owl.post(f"{url}{original.pk}/", {"state": "retired"})
    organiser.post(f"{url}{original.pk + 1}/", {"state": "approved"})
    later = Image.objects.filter(team=copy.team).values_list("method", "state", "job__state")
    assert sorted(later) == [("a", "retired", "cancelled"), ("b", "approved", "queued")]
    assert person("lark").get(url).json() == []


def test_what_a_passed_over_release_gave_away_is_not_ranked(come, providers, person, organiser):
    teams.create_team((owl := person("owl")).user, Challenge.objects.get(), "Owls")
    providers.release(day(0), T1)
    send(owl, "roll-1", releases.EARLY)
    come(0, T1), come(2, T1)
    rows = organiser.get("/api/v1/challenges/roll-1/leaderboard/").json()["results"]
    assert [row["unranked"] for row in rows if not row["baseline"]] == ["post_hoc"]


def test_names_that_are_taken_deleted_rounds_and_former_organisers(come, load, folder, person):
    load(folder, "roll-2")
    rules.set_organisers(None, Challenge.objects.get(slug="roll-1"), [(old := person("old")).user])
    assert old.get(DESK).status_code == 200
    assert come(2, T1)[-1] == "roll-2b"
    rules.set_organisers(None, Challenge.objects.get(slug="roll-2b"), [person("new").user])
    assert old.get(DESK).status_code == 404
    Challenge.objects.get(slug="roll-2b").delete()
    assert come(2, T1) == ["roll-1", "roll-2"]


def test_a_wrong_list_of_targets_can_be_replaced(providers, organiser, work):
    providers.release(day(-1), T0)
    fields = {"title": "Roll", "slug": "roll", "annotations": "human", "protocol": "cafa3"}
    for url, content in (("/desk/new-series/", b"\0\1"), (DESK, b"T1\nT3\nP1\n")):
        assert not Challenge.objects.exists()
        Form(organiser, url).send(**fields, targets=SimpleUploadedFile("targets", content))
        for _ in range(3):
            steps.advance()
            work()
    assert Challenge.objects.get().targets.count() == 3
