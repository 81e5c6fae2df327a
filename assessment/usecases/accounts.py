"""Delete a person's account. Their teams' uploads and results stay."""

from django.contrib.auth.models import User
from django.db import transaction

from assessment.models import Event, Team
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.challenges import teams
from assessment.usecases.challenges.consequences import Consequences


@transaction.atomic
def delete_account(user: User, person: User) -> Consequences:
    if person == user:
        raise InputError("Someone else must delete your account.")
    elsewhere = person.memberships.exclude(challenge__in=access.organised(user))
    if not user.is_superuser and (person.is_staff or person.is_superuser or elsewhere.exists()):
        raise InputError(
            f"{person} also has a part in challenges other than yours, or manages some. Remove "
            "them from the team instead, or ask the site's operator."
        )
    for challenge in person.organised.all():
        if challenge.organisers.filter(is_active=True).exclude(pk=person.pk).count() == 0:
            raise InputError(f"{person} is the only organiser of {challenge}. Name another first.")
    own, name = list(Team.objects.filter(memberships__user=person).order_by("pk")), str(person)
    for team in own:
        team.lock()
        Event.log(user, f"deleted the account {name}", team)
    person.delete()
    for team in own:
        teams.after_departure(user, team)
    return Consequences([f"The account {name} is deleted for good. Its teams keep their results."])
