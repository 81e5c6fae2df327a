"""A method ties with the leader if the 95% interval of their paired margin holds 0.

Workers store each verdict. A page works out only those that it lacks, as after a withdrawal.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from django.core.cache import caches

from assessment.models import Benchmark, Evaluation, Score
from assessment.models.rows import read_all_rows
from assessment.scoring.arrays import Floats
from assessment.scoring.comparison import is_tied
from assessment.stores import store
from assessment.usecases import ranking, standing
from assessment.usecases.ranking import LEADERBOARD, LOW_COVERAGE, UNDEFINED, Entry

Verdicts = Mapping[tuple[int, bool | None], Sequence[int]]  # scores, by leader and verdict

_SCORES_PER_STATEMENT = 10_000


def mark(entries: Sequence[Entry]) -> None:
    leader = next((entry.score for entry in entries if entry.rank), None)
    if not leader or leader.resamples_row is None:
        return
    rivals: dict[str, Entry] = {}
    for entry in entries:
        score = entry.score
        if entry.unranked in (LOW_COVERAGE, UNDEFINED) or score.resamples_row is None:
            continue
        if score.compared_with_id == leader.evaluation_id:
            entry.ties_leader = score.is_tied
        else:
            rivals[f"{score.metric}:{leader.resamples_key}:{score.resamples_key}"] = entry
    known = caches["comparisons"].get_many(rivals)
    if unknown := [key for key in rivals if key not in known]:
        leading, *others = store().each(
            Score.resampled, [leader, *(rivals[key].score for key in unknown)]
        )
        for key, samples in zip(unknown, others, strict=True):
            assert leading is not None
            assert samples is not None
            known[key] = is_tied(leader.metric, leading, samples)
            caches["comparisons"].set(key, known[key])
    for key, verdict in known.items():
        rivals[key].ties_leader = verdict


def compare_with_leaders(benchmark: Benchmark) -> Verdicts:
    """For the resampled scores that have not yet met the present leader of their leaderboard."""
    listed = standing.listed_evaluations(benchmark)
    fields = (*LEADERBOARD, "evaluation", "resamples_row")
    leaders = {
        (board, mode, metric): (leader, row)
        for board, mode, metric, leader, row in ranking.leaders(benchmark, listed).values_list(
            *fields
        )
        if row is not None
    }

    @lru_cache(maxsize=100)  # each keeps a file open
    def rows_of(pk: int) -> Floats:
        return read_all_rows(Evaluation.objects.only("resamples").get(pk=pk).resamples)

    @cache
    def verdict(metric: str, leader: int, leading_row: int, rival: int, row: int) -> bool | None:
        return is_tied(metric, rows_of(leader)[leading_row], rows_of(rival)[row])

    verdicts = defaultdict(list)
    scores = Score.objects.filter(evaluation__in=list(listed)).exclude(resamples_row=None)
    rows = scores.order_by("evaluation").values_list(*fields, "compared_with", "pk")
    for board, mode, metric, rival, row, compared_with, pk in rows:
        leading = leaders.get((board, mode, metric))
        if leading and leading[0] != compared_with:
            verdicts[leading[0], verdict(metric, *leading, rival, row)].append(pk)
    return verdicts


def record(benchmark: Benchmark, verdicts: Verdicts) -> None:
    """Call this inside a transaction. The lock keeps two workers from each other's rows."""
    Benchmark.objects.select_for_update(no_key=True).get(pk=benchmark.pk)
    for (leader, verdict), pks in verdicts.items():
        for start in range(0, len(pks), _SCORES_PER_STATEMENT):
            chosen = Score.objects.filter(pk__in=pks[start : start + _SCORES_PER_STATEMENT])
            chosen.update(compared_with=leader, is_tied=verdict)
