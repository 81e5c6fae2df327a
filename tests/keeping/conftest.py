import json
import shutil

import pytest

from tests.keeping.sample import SAVED, in_site
from tests.live.servers import Site


def cut_to(now, then):
    """A later release may add fields, and nothing else."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: cut_to(now[key], then[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(cut_to, now, then))
    return now


def answers_of(site):
    return json.loads(in_site(site, "answers()"))


@pytest.fixture
def saved(tmp_path):
    """Gives a site as an earlier commit left it, and what it answered then."""

    def saved(name):
        shutil.unpack_archive(SAVED / f"{name}.tar.xz", tmp_path)
        return Site(tmp_path / "home"), json.loads((tmp_path / "answers.json").read_text())

    return saved
