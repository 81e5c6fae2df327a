"""Form, join and find teams, and name their methods."""

import secrets
import unicodedata

from django.contrib.auth.models import AnonymousUser, User
from django.db import IntegrityError, transaction

from assessment.models import Challenge, Membership, Method, Team
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError

BASELINES = "Baselines"
IMPORTED = "Imported"


def team_of(user: User | AnonymousUser, challenge: Challenge) -> Team | None:
    if not user.is_authenticated:
        return None
    return challenge.teams.filter(memberships__user=user).first()


def create_team(user: User, challenge: Challenge, name: str) -> Team:
    name = tidy_name(name, "team")
    if name.casefold() in (BASELINES.casefold(), IMPORTED.casefold()):
        raise InputError(f"The name “{name}” is kept for the organisers.")
    try:
        with transaction.atomic():
            team = challenge.teams.create(name=name, invitation=_new_invitation())
            join_team(user, team)
    except IntegrityError:
        raise InputError(f"This challenge already has a team called “{name}”.") from None
    return team


def join_team(user: User, team: Team) -> None:
    membership, _ = Membership.objects.get_or_create(
        user=user, challenge=team.challenge, defaults={"team": team}
    )
    if membership.team != team:
        raise InputError(
            f"You are already in “{membership.team}”, and a person has one team per challenge."
        )


def renew_invitation(team: Team) -> None:
    team.invitation = _new_invitation()
    team.save(update_fields=["invitation"])


def share_predictions(team: Team, shares: bool) -> None:
    team.shares_predictions = shares
    team.save(update_fields=["shares_predictions"])


def organisers_team(challenge: Challenge, name: str) -> Team:
    """It has no invitation, so nobody can join it."""
    return challenge.teams.get_or_create(name=name, invitation="", shares_predictions=True)[0]


def method_called(team: Team, name: str, is_baseline: bool = False) -> Method:
    defaults = {"name": name, "is_baseline": is_baseline}
    return team.methods.get_or_create(name__iexact=name, defaults=defaults)[0]


def tidy_name(typed: str, what: str) -> str:
    """Invisible characters would let one name pass for another."""
    spaced = " ".join(unicodedata.normalize("NFC", typed).split())
    name = " ".join("".join(filter(str.isprintable, spaced)).split())
    if not 0 < len(name) <= NAME_LENGTH:
        raise InputError(f"The name of a {what} needs 1 to {NAME_LENGTH} characters.")
    return name


def _new_invitation() -> str:
    return secrets.token_urlsafe(24)
