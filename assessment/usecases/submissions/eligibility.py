"""Which submissions stand: final methods, withdrawal and disqualification."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from assessment.models import Event, Method, Submission, SubmissionState, Team
from assessment.scoring.errors import InputError, counted
from assessment.usecases.challenges import reopening


def eligible(methods: QuerySet[Method]) -> QuerySet[Method]:
    """Those with an upload that stands or is still to be read."""
    standing = Submission.objects.filter(withdrawn=None).exclude(state=SubmissionState.FAILED)
    return methods.filter(Exists(standing.filter(method=OuterRef("pk")))).order_by("name")


def chosen_finals(team: Team) -> list[str]:
    return list(eligible(team.methods.all()).filter(is_final=True).values_list("name", flat=True))


def are_finals_settled(team: Team) -> bool:
    return team.challenge.is_settled and not reopening.applies(team, timezone.now())


@transaction.atomic
def choose_finals(
    user: User, team: Team, names: Collection[str], shown: Collection[str] | None = None
) -> None:
    """`shown` is the choice that the user's page had, which must still be the team's."""
    challenge, chosen = team.challenge, set(names)
    challenge.lock()  # so that no reveal comes between the check and the choice
    team.lock()
    team.refresh_from_db(fields=["reopened_until"])
    challenge.refresh_from_db()
    if are_finals_settled(team):
        raise InputError("The cut-off has passed, so the final methods are settled.")
    if shown is not None and set(shown) != set(present := chosen_finals(team)) != chosen:
        raise InputError(
            "Nothing was saved, since the team's choice has changed after you opened the page. "
            f"It is now: {', '.join(present) or 'none'}. Choose again if you want another."
        )
    if unknown := chosen - set(team.methods.values_list("name", flat=True)):
        raise InputError(f"The team has no method “{min(unknown)[:80]}”.")
    if empty := chosen - set(eligible(team.methods.all()).values_list("name", flat=True)):
        raise InputError(
            f"“{min(empty)}” cannot be final, since all its uploads failed or were withdrawn."
        )
    bare = team.methods.filter(name__in=chosen, description="").first()
    if bare and challenge.needs_descriptions:
        raise InputError(f"A final method needs a description here, so describe “{bare}” first.")
    if len(chosen) > (most := challenge.final_methods):
        raise InputError(f"A team may have at most {counted(most, 'final method')}.")
    team.methods.update(is_final=False)
    team.methods.filter(name__in=chosen).update(is_final=True)
    Event.log(user, f"chose as final: {', '.join(sorted(chosen)) or 'the latest'}", team)


@transaction.atomic
def withdraw(user: User, submission: Submission) -> None:
    """It leaves every board, for good. Its file and its place in the quota are kept."""
    (team := submission.method.team).lock()  # a worker may be splitting it into its models
    team.refresh_from_db(fields=["reopened_until"])
    is_excused = reopening.applies(team, now := timezone.now())
    times = {
        "withdrawn": now,
        "withdrawal_excused_to": team.challenge.deadline if is_excused else None,
    }
    if Submission.objects.filter(pk=submission.pk, withdrawn=None).update(**times):
        Event.log(user, f"withdrew {submission}", submission.method.team)
    submission.refresh_from_db()


@transaction.atomic
def disqualify(user: User, team: Team, reason: str) -> None:
    """An empty reason reinstates the team."""
    team.lock()
    team.refresh_from_db()
    if (reason := reason.strip()) != team.disqualification:
        team.disqualification = reason
        team.save(update_fields=["disqualification"])
        Event.log(
            user, f"disqualified “{team}”: {reason}" if reason else f"reinstated “{team}”", team
        )
