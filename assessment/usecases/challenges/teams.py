"""Form, join, run and leave teams, and name their methods."""

import secrets
import unicodedata
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils import timezone

from assessment.models import (
    Challenge,
    Event,
    Job,
    Membership,
    Method,
    Submission,
    Team,
)
from assessment.models.job import UNREADABLE_FILE
from assessment.models.team import AFFILIATIONS_LENGTH, NAME_LENGTH
from assessment.scoring.errors import InputError, counted
from assessment.usecases import access
from assessment.usecases.text import one_line

BASELINES = "Baselines"
IMPORTED = "Imported"
FIRST_MODEL = " (model 1)"
_SETTINGS = {
    "is_anonymous": ("gave the team its name back", "made the team anonymous"),
    "affiliations": ("removed the team's affiliations", "changed the team's affiliations"),
    "shares_predictions": ("made the team's predictions private", "shared the team's predictions"),
}


@dataclass(frozen=True)
class Consent:
    is_given: bool = False
    version: int | None = None  # that the person read, if known


NO_CONSENT = Consent()


def team_of(user: access.Viewer, challenge: Challenge) -> Team | None:
    return access.teams(user).filter(challenge=challenge).first()


def create_team(
    user: User,
    challenge: Challenge,
    name: str,
    consent: Consent = NO_CONSENT,
    **settings: bool | str,
) -> Team:
    name = tidy_name(name, "team")
    if name.casefold().startswith((BASELINES.casefold(), IMPORTED.casefold(), "anonymous")):
        raise InputError(f"The name “{name}” is reserved. Choose another.")
    try:
        with transaction.atomic():
            team = challenge.teams.create(
                name=name, invitation=new_invitation(), **_tidied(settings)
            )
            join_team(user, team, consent)
    except IntegrityError:
        raise InputError(f"This challenge already has a team called “{name}”.") from None
    return team


@transaction.atomic
def join_team(user: User, team: Team, consent: Consent = NO_CONSENT) -> None:
    team.lock()
    if cause := bar_to_joining(user, team.challenge, team):
        raise InputError(cause)
    Membership.objects.filter(user=user, challenge=team.challenge, team=None).delete()
    defaults = {"team": team, "is_captain": not team.memberships.exists()}
    membership, is_new = Membership.objects.get_or_create(
        user=user, challenge=team.challenge, defaults=defaults
    )
    if membership.team != team:
        raise InputError(
            f"You are already in “{membership.team}”, and a person has one team per challenge."
        )
    if is_new:
        if (most := team.challenge.max_team_size) and team.memberships.count() > most:
            raise InputError(f"“{team}” is full: a team may have {counted(most, 'member')}.")
        Event.log(user, f"joined “{team}”", team)
    if is_new or consent.is_given:
        accept_agreement(membership, consent)


@transaction.atomic
def accept_agreement(membership: Membership, consent: Consent) -> None:
    """Where there is no agreement, it does nothing."""
    version = Challenge.objects.get(pk=membership.challenge_id).agreement_version
    if version in (None, membership.accepted_version):
        return
    if not consent.is_given:
        raise InputError("Accept the challenge's agreement first. In the API, send accept=true.")
    if consent.version not in (None, version):
        raise InputError("The agreement has changed since you opened it. Read it again.")
    membership.accepted_version, membership.accepted = version, timezone.now()
    membership.save(update_fields=["accepted_version", "accepted"])
    where = membership.team or membership.challenge
    Event.log(membership.user, f"accepted version {version} of the agreement", where)


def bar_to_joining(user: User, challenge: Challenge, team: Team | None = None) -> str:
    """Nobody gets a second quota by changing teams. They may return to their former one."""
    if not (past := Membership.objects.filter(user=user, challenge=challenge, team=None).first()):
        return ""
    if (former := past.former_team) and (former == team or not _binds_members(former)):
        return ""
    how = "were removed from" if past.was_removed else "left" if former else "are no longer in"
    return (
        f"You {how} {f'“{former}”, ' if former else ''}a team that had submitted. "
        "To form or join another, ask an organiser."
    )


@transaction.atomic
def remove_member(user: User, team: Team, username: str) -> None:
    """Anyone may leave, and the captain or an organiser may remove anyone."""
    team.lock()
    leaving = _member(team, username)
    if was_removed := leaving.user != user:
        _require_captain(user, team, or_organiser=True)
    if leaving.is_captain and not was_removed and team.memberships.count() > 1:
        raise InputError("Make someone else the captain before you leave.")
    Event.log(user, f"removed {username}" if was_removed else f"left “{team}”", team)
    if _binds_members(team):
        Membership.objects.filter(pk=leaving.pk).update(
            team=None, former_team=team, was_removed=was_removed, is_captain=False
        )
    else:
        leaving.delete()
    after_departure(user, team)


def after_departure(user: User, team: Team) -> None:
    """A team keeps a captain, and whoever has left cannot use its invitation."""
    senior = team.memberships.first()
    if senior and not team.memberships.filter(is_captain=True).exists():
        team.memberships.filter(pk=senior.pk).update(is_captain=True)
        Event.log(user, f"made {senior} the captain", team)
    has_history = team.disqualification or team.methods.exists() or team.images.exists()
    if has_history or team.memberships.exists():
        Team.objects.filter(pk=team.pk).update(invitation=new_invitation())
    else:
        team.delete()


@transaction.atomic
def make_captain(user: User, team: Team, username: str) -> None:
    team.lock()
    _require_captain(user, team, or_organiser=True)
    chosen = _member(team, username)
    team.memberships.update(is_captain=False)
    team.memberships.filter(pk=chosen.pk).update(is_captain=True)
    Event.log(user, f"made {username} the captain", team)


@transaction.atomic
def change_settings(user: User, team: Team, **settings: bool | str) -> None:
    for name, value in _tidied(settings).items():
        if getattr(team, name) != value:
            _require_captain(user, team)
            setattr(team, name, value)
            team.save(update_fields=[name])
            Event.log(user, _SETTINGS[name][bool(value)], team)


@transaction.atomic
def release(user: User, membership: Membership) -> None:
    """Let someone who has left a team that had submitted form or join another."""
    if membership.team:
        raise InputError(f"{membership} is in a team. Remove them from it first.")
    Event.log(user, f"let {membership} join a team again", membership.challenge)
    membership.delete()


def renew_invitation(user: User, team: Team) -> None:
    _require_captain(user, team)
    team.invitation = new_invitation()
    team.save(update_fields=["invitation"])
    Event.log(user, "replaced the invitation", team)


def is_captain(user: access.Viewer, team: Team) -> bool:
    return team.memberships.filter(user_id=user.pk or 0, is_captain=True).exists()


def organisers_team(challenge: Challenge, name: str) -> Team:
    """It has no invitation, so nobody can join it."""
    return challenge.teams.get_or_create(name=name, invitation="", shares_predictions=True)[0]


def method_called(team: Team, name: str, is_baseline: bool = False) -> Method:
    """The name that an archive was sent under goes on to mean its first model."""
    archives = Submission.objects.filter(method__team=team, place_in_upload__gt=0).values("file")
    first = team.methods.filter(name__iexact=name + FIRST_MODEL, submissions__file__in=archives)
    if found := team.methods.filter(name__iexact=name).first() or first.first():
        return found
    defaults = {"name": name, "is_baseline": is_baseline}
    return team.methods.get_or_create(name__iexact=name, defaults=defaults)[0]


def tidy_name(typed: str, what: str) -> str:
    """Invisible characters would let one name pass for another."""
    spaced = " ".join(unicodedata.normalize("NFC", typed).split())
    name = " ".join("".join(filter(str.isprintable, spaced)).split())
    if not 0 < len(name) <= NAME_LENGTH:
        raise InputError(f"The name of a {what} needs 1 to {NAME_LENGTH} characters.")
    return name


def _tidied(settings: dict[str, bool | str]) -> dict[str, bool | str]:
    tidy = {name: one_line(new) if isinstance(new, str) else new for name, new in settings.items()}
    if len(str(tidy.get("affiliations"))) > AFFILIATIONS_LENGTH:
        raise InputError(f"The affiliations may have {AFFILIATIONS_LENGTH} characters.")
    return tidy


def _binds_members(team: Team) -> bool:
    """A file that could not be read used no quota, and told the team nothing."""
    uploads = Submission.objects.filter(method__team=team)
    jobs = Job.objects.filter(UNREADABLE_FILE, challenge=team.challenge_id)
    return bool(team.disqualification) or uploads.exclude(pk__in=jobs.values("submission")).exists()


def _member(team: Team, username: str) -> Membership:
    for membership in team.memberships.select_related("user"):
        if membership.user.username == username:
            return membership
    raise InputError("That person is not in the team, or has already left.")


def _require_captain(user: User, team: Team, or_organiser: bool = False) -> None:
    if not (is_captain(user, team) or (or_organiser and access.organises(user, team.challenge))):
        raise PermissionDenied("Only the team's captain may do that.")


def new_invitation() -> str:
    return secrets.token_urlsafe(24)
