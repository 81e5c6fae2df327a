"""The cut-off that is shown is the one that is applied."""

from datetime import timedelta

import pytest
from django.utils import timezone

from assessment.models import Benchmark, Challenge
from assessment.scoring.errors import InputError
from tests import small

API, NEXT = "/api/v1/challenges/small", "/api/v1/challenges/next"


@pytest.fixture
def challenge(blind):
    return blind


def patch(client, url, **fields):
    return client.patch(url, fields, content_type="application/json")


def test_a_scheduled_reveal_moves_the_cutoff_everywhere_and_says_so(
    upload, owner, organiser, client, settings, mailoutbox
):
    settings.SENDS_MAIL, owner.user.email = True, "owner@example.org"
    owner.user.save()
    patch(organiser, f"{API}/rules/", deadline="2090-06-01T00:00Z")
    answer = organiser.post(f"{API}/benchmarks/1/reveal/", {"at": "2090-05-01T00:00Z"}).json()
    moved = "from 2090-06-01 00:00 UTC to 2090-05-01 00:00 UTC"
    assert moved in answer["notes"][-1]
    assert moved in organiser.get(f"{API}/events/").json()[0]["action"]
    receipt = upload(small.POOR)
    values = (answer["deadline"], receipt["cutoff"], client.get(f"{API}/").json()["cutoff"])
    assert set(values) == {"2090-05-01T00:00:00Z"}
    pages = ("/", "/challenges/small/about/", "/challenges/small/team/", receipt["page"])
    for text in (*(owner.get(url).text for url in pages), mailoutbox[0].body):
        assert "2090-05-01 00:00 UTC" in text
        assert "until 2090-06-01" not in text
    assert organiser.delete(f"{API}/benchmarks/1/reveal/").json()["deadline"].startswith("2090-06")


def test_a_deadline_cannot_pass_a_reveal(challenge, organiser):
    patch(organiser, f"{API}/rules/", deadline="2090-01-01T00:00Z")
    organiser.post(f"{API}/benchmarks/1/reveal/", {"at": "2090-02-01T00:00Z"})
    for later in ("2090-03-01T00:00Z", None):
        assert (
            "Move the reveal first"
            in patch(organiser, f"{API}/rules/", deadline=later).json()["detail"]
        )
    organiser.post(f"{API}/benchmarks/1/reveal/")
    assert "was revealed on" in patch(organiser, f"{API}/rules/", deadline="2089-01-01T00:00Z").text
    assert (
        "no longer follows" in patch(organiser, f"{API}/rules/", deadline="2020-01-01T00:00Z").text
    )


def test_a_deadline_is_extended_only_if_the_hidden_benchmark_can_follow(
    entrants, build, publish, organiser
):
    publish(build(f"{NEXT}/builds/", {"t1": "t1.gaf"}))
    refused = patch(organiser, f"{NEXT}/rules/", deadline="2090-01-01T00:00Z")
    assert "ranks what arrived by 2020-06-01 00:00 UTC" in refused.json()["detail"]
    assert Challenge.objects.get(slug="next").deadline.year == 2020
    patch(organiser, f"{NEXT}/benchmarks/1/", private_truth=True)
    assert (
        patch(organiser, f"{NEXT}/rules/", deadline="2090-01-01T00:00Z").json()["cutoff"][:4]
        == "2090"
    )


def test_a_change_that_re_ranks_first_says_whom_it_moves(entrants, build, publish, organiser):
    early, _ = entrants
    publish(build(f"{NEXT}/builds/", {"t1": "t1.gaf"}))
    question = patch(organiser, f"{NEXT}/rules/", deadline="2020-04-01T00:00Z", title="New")
    assert question.status_code == 409
    assert [move.partition(" (")[0] for move in question.json()["moves"]] == [
        "early: early",
        "late: late",
    ]
    assert (
        organiser.get(f"{NEXT}/").json()["title"],
        early.get(early.submission).json()["standing"],
    ) == ("Next", "ranked")
    patch(organiser, f"{NEXT}/rules/", deadline="2020-04-01T00:00Z", confirm=True)
    assert early.get(early.submission).json()["standing"] == "post_hoc"


def test_fewer_final_methods_re_rank_too(upload, organiser):
    upload(small.POOR, "first"), upload(small.POOR, "second")
    [move] = patch(organiser, f"{API}/rules/", final_methods=1).json()["moves"]
    assert "first" in move and "from ranked to not final" in move


def test_nothing_received_after_a_reveal_ranks_whatever_is_edited(upload, organiser, board):
    upload(small.POOR, "before")
    organiser.post(f"{API}/benchmarks/1/reveal/")
    assert upload(small.PERFECT, "after")["standing"] == "post_hoc"
    for later in (timezone.now().isoformat(), "2090-01-01T00:00Z", None):
        assert (
            patch(organiser, f"{API}/benchmarks/1/", deadline=later, confirm=True).status_code
            == 400
        )
    for stored in (None, timezone.now() + timedelta(days=1)):
        Benchmark.objects.update(deadline=stored)
        assert (board()["after"]["rank"], board()["before"]["rank"]) == (None, 2)


def test_the_preview_counts_who_will_be_ranked(entrants, build, publish, organiser):
    early, _ = entrants
    Challenge.objects.update(deadline="2090-01-01T00:00Z")
    built = build(f"{NEXT}/builds/", {"t1": "t1.gaf"})
    counts = {
        name: (one["ranked_teams"], one["post_hoc_teams"]) for name, one in built["ranking"].items()
    }
    assert counts == {"default": (0, 2), "private_truth": (2, 0)}
    assert "ranked: 0 of 2" in organiser.get(f"/desk/builds/{built['id']}/").text
    publish(built)
    receipt = early.get(early.submission).json()
    assert "arrived after the cut-off, 2020-01-01 23:59:59 UTC" in receipt["standing_note"]
    assert "post hoc uploads only" in early.get("/challenges/next/team/").text


def test_a_publication_that_waits_is_not_made_with_another_cutoff(entrants, build, organiser, work):
    url = build(f"{NEXT}/builds/", {"t1": "t1.gaf"})["url"]
    organiser.post(f"{url}publish/")
    assert patch(organiser, f"{NEXT}/rules/", deadline="2090-01-01T00:00Z").status_code == 200
    work()
    built = organiser.get(url).json()
    assert (built["state"], "rules changed" in built["job"]["error"]) == ("ready", True)


@pytest.mark.parametrize(
    ("query", "fields"),
    [
        ("", {"at": ""}),
        ("", {"at": "2020-01-01T00:00Z"}),
        ("", {"when": "2090-01-01"}),
        ("?at=2090-01-01", {}),
    ],
)
def test_a_mistyped_time_reveals_nothing(challenge, organiser, query, fields):
    assert organiser.post(f"{API}/benchmarks/1/reveal/{query}", fields).status_code == 400
    assert Benchmark.objects.get().revealed is None


def test_an_import_that_reveals_takes_no_deadline_to_come(load, folder):
    with pytest.raises(InputError, match="Add --blind"):
        load(folder, "open", rules={"deadline": timezone.now() + timedelta(days=9)})


def test_a_first_deadline_is_refused_like_a_later_one(build, publish, organiser):
    publish(build(), only_naive=True)
    publish(build(f"{NEXT}/builds/", {"t1": "t1.gaf"}))
    assert patch(organiser, f"{NEXT}/rules/", deadline="2090-01-01T00:00Z").status_code == 400


def test_a_team_is_told_its_standing_on_each_benchmark(entrants, build, publish):
    early, _ = entrants
    publish(build(f"{NEXT}/builds/", {"t1": "t1.gaf"}), reveal=True)
    publish(build(f"{NEXT}/builds/", {"t1": "t2.gaf"}, t0_date="2020-02-01"))
    note = early.get(early.submission).json()["standing_note"]
    assert note.startswith("On benchmark 2, it takes no rank")
    assert note.endswith("On benchmark 1, it is ranked.")
    assert (
        "on benchmark 1, by 2020-06-01 00:00 UTC:</b> <a"
        in early.get("/challenges/next/team/").text
    )
