import os
from pathlib import Path

import pytest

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

# Started last, these would still be running long after the others.
LONGEST = (
    "test_at_scale",
    "test_deployment",
    "test_one_machine",
    "test_participant",
    "test_demo",
    "test_installing",
)


def pytest_collection_modifyitems(items):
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


@pytest.fixture
def folder(tmp_path):
    return small.write(tmp_path / "challenge")
