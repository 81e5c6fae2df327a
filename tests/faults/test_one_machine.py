"""`cafa serve` alone: SQLite, the embedded broker and a disk."""

import psutil

from tests.faults.on_any_stack import *  # noqa: F403

AT_SCALE = False


def test_no_process_outlives_a_killed_supervisor(rig):
    supervisor = psutil.Process(rig.worker.process.pid)
    family = supervisor.children(recursive=True)
    supervisor.kill()
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
