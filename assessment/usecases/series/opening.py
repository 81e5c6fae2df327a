"""What happens in the transaction that publishes a round's challenge."""

from datetime import timedelta
from typing import TypeVar

from django.db.models import Model
from django.dispatch import Signal
from django.utils import timezone

from assessment.models import (
    Build,
    Challenge,
    Event,
    Image,
    Membership,
    Method,
    Round,
    Series,
    Team,
)
from assessment.models.image import STANDING
from assessment.usecases.builds import orders
from assessment.usecases.challenges import rules, teams

Record = TypeVar("Record", bound=Model)

round_opened = Signal()  # sent with `challenge` and the names of its `baselines`

_OWN_TO_A_ROUND = ("title", "description", "opens", "deadline", "accepts_submissions")


def open_round(one: Round, challenge: Challenge) -> None:
    (series := one.series).lock()
    earlier = list(series.rounds.exclude(challenge=None))
    one.challenge, one.trouble = challenge, ""
    one.save(update_fields=["challenge", "trouble"])
    # A round that was held up may be outdated already, which the next look finds out.
    Series.objects.filter(pk=series.pk).update(last_release=one.released, next_look=timezone.now())
    challenge.deadline = timezone.now() + timedelta(days=series.open_days)
    if earlier and (last := earlier[-1].challenge):
        _carry_rules(last, challenge)
        _carry_teams(last, challenge)
    challenge.save()
    round_opened.send(Round, challenge=challenge, baselines=series.baselines)
    for before in earlier[-series.benchmarks_per_round :]:
        _order_benchmark(before, one)


def _order_benchmark(of: Round, newest: Round) -> None:
    assert of.challenge
    public_from = of.current_until
    build = Build.objects.create(
        name=f"Release of {newest.released}",
        is_benchmark=True,
        challenge=of.challenge,
        creator=of.series.creator,
        options={
            "protocol": of.challenge.protocol_settings,
            "public_from": public_from.isoformat(),
        },
    )
    build.files.create(role="t1", import_path=newest.build.files.get(role="t0").import_path)
    of.assessings.create(build=build)
    orders.begin(None, build)


def _carry_rules(last: Challenge, new: Challenge) -> None:
    for name in set(rules.FIELDS) - set(_OWN_TO_A_ROUND):
        setattr(new, name, getattr(last, name))
    for agreement in list(last.agreements.all()):  # with their versions, which consents name
        _copy(agreement, challenge=new).save()
    new.organisers.set(last.organisers.all())


def _carry_teams(last: Challenge, new: Challenge) -> None:
    """Those that have members, with their methods' descriptions and their images."""
    old = list(last.teams.exclude(memberships=None).order_by("pk"))
    numbers = [team.pk for team in old]
    fresh = {"challenge": new, "reopened_until": None, "reopened_because": ""}
    copies = [
        _copy(team, first=team.first or team.pk, invitation=teams.new_invitation(), **fresh)
        for team in old
    ]
    team_of = dict(zip(numbers, Team.objects.bulk_create(copies), strict=True))
    members = Membership.objects.filter(team__challenge=last)
    Membership.objects.bulk_create(
        _copy(one, team=team_of[one.team_id or 0], challenge=new) for one in members
    )
    theirs = {"team__challenge": last, "team__memberships__isnull": False}
    Method.objects.bulk_create(
        _copy(one, team=team_of[one.team_id], is_final=False)
        for one in Method.objects.filter(**theirs).distinct()
    )
    images = Image.objects.filter(state__in=STANDING, team__disqualification="", **theirs)
    Image.objects.bulk_create(
        _copy(one, team=team_of[one.team_id], job=None, log="") for one in images.distinct()
    )
    Event.log(None, f"carried over the rules and the teams of {last.slug}", new)


def _copy(record: Record, **changes: object) -> Record:
    """Not yet saved."""
    own = (field.attname for field in record._meta.concrete_fields if not field.primary_key)
    copy = type(record)(**{name: getattr(record, name) for name in own})
    for name, value in changes.items():
        setattr(copy, name, value)
    return copy
