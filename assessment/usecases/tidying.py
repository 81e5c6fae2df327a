"""Remove from this machine's disk what is no longer needed. No record's file is ever touched."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from assessment.usecases import jobs, outages, uploading
from assessment.usecases.watched import SCRATCH_PREFIX

IN_USE_SECONDS = 3600


def remove_scratch() -> None:
    """Of jobs that have ended and, once it is old, of requests that a crash cut short."""
    # Listed first, since a job is claimed before its folder is made.
    paths = list(Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir())
    live = {f"{SCRATCH_PREFIX}{claim}" for claim in jobs.live_claims()}
    long_ago = time.time() - uploading.KEPT_FOR.total_seconds()
    for path in paths:
        with suppress(FileNotFoundError):
            is_a_jobs = path.name.startswith(SCRATCH_PREFIX)
            if path.name not in live and (is_a_jobs or path.stat().st_mtime < long_ago):
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def trim_copies(is_urgent: bool = False) -> None:
    """Keep the copies of a bucket's files that were used last, up to the size that is allowed."""
    copies = []
    for path in settings.COPIES_FOLDER.glob("*/*"):
        with suppress(FileNotFoundError):
            copies.append((path.stat().st_mtime, path.stat().st_size, path.parent))
    total, is_urgent = 0, is_urgent or outages.free_bytes() < outages.RESERVED_BYTES
    allowed, in_use = (
        (0, IN_USE_SECONDS / 6) if is_urgent else (settings.COPIES_BYTES, IN_USE_SECONDS)
    )
    for used, size, folder in sorted(copies, reverse=True):
        total += size
        if total > allowed and time.time() - used > in_use:
            shutil.rmtree(folder, ignore_errors=True)
