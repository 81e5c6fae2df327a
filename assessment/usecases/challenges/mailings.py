"""Mail to all of a challenge's participants: announcements, a reminder, and word of a reveal."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from assessment.jobs import job_queue
from assessment.jobs.outages import OutageError
from assessment.jobs.runner import Claim
from assessment.models import Challenge, Event, Membership, Queue
from assessment.models.challenge import Phase, is_late
from assessment.usecases import mail

KIND = "mailing"
REMINDER_AHEAD = timedelta(days=2)
PEOPLE_PER_JOB = 100  # so that a link to reset a password waits behind no more than these
_SIGNER = "participants' mail"


def is_on() -> bool:
    return bool(settings.SENDS_MAIL)


def queue(challenge: Challenge, **arguments: Any) -> None:
    if is_on():
        job_queue.enqueue(
            KIND, challenge=challenge, arguments=arguments, queue=Queue.MAIL, priority=1
        )


def recipients(challenge: Challenge) -> QuerySet[Membership]:
    members = Membership.objects.filter(challenge=challenge, wants_mail=True, user__is_active=True)
    return members.exclude(team=None).exclude(user__email="").order_by("user_id")


def queue_due() -> None:
    """The update decides which of several servers queues each."""
    now = timezone.now()
    closing = Challenge.objects.filter(deadline__range=(now, now + REMINDER_AHEAD))
    closing = closing.filter(Q(reminded_of=None) | ~Q(reminded_of=F("deadline")))
    for challenge in closing:
        with transaction.atomic():
            if closing.filter(pk=challenge.pk).update(reminded_of=challenge.deadline):
                queue(challenge, deadline=str(challenge.deadline))
    latest = Max("benchmarks__revealed", filter=Q(benchmarks__revealed__lte=now))
    news = Challenge.objects.annotate(latest=latest).filter(latest__gt=F("reveals_mailed_until"))
    for challenge in news:
        unsent = Challenge.objects.filter(
            pk=challenge.pk, reveals_mailed_until__lt=challenge.latest
        )
        with transaction.atomic():
            if unsent.update(reveals_mailed_until=challenge.latest):
                queue(challenge, revealed=True)


def send(claim: Claim) -> None:
    """The job records each person as their message is handed over, so nobody gets it twice."""
    job, challenge = claim.job, claim.job.own_challenge
    after = job.details.get("after", job.arguments.get("after", 0))
    content = _content(challenge, job.arguments)
    people = list(
        recipients(challenge).filter(user_id__gt=after).select_related("user")[:PEOPLE_PER_JOB]
    )
    if content and people:
        with mail.connected() as connection:
            for person in people:
                _send_one(claim, connection, person, content, after)
                after = person.user_id
    with claim.finishing():
        if content and len(people) == PEOPLE_PER_JOB:
            queue(challenge, **job.arguments | {"after": after})


def token_for(membership: Membership) -> str:
    return signing.Signer(salt=_SIGNER).sign_object([membership.user_id, membership.challenge_id])


def membership_for(token: str) -> Membership | None:
    """Whose link to turn these mails off it is."""
    try:
        user, challenge = signing.Signer(salt=_SIGNER).unsign_object(token)
    except signing.BadSignature:
        return None
    return Membership.objects.filter(user=user, challenge=challenge).first()


def _send_one(
    claim: Claim, connection: Any, person: Membership, content: tuple[str, str], before: int
) -> None:
    link = settings.SITE_URL + reverse("unsubscribe", args=[token_for(person)])
    subject, body = content[0], f"{content[1]}\n-- \nTo get no more of these mails: {link}\n"
    headers = {
        "List-Unsubscribe": f"<{link}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    }

    def record() -> None:
        claim.report(details={"after": person.user_id})

    try:
        with mail.at_last_moment(connection, record):
            mail.deliver(subject, body, person.user.email, connection, headers)
    except mail.RefusedError as error:
        with claim.storing(details={"after": person.user_id}):
            if error.is_for_good:
                Event.log(
                    None,
                    f"could not mail {person}: the address is refused",
                    claim.job.own_challenge,
                )
            else:  # one full mailbox must not hold up everyone else
                mail.queue_message(subject, body, person.user.email)
    except OutageError:
        claim.report(details={"after": before})
        raise


def _content(challenge: Challenge, arguments: dict[str, Any]) -> tuple[str, str] | None:
    """The subject and the body, unless what they tell no longer holds."""
    context: dict[str, Any] = {"challenge": challenge, "site": settings.SITE_URL}
    if "announcement" in arguments:
        if not (found := challenge.announcements.filter(pk=arguments["announcement"]).first()):
            return None
        subject, template, context["announcement"] = found.title, "announcement", found
    elif "deadline" in arguments:
        is_open = challenge.phase == Phase.OPEN and challenge.accepts_submissions
        has_moved = arguments["deadline"] != str(challenge.deadline)
        if has_moved or not is_open or is_late(timezone.now(), challenge.cutoff):
            return None
        subject, template = "The deadline is near", "reminder"
    else:
        subject, template = "The results are out", "reveal"
    return f"{challenge}: {subject}", render_to_string(f"mail/{template}.txt", context)
