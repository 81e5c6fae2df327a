"""The site at scale. Compose has no Docker engine here, so its commands run on local servers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import small
from tests.conftest import IS_THOROUGH, require
from tests.live.servers import Site, eventually, running_services

ROOT = Path(__file__).parents[2]
# Locks, storage and the largest queries. Running all of the server's tests twice takes too long.
MAIN_SERVER_TESTS = [
    *(f"tests/assessment/{name}" for name in ("jobs", "storage")),
    "tests/assessment/views/test_downloads.py::test_a_download_resumes_even_at_another_server",
    "tests/assessment/views/test_paging.py::test_a_board_is_paged_and_searched",
    "tests/assessment/api/test_uploads.py::test_an_upload_goes_on_where_it_stopped",
    "tests/assessment/api/test_uploads.py::test_only_one_request_at_a_time_joins_the_pieces",
    "tests/assessment/usecases/leaderboards/test_intervals.py"
    "::test_comparisons_are_the_same_once_the_cache_has_lost_their_resamples",
    "tests/assessment/usecases/submissions/test_quotas.py"
    "::test_withdrawn_and_unfinished_uploads_count_towards_the_storage",
    "tests/predictors/site/test_mirror.py",
]
ALL_SERVER_TESTS = [
    *(
        f"tests/assessment/{name}"
        for name in ("admin", "api", "jobs", "storage", "usecases", "views")
    ),
    *("tests/cafa_site/test_accounts.py", "tests/predictors/site/test_mirror.py"),
]


@pytest.fixture(scope="module")
def services():
    with running_services() as services:
        yield services


@pytest.fixture
def compose(tmp_path):
    require(shutil.which("docker-compose"), "docker-compose")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def compose(dot_env):
        (tmp_path / ".env").write_text(dot_env)
        options = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"]}, "capture_output": True}
        return subprocess.run(["docker-compose", "--profile", "gpu", "config"], **options)

    return compose


def test_compose_has_no_default_secret(compose):
    assert b"put a random password" in compose("").stderr


def test_composes_web_and_worker_score_a_challenge(compose, services, folder, tmp_path):
    config = compose(
        "CAFA_DATABASE_PASSWORD=test\nCAFA_CONCURRENCY=2\nCAFA_QUEUES=scoring analysis\n"
    )
    described = yaml.safe_load(config.stdout)["services"]
    assert all("healthcheck" in service for service in described.values())
    web, worker = described["web"], described["worker"]
    variables = worker["environment"] | services.new_site()
    site, elsewhere = (Site(tmp_path / name, **variables) for name in ("web", "worker"))
    small.write(folder, {"predictions/poor.tsv": small.POOR})
    with site.serving(*web["command"][2:], "--host", "127.0.0.1"):
        check = web["healthcheck"]["test"][-1].replace("http://localhost:8000", site.url)
        subprocess.run([sys.executable, "-c", check], check=True)
        site.cafa("import", folder, "--slug", "small")
        assert site.rows("small") == {}
        assert elsewhere.attempt(*worker["healthcheck"]["test"][2:]).returncode == 1
        with elsewhere.running(*worker["command"][1:], until="Taking jobs from: scoring, analysis"):
            eventually(lambda: site.rows("small").get("poor", {}).get("high"))
            elsewhere.cafa(*worker["healthcheck"]["test"][2:])
        assert site.rows("small")["poor"]["value"] == pytest.approx(small.POOR_FMAX)
    assert not list(tmp_path.glob("*/*.sqlite3"))


def test_the_servers_tests_pass_on_postgresql_redis_and_s3_too(services):
    variables = os.environ | {"CAFA_TEST_SERVICES": json.dumps(services.new_site())}
    tests = ALL_SERVER_TESTS if IS_THOROUGH else MAIN_SERVER_TESTS
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-n",
        str(2 * IS_THOROUGH),
        "--tb=short",
        *tests,
    ]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert (done.returncode, "skipped" in done.stdout) == (0, False), done.stdout


def test_djangos_checks_for_deployment_are_clean(tmp_path):
    site = Site(tmp_path, CAFA_URL="https://cafa.example.org")
    assert "no issues" in site.cafa("manage", "check", "--deploy", "--fail-level=INFO")


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"CAFA_STORAGE_URL": "s3://bucket"}, "must share CAFA_SECRET_KEY"),
        ({"CAFA_STORAGE_URL": "https://host/bucket", "CAFA_SECRET_KEY": "x"}, "s3://bucket"),
        ({"CAFA_DATABASE_URL": "postgres://me:se/cret@127.0.0.1/site"}, "write / as %2F"),
        ({"CAFA_LOG_LEVEL": "warnings"}, "CAFA_LOG_LEVEL must be"),
        ({"CAFA_TRAINING_MINUTES": "inf"}, "CAFA_TRAINING_MINUTES must be a number"),
        ({"CAFA_JOB_MEMORY_GB": "8G"}, "CAFA_JOB_MEMORY_GB must be a number"),
    ],
)
def test_a_wrong_variable_is_named(tmp_path, variables, cause):
    message = Site(tmp_path, **variables).attempt("worker").stderr
    assert (cause in message, "Traceback" in message) == (True, False)


def test_a_bucket_that_does_not_exist_is_named(services, tmp_path):
    site = Site(tmp_path, **services.new_site() | {"CAFA_STORAGE_URL": "s3://mistyped"})
    assert "NoSuchBucket" in site.attempt("serve", "--port", "0").stderr
