"""Intervals, ties and comparisons are worked out for what is looked at."""

from datetime import timedelta
from io import BytesIO
from threading import BoundedSemaphore
from zipfile import ZipFile

import polars as pl
import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from assessment.jobs import monitoring, runner
from assessment.models import Board, Evaluation, Job, Resamples, Score, Submission
from assessment.scorer import Scorer, compare
from assessment.storage import store
from assessment.usecases.evaluations import extracts, orders, resamples
from assessment.usecases.evaluations.orders import wait_until
from assessment.usecases.submissions import eligibility
from tests import small
from tests.site_fixtures import reveal_again

API = "/api/v1/challenges/small"
FILES = {"choosy": small.table([("T1", 4, 1)]), "poor": small.POOR, "best": small.PERFECT}


def waiting(kind="board intervals"):
    return Job.objects.filter(kind=kind, state="queued")


def resampled(**where):
    return Score.objects.filter(is_resampled=True, **where)


@pytest.fixture
def uploaded(upload, work):
    numbers = {name: upload(content, name, wait=False)["id"] for name, content in FILES.items()}
    work()
    return numbers


def test_only_the_boards_that_rank_are_resampled_ahead_of_time(uploaded, board):
    done = resampled().values_list("board__species", "mode", "metric").distinct()
    assert list(done) == [("all", "full", "fmax")]
    assert all(row["low"] <= row["high"] for row in board().values())
    assert [row["ties_leader"] for row in board().values()] == [True, False, False, False]
    assert not waiting()


def test_a_board_gets_the_offline_scorers_numbers_once_it_is_read(
    uploaded, board, work, client, challenge, folder, tmp_path
):
    scorer = Scorer.from_folder(folder, protocol=challenge.benchmarks.get().protocol)
    offline = {}
    for name, content in FILES.items():
        (path := tmp_path / f"{name}.tsv").write_text(content)
        offline[name] = scorer.evaluate(path)
    for aspect, species, mode in (
        ("molecular_function", "9606", "partial"),
        ("overall", "all", "full"),
    ):
        where = {
            "aspect": aspect,
            "knowledge": "NK",
            "species": species,
            "mode": mode,
            "metric": "smin",
        }
        assert {(row["low"], row["ties_leader"]) for row in board(**where).values()} == {
            (None, None)
        }
        work()
        rows = board(**where)
        for name, assessment in offline.items():
            asked = {key: where[key] for key in ("knowledge", "species", "mode")}
            found = assessment.metrics(**asked, overall=True, bootstrap=400)
            [own] = (row for row in found if row["aspect"] == aspect)
            bounds = own.get("smin_low"), own.get("smin_high")
            assert (rows[name]["low"], rows[name]["high"]) == bounds
        sides = {"first": uploaded["best"], "second": uploaded["poor"]}
        [expected] = compare(offline["best"], offline["poor"], bootstrap=400, **where)
        assert client.get(f"{API}/compare/", where | sides).json().items() >= expected.items()


def test_reading_again_orders_and_writes_nothing(uploaded, board, work):
    board(metric="smin")
    assert waiting().count() == 4
    for _ in ("while it waits", "once it is done"):
        with CaptureQueriesContext(connection) as queries:
            board(metric="smin")
        assert all(query["sql"].startswith("SELECT") for query in queries)
        work()
    board(metric="auprc")
    assert not waiting()


def test_only_the_rows_asked_for_are_resampled(uploaded, board, work):
    board(metric="smin", q="poor")
    work()
    done = resampled(metric="smin").values_list("evaluation__submission", flat=True)
    assert set(done) == {uploaded["poor"], uploaded["best"]}  # with the leader, for the tie


def test_the_first_rows_of_every_reader_go_first_and_the_queue_is_bounded(
    uploaded, board, monkeypatch
):
    monkeypatch.setattr(orders, "MOST_FOR_READERS", 6)
    for metric in ("smin", "nsmin", "wfmax"):
        board(metric=metric)
    claimed = [runner.claim_next("analysis").job for _ in range(6)]
    assert [job.priority for job in claimed] == [0, 0, 0, 1, 1, 1]
    assert runner.claim_next("analysis") is None


def test_a_reader_brings_forward_what_was_ordered_ahead_of_time(upload, board):
    upload(small.POOR, "poor", wait=False)
    runner.work("scoring")
    runner.run(runner.claim_next("analysis"))
    before = waiting().count()
    board()
    assert waiting().count() == before
    assert waiting().filter(priority__lt=orders.PER_READER).count() == 1


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_mark_does_not_outlast_its_leader(upload, owner, board, work, is_deleted):
    best = Submission.objects.get(pk=upload(small.PERFECT, "best")["id"])
    upload(small.POOR, "poor")
    assert board()["Naive"]["ties_leader"] is False
    best.delete() if is_deleted else eligibility.withdraw(owner.user, best)
    assert board()["Naive"]["ties_leader"] is None
    work()
    assert board()["Naive"]["ties_leader"] is True


def test_a_replaced_upload_gets_no_work_until_it_counts_again(upload, owner, board, work):
    first = upload(small.POOR, "mine", wait=False)["id"]
    runner.work("scoring")
    board(metric="smin")
    second = upload(small.PERFECT, "mine")["id"]
    evaluation = Evaluation.objects.get(submission=first)
    assert "on no board" in owner.get(evaluation.get_absolute_url()).text
    work()
    assert not resampled(evaluation=evaluation)
    assert not evaluation.analyses.exists()

    eligibility.withdraw(owner.user, Submission.objects.get(pk=second))
    reveal_again()
    assert 'hx-trigger="every 2s"' in owner.get(evaluation.get_absolute_url()).text
    work()
    assert "hx-trigger" not in owner.get(evaluation.get_absolute_url()).text
    shown = evaluation.scores_over_all_species.exclude(value=None).exclude(metric="auprc")
    assert None not in shown.values_list("low", flat=True)
    assert evaluation.analyses.exists()


def test_following_an_upload_orders_nothing_but_waiting_for_its_intervals_does(upload, owner, work):
    def lows():
        scores = owner.get(url).json()["evaluation"]["scores"]
        return [score["low"] for score in scores if score["metric"] == "smin" and score["value"]]

    url = upload(small.POOR)["url"]
    assert not waiting("method intervals")
    Evaluation.objects.update(created=F("created") - timedelta(seconds=10))
    assert set(lows()) == {None}
    kept = Resamples.objects.count()
    work()
    assert None not in lows()
    assert Resamples.objects.count() == kept


def test_comparisons_are_the_same_once_the_cache_has_lost_their_resamples(
    uploaded, client, board, work, monkeypatch
):
    sides = {"first": uploaded["best"], "second": uploaded["poor"]}
    before, rows = client.get(f"{API}/compare/", sides).json(), board()
    monkeypatch.setattr(resamples, "MOST_KEPT", 4)
    board(metric="smin")
    work()
    assert set(Resamples.objects.values_list("score__metric", flat=True)) == {"smin"}
    assert "Both sides are being resampled" in client.get("/challenges/small/compare/", sides).text
    assert client.get(f"{API}/compare/", sides).json() == before
    assert board() == rows
    assert Resamples.objects.count() == 4


def test_without_a_worker_a_comparison_says_that_it_is_not_ready(uploaded, client, monkeypatch):
    monkeypatch.setattr(orders, "wait_until", wait_until)
    sides = {"first": uploaded["best"], "second": uploaded["poor"], "metric": "smin"}
    answer = client.get(f"{API}/compare/", sides)
    assert (answer.status_code, "Try again in a moment" in answer.text) == (400, True)
    assert client.get(f"{API}/grid/", {"metric": "smin"}).json() == {"results": [], "waiting": True}
    assert client.get(f"{API}/grid/", {"metric": "smin", "format": "csv"}).status_code == 400


def test_a_request_waits_for_a_worker_but_not_for_ever_and_not_in_any_number(db, monkeypatch):
    monitoring.record_heartbeat({"analysis": 1})
    assert wait_until(iter([False, False, True]).__next__)
    monkeypatch.setattr(orders, "WAIT_SECONDS", 0)
    assert not wait_until(lambda: False)
    monkeypatch.setattr(orders, "_waiting_requests", BoundedSemaphore(0))
    assert not wait_until(iter([False, True]).__next__)


def test_a_lost_file_fails_its_own_job_once_however_often_it_is_read(uploaded, board, work, client):
    copy = store().local_path(name := Submission.objects.get(pk=uploaded["poor"]).parsed.name)
    store().delete(name)
    copy.unlink(missing_ok=True)  # of a bucket's file
    for _ in range(4):
        board(metric="smin")
        Job.objects.update(not_before=None)
        work()
    failed = Job.objects.exclude(state="done").values_list("state", "submission")
    assert list(failed) == [("failed", uploaded["poor"])]
    assert [name for name, row in board(metric="smin").items() if row["low"] is None] == ["poor"]
    page = client.get("/challenges/small/", {"metric": "smin"}).text
    assert "to follow" not in page
    assert "hx-trigger" not in page


def test_a_board_is_shown_while_nothing_can_be_written(uploaded, board, monkeypatch):
    def refuse(*arguments):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(Job.objects, "bulk_create", refuse)
    assert len(board(metric="smin")) == 4


def test_failed_rows_do_not_keep_later_ones_waiting(uploaded, board, challenge):
    board(metric="smin")
    wanted = [orders.Order(*row) for row in waiting().values_list(*orders.Order._fields)]
    waiting().filter(priority__lt=2).update(state="failed")
    waiting().delete()
    assert [one.priority for one in orders.place(challenge.benchmarks.get(), wanted, 1)] == [2]
    assert waiting().get().priority == 2


def test_a_truth_that_reads_otherwise_stops_all_orders(uploaded, board, work):
    Board.objects.update(proteins=F("proteins") + 1)
    board(metric="smin")
    work()
    assert all("no longer reads" in job.error for job in Job.objects.filter(state="failed"))
    assert {row["low"] for row in board(metric="smin").values()} == {None}
    board(metric="nsmin")
    assert not waiting()


def test_orders_are_forgotten_a_day_after_they_were_met(uploaded):
    count = Job.objects.count()
    orders.sweep()
    assert Job.objects.count() == count
    Job.objects.update(finished=F("finished") - timedelta(hours=25))
    orders.sweep()
    kinds = set(Job.objects.values_list("kind", flat=True))
    assert "score" in kinds
    assert not kinds & {"board intervals", "analysis"}


def test_a_bundle_names_the_file_that_the_site_has_lost(uploaded, owner):
    store().delete(Submission.objects.get(pk=uploaded["poor"]).parsed.name)
    bundle = ZipFile(BytesIO(owner.get("/challenges/small/benchmarks/1/bundle.zip").getvalue()))
    assert b"poor: the site has lost" in bundle.read("small-benchmark-1/README.txt")
    assert f"small-benchmark-1/predictions/{uploaded['best']}-best.parquet" in bundle.namelist()


def test_a_large_extract_is_put_together_from_parts(uploaded, challenge, tmp_path, monkeypatch):
    monkeypatch.setattr(extracts, "_ROWS_AT_ONCE", 2)
    best = Submission.objects.get(pk=uploaded["best"])
    rows = pl.read_parquet(extracts.extract(best, challenge.benchmarks.get(), tmp_path)).rows()
    assert sorted(small.table(rows).splitlines()) == sorted(small.PERFECT.splitlines())
