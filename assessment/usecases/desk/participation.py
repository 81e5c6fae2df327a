"""Who takes part and how much, in the same few queries however many teams there are."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Count, F, QuerySet

from assessment.models import Challenge, Membership, Method, Submission, Team
from assessment.models.submission import READ_STATES
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import Standing


@dataclass(frozen=True)
class TeamRow:
    id: int
    name: str
    public_name: str
    affiliations: str
    members: list[str]  # the captain first
    uploads: int
    withdrawn: int
    stored_bytes: int
    final_methods: list[str]  # those that hold its final places
    disqualification: str
    reopened_until: datetime | None


@dataclass(frozen=True)
class Totals:
    teams: int
    members: int
    methods: int
    uploads: int


@dataclass(frozen=True)
class Day:
    day: date
    uploads: int


def real_teams(challenge: Challenge) -> QuerySet[Team]:
    """Without the organisers' own, which hold the baselines and the imported methods."""
    return challenge.teams.exclude(invitation="")


def standing_methods(challenge: Challenge) -> QuerySet[Method]:
    """Those with an upload that was read and not withdrawn, baselines among them."""
    uploads = Submission.objects.filter(state__in=READ_STATES, withdrawn=None)
    own = Method.objects.filter(team__challenge=challenge, team__disqualification="")
    return own.filter(pk__in=uploads.values("method"))


def totals(challenge: Challenge) -> Totals:
    return Totals(
        teams=real_teams(challenge).count(),
        members=Membership.objects.filter(challenge=challenge).exclude(team=None).count(),
        methods=standing_methods(challenge).exclude(team__invitation="").count(),
        uploads=_uploads(challenge).count(),
    )


def team_rows(challenge: Challenge) -> list[TeamRow]:
    members, finals, stored = defaultdict(list), defaultdict(list), Counter[int]()
    people = Membership.objects.filter(challenge=challenge).order_by("-is_captain", "joined")
    for team, name in people.values_list("team", "user__username"):
        members[team].append(name)
    found = standings.expected(
        standings.candidates(challenge), challenge.cutoff, challenge.final_methods
    )
    for upload, standing in found.items():
        if standing in (Standing.RANKED, Standing.UNDESCRIBED):
            finals[upload.team].append(upload.method_name)
    withdrawn = Counter(upload.team for upload in found if upload.withdrawn)
    uploads = dict(_uploads(challenge).values_list("method__team").annotate(Count("pk")))
    for team, size in _uploads(challenge).exclude(file="").values_list("method__team", "size"):
        stored[team] += size
    return [
        TeamRow(
            *(team.pk, team.name, team.public_name, team.affiliations, members[team.pk]),
            *(
                uploads.get(team.pk, 0),
                withdrawn[team.pk],
                stored[team.pk],
                sorted(finals[team.pk]),
            ),
            *(team.disqualification, team.reopened_until),
        )
        for team in real_teams(challenge).order_by("name")
    ]


def members(challenge: Challenge) -> list[dict[str, object]]:
    """Former members too."""
    rows = Membership.objects.filter(challenge=challenge).order_by("team__name", "joined")
    named = {"username": F("user__username"), "team_name": F("team__name")}
    own = ("is_captain", "joined", "accepted_version", "accepted", "wants_mail")
    return list(map(dict, rows.values(*own, **named, former_team_name=F("former_team__name"))))


def uploads_per_day(challenge: Challenge) -> list[Day]:
    """In the challenge's zone, from the first upload to the last, with the days between."""
    zone, times = (
        ZoneInfo(challenge.time_zone),
        _uploads(challenge).values_list("received", flat=True),
    )
    counts = Counter(time.astimezone(zone).date() for time in times)
    span = (max(counts) - min(counts)).days + 1 if counts else 0
    first = min(counts, default=date.min)
    return [Day(day, counts[day]) for day in (first + timedelta(n) for n in range(span))]


def _uploads(challenge: Challenge) -> QuerySet[Submission]:
    """The models of one archive are one upload."""
    own = Submission.objects.filter(method__team__challenge=challenge, is_from_organisers=False)
    return own.filter(place_in_upload=0).order_by()
