"""One site for each stack. Every test breaks it, and it must then mend itself."""

import os
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

from tests import small
from tests.conftest import require
from tests.live.servers import Site, eventually, running_services

MINUTE = 60


class Rig:
    """`worker` is the command that runs the jobs, which on one machine is `cafa serve` itself."""

    def __init__(self, site, worker, gates, disk, services):
        self.site, self.worker, self.services = site, worker, services
        self.gates, self.disk = gates, disk
        self.api = f"{site.url}/api/v1/challenges/small"
        self.team, self.organiser = site.sessions(["owner", "admin"])
        self.team.post(f"{self.api}/team/", json={"name": "Owls"}).raise_for_status()

    def upload(self, method):
        files = {"file": ("run.tsv", small.POOR)}
        answer = self.team.post(f"{self.api}/submissions/", {"method": method}, files=files)
        assert answer.status_code == 201, answer.text
        return answer.json()

    @contextmanager
    def closed(self, gate):
        """Gives a function that waits for a process to reach the gate."""
        (self.gates / gate).touch()
        try:
            yield lambda: psutil.Process(
                int(eventually(lambda: list(self.gates.glob(f"{gate}.*")))[0].suffix[1:])
            )
        finally:
            for path in self.gates.glob(f"{gate}*"):
                path.unlink()

    @contextmanager
    def in_mid_job(self, method, gate="half-stored"):
        """Gives the job's process. Afterwards the submission must be scored, once."""
        self.settle()
        with self.closed(gate) as reached:
            receipt = self.upload(method)
            process = reached()
            assert method not in self.site.rows("small")
            yield process
        self.expect_scored_once(receipt)

    def ask(self, session, url):
        with suppress(requests.ConnectionError):
            answer = session.get(url, timeout=MINUTE)
            assert answer.status_code in (200, 503), answer.text
            return answer.json() if answer.ok else {}
        return {}

    def outcome(self, receipt):
        def ended():
            found = self.ask(self.team, receipt["url"])
            return found.get("state") in ("scored", "failed") and found

        return eventually(ended, MINUTE)

    def settle(self):
        def is_idle():
            queues = self.ask(self.organiser, f"{self.api}/jobs/").get("queues")
            return queues and not any(queue["waiting"] or queue["running"] for queue in queues)

        eventually(is_idle)

    def expect_scored_once(self, receipt):
        found = self.outcome(receipt)
        assert (found["state"], found["error"]) == ("scored", "")
        assert self.team.get(f"{receipt['url']}file/").text == small.POOR
        self.settle()
        row = self.site.rows("small")[receipt["method"]]
        assert (row["value"], row["evaluation"]) == (
            pytest.approx(small.POOR_FMAX),
            found["evaluation"]["id"],
        )
        assert row["low"] <= row["value"] <= row["high"]
        page = self.admin_page(f"submission/{receipt['id']}/change/")
        assert 'name="evaluations-TOTAL_FORMS" value="1"' in page

    def admin_page(self, path):
        if not hasattr(self, "browser"):
            self.browser, login = requests.Session(), f"{self.site.url}/accounts/login/"
            form = {"csrfmiddlewaretoken": self.browser.get(login).cookies["csrftoken"]}
            self.browser.post(login, form | {"login": "admin", "password": self.site.password})
        return self.browser.get(f"{self.site.url}/admin/assessment/{path}").text


@contextmanager
def small_disk(folder):
    """Whether it could be mounted, which takes root."""
    sudo = ["sudo", "-n"] * (os.geteuid() != 0 and os.environ.get("CI") == "true")
    mount = [*sudo, "mount", "-t", "tmpfs", "-o", "size=300m,mode=1777", "tmpfs", folder]
    is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run([*sudo, "umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def rig(request, tmp_path_factory):
    top, disk, gates = map(tmp_path_factory.mktemp, ("faults", "disk", "gates"))
    variables = {
        "DJANGO_SETTINGS_MODULE": "tests.faults.sabotage",
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "TEST_GATES": str(gates),
        "CAFA_JOB_MEMORY_GB": "1",
        "CAFA_CONCURRENCY": "2",
        "CAFA_API_RATE": "100000/min",
    }
    with ExitStack() as stack:
        is_mounted, services = stack.enter_context(small_disk(disk)), None
        if request.module.AT_SCALE:
            services = stack.enter_context(running_services())
            variables |= services.new_site()
        site, elsewhere = (Site(disk / name, **variables) for name in ("web", "worker"))
        site.logs = elsewhere.logs = top
        stack.enter_context(site.serving(*["--no-worker"] * bool(services)))
        worker = site.server
        if services:
            worker = stack.enter_context(elsewhere.running("worker", until="Taking jobs"))
        site.cafa("import", small.write(top / "challenge"), "--slug", "small")
        yield Rig(site, worker, gates, disk if is_mounted else None, services)


@pytest.fixture
def full_disk(rig):
    require(rig.disk, "the right to mount a small disk")

    @contextmanager
    def filled():
        ballast = rig.disk / "ballast"
        with ballast.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
            while True:
                file.write(bytes(1 << 20))
        try:
            yield
        finally:
            ballast.unlink()

    return filled
