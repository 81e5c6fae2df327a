"""Take a large file in pieces, so that a broken connection costs only the last of them."""

import fcntl
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from assessment.formats import limits
from assessment.models import Challenge, Submission, Upload
from assessment.scoring.errors import InputError
from assessment.usecases import submitting, teams

KEPT_FOR = timedelta(days=2)
UNFINISHED_PER_TEAM = 10


class OffsetError(InputError):
    """The piece does not continue the file. Ask for the offset, and go on from there."""


def begin(
    user: User,
    challenge: Challenge,
    file_name: str,
    size: int,
    fingerprint: str = "",
    method: str = "",
) -> Upload:
    """The same user, name, size and fingerprint find an unfinished upload again."""
    name, same = (
        submitting.method_name(method, file_name),
        {"fingerprint": fingerprint, "size": size},
    )
    own = Upload.objects.filter(user=user, team=teams.team_of(user, challenge), method=name, **same)
    if being_scored := own.filter(submission__state__in=("queued", "scoring")).first():
        return being_scored  # a command that was broken off while it waited spends no more quota
    team = submitting.team_that_may_submit(user, challenge)
    if size > limits.UPLOAD_BYTES:
        raise InputError(submitting.TOO_LARGE)
    with transaction.atomic():
        team.lock()
        unfinished = team.uploads.filter(submission=None)
        upload, _ = unfinished.update_or_create(
            {"method": name},
            team=team,
            user=user,
            file_name=file_name,
            size=size,
            fingerprint=fingerprint or uuid.uuid4().hex,
        )
        for oldest in unfinished.order_by("-touched")[UNFINISHED_PER_TEAM:]:
            discard(oldest)
    return upload


def append(upload: Upload, offset: int, read: Callable[[int], bytes]) -> None:
    with _held(upload) as file:
        if upload.submission_id or offset != upload.offset:
            raise OffsetError(f"The upload has {upload.offset:,} bytes, not {offset:,}.")
        while piece := read(1 << 20):
            if file.tell() + len(piece) > upload.size:
                file.truncate(offset)
                raise InputError(f"The file is longer than the {upload.size:,} bytes announced.")
            file.write(piece)
    Upload.objects.filter(pk=upload.pk).update(touched=timezone.now())


def finish(upload: Upload) -> Submission:
    """Asking twice gives the same submission. The pieces stay until it is on record."""
    with _held(upload):
        if not upload.submission:
            _submit(upload)
        upload.path.unlink()
    assert upload.submission
    return upload.submission


def _submit(upload: Upload) -> None:
    if upload.offset != upload.size:
        raise OffsetError(f"Only {upload.offset:,} of {upload.size:,} bytes have arrived.")
    if submitting.team_that_may_submit(upload.user, upload.team.challenge) != upload.team:
        raise InputError("The upload was begun for another team.")
    (twin := upload.path.with_name(uuid.uuid4().hex)).hardlink_to(upload.path)
    with twin.open("rb") as content:
        submission = submitting.store(_Movable(content, upload.file_name), uploader=upload.user)
    with submitting.kept_only_if_recorded(submission):
        is_checksum = re.fullmatch("[0-9a-f]{64}", upload.fingerprint)
        if is_checksum and upload.fingerprint != submission.sha256:
            discard(upload)
            raise InputError("The file's SHA-256 is not the one announced. Upload it again.")
        with transaction.atomic():
            upload.submission = submitting.accept(submission, upload.team, upload.method)
            upload.save()


def discard(upload: Upload) -> None:
    upload.path.unlink(missing_ok=True)
    upload.delete()


def sweep() -> None:
    """Also removes what a crash left in the folder of incoming files."""
    long_ago = timezone.now() - KEPT_FOR
    for upload in Upload.objects.filter(touched__lt=long_ago):
        discard(upload)
    for path in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < long_ago.timestamp():
                path.unlink()


class _Movable(File[bytes]):
    """Django's storage moves such a file instead of copying it."""

    def temporary_file_path(self) -> str:
        assert self.file
        return str(self.file.name)


@contextmanager
def _held(upload: Upload) -> Iterator[IO[bytes]]:
    with upload.path.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OffsetError("Another request is still working on this upload.") from None
        upload.refresh_from_db()
        yield file
