import csv
import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from assessment.models import Build, Challenge, Job, Membership, Team
from assessment.usecases.challenges import rules, teams
from tests import releases, small
from tests.forms import Form, confirm

DESK, API = "/challenges/small/desk/", "/api/v1/challenges/small/"


@pytest.fixture
def challenge(blind):
    return blind


@pytest.fixture
def chief(person, challenge):
    """An organiser who is no superuser."""
    rules.set_organisers(None, challenge, [(client := person("chief")).user])
    return client


def in_hours(hours):
    return timezone.now() + timedelta(hours=hours)


def send(client, rows=small.POOR, method="late"):
    file = SimpleUploadedFile("run.tsv", rows.encode())
    return client.post(f"{API}submissions/", {"file": file, "method": method})


def table(client, name):
    text = client.get(f"{API}{name}/?format=csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_each_step_leads_to_the_next(challenge, chief, client):
    def next_step():
        return chief.get(f"{API}desk/").json()["next_step"]

    Challenge.objects.update(opens=in_hours(1), deadline=in_hours(2))
    signing_in = client.post(
        "/accounts/login/", {"login": "chief", "password": "pass"}, follow=True
    )
    assert signing_in.redirect_chain[-1][0] == DESK
    for step in ("open", "close"):
        assert next_step() == step
        question = chief.post(DESK, {"step": step})
        assert next_step() == step
        confirm(chief, question)
    deadline = Challenge.objects.get().deadline
    assert "is not open" in chief.post(DESK, {"step": "close"}, follow=True).text
    assert (next_step(), Challenge.objects.get().deadline) == ("reveal", deadline)
    assert "As the public will see it" in chief.get(f"{DESK}benchmarks/1/").text
    confirm(chief, chief.post(f"{DESK}benchmarks/1/", {"reveal": "now"}))
    assert next_step() == ""


def test_it_names_what_needs_attention(owner, chief, upload, challenge):
    upload("junk\n")
    Job.objects.filter(kind="baseline").update(state="failed", error="It broke.")
    found = chief.get(f"{API}desk/").json()["attention"]
    assert [item["text"] for item in found if item["topic"] != "site"][:5] == [
        "1 job failed.",
        "1 team will not be ranked, since the uploads could not be read or scored.",
        "No baseline but Naive has been run.",
        "There is no deadline.",
        "Uploads have no quota.",
    ]
    unmet = [c for c in chief.get(f"{API}benchmarks/1/").json()["checklist"] if not c["is_met"]]
    assert [check["names"] for check in unmet] == [
        [],
        ["Owls (the uploads could not be read or scored)"],
    ]
    assert "It broke." in chief.get(DESK).text
    chief.post(DESK, {"retry": "all"})
    assert Job.objects.get(kind="baseline").state == "queued"


def test_the_counts_leave_out_baselines_and_what_was_withdrawn(
    owner, chief, upload, client, person, challenge, django_assert_max_num_queries
):
    upload(small.POOR, "=kept")
    owner.post(f"{upload(small.PERFECT, 'gone')['url']}withdraw/")
    totals = {"teams": 1, "members": 1, "methods": 1, "uploads": 2}
    assert chief.get(f"{API}desk/").json()["totals"] == totals
    assert "<td>1 team</td><td>1 method</td><td>2 uploads</td>" in chief.get("/admin/").text
    assert client.get("/").context["cards"][0]["methods"] == 2  # with Naive
    [row] = table(chief, "participation")
    assert (row["final_methods_1"], row["withdrawn"]) == ("'=kept", "1")
    assert int(row["stored_bytes"]) == len(small.POOR + small.PERFECT)
    owner.user.submission_set.filter(withdrawn=None).update(received=in_hours(-48))
    assert [day["uploads"] for day in table(chief, "activity")] == ["1", "0", "1"]
    Team.objects.bulk_create(Team(challenge=challenge, name=n, invitation=n) for n in range(50))
    with django_assert_max_num_queries(20):
        chief.get(f"{DESK}teams/")


def test_the_rules_are_saved_in_their_zone_and_undo_no_colleagues_change(challenge, chief):
    form = Form(chief, f"{DESK}settings/")
    Challenge.objects.update(daily_quota=7)
    typed = {"time_zone": "Asia/Tokyo", "deadline_0": "2090-01-01", "deadline_1": "09:00"}
    refused = form.send(contact="javascript:alert(1)", **typed)
    assert "Give a mail address" in refused.text and 'value="2090-01-01"' in refused.text
    form.send_and_confirm(contact="help@example.org", **typed)
    saved = Challenge.objects.get()
    assert (saved.deadline.isoformat(), saved.daily_quota) == ("2090-01-01T00:00:00+00:00", 7)
    assert "Nothing was changed" in chief.get(Form(chief, form.url).send().url).text


class TestReopening:
    @pytest.fixture(autouse=True)
    def closed(self, owner, chief, challenge):
        rules.change(chief.user, challenge, {"deadline": in_hours(-1)})
        self.url = f"{API}teams/{owner.team.pk}/reopen/"

    def reopen(self, chief):
        return chief.post(self.url, {"until": in_hours(1).isoformat(), "reason": "Our <i>fault."})

    def test_a_late_upload_is_ranked_and_the_board_says_why(
        self, owner, chief, person, challenge, work, board, client
    ):
        teams.create_team((other := person("other")).user, challenge, "Larks")
        assert self.reopen(chief).status_code == 200
        assert "closed on" in send(other).json()["detail"]
        assert send(owner).json()["standing"] == "ranked"
        work()
        finals = {"final_methods": ["late"]}
        assert (
            owner.patch(f"{API}team/", finals, content_type="application/json").status_code == 200
        )
        chief.post(f"{API}benchmarks/1/reveal/")
        assert send(owner, small.PERFECT, "after").json()["standing"] == "post_hoc"
        work()
        assert board()["late"]["rank"] and board()["late"]["excuse"].endswith("Our <i>fault.")
        assert (board()["after"]["rank"], board()["after"]["excuse"]) == (None, "")
        assert "Our &lt;i&gt;fault." in client.get("/challenges/small/").text
        assert challenge.events.filter(action__endswith="Our <i>fault.").exists()

    def test_a_late_upload_can_be_withdrawn_without_losing_the_earlier_one(self, owner, chief):
        self.reopen(chief)
        first, second = send(owner).json(), send(owner).json()
        owner.post(f"{second['url']}withdraw/")
        assert owner.get(first["url"]).json()["standing"] == "ranked"

    def test_it_ends_when_told_to_and_when_the_truth_can_be_looked_up(
        self, owner, chief, challenge
    ):
        self.reopen(chief)
        chief.delete(self.url)
        assert send(owner).status_code == 400
        self.reopen(chief)
        challenge.benchmarks.update(is_truth_private=False)
        assert send(owner).status_code == 400
        assert "could look it up" in self.reopen(chief).json()["detail"]


def test_an_organiser_manages_a_teams_members(owner, chief, person, upload):
    upload(small.POOR)
    for name in ("second", "third"):
        teams.join_team(person(name).user, owner.team)
    page, captains = f"{DESK}teams/{owner.team.pk}/", Membership.objects.filter(is_captain=True)
    chief.post(page, {"captain": "third"})
    assert str(captains.get()) == "third"
    chief.post(page, {"remove": "third"})
    assert str(captains.get()) == "owner"
    assert "third was removed" in chief.get(page).text
    chief.post(page, {"release": "third"})
    assert [row["username"] for row in table(chief, "members")] == ["owner", "second"]


def test_an_account_goes_and_its_results_stay(
    owner, chief, organiser, person, upload, board, load, folder
):
    upload(small.POOR, "poor")
    teams.join_team((busy := person("busy")).user, owner.team)
    teams.create_team(busy.user, load(folder, "second"), "Elsewhere")
    confirm(chief, chief.post(f"{DESK}teams/{owner.team.pk}/", {"delete": "owner"}))
    assert str(owner.team.memberships.get(is_captain=True)) == "busy"
    assert "other than yours" in chief.delete(f"{API}members/busy/account/").json()["detail"]
    assert "only organiser" in organiser.get(f"/admin/auth/user/{chief.user.pk}/delete/").text
    organiser.post(f"/admin/auth/user/{busy.user.pk}/delete/", {"post": "yes"})
    assert not Membership.objects.exists()
    chief.post(f"{API}benchmarks/1/reveal/")
    assert board()["poor"]["rank"]


def test_the_wizard_keeps_everything_through_errors_and_a_failed_build(organiser, work):
    def file(name, text=None):
        return SimpleUploadedFile(name, (text or releases.FILES[name]).encode())

    typed = {"title": "Next", "slug": "next", "deadline": "2020-01-01T00:00"}
    files = {"ontology": file("go.obo"), "t0": file("bad.gaf", "nothing\n")}
    refused = Form(organiser, "/desk/builds/new/").send(**typed, **files)
    assert "That time has passed" in refused.text and "Remove go.obo" in refused.text
    page = Form(organiser, "", response=refused).send(deadline="2090-01-01T00:00").url
    assert "so none can be No Knowledge" in organiser.get(page).text
    assert organiser.get(f"/api/v1{page.removeprefix('/desk')}").json()["state"] == "draft"
    organiser.post(page, {"start": "on"})
    assert "since it is building" in organiser.post(page, {"start": "on"}, follow=True).text
    work()
    assert Build.objects.get().state == "failed"
    assert Form(organiser, f"{page}change/").send(t0=file("t0.gaf")).url == page
    organiser.post(page, {"start": "on"})
    work()
    confirm(organiser, organiser.post(page, {"only_naive": "on"}))
    work()
    made = Challenge.objects.get(slug="next")
    assert (made.title, made.deadline.year, made.targets.count()) == ("Next", 2090, 4)
