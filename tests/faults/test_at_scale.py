"""PostgreSQL, Redis and S3, with a web server and a worker that share no folder."""

import requests

from tests.faults.on_any_stack import *  # noqa: F403
from tests.live.servers import eventually

AT_SCALE = True


def health(rig):
    return requests.get(f"{rig.site.url}/health/all/").json()


def test_the_broker_restarts_empty(rig):
    with rig.in_mid_job("before the broker died", gate="started"):
        also_running = rig.upload("it keeps the other process busy")
        eventually(lambda: len(list(rig.gates.glob("started.*"))) == 2)
        lost_message = rig.upload("its message is lost")
        rig.services.broker.crash()
        unsent_message = rig.upload("its message is never sent")
        assert health(rig)["broker"] is False
        rig.services.broker.start()
    for receipt in (
        also_running,
        lost_message,
        unsent_message,
        rig.upload("after the broker came back"),
    ):
        rig.expect_scored_once(receipt)


def test_the_database_restarts(rig):
    with rig.in_mid_job("lost database"):
        rig.services.database.crash()
        (rig.gates / "half-stored").unlink()
        page = requests.get(f"{rig.site.url}/challenges/small/")
        assert (page.status_code, "database cannot be reached" in page.text) == (503, True)
        assert requests.get(f"{rig.site.url}/health/").status_code == 503
        rig.services.database.start()


def test_the_storage_restarts(rig):
    with rig.in_mid_job("lost storage", gate="started"):
        rig.services.storage.crash()
        (rig.gates / "started").unlink()
        eventually(lambda: "storage cannot be reached" in rig.admin_page("worker/"))
        assert health(rig)["storage"] is False
        rig.services.storage.start()


def test_no_machine_keeps_the_sites_data(rig):
    kept = {path.name for path in rig.site.home.parent.glob("*/*")}
    assert kept <= {"incoming", "copies", "baselines"}
    assert "runs on this machine" in rig.site.cafa("worker", "--check")
