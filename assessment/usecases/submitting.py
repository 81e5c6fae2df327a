"""Accept a prediction file. Teams, imports and baselines all come this way."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from assessment.formats import limits
from assessment.formats.sources import stem
from assessment.models import Benchmark, Challenge, Job, Submission, Team
from assessment.models.submission import SOUND_STATES
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError
from assessment.usecases import jobs, teams

TOO_LARGE = f"An upload may have at most {limits.UPLOAD_BYTES // limits.GB} GB. Compress the file."


def team_that_may_submit(user: User, challenge: Challenge) -> Team:
    if not challenge.accepts_submissions:
        raise InputError("This challenge is closed to submissions.")
    if team := teams.team_of(user, challenge):
        return team
    raise InputError("Form or join a team in this challenge before you submit.")


def submit(user: User, challenge: Challenge, file: File[bytes], method: str = "") -> Submission:
    """With no `method`, the file's name is the method's."""
    team = team_that_may_submit(user, challenge)
    name = teams.tidy_name(method.strip() or stem(file.name or "")[:NAME_LENGTH], "method")
    return record(store(file, uploader=user), team, name)


def store(file: File[bytes], **fields: Any) -> Submission:
    """The slow half, which must not hold a transaction open. The submission is not yet saved."""
    if file.size > limits.UPLOAD_BYTES:
        raise InputError(TOO_LARGE)
    name = "".join(filter(str.isprintable, (file.name or "").rpartition("/")[2]))
    submission = Submission(file_name=name[-255:] or "upload", size=file.size, **fields)
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    submission.sha256 = digest.hexdigest()
    submission.file.save("upload", file, save=False)
    return submission


@transaction.atomic
def record(submission: Submission, team: Team, method: str, baseline: bool = False) -> Submission:
    submission.method = teams.method_called(team, method, baseline)
    submission.save()
    jobs.enqueue("score", team.challenge, submission=submission)
    return submission


@transaction.atomic
def rescore(submissions: QuerySet[Submission], benchmark: Benchmark | None = None) -> list[Job]:
    """On one benchmark, or on all of their challenge's. Earlier evaluations are kept."""
    sound = submissions.filter(state__in=SOUND_STATES).select_related("method__team__challenge")
    arguments = {"benchmark": benchmark.pk} if benchmark else {}
    return [
        jobs.enqueue("score", submission.challenge, submission=submission, arguments=arguments)
        for submission in sound
    ]
