import errno
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError
from django.utils import timezone

from assessment import tasks
from assessment.jobs import job_queue, outages, runner
from assessment.models import Evaluation, Job, Submission
from assessment.storage import store
from assessment.usecases import jobs
from tests import small


@pytest.fixture
def waiting(upload):
    return Submission.objects.get(pk=upload(small.PERFECT, wait=False)["id"])


def let_leases_lapse():
    past = timezone.now() - timedelta(seconds=1)
    Job.objects.update(lease_until=past, not_before=past)


def state(submission):
    submission.refresh_from_db()
    return submission.state


def test_a_held_job_goes_to_no_other_worker(waiting):
    assert runner.claim_next("scoring").job.submission == waiting
    assert runner.claim_next("scoring") is None


def test_a_machine_starts_no_intervals_while_its_scores_wait(upload, settings):
    settings.WORKER_NAME = "busy"
    for name in "abc":
        upload(small.POOR, name, wait=False)
    runner.run(runner.claim_next("scoring"))
    second = runner.claim_next("scoring")
    assert runner.claim_next("analysis") is None
    settings.WORKER_NAME = "for intervals alone"
    assert runner.claim_next("analysis").job.kind == "default boards"
    settings.WORKER_NAME = "busy"
    runner.run(second)
    assert runner.claim_next("scoring")
    assert runner.claim_next("analysis")


def test_a_job_that_two_workers_run_takes_effect_once(waiting):
    silent = runner.claim_next("scoring")
    let_leases_lapse()
    runner.run(runner.claim_next("scoring"))
    runner.run(silent)
    assert (state(waiting), waiting.evaluations.count()) == ("scored", 1)


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(waiting):
    for _ in range(job_queue.MAX_ATTEMPTS):
        assert runner.claim_next("scoring")
        let_leases_lapse()
    assert runner.claim_next("scoring") is None
    assert state(waiting) == "failed"
    assert "worker died, or its machine did. It was tried 3 times" in waiting.error


@pytest.mark.django_db(transaction=True)
def test_a_passing_fault_is_tried_again_and_shows_no_half_result(waiting, work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("assessment.models.Challenge.lock", lambda _: 1 / 0)
        work()
    assert (state(waiting), waiting.evaluations.count()) == ("queued", 0)
    let_leases_lapse()
    work()
    assert (state(waiting), waiting.evaluations.count()) == ("scored", 1)


@pytest.mark.django_db(transaction=True)
def test_a_lasting_fault_fails_without_showing_its_traceback(waiting, work, monkeypatch):
    monkeypatch.setattr("assessment.usecases.evaluations.scores._evaluate", lambda *_: {}["secret"])
    for _ in range(job_queue.MAX_ATTEMPTS):
        work()
        let_leases_lapse()
    assert state(waiting) == "failed"
    assert "KeyError" in waiting.error
    assert "secret" not in waiting.error
    assert "secret" in waiting.jobs.get().traceback


def test_a_cancelled_job_stores_nothing_until_it_is_retried(waiting, work, organiser):
    claim = runner.claim_next("scoring")
    assert jobs.cancel(organiser.user, waiting.jobs.all()) == 1
    runner.run(claim)
    assert state(waiting) == "failed"
    assert not Evaluation.objects.filter(submission=waiting).exists()
    assert jobs.retry(organiser.user, waiting.jobs.all()) == 1
    work()
    assert (state(waiting), waiting.error) == ("scored", "")
    assert [event.action.split()[0] for event in waiting.challenge.events.all()[:2]] == [
        "retried",
        "cancelled",
    ]


def test_a_stop_on_purpose_costs_no_attempt(waiting, settings):
    settings.WORKER_NAME = "stopped"
    runner.claim_next("scoring")
    job_queue.release("stopped")
    assert waiting.jobs.values_list("state", "attempts").get() == ("queued", 0)


def test_a_job_that_went_wrong_waits_behind_the_others(waiting, upload):
    job_queue.fail_attempt(runner.claim_next("scoring").held, "It broke.")
    assert runner.claim_next("scoring") is None
    later = upload(small.POOR, "later", wait=False)
    let_leases_lapse()
    assert runner.claim_next("scoring").job.submission_id == later["id"]


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.usefixtures("own_store")
def test_an_outage_costs_no_attempt_and_leaves_no_stray_file(waiting, work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("assessment.models.Challenge.lock", fill_the_disk)
        before = store().listing("evaluation").keys()
        for _ in range(2 * job_queue.MAX_ATTEMPTS):
            work()
            let_leases_lapse()
        assert store().listing("evaluation").keys() == before
    assert state(waiting) == "queued"
    assert "disk is full" in waiting.jobs.get().stage
    work()
    assert (state(waiting), waiting.evaluations.count()) == ("scored", 1)


def test_an_outage_that_never_ends_fails_the_job(waiting, work, monkeypatch):
    monkeypatch.setattr("assessment.usecases.evaluations.scores._evaluate", fill_the_disk)
    work()
    Job.objects.update(lost_to_outages=job_queue.LONGEST_OUTAGE)
    let_leases_lapse()
    work()
    assert state(waiting) == "failed"
    assert "disk is full. It was tried for 12 hours" in waiting.error


def test_a_file_that_speaks_of_a_full_disk_is_just_a_bad_file(upload):
    found = upload(small.POOR + "T1\tGO:0000002\tNo space left on device\n")
    assert (found["state"], "line 3" in found["error"]) == ("failed", True)


def test_a_lost_file_is_not_blamed_on_its_team(waiting, work):
    store().delete(waiting.file.name)
    for _ in range(job_queue.MAX_ATTEMPTS):
        work()
        let_leases_lapse()
    assert state(waiting) == "failed"
    assert "stored file is gone" in waiting.error
    assert not waiting.jobs.get().is_input_at_fault


def test_a_long_job_outlives_outages_that_are_days_apart(waiting):
    for _ in range(5):
        claim = runner.claim_next("scoring")
        claim.held.update(started=timezone.now() - timedelta(days=2))
        job_queue.postpone(claim.held, outages.DATABASE_AWAY)
        let_leases_lapse()
    assert waiting.jobs.values_list("state", "attempts").get() == ("queued", 0)


def test_a_worker_that_renews_at_the_last_call_keeps_its_job(waiting):
    claim = runner.claim_next("scoring")
    claim.held.update(lease_until=timezone.now() - timedelta(minutes=5))
    assert runner.claim_next("scoring") is None
    job_queue.start_grace_for_lapsed_leases()
    assert runner.claim_next("scoring") is None
    assert claim.held.get().not_before
    claim.report()
    assert claim.held.values_list("not_before", "attempts").get() == (None, 1)


def test_refused_keys_are_no_fault_of_the_job(waiting, work, monkeypatch):
    def refuse(*_):
        raise ClientError({"Error": {"Code": "ExpiredToken"}}, "GetObject")

    monkeypatch.setattr("assessment.usecases.evaluations.scores._evaluate", refuse)
    work()
    assert waiting.jobs.values_list("state", "attempts").get() == ("queued", 0)


def test_a_training_process_takes_one_job_and_wakes_the_next(db, settings, monkeypatch):
    settings.JOB_HANDLERS = {"broken": "builtins.len"}  # which raises, as after a fault of CUDA
    first, second = (job_queue.enqueue("broken", queue="training") for _ in range(2))
    woken = []
    monkeypatch.setattr(job_queue, "wake", woken.append)
    tasks.work("training")
    assert dict(Job.objects.values_list("pk", "attempts")) == {first.pk: 1, second.pk: 0}
    assert woken == ["training"]
