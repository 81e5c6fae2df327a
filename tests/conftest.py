import gc
import os
import shutil
from pathlib import Path

import pytest

from predictors import neural
from tests import small

pytest.register_assert_rewrite("tests.faults.on_any_stack")
pytest_plugins = ["tests.site_fixtures"]

SHARED_DATA = Path(
    os.environ.get("CAFA_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data"
)


# Workers give way to other processes, and would starve beside tests that did not.
os.nice(19)
# Threads that spin while they wait for each other take ten times as long on busy cores.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Each full collection sifts all of Django and PyTorch.
gc.set_threshold(50_000)

# Started last, these would still be running long after the others.
LONGEST = (
    "test_at_scale",
    "test_deployment",
    "test_one_machine",
    "test_participant",
    "test_installing",
    "test_careless",
    "test_demo",
    "test_ranking_machine",
    "test_upgrades",
    "test_backups",
    "test_organiser",
    "test_mail",
    "test_proxy",
    "test_containers",
)


# What `bootstrap.py test --quick` leaves out, besides the tests that are marked `slow` by hand.
SLOW_PATHS = (
    *("tests/faults/", "tests/keeping/", "tests/live/"),  # real servers
    *("tests/predictors/ensemble/", "tests/predictors/esm/", "tests/predictors/neural/"),  # PyTorch
    "tests/assessment/formats/text/test_limits.py",  # huge files
    "tests/cafa_site/server/test_web_process.py",  # a process of its own
)
SLOW_FIXTURES = {"shared_data", "torch"}
QUICK_SEEDS = range(8)  # of a test that has a parameter `seed`
# Running a site's jobs costs most of a second for each test, so only the main path is quick.
QUICK_WITH_JOBS = (
    "tests/assessment/api/test_leaderboards.py",
    "tests/assessment/api/test_submissions.py",
    "tests/assessment/jobs/",
    "tests/assessment/usecases/submissions/test_eligibility.py",
)


IS_THOROUGH = bool(os.environ.get("CAFA_TEST_THOROUGH"))
# Each repeats, on other data or another stack, what the others test.
THOROUGH_ONLY = (
    "tests/keeping/test_upgrades.py::test_it_opens_whole_and_its_work_goes_on[migration-1]",
    "tests/keeping/test_upgrades.py::test_it_opens_whole_and_its_work_goes_on[migration-2]",
    "tests/keeping/test_upgrades.py::test_it_opens_whole_and_its_work_goes_on[migration-9]",
    "tests/live/test_series.py",
    "tests/faults/test_at_scale.py::test_the_celery_worker_is_killed",
    "tests/faults/test_at_scale.py::test_the_web_processes_are_killed",
    "tests/faults/test_at_scale.py::test_jobs_that_always_run_out_of_memory",
    "tests/faults/test_at_scale.py::test_a_job_that_always_runs_out_of_time",
    "tests/faults/test_at_scale.py::test_long_jobs_delay_no_score",
    "tests/live/test_demo.py::test_the_printed_password_opens_the_admin_where_the_baselines_finish",
)


def is_slow(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return (
        item.nodeid.startswith(SLOW_PATHS)
        or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
        or parameters.get("seed", 0) not in QUICK_SEEDS
        or ("work" in item.fixturenames and not item.nodeid.startswith(QUICK_WITH_JOBS))
    )


def pytest_ignore_collect(collection_path, config):
    """Merely importing the slow tests, and PyTorch with them, takes seconds."""
    is_slow_path = any(collection_path == config.rootpath / path for path in SLOW_PATHS)
    return (is_slow_path and config.option.markexpr == "not slow") or None


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if IS_THOROUGH or not item.nodeid.startswith(THOROUGH_ONLY)]
    for item in filter(is_slow, items):
        item.add_marker("slow")
    places = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def require(is_present, what):
    """Skip where something optional is absent. CI must have it all."""
    if not is_present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared_data():
    require(SHARED_DATA.is_dir(), f"the public data in {SHARED_DATA} (or set CAFA_TEST_DATA)")
    return SHARED_DATA


@pytest.fixture(scope="session")
def torch():
    require(not neural.missing(), "PyTorch")
    import torch

    return torch


@pytest.fixture
def folder(tmp_path):
    return small.write(tmp_path / "challenge")


@pytest.fixture
def providers(tmp_path, monkeypatch):
    from tests.providers import serving

    with serving(tmp_path / "providers") as providers:
        for name, url in providers.variables.items():
            monkeypatch.setenv(name, url)
        yield providers
    shutil.rmtree(Path(os.environ["CAFA_HOME"], "import/public/releases"), ignore_errors=True)


@pytest.fixture
def pack(tmp_path, monkeypatch):
    from tests.images import packing

    with packing(tmp_path, monkeypatch) as pack:
        yield pack
