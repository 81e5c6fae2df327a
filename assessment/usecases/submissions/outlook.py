"""What teams are told of their uploads' standings, on pages, in receipts and in mail."""

from dataclasses import dataclass
from datetime import datetime

from assessment.models import Challenge, Submission, Team
from assessment.usecases.submissions import standings
from assessment.usecases.submissions.standings import ON_BOARDS, Standing


@dataclass(frozen=True)
class Ranking:
    benchmark: int | None  # the number of the newest one with this cut-off
    cutoff: datetime | None
    standings: dict[int, Standing]  # by submission

    @property
    def ranked(self) -> list[Submission]:
        pks = [pk for pk, standing in self.standings.items() if standing == Standing.RANKED]
        return list(Submission.objects.filter(pk__in=pks).select_related("method").defer("report"))


class Outlook:
    """`rankings` has one for each cut-off, starting with that of the newest benchmark."""

    def __init__(self, of: Challenge | Team) -> None:
        self._challenge = challenge = of.challenge if isinstance(of, Team) else of
        numbers: dict[datetime | None, int | None] = {}
        for benchmark in challenge.benchmarks.filter(is_superseded=False):
            numbers.setdefault(benchmark.cutoff, benchmark.number)
        self._uploads, self.rankings = standings.candidates(of), []
        for cutoff, number in (numbers or {challenge.deadline: None}).items():
            found = standings.expected(self._uploads, cutoff, challenge.final_methods)
            self.rankings.append(Ranking(number, cutoff, {one.pk: found[one] for one in found}))
        self.cutoff, self.standings = self.rankings[0].cutoff, self.rankings[0].standings

    def note(self, submission: Submission) -> str:
        newest, *earlier = self.rankings
        standing = self.standings[submission.pk]
        differing = [
            f" On benchmark {ranking.benchmark}, it is {ranking.standings[submission.pk].label}."
            for ranking in earlier
            if ranking.standings[submission.pk] != standing
        ]
        start = f"On benchmark {newest.benchmark}, it" if differing else "It"
        return f"{start} {self._explained(submission, standing)}{''.join(differing)}"

    def _explained(self, submission: Submission, standing: Standing) -> str:
        limit = f"the cut-off, {self._challenge.local_time(self.cutoff)}" if self.cutoff else ""
        match standing:
            case Standing.RANKED:
                condition = ", if the file can be read" * submission.is_pending
                is_bound = bool(limit) and not submission.is_from_organisers
                if submission.excuse:
                    return f"counts for the ranking{condition}, though late. {submission.excuse}"
                return f"counts for the ranking{condition}." + f" It arrived by {limit}." * is_bound
            case Standing.NOT_FINAL:
                most = self._challenge.final_methods
                return f"takes no rank, since it is not among the final methods (at most {most})."
            case Standing.UNDESCRIBED:
                return "has a final place, but no rank unless it is described before the reveal."
            case Standing.POST_HOC:
                return f"takes no rank, since it arrived after {limit}. It is shown as post hoc."
            case Standing.REPLACED:
                return "is replaced: a later upload of the same method counts instead."
            case Standing.WITHDRAWN:
                others = " The archive's other models stay, unless you withdraw them too."
                return "is withdrawn, and is on no leaderboard." + others * self._has_siblings(
                    submission
                )
            case Standing.DISQUALIFIED:
                return "is on no leaderboard, since the team is disqualified."
        return "was not scored, and has used no quota."

    def _has_siblings(self, submission: Submission) -> bool:
        same_upload = (submission.method.team_id, submission.received)
        return any(
            (one.team, one.received) == same_upload and self.standings[one.pk] in ON_BOARDS
            for one in self._uploads
        )
