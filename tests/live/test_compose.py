"""docker-compose.yml, without a Docker engine: its commands and variables, on local servers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import small
from tests.conftest import require
from tests.live.servers import Site, eventually, postgres_and_redis

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def servers():
    with postgres_and_redis() as variables:
        yield variables


def test_its_web_and_worker_score_a_challenge(servers, folder, tmp_path):
    require(shutil.which("docker-compose"), "docker-compose")
    variables = {"PATH": os.environ["PATH"], "CAFA_DATABASE_PASSWORD": "test"}
    config = subprocess.check_output(["docker-compose", "config"], cwd=ROOT, env=variables)
    services = yaml.safe_load(config)["services"]
    assert {"web", "worker", "postgres", "redis"} <= services.keys()
    assert servers.keys() <= services["worker"]["environment"].keys()

    site = Site(tmp_path, **services["worker"]["environment"] | servers)
    small.write(folder, {"predictions/poor.tsv": small.POOR})
    with site.serving(*services["web"]["command"][2:], "--host", "127.0.0.1"):
        site.cafa("import", folder, "--slug", "small")
        assert site.rows("small") == {}
        with site.running(*services["worker"]["command"][1:], until="Taking jobs"):
            eventually(lambda: site.rows("small").get("poor", {}).get("high"))
        assert site.rows("small")["poor"]["value"] == pytest.approx(small.POOR_FMAX)
    assert not list(tmp_path.glob("*.sqlite3"))


def test_the_sites_tests_pass_on_postgresql_too(servers):
    variables = os.environ | {"CAFA_TEST_DATABASE_URL": servers["CAFA_DATABASE_URL"]}
    folders = [f"tests/assessment/{name}" for name in ("admin", "api", "usecases", "views")]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *folders]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
