import os
from pathlib import Path

import pytest

from tests import small

pytest_plugins = ["tests.site_fixtures"]

SHARED_DATA = Path(
    os.environ.get("CAFA_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data"
)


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
