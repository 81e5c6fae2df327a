"""Sites and backups that earlier commits saved. Never remake one: add another."""

import json
import shutil

import pytest

from tests.keeping import ranks_sample
from tests.keeping.conftest import answers_of, cut_to
from tests.keeping.sample import SAVED, in_site
from tests.live.servers import Site

AFTERWARDS = """
from assessment.usecases.submissions import intake
intake.rescore(None, Submission.objects.all())
work()
answers()
"""


def scores(answers):
    boards = {key: board for key, board in answers.items() if "/leaderboard/" in key}
    return {
        (key, row["method"], name): row[name]
        for key, board in boards.items()
        for row in board["results"]
        for name in ("rank", "value", "low", "high")
    }


@pytest.mark.parametrize("name", sorted(path.name.split(".")[0] for path in SAVED.iterdir()))
def test_it_opens_whole_and_its_work_goes_on(saved, name, tmp_path):
    site, then = saved(name)
    if (backup := tmp_path / "backup.zip").exists():
        (restored := Site(tmp_path / "restored")).cafa("restore", backup)
        assert cut_to(answers_of(restored), then) == then
    site.cafa("manage", "migrate")
    assert cut_to(answers_of(site), then) == then
    if int(name.removeprefix("migration-")) < 7:
        assert (
            site.python("print(Challenge.objects.exclude(storage_gb=None).count())").strip() == "0"
        )

    now = json.loads(in_site(site, AFTERWARDS))
    assert scores(now) == pytest.approx(scores(then), abs=1e-6)
    owed, *_ = now["/api/v1/challenges/next/submissions/ {}"]
    assert (owed["method"], owed["state"]) == ("owed", "accepted")


def test_a_database_of_a_later_release_is_left_alone(saved):
    site, _ = saved("migration-1")
    recorder = "from django.db import connection; "
    recorder += "from django.db.migrations.recorder import MigrationRecorder as M; "
    site.python(recorder + "M(connection).record_applied('assessment', '9999_later')")
    assert "from a later release" in site.attempt("serve", "--port", "0").stderr


def test_revealed_ranks_stay_unless_an_upload_from_after_the_reveal_had_one(tmp_path):
    shutil.unpack_archive(ranks_sample.SAVED / "migration-3.tar.xz", tmp_path)
    (site := Site(tmp_path)).cafa("manage", "migrate")
    then = json.loads((tmp_path / "ranks.json").read_text())
    now = json.loads(ranks_sample.in_site(site, "ranks"))
    assert then["scored"] != then["rescored"]  # the places fell to different models
    assert then.pop("edited")["after the reveal"] == 1
    assert now.pop("edited") == now["scored"]
    assert now == then
