"""Change a challenge's rules, such that its boards follow and the change is on record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from assessment.jobs import job_queue
from assessment.models import Benchmark, Challenge, Event, Job, JobState, Queue
from assessment.models.challenge import LIVE_DAILY_QUOTA, Phase
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import PROTOCOLS, Protocol, named_protocol
from assessment.usecases.challenges import cutoffs, reveals
from assessment.usecases.challenges.consequences import Consequences, changing

FIELDS = (
    *("title", "description", "time_zone", "opens", "deadline", "accepts_submissions"),
    *("public_share", "daily_quota", "total_quota", "storage_gb", "final_methods"),
    *("agreement", "organised_by", "contact", "max_team_size", "needs_descriptions"),
)
_NOW = object()  # for a time: the moment at which the change is made
_SHOWN_LENGTH = 200
Changes = Mapping[str, Any]  # new values, by the name of a model's field


def pending(challenge: Challenge) -> dict[str, Any]:
    """Changes that apply once a worker has made their benchmark."""
    orders = _open_orders(challenge).values_list("arguments", flat=True)
    return {name: value for order in orders for name, value in order.items()}


@transaction.atomic
def change(user: User | None, challenge: Challenge, given: Changes) -> Consequences:
    """`protocol_settings` is a name, or some settings. Pending changes are built upon."""
    list(_open_orders(challenge).select_for_update())  # in the order in which their worker locks
    with changing(user, challenge) as consequences:
        current = vars(challenge) | pending(challenge)
        given = {name: timezone.now() if new is _NOW else new for name, new in given.items()}
        changes = _checked(challenge, current, given)
        is_going_live = changes.get("public_share") and not current["public_share"]
        if is_going_live and current["daily_quota"] is None and "daily_quota" not in given:
            changes["daily_quota"] = LIVE_DAILY_QUOTA
            consequences.notes.append(
                f"Teams get {LIVE_DAILY_QUOTA} uploads a day, since a live board without a quota "
                "can be probed for its truth. You can change that afterwards."
            )
        if "deadline" in changes:
            cutoffs.prepare_for_deadline(challenge, changes["deadline"])
        if changes.get("agreement"):
            consequences.notes += _add_agreement(challenge, changes["agreement"])
        deferred = _needing_a_benchmark(challenge, changes)
        for name, value in changes.items():
            verb = "asked to change" if name in deferred else "changed"
            Event.log(user, f"{verb} {_difference(name, current[name], value)}", challenge)
        if deferred:
            consequences.notes += _order_benchmark(user, challenge, deferred)
        Challenge.objects.filter(pk=challenge.pk).update(
            **{name: value for name, value in changes.items() if name not in deferred}
        )
        challenge.refresh_from_db()
    return consequences


@transaction.atomic
def open_now(user: User, challenge: Challenge) -> Consequences:
    challenge.lock()
    challenge.refresh_from_db()
    if challenge.phase != Phase.UPCOMING:
        raise InputError("The challenge has already opened.")
    consequences = change(user, challenge, {"opens": _NOW})
    consequences.notes.append("Everyone can download the data from now on, and teams can upload.")
    return consequences


@transaction.atomic
def close_now(user: User | None, challenge: Challenge) -> Consequences:
    challenge.lock()
    challenge.refresh_from_db()
    if challenge.phase != Phase.OPEN:
        raise InputError("The challenge is not open, so it cannot be closed.")
    consequences = change(user, challenge, {"deadline": _NOW})
    consequences.notes.append("The deadline moves to now, and uploads are refused.")
    return consequences


def change_benchmark(user: User, benchmark: Benchmark, given: Changes) -> Consequences:
    """Its `name`, `licence`, `is_truth_private`, `deadline` and `revealed`."""
    with changing(user, challenge := benchmark.challenge) as consequences:
        benchmark.refresh_from_db()
        changes = {name: new for name, new in given.items() if new != getattr(benchmark, name)}
        for name in changes.keys() & {"name", "licence", "is_truth_private"}:
            difference = _difference(name, getattr(benchmark, name), changes[name])
            Event.log(user, f"changed {benchmark}: {difference}", challenge)
        for name in changes.keys() & {"name", "licence"}:
            Benchmark.objects.filter(pk=benchmark.pk).update(**{name: changes[name]})
        if "is_truth_private" in changes:
            cutoffs.set_truth_private(benchmark, changes["is_truth_private"])
        if "deadline" in changes:
            cutoffs.set_cutoff(benchmark, changes["deadline"])
        if "revealed" in changes:
            consequences.add(reveals.schedule(user, benchmark, changes["revealed"]))
    benchmark.refresh_from_db()
    return consequences


@transaction.atomic
def set_organisers(user: User | None, challenge: Challenge, people: Sequence[User]) -> Consequences:
    challenge.lock()
    if (before := set(challenge.organisers.all())) == set(people):
        return Consequences()
    if user and not user.is_superuser and not any(person.is_active for person in people):
        raise InputError("A challenge must keep at least one organiser who can sign in.")
    challenge.organisers.set(people)
    challenge.organisers.update(is_staff=True)  # opens the admin, and gives no other right
    Event.log(user, f"made the organisers: {', '.join(map(str, people)) or 'nobody'}", challenge)
    leaving = sorted(map(str, before - set(people)))
    return Consequences([f"{name} can no longer manage the challenge." for name in leaving])


def people_called(usernames: Sequence[str]) -> list[User]:
    people = list(User.objects.filter(username__in=usernames))
    if unknown := set(usernames) - {person.username for person in people}:
        raise InputError(f"There is no account “{min(unknown)[:80]}”.")
    return people


def _add_agreement(challenge: Challenge, text: str) -> list[str]:
    version = challenge.agreements.count() + 1
    challenge.agreements.create(version=version, text=text)
    if not challenge.teams.exclude(memberships=None).exists():
        return []
    return [f"This is version {version} of the agreement. Present members are asked to accept it."]


def _open_orders(challenge: Challenge) -> QuerySet[Job]:
    return challenge.jobs.filter(kind="benchmark", state__in=OPEN_STATES).order_by("pk")


def _checked(challenge: Challenge, current: Changes, given: Changes) -> dict[str, Any]:
    """What differs from the current rules."""
    wanted = {**current, **given}
    if "protocol_settings" in given:
        protocol = _protocol(
            Protocol().changed(current["protocol_settings"]), given["protocol_settings"]
        )
        if protocol.evidence != challenge.protocol.evidence and challenge.builds.exists():
            raise InputError(
                "The training data and the truth were selected by the protocol's evidence codes. "
                "To use other codes, build a new challenge."
            )
        wanted["protocol_settings"] = protocol.to_dict()
    if wanted["opens"] and wanted["deadline"] and wanted["opens"] >= wanted["deadline"]:
        raise InputError("The challenge must open before its deadline.")
    if wanted["opens"] != challenge.opens and challenge.phase == Phase.REVEALED:
        raise InputError("A benchmark is revealed, so the challenge is open to everyone for good.")
    if challenge.benchmarks.filter(public_share__gt=wanted["public_share"]).exists():
        raise InputError(
            "The public share cannot shrink: teams have seen scores on those proteins."
        )
    return {name: wanted[name] for name in given if wanted[name] != current[name]}


def _protocol(current: Protocol, chosen: object) -> Protocol:
    if not isinstance(chosen, dict):
        return named_protocol(str(chosen))
    protocol = current.changed(chosen)
    is_only_renamed = protocol != current == replace(protocol, name=current.name)
    if is_only_renamed and protocol not in PROTOCOLS.values():
        raise InputError(
            f"These are the present settings under the name “{protocol.name[:40]}”. To use one of "
            f"{', '.join(PROTOCOLS)}, give its name alone, or with just the settings that differ."
        )
    return protocol


def _needing_a_benchmark(challenge: Challenge, changes: Changes) -> dict[str, Any]:
    if not (newest := challenge.benchmarks.first()):
        return {}
    is_share_frozen = not newest.is_revealed or "public_share" in pending(challenge)
    names = {"protocol_settings", "public_share"} if is_share_frozen else {"protocol_settings"}
    return {name: changes[name] for name in names & changes.keys()}


def _order_benchmark(user: User | None, challenge: Challenge, changes: Changes) -> list[str]:
    """One job carries all that is pending, so that a change of mind leaves no benchmark behind."""
    wanted = {**pending(challenge), **changes}
    order = {name: value for name, value in wanted.items() if value != getattr(challenge, name)}
    replaced = "A later change of the rules took its place."
    job_queue.close(_open_orders(challenge), JobState.CANCELLED, replaced, is_dismissed=True)
    if not order:
        return []
    job_queue.enqueue(
        "benchmark", challenge=challenge, requester=user, arguments=order, queue=Queue.BUILDING
    )
    notes = ["A new benchmark is made on the same truth, and every submission is scored on it."]
    if challenge.benchmarks.latest("number").is_revealed:
        notes.append("It is public at once and becomes the default. This cannot be undone.")
    if "public_share" in order:
        notes.append("The public share can never shrink again.")
    return notes


def _difference(name: str, old: object, new: object) -> str:
    if isinstance(old, dict) and isinstance(new, dict):
        parts = (
            _difference(key, old.get(key), new[key]) for key in new if old.get(key) != new[key]
        )
        return f"the protocol's {', '.join(parts)}"
    return f"{name} from {_shown(old)} to {_shown(new)}"


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, str):
        return f"“{Truncator(value).chars(_SHOWN_LENGTH)}”"
    return "none" if value is None else str(value)
