"""What a worker process tells the supervisor that watches it, and where its scratch files go."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from assessment.models import Job

SCRATCH_PREFIX = "job-"


@contextmanager
def watched(job: Job) -> Iterator[None]:
    """Scratch files get a folder that can be removed even after the process was killed."""
    folder = Path(settings.FILE_UPLOAD_TEMP_DIR, f"{SCRATCH_PREFIX}{job.claim}")
    _tell(queue=job.queue, claim=str(job.claim))
    try:
        folder.mkdir()
        tempfile.tempdir = str(folder)
        yield
    finally:
        tempfile.tempdir = None
        shutil.rmtree(folder, ignore_errors=True)
        _tell()


def _tell(**attempt: str) -> None:
    """Through a pipe, which needs neither the database nor room on the disk."""
    if settings.WATCHDOG_PIPE:
        os.write(settings.WATCHDOG_PIPE, f"{json.dumps([os.getpid(), attempt])}\n".encode())
