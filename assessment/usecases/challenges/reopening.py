"""Let one team upload after the deadline. What it sends counts as received at the deadline."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from assessment.models import Challenge, Event, Team
from assessment.models.challenge import Phase, is_late
from assessment.scoring.errors import InputError
from assessment.usecases.text import one_line


@transaction.atomic
def reopen(user: User, team: Team, until: datetime, reason: str) -> None:
    challenge = team.challenge
    challenge.lock()
    challenge.refresh_from_db()
    if obstacle := obstacle_to_reopening(challenge):
        raise InputError(obstacle)
    assert challenge.deadline
    if until <= max(challenge.deadline, timezone.now()):
        raise InputError("Give a time that is still to come, and later than the deadline.")
    if not (reason := one_line(reason)):
        raise InputError("Give a reason. Everyone sees it on the boards.")
    team.reopened_until, team.reopened_because = until, reason
    team.save(update_fields=["reopened_until", "reopened_because"])
    Event.log(user, f"reopened for “{team}” until {challenge.local_time(until)}: {reason}", team)


@transaction.atomic
def close_again(user: User, team: Team) -> None:
    """What the team has sent meanwhile still counts."""
    if Team.objects.filter(pk=team.pk).exclude(reopened_until=None).update(reopened_until=None):
        Event.log(user, f"ended the reopening for “{team}”", team)
    team.refresh_from_db()


def obstacle_to_reopening(challenge: Challenge, moment: datetime | None = None) -> str:
    moment = moment or timezone.now()
    if not challenge.deadline:
        return "The challenge has no deadline, so there is nothing to reopen."
    if challenge.phase_at(moment) == Phase.REVEALED:
        return "The truth is revealed, and nothing received after that can be ranked."
    if challenge.benchmarks.filter(is_truth_private=False, created__lt=moment).exists():
        return "A benchmark's truth comes from a release that is out, so the team could look it up."
    return ""


def applies(team: Team, moment: datetime) -> bool:
    if not team.reopened_until or moment > team.reopened_until:
        return False
    challenge = team.challenge
    return is_late(moment, challenge.deadline) and not obstacle_to_reopening(challenge, moment)


def excuse(team: Team) -> str:
    return f"The organisers reopened for this team: {team.reopened_because}"
