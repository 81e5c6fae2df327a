from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from assessment.scoring.errors import InputError
from assessment.usecases.challenges import drafts
from tests import small

API = "/api/v1/challenges/small"
# Right on the public T1 and T2, wrong on the public T4, and right on the private T3 alone.
ROWS = small.table([("T1", 4, 0.9), ("T2", 3, 0.9), ("T4", 2, 0.9), ("T3", 2, 0.9)])


@pytest.fixture
def challenge(live):
    return live


def rules(client, **changes):
    return client.patch(f"{API}/rules/", changes, content_type="application/json")


def test_the_live_board_shows_a_rounded_score_and_nothing_else(upload, owner, client):
    submission = upload(ROWS, "mine")
    answer = client.get(f"{API}/live/?species=9606&mode=partial&metric=smin").json()
    assert (answer.keys(), answer["metric"]) == ({"aspect", "metric", "missing", "results"}, "fmax")
    mine = next(row for row in answer["results"] if row["method"] == "mine")
    assert mine.keys() == {"rank", "method", "team", "baseline", "value", "unranked", "submission"}
    assert mine["value"] == 0.667
    assert submission["evaluation"] is None
    assert owner.get("/challenges/small/").url == "/challenges/small/live/"
    assert b"0.667" in owner.get("/challenges/small/live/").content


def test_the_final_ranking_leaves_the_public_share_out(upload, organiser, client):
    upload(ROWS, "mine")
    organiser.post(f"{API}/benchmarks/1/reveal/")
    answer = client.get(f"{API}/leaderboard/").json()
    mine = next(row for row in answer["results"] if row["method"] == "mine")
    assert (answer["proteins"], mine["value"]) == (2, pytest.approx(2 / 3))
    assert mine["coverage"] == 0.5
    assert client.get(f"{API}/live/").status_code == 404


def test_a_reveal_can_be_set_for_a_time(upload, organiser, client, challenge, monkeypatch):
    at = timezone.now() + timedelta(hours=1)
    organiser.post(f"{API}/benchmarks/1/reveal/", {"at": at.isoformat()})
    assert (challenge.phase, client.get(f"{API}/leaderboard/").status_code) == ("open", 400)
    monkeypatch.setattr("django.utils.timezone.now", lambda: at)
    assert (challenge.phase, client.get(f"{API}/leaderboard/").status_code) == ("revealed", 200)


def test_the_live_board_follows_the_rules(upload, organiser, client, work):
    upload(ROWS, "mine")
    assert "cannot shrink" in rules(organiser, public_share=0.2).json()["detail"]
    rules(organiser, protocol={"rank_by": "micro_fmax"})
    work()
    answer = client.get(f"{API}/live/").json()
    values = {row["method"]: row["value"] for row in answer["results"]}
    assert (answer["metric"], values["mine"]) == ("micro_fmax", 0.75)


def test_a_later_deadline_reaches_the_hidden_benchmark(upload, organiser, challenge):
    for deadline in ("2090-01-01T00:00Z", "2091-01-01T00:00+02:00"):
        assert rules(organiser, deadline=deadline).status_code == 200
    assert challenge.benchmarks.get().deadline.isoformat() == "2090-12-31T22:00:00+00:00"


def test_a_blind_import_offers_nothing_that_names_the_benchmark(load, folder, client):
    small.write(
        folder,
        {
            "taxa.tsv": "T1\t9606\n",
            "id_map.tsv": "T1\tP9\n",
            "electronic.tsv": small.table([("P9", 2), ("T2", 3)]),
            "network.tsv": "P9\tP1\n",
            "terms.txt": small.go(4),
            "known.tsv": small.table([("T1", 2)]),
        },
    )
    load(folder, "blind", rules={"is_blind": True})
    offered = {file["role"] for file in client.get("/api/v1/challenges/blind/").json()["downloads"]}
    assert offered == {"targets", "ontology", "train_sequences", "train_terms", "ia"}
    (folder / "targets.fasta").unlink()
    with pytest.raises(InputError, match="needs its targets"):
        load(folder, "again", rules={"is_blind": True})


def test_draws_are_even_and_differ_between_challenges(monkeypatch):
    first, second = (
        {n for n in range(4000) if drafts._random_draw(salt, f"T{n}") < 0.25} for salt in "ab"
    )
    assert (len(first), len(first & second)) == pytest.approx((1000, 250), rel=0.15)


def test_a_postponed_reveal_postpones_the_end_of_ranking(organiser, challenge):
    rules(organiser, time_zone="America/Los_Angeles")
    for day in ("2090-06-01", "2090-07-01"):
        organiser.post(f"{API}/benchmarks/1/reveal/", {"at": f"{day}T18:00"})
    benchmark = challenge.benchmarks.get()
    assert benchmark.deadline == benchmark.revealed == datetime(2090, 7, 2, 1, tzinfo=UTC)
    page = organiser.get(f"/admin/assessment/benchmark/{benchmark.pk}/change/").content.decode()
    assert ("America/Los_Angeles" in page, 'value="18:00:00"' in page) == (True, True)


def test_a_superseded_benchmark_is_never_revealed(organiser, work, challenge):
    rules(organiser, protocol={"rank_by": "smin"})
    work()
    assert "rules have changed" in organiser.post(f"{API}/benchmarks/1/reveal/").json()["detail"]
    assert organiser.post(f"{API}/benchmarks/2/reveal/").status_code == 200


def test_a_change_that_fails_is_not_applied_and_says_why(challenge, organiser, work):
    rules(organiser, protocol={"groups": ["PK"]})
    work()
    answer = organiser.get(f"{API}/rules/").json()
    assert (answer["protocol"]["groups"], answer["pending"]["state"]) == (["NK", "LK"], "failed")
    assert "could not apply" in organiser.get(f"{API}/events/").json()[0]["action"]


@pytest.mark.parametrize(
    "change", [{"deadline": "9999-12-31T23:59Z"}, {"protocol": {"evidence": 3}}]
)
def test_an_absurd_rule_is_refused(organiser, challenge, change):
    assert rules(organiser, **change).status_code == 400
