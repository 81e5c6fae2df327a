"""The admin's forms, as people use them: in two tabs, and without reading."""

import json

import pytest

from assessment.models import Benchmark, Challenge, Submission
from assessment.scoring.protocol import PROTOCOLS
from assessment.usecases.challenges import rules
from tests import small
from tests.forms import Form, admin_form, asks, confirm


@pytest.fixture
def challenge(blind):
    return blind


def stored():
    return Challenge.objects.get()


def test_a_form_opened_before_a_colleagues_change_does_not_undo_it(challenge, organiser):
    mine, theirs = (admin_form(organiser, challenge) for _ in range(2))
    theirs.send_and_confirm(
        daily_quota=5, deadline_0="2090-07-01", deadline_1="14:00", accepts_submissions=None
    )
    assert mine.send(title="Renamed").status_code == 302
    now = stored()
    assert (now.title, now.daily_quota, now.deadline.year) == ("Renamed", 5, 2090)
    assert not now.accepts_submissions
    assert "Someone else has changed this" in mine.send(daily_quota=9).text
    assert stored().daily_quota == 5


def test_a_stale_form_reinstates_no_team(owner, organiser):
    mine, theirs = (admin_form(organiser, owner.team) for _ in range(2))
    theirs.send(disqualification="Two accounts.")
    assert mine.send().status_code == 302
    owner.team.refresh_from_db()
    assert owner.team.disqualification == "Two accounts."


def test_a_time_typed_beside_a_new_zone_is_in_that_zone(challenge, organiser, client):
    typed = {"deadline_0": "2090-07-01", "deadline_1": "14:00:00"}
    admin_form(organiser, challenge).send_and_confirm(time_zone="Europe/Berlin", **typed)
    assert stored().deadline.isoformat() == "2090-07-01T12:00:00+00:00"
    assert (
        "2090-07-01 14:00 Europe/Berlin (UTC+02:00)" in client.get("/challenges/small/about/").text
    )
    form = admin_form(organiser, challenge)
    assert form.values["deadline_1"] == ["14:00:00"]
    form.send(time_zone="Asia/Tokyo")
    assert (stored().time_zone, stored().deadline.hour) == ("Asia/Tokyo", 12)


def test_a_time_is_in_the_zone_that_the_page_showed(challenge, organiser):
    form = admin_form(organiser, challenge.benchmarks.get())
    rules.change(organiser.user, challenge, {"time_zone": "Asia/Tokyo"})
    form.send_and_confirm(revealed_0="2090-07-01", revealed_1="14:00")
    assert Benchmark.objects.get().revealed.isoformat() == "2090-07-01T14:00:00+00:00"


def test_editing_the_protocols_name_brings_its_settings(challenge, organiser, work):
    form = admin_form(organiser, challenge)
    edited = json.loads(form.values["protocol_settings"][0]) | {"name": "tale"}
    form.send_and_confirm(protocol_settings=json.dumps(edited))
    assert '"tale"' in admin_form(organiser, challenge).values["protocol_settings"][0]
    work()
    assert stored().protocol == PROTOCOLS["tale"]


def test_a_reveal_asks_first_and_names_its_consequences(challenge, organiser):
    rules.change(organiser.user, challenge, {"title": "Blind"})
    chosen = {"action": "reveal", "_selected_action": challenge.benchmarks.get().pk, "index": 0}
    question = organiser.post("/admin/assessment/benchmark/", chosen)
    assert "cannot be undone" in question.text
    assert "The cut-off on benchmark 1 moves from none to" in question.text
    assert not Benchmark.objects.get().is_revealed
    confirm(organiser, question)
    assert Benchmark.objects.get().is_revealed


def test_an_organisers_withdrawal_asks_first(upload, organiser):
    chosen = {"action": "withdraw", "_selected_action": (pk := upload(small.POOR)["id"])}
    question = organiser.post("/admin/assessment/submission/", chosen)
    assert not Submission.objects.get(pk=pk).withdrawn
    confirm(organiser, question)
    assert Submission.objects.get(pk=pk).withdrawn


def test_a_yes_holds_only_for_the_moves_that_were_shown(upload, challenge, organiser):
    upload(small.POOR, "first")
    question = admin_form(organiser, challenge).send(deadline_0="2020-01-01", deadline_1="00:00")
    assert "Owls: first (submission" in question.text
    upload(small.POOR, "second")
    again = confirm(organiser, question)
    assert (asks(again), "Owls: second" in again.text, stored().deadline) == (True, True, None)
    confirm(organiser, again)
    assert stored().deadline.year == 2020


def test_a_page_from_before_the_reveal_cannot_move_it(challenge, organiser):
    form = admin_form(organiser, challenge.benchmarks.get())
    organiser.post("/api/v1/challenges/small/benchmarks/1/reveal/")
    answer = form.send(name="Later", revealed_0="2090-07-01", revealed_1="14:00")
    assert "Someone else has changed this" in answer.text
    assert (Benchmark.objects.get().is_revealed, Benchmark.objects.get().name) == (True, "")


def test_a_refusal_keeps_what_was_typed(challenge, organiser):
    organiser.post("/api/v1/challenges/small/benchmarks/1/reveal/")
    form = admin_form(organiser, challenge.benchmarks.get())
    answer = form.send(name="Typed", deadline_0="2090-07-01", deadline_1="14:00")
    assert "nothing received after that can be ranked" in answer.text
    assert 'value="Typed"' in answer.text


def test_a_co_organiser_cannot_remove_every_organiser(challenge, person):
    founder, colleague = person("founder"), person("colleague")
    rules.set_organisers(None, challenge, [founder.user, colleague.user])
    form = admin_form(colleague, challenge)
    assert "at least one organiser" in form.send(organiser_names="").text
    assert "founder can no longer manage" in form.send(organiser_names="colleague").text
    assert challenge.organisers.count() == 2


def test_publishing_asks_first_and_counts_who_is_ranked(entrants, build, organiser, work):
    Challenge.objects.filter(slug="next").update(deadline="2090-01-01T00:00Z")
    built = build("/api/v1/challenges/next/builds/", {"t1": "t1.gaf"})
    form = Form(organiser, f"/desk/builds/{built['id']}/")
    question = form.send(reveal="on")
    assert "Teams that will be ranked: 0 of 2" in question.text
    assert "goes from ranked to post hoc" in question.text
    assert organiser.get(built["url"]).json()["state"] == "ready"
    form.send_and_confirm(private_truth="on")
    work()
    published = Benchmark.objects.get(challenge__slug="next")
    assert (published.cutoff.year, published.revealed) == (2090, None)


def test_a_yes_does_not_cover_what_a_reveal_has_since_made_public(challenge, organiser):
    question = admin_form(organiser, challenge).send(protocol_settings='"tale"')
    organiser.post("/api/v1/challenges/small/benchmarks/1/reveal/")
    assert "It is public at once" in confirm(organiser, question).text


def test_a_browsers_line_endings_are_no_edit(challenge, organiser):
    Challenge.objects.update(description="One\nTwo")
    form = admin_form(organiser, challenge)
    Challenge.objects.update(description="A colleague's")
    assert form.send(title="New", description="One\r\nTwo").status_code == 302
    assert (stored().title, stored().description) == ("New", "A colleague's")


def test_cancelling_a_scoring_job_asks_first(upload, organiser):
    waiting = Submission.objects.get(pk=upload(small.POOR, wait=False)["id"])
    question = organiser.post(
        "/admin/assessment/job/", {"action": "cancel", "_selected_action": waiting.jobs.get().pk}
    )
    assert waiting.jobs.get().state == "queued"
    confirm(organiser, question)
    assert waiting.jobs.get().state == "cancelled"
