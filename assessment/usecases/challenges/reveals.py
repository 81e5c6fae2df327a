"""Show a benchmark to everyone, now or at a set time."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from assessment.models import Benchmark, Event
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.usecases.challenges.consequences import Consequences, changing
from assessment.usecases.leaderboards.listing import roster_of

FOR_GOOD = "Everyone can then download its truth and see every score. This cannot be undone."
_CLOCKS_DIFFER_BY = timedelta(minutes=2)


def reveal(user: User | None, benchmark: Benchmark, at: datetime | None = None) -> Consequences:
    with changing(user, benchmark.challenge) as consequences:
        benchmark.refresh_from_db(fields=["revealed", "is_superseded"])
        if at or not benchmark.is_revealed:
            consequences.add(schedule(user, benchmark, at or timezone.now()))
    benchmark.refresh_from_db()
    return consequences


def schedule(user: User | None, benchmark: Benchmark, at: datetime | None) -> Consequences:
    """Inside `changing`. None calls the reveal off."""
    challenge, now = benchmark.challenge, timezone.now()
    if benchmark.is_superseded:
        raise InputError(
            f"The rules have changed since {benchmark}. Reveal the one that followed it."
        )
    if benchmark.revealed and benchmark.is_revealed:
        when = challenge.local_time(benchmark.revealed)
        raise InputError(f"{benchmark} was revealed on {when}, which cannot be undone or moved.")
    if at and at < now - _CLOCKS_DIFFER_BY:
        raise InputError(
            f"{challenge.local_time(at)} has passed. Give a later time, or reveal it at once."
        )
    benchmark.revealed = at and max(at, now)
    benchmark.save(update_fields=["revealed"])
    if not at:
        Event.log(user, f"called off the reveal of {benchmark}", challenge)
        return Consequences()
    when = f"on {challenge.local_time(at)}" if at > now else "now"
    action = f"set {benchmark} to be revealed {when}" if at > now else f"revealed {benchmark}"
    Event.log(user, action, challenge)
    notes = [f"Benchmark {benchmark.number} is revealed {when}. {FOR_GOOD}"]
    if challenge.jobs.filter(kind="benchmark", state__in=OPEN_STATES).exists():
        notes.append("A change of the rules waits for a worker. Its benchmark is revealed too.")
    return Consequences(notes, progress=gaps(benchmark))


def gaps(benchmark: Benchmark) -> list[str]:
    missing = roster_of(benchmark).missing
    groups = {
        "their scoring failed": [str(one) for one in missing if not one.is_waiting],
        "they are still being scored": [str(one) for one in missing if one.is_waiting],
    }
    return [
        f"Missing from its boards, since {cause}: {', '.join(names)}."
        for cause, names in groups.items()
        if names
    ]
