"""Which submissions stand: final methods, withdrawal and disqualification."""

from collections import Counter
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from assessment.models import Benchmark, Evaluation, Event, Submission, Team
from assessment.scoring.errors import InputError

POST_HOC, NOT_FINAL = "post_hoc", "not_final"


def listed_evaluations(benchmark: Benchmark) -> dict[int, str | None]:
    """Each method's latest evaluation from before the deadline, and its latest post hoc one.

    The value says why it takes no rank, if it takes none. A withdrawal after the deadline leaves a
    gap, or a team that had seen its scores could promote its best.
    """
    evaluations = Evaluation.objects.filter(
        benchmark=benchmark, submission__method__team__disqualification=""
    ).order_by("submission__received", "submission", "pk")
    fields = (
        "method",
        "method__team",
        "method__is_final",
        "received",
        "withdrawn",
        "is_from_organisers",
    )
    latest = {}
    for pk, method, team, is_final, received, withdrawn, is_exempt in evaluations.values_list(
        "pk", *(f"submission__{field}" for field in fields)
    ):
        is_post_hoc = benchmark.is_post_hoc(received, is_exempt)
        if not withdrawn or (benchmark.is_post_hoc(withdrawn) and not is_post_hoc):
            latest[method, is_post_hoc] = (is_final, received, pk, team, is_exempt, withdrawn)

    listed: dict[int, str | None] = {}
    finals, allowed = Counter[int](), benchmark.challenge.final_methods
    for (_, is_post_hoc), row in sorted(latest.items(), key=lambda item: item[1][:3], reverse=True):
        _, _, pk, team, is_exempt, withdrawn = row
        finals[team] += not (is_post_hoc or is_exempt)
        if not withdrawn:
            listed[pk] = POST_HOC if is_post_hoc else NOT_FINAL if finals[team] > allowed else None
    return listed


@transaction.atomic
def choose_finals(user: User, team: Team, names: Collection[str]) -> None:
    """Places that are left over go to the methods that were uploaded last."""
    challenge, methods = team.challenge, {method.name: method.pk for method in team.methods.all()}
    if challenge.is_settled:
        raise InputError("The deadline has passed, so the final methods are settled.")
    if unknown := set(names) - methods.keys():
        raise InputError(f"The team has no method “{min(unknown)[:80]}”.")
    if len(set(names)) > challenge.final_methods:
        raise InputError(f"A team may have at most {challenge.final_methods} final methods.")
    team.lock()
    team.methods.update(is_final=False)
    team.methods.filter(name__in=names).update(is_final=True)
    Event.log(user, f"chose as final: {', '.join(sorted(set(names))) or 'the latest'}", team)


@transaction.atomic
def withdraw(user: User, submission: Submission) -> None:
    """It leaves every board, for good. Its file and its place in the quota are kept."""
    if Submission.objects.filter(pk=submission.pk, withdrawn=None).update(withdrawn=timezone.now()):
        Event.log(user, f"withdrew {submission}", submission.method.team)
    submission.refresh_from_db()


@transaction.atomic
def disqualify(user: User, team: Team, reason: str) -> None:
    """An empty reason reinstates the team."""
    if (reason := reason.strip()) != team.disqualification:
        team.disqualification = reason
        team.save(update_fields=["disqualification"])
        Event.log(
            user, f"disqualified “{team}”: {reason}" if reason else f"reinstated “{team}”", team
        )
