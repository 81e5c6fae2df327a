import sqlite3

import pytest
from kombu import Connection

from assessment.jobs import job_queue, runner
from cafa_site.server import broker, children, supervisor
from tests import small


@pytest.fixture
def watching(settings, monkeypatch):
    """A supervisor whose worker never starts, with what it has done."""
    done = []
    settings.WORKER_NAME = "restored afterwards"
    monkeypatch.setattr(job_queue, "wake", lambda queue: done.append(f"woke {queue}") or True)
    monkeypatch.setattr(children.Child, "stop", lambda child: done.append(f"stopped {child.name}"))
    return supervisor.Supervisor({"scoring": 1, "training": 1})._wake_idle_workers, done


def test_it_wakes_a_worker_only_for_work_that_is_owed(upload, watching):
    look, done = watching
    look()
    upload(small.POOR, wait=False)
    look()
    runner.claim_next("scoring")
    look()
    assert done == ["woke scoring"]


def test_a_worker_that_ignores_its_queue_is_replaced(upload, watching, monkeypatch):
    look, done = watching
    upload(small.POOR, wait=False)
    look()
    look()
    assert "stopped scoring" not in done
    monkeypatch.setattr(supervisor, "UNRESPONSIVE_SECONDS", 0)
    look()
    assert done[-1] == "stopped scoring"


def test_only_the_scoring_worker_starts_before_it_has_a_job(upload, watching, monkeypatch):
    started = []
    monkeypatch.setattr(children.Child, "keep_running", lambda child, _: started.append(child.name))
    watcher = supervisor.Supervisor({"scoring": 1, "analysis": 1, "training": 1})
    watcher._wake_idle_workers()
    watcher._restart_children()
    assert started == ["scoring"]
    upload(small.POOR, wait=False)
    runner.work("scoring")
    for _ in range(2):
        watcher._wake_idle_workers()
    watcher._restart_children()
    assert started == ["scoring", "scoring", "analysis"]


def test_the_embedded_broker_loses_only_its_delivered_messages(settings, tmp_path):
    settings.CELERY_BROKER_URL = f"{broker.EMBEDDED}{tmp_path}/broker"
    with Connection(settings.CELERY_BROKER_URL) as connection:
        queue = connection.SimpleQueue("scoring", no_ack=True)
        for message in ("delivered", "waiting"):
            queue.put(message)
        queue.get_nowait()
        broker.prune()
        stored = sqlite3.connect(tmp_path / "broker").execute("SELECT COUNT(*) FROM kombu_message")
        assert stored.fetchall() == [(1,)]
        assert queue.get_nowait().payload == "waiting"
