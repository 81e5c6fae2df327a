"""Keep room on this machine's disk. No record's file is ever touched."""

import errno
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from assessment.atomic import replacing

# Uploads are refused while this much is left, so that what was accepted can still be scored.
RESERVED_BYTES = 256 << 20
IN_USE_SECONDS = 3600


def free_bytes() -> int:
    return shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free


def require_room(size: int) -> None:
    if free_bytes() < size + RESERVED_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def copy_made_once(identity: str, name: str, make: Callable[[Path], None]) -> Path:
    """A file that can be made again. `identity` says all that its content depends on."""
    path: Path = settings.COPIES_FOLDER / hashlib.sha256(identity.encode()).hexdigest()[:32] / name
    try:
        os.utime(path)  # the copies used least lately go first
    except FileNotFoundError:
        scratch = settings.FILE_UPLOAD_TEMP_DIR  # where what a crash leaves is cleared away
        with replacing(path, durable=True, drafts_in=scratch) as draft:
            make(draft)
    return path


def trim_copies(is_disk_full: bool = False) -> None:
    """Keep the copies that were used last, up to the size that is allowed."""
    copies = []
    for path in settings.COPIES_FOLDER.glob("*/*"):
        with suppress(FileNotFoundError):
            copies.append((path.stat().st_mtime, path.stat().st_size, path.parent))
    total, is_disk_full = 0, is_disk_full or free_bytes() < RESERVED_BYTES
    allowed, in_use = (
        (0, IN_USE_SECONDS / 6) if is_disk_full else (settings.COPIES_BYTES, IN_USE_SECONDS)
    )
    for used, size, folder in sorted(copies, reverse=True):
        total += size
        if total > allowed and time.time() - used > in_use:
            shutil.rmtree(folder, ignore_errors=True)
