"""What an organiser should look at, day by day and before a reveal."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from assessment.models import Benchmark, Challenge, Image, JobState, Membership, Queue, Worker
from assessment.models.challenge import Phase, is_late
from assessment.models.image import ImageState
from assessment.models.job import OPEN_STATES
from assessment.scoring.errors import counted
from assessment.usecases import access, jobs, mail
from assessment.usecases.challenges import reopening, rules
from assessment.usecases.leaderboards.listing import roster_of
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import Standing

_NAMED = 20
_UNRANKED = {
    Standing.POST_HOC: "came after the cut-off",
    Standing.UNDESCRIBED: "lack a description",
    Standing.FAILED: "could not be read or scored",
}


@dataclass(frozen=True)
class Item:
    topic: str  # jobs, teams, images, baselines, rules, texts or site
    text: str
    names: list[str] = field(default_factory=list)  # the first few of what it is about


@dataclass(frozen=True)
class Check:
    is_met: bool
    text: str
    names: list[str] = field(default_factory=list)


def needing_attention(user: access.Viewer, challenge: Challenge) -> Iterator[Item]:
    if failed := jobs.failures(user).filter(challenge=challenge).count():
        yield Item("jobs", f"{counted(failed, 'job')} failed.")
    waiting = challenge.jobs.filter(state=JobState.QUEUED).exclude(queue=Queue.MAIL)
    unserved = waiting.exclude(queue__in=Worker.present().values("queue"))
    if queues := sorted(set(unserved.values_list("queue", flat=True))):
        yield Item("site", f"Jobs wait, and no worker runs for them: {', '.join(queues)}.")
    for cause, names in _teams_without_a_rank(challenge).items():
        text = f"{counted(len(names), 'team')} will not be ranked, since the uploads {cause}."
        yield Item("teams", text, names[:_NAMED])
    yield from _of_teams(challenge)
    if images := Image.objects.filter(team__challenge=challenge, state=ImageState.WAITING).count():
        yield Item("images", f"Approval is asked for {counted(images, 'image')}.")
    if not _has_strong_baseline(challenge) and challenge.files.filter(role="train_sequences"):
        yield Item("baselines", "No baseline but Naive has been run.")
    if challenge.phase != Phase.REVEALED:
        yield from _of_rules(challenge)
    if not challenge.contact:
        yield Item("texts", "Teams are shown no contact.")
    if not settings.SENDS_MAIL:
        yield Item(
            "site", "The site sends no mail, so announcements reach only its pages and feed."
        )
    elif mail.is_held_up():
        yield Item("site", f"Mail is held up. {mail.SERVER_AWAY}")


def checklist(benchmark: Benchmark) -> list[Check]:
    """Nothing here bars a reveal."""
    challenge, now = benchmark.challenge, timezone.now()
    missing, unranked = roster_of(benchmark).missing, _teams_without_a_rank(challenge, benchmark)
    reopened = challenge.teams.filter(reopened_until__gt=now)
    may_reopen = not reopening.obstacle_to_reopening(challenge)
    running = challenge.jobs.filter(kind__in=("baseline", "container"), state__in=OPEN_STATES)
    lists = {
        "Every upload that belongs on its boards is scored.": list(map(str, missing)),
        "Every team that has uploaded has a ranked method.": [
            f"{name} (the uploads {cause})" for cause in unranked for name in unranked[cause]
        ],
        "No team is still reopened.": [team.name for team in reopened if may_reopen],
        "No baseline or image is still running.": [
            job.arguments.get("baseline", "an image") for job in running
        ],
    }
    return [
        Check(is_late(now, benchmark.cutoff), "The cut-off has passed."),
        Check(not rules.pending(challenge), "No change of the rules is waiting."),
        *(Check(not names, text, names[:_NAMED]) for text, names in lists.items()),
    ]


def _teams_without_a_rank(
    challenge: Challenge, benchmark: Benchmark | None = None
) -> dict[str, list[str]]:
    """By cause. Once the truth is out, teams that came later are no news."""
    uploads = [one for one in standings.candidates(challenge) if not one.is_from_organisers]
    cutoff = benchmark.cutoff if benchmark else challenge.cutoff
    found = standings.expected(uploads, cutoff, challenge.final_methods)
    ranked = {one.team for one, standing in found.items() if standing == Standing.RANKED}
    causes = dict(_UNRANKED)
    if challenge.phase == Phase.REVEALED and not benchmark:
        del causes[Standing.POST_HOC]
    teams = {
        one.team_name: causes[standing]
        for standing in reversed(causes)
        for one in found
        if found[one] == standing and one.team not in ranked
    }
    return {
        c: sorted(n for n in teams if teams[n] == c) for c in causes.values() if c in teams.values()
    }


def _of_teams(challenge: Challenge) -> Iterator[Item]:
    if version := challenge.agreement_version:
        members = Membership.objects.filter(challenge=challenge).exclude(team=None)
        behind = members.exclude(accepted_version=version).values_list("user__username", flat=True)
        if count := behind.count():
            text = f"Version {version} of the agreement awaits {counted(count, 'member')}."
            yield Item("teams", text, list(behind[:_NAMED]))
    if most := challenge.max_team_size:
        large = challenge.teams.annotate(size=Count("memberships")).filter(size__gt=most)
        if names := list(large.values_list("name", flat=True)):
            text = f"Larger than the limit of {most}: {counted(len(names), 'team')}."
            yield Item("teams", text, names[:_NAMED])


def _of_rules(challenge: Challenge) -> Iterator[Item]:
    if not challenge.deadline:
        yield Item("rules", "There is no deadline.")
    if not challenge.accepts_submissions or 0 in (challenge.daily_quota, challenge.total_quota):
        yield Item("rules", "Uploads are turned off.")
    elif challenge.daily_quota is None and challenge.total_quota is None:
        risk = ", so the live board can be probed for its truth" * bool(challenge.public_share)
        yield Item("rules", f"Uploads have no quota{risk}.")


def _has_strong_baseline(challenge: Challenge) -> bool:
    runs = challenge.jobs.filter(kind="baseline", state__in=(*OPEN_STATES, JobState.DONE))
    return runs.exclude(arguments__baseline="naive").exists()
