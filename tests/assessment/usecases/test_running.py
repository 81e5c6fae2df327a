from datetime import timedelta

import pytest
from django.utils import timezone

from assessment.models import Evaluation, Job, Submission
from assessment.usecases import jobs, running
from tests import small


@pytest.fixture
def waiting(upload):
    return Submission.objects.get(pk=upload(small.PERFECT, wait=False)["id"])


def let_leases_lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def state(submission):
    submission.refresh_from_db()
    return submission.state


def test_a_held_job_goes_to_no_other_worker(waiting):
    assert running.claim_next("scoring").job.submission == waiting
    assert running.claim_next("scoring") is None


def test_a_job_that_two_workers_run_takes_effect_once(waiting):
    silent = running.claim_next("scoring")
    let_leases_lapse()
    running.run(running.claim_next("scoring"))
    running.run(silent)
    assert (state(waiting), waiting.evaluations.count()) == ("scored", 1)


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(waiting):
    for _ in range(running.MAX_ATTEMPTS):
        assert running.claim_next("scoring")
        let_leases_lapse()
    assert running.claim_next("scoring") is None
    assert state(waiting) == "failed"
    assert "died 3 times" in waiting.error


@pytest.mark.django_db(transaction=True)
def test_a_passing_fault_is_tried_again_and_shows_no_half_result(waiting, work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("assessment.usecases.scoring.Score.objects.bulk_create", lambda _: 1 / 0)
        work()
    assert (state(waiting), waiting.evaluations.count()) == ("queued", 0)
    let_leases_lapse()
    work()
    assert (state(waiting), waiting.evaluations.count()) == ("scored", 1)


@pytest.mark.django_db(transaction=True)
def test_a_lasting_fault_fails_without_showing_its_traceback(waiting, work, monkeypatch):
    monkeypatch.setattr("assessment.usecases.scoring._evaluate", lambda *_: {}["secret"])
    for _ in range(running.MAX_ATTEMPTS):
        work()
        let_leases_lapse()
    assert state(waiting) == "failed"
    assert "KeyError" in waiting.error
    assert "secret" not in waiting.error
    assert "secret" in waiting.jobs.get().traceback


def test_a_cancelled_job_stores_nothing_until_it_is_retried(waiting, work):
    claim = running.claim_next("scoring")
    assert jobs.cancel(waiting.jobs.all()) == 1
    running.run(claim)
    assert state(waiting) == "failed"
    assert not Evaluation.objects.filter(submission=waiting).exists()
    assert jobs.retry(waiting.jobs.all()) == 1
    work()
    assert (state(waiting), waiting.error) == ("scored", "")


def test_a_stop_on_purpose_costs_no_attempt(waiting, settings):
    settings.WORKER_NAME = "stopped"
    running.claim_next("scoring")
    jobs.release("stopped")
    assert waiting.jobs.values_list("state", "attempts").get() == ("queued", 0)


def test_point_scores_go_before_intervals(upload):
    for name in "ab":
        upload(small.PERFECT, name, wait=False)
    kinds = []
    while claim := running.claim_next("scoring"):
        kinds.append(claim.job.kind)
        running.run(claim)
    assert kinds == ["score", "score", *["intervals", "analysis"] * 2]


def test_the_sweep_wakes_a_worker_only_for_owed_work(waiting, work, monkeypatch):
    woken = []
    monkeypatch.setattr(jobs, "wake", woken.append)
    jobs.sweep("training")
    jobs.sweep("scoring")
    work()
    jobs.sweep("scoring")
    assert woken == ["scoring"]
