"""Teams as plain rows, in the same few queries however many there are."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, QuerySet

from assessment.models import Membership, Method, Team
from assessment.models.team import public_team_name
from assessment.usecases.submissions import eligibility, quotas


@dataclass(frozen=True)
class TeamSummary:
    name: str
    is_anonymous: bool
    shares_predictions: bool
    id: int
    public_name: str
    members: list[str]
    captain: str | None
    invitation: str
    final_methods: list[str]
    uploads_used: int
    disqualification: str
    affiliations: str
    reopened_until: datetime | None


def summaries(teams: QuerySet[Team]) -> list[TeamSummary]:
    members, finals, captains = defaultdict(list), defaultdict(list), {}
    memberships = Membership.objects.filter(team__in=teams)
    for team, username, is_captain in memberships.values_list(
        "team", "user__username", "is_captain"
    ):
        members[team].append(username)
        if is_captain:
            captains[team] = username
    chosen = eligibility.eligible(Method.objects.filter(team__in=teams, is_final=True))
    for team, name in chosen.values_list("team", "name"):
        finals[team].append(name)
    counted = quotas.counted_submissions().filter(method__team__in=teams).order_by()
    used = dict(counted.values_list("method__team").annotate(Count("file", distinct=True)))
    own = ["id", "name", "is_anonymous", "shares_predictions", "invitation", "disqualification"]
    own += ["affiliations", "reopened_until"]
    return [
        TeamSummary(
            **row,
            public_name=public_team_name(row["id"], row["name"], row["is_anonymous"]),
            members=members[row["id"]],
            captain=captains.get(row["id"]),
            final_methods=finals[row["id"]],
            uploads_used=used.get(row["id"], 0),
        )
        for row in teams.order_by("pk").values(*own)
    ]
