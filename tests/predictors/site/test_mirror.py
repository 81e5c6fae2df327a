import os
import uuid

import pytest

from assessment.storage import store
from predictors.site.mirror import Mirror
from tests import small


@pytest.fixture
def on(settings, tmp_path):
    """A run's mirror on one of several machines. Without a bucket, they are all the same one."""
    slug = uuid.uuid4().hex

    def on(machine):
        settings.HOME = tmp_path / machine
        (mirror := Mirror(slug)).pull()
        return mirror

    return on


def contents(mirror):
    files = (path for path in mirror.folder.rglob("[!.]*") if path.is_file())
    return {path.name: path.read_text() for path in files}


def test_another_machine_resumes_from_the_last_checkpoint(on):
    first = on("first")
    small.write(first.folder, {"training/a/run-1": "epoch 1", "training/a/.lock": ""})
    first.push()
    second = on("second")
    assert contents(second) == {"run-1": "epoch 1"}
    (second.folder / "training/a/run-1").unlink()
    small.write(second.folder, {"training/a/model": "trained"})
    second.push()
    assert contents(on("third")) == {"model": "trained"}
    assert contents(on("first"))["model"] == "trained"


def test_only_what_has_changed_travels(on, monkeypatch):
    mirror = on("first")
    small.write(mirror.folder, {"kept": "same", "run-1": "epoch 1"})
    mirror.push()
    small.write(mirror.folder, {"run-1": "epoch 2"})
    os.utime(mirror.folder / "run-1", (1, 1))
    saved, save = [], store("workspaces").save
    monkeypatch.setattr(store("workspaces"), "save", lambda *given: saved.append(save(*given)))
    on("first").push()
    assert [name.rpartition("/")[2] for name in saved] == ["run-1"] * store().is_remote
    assert contents(on("second")) == {"kept": "same", "run-1": "epoch 2"}


def test_the_more_a_push_sends_the_longer_the_next_one_waits(on, monkeypatch):
    now = 0
    monkeypatch.setattr("predictors.site.mirror.monotonic", lambda: now)
    monkeypatch.setattr("predictors.site.mirror.BYTES_PER_SECOND", 1)
    mirror = on("first")
    small.write(mirror.folder, {"run-1": "x" * 1000})
    mirror.push()
    small.write(mirror.folder, {"model": "trained"})
    for now, has_arrived in ((999, not store().is_remote), (1000, True)):  # noqa: B007
        mirror.push_if_due()
        assert ("model" in contents(on("second"))) == has_arrived
