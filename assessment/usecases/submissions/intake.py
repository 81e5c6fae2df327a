"""Accept a prediction file. Teams, imports and baselines all come this way."""

import hashlib
import logging
from collections import Counter
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from assessment.formats.text import limits
from assessment.formats.text.column_choice import parse_columns
from assessment.formats.text.sources import stem
from assessment.jobs import job_queue
from assessment.models import (
    Benchmark,
    Challenge,
    Event,
    Job,
    Submission,
    Team,
    Upload,
)
from assessment.models.challenge import Phase
from assessment.models.submission import READ_STATES
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError, counted
from assessment.storage import CHUNK_BYTES
from assessment.storage.files import removing_files_on_error
from assessment.usecases.challenges import reopening, teams
from assessment.usecases.submissions import quotas

logger = logging.getLogger(__name__)

TOO_LARGE = f"An upload may have at most {limits.UPLOAD_BYTES // limits.GB} GB. Compress the file."


def team_that_may_submit(user: User, challenge: Challenge, at: datetime | None = None) -> Team:
    if not (team := teams.team_of(user, challenge)):
        raise InputError("Form or join a team in this challenge before you submit.")
    if cause := refusal(team, at or timezone.now()):
        raise InputError(cause)
    return team


def refusal(team: Team, moment: datetime) -> str:
    """Why the team may not upload then, if it may not."""
    challenge = team.challenge
    phase = challenge.phase_at(moment)
    if team.disqualification:
        return f"The team is disqualified: {team.disqualification}"
    if phase == Phase.UPCOMING and challenge.opens:
        return f"The challenge opens on {challenge.local_time(challenge.opens)}."
    if phase == Phase.CLOSED and challenge.deadline and not reopening.applies(team, moment):
        return f"The challenge closed on {challenge.local_time(challenge.deadline)}."
    if not challenge.accepts_submissions or 0 in (challenge.daily_quota, challenge.total_quota):
        return "This challenge is closed to uploads."
    return quotas.refusal(team, moment)


def submit(
    user: User, challenge: Challenge, file: File[bytes], method: str = "", columns: str = ""
) -> Submission:
    parse_columns(columns)  # a slip is refused before the file is stored
    team, name = team_that_may_submit(user, challenge), method_name(method, file.name or "")
    quotas.require_room(team, file.size)
    with removing_files_on_error():
        return accept(store(file, uploader=user, columns=columns), team, name)


def method_name(typed: str, file_name: str) -> str:
    return teams.tidy_name(typed.strip() or stem(file_name)[:NAME_LENGTH], "method")


@transaction.atomic
def accept(
    submission: Submission, team: Team, method: str, upload: Upload | None = None
) -> Submission:
    """The rules are checked again under a lock, so that parallel uploads cannot beat a quota."""
    team.lock()
    team.refresh_from_db()
    if not team.memberships.filter(user=submission.uploader).exists():
        raise InputError("You are no longer in the team, so the file was not submitted.")
    if cause := refusal(team, submission.received):
        raise InputError(cause)
    quotas.require_room(team, submission.size, upload)
    if reopening.applies(team, submission.received):
        submission.excused_to, submission.excuse = team.challenge.deadline, reopening.excuse(team)
    record(submission, team, method)
    Event.log(submission.uploader, f"uploaded {submission}, SHA-256 {submission.sha256}", team)
    facts = (submission.pk, submission.size, team.pk, team.challenge.slug)
    transaction.on_commit(
        lambda: logger.info("Received submission %d, %d bytes, from team %d of %s", *facts)
    )
    return submission


def store(file: File[bytes], **fields: Any) -> Submission:
    """The slow half, which must not hold a transaction open. The submission is not yet saved."""
    submission, digest = described(file.name or "", file.size, **fields), hashlib.sha256()
    for chunk in file.chunks(CHUNK_BYTES):
        digest.update(chunk)
    submission.sha256 = digest.hexdigest()
    submission.file.save("upload", file, save=False)
    return submission


def described(file_name: str, size: int, **fields: Any) -> Submission:
    if size > limits.UPLOAD_BYTES:
        raise InputError(TOO_LARGE)
    name = "".join(filter(str.isprintable, file_name.rpartition("/")[2]))
    return Submission(file_name=name[-255:] or "upload", size=size, **fields)


@transaction.atomic
def record(submission: Submission, team: Team, method: str, baseline: bool = False) -> Submission:
    submission.method = teams.method_called(team, method, baseline)
    submission.save()
    job_queue.enqueue("score", challenge=team.challenge, submission=submission)
    return submission


@transaction.atomic
def rescore(user: User | None, submissions: QuerySet[Submission]) -> int:
    """On all of their challenge's benchmarks. Earlier evaluations are kept."""
    counts = Counter(job.own_challenge for job in queue_scoring(submissions))
    for challenge, count in counts.items():
        Event.log(user, f"had {counted(count, 'submission')} scored again", challenge)
    return counts.total()


def queue_scoring(
    submissions: QuerySet[Submission], benchmark: Benchmark | None = None
) -> list[Job]:
    """Those that are still to be read will be scored by their own jobs."""
    read = submissions.filter(state__in=READ_STATES).select_related("method__team__challenge")
    arguments = {"benchmark": benchmark.pk} if benchmark else {}
    return [
        job_queue.enqueue("score", challenge=one.challenge, submission=one, arguments=arguments)
        for one in read
    ]
