"""The jobs that resample an evaluation on one board, from its submission's parsed rows."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from assessment.jobs.runner import Claim
from assessment.models import Score
from assessment.scoring.arrays import Floats
from assessment.scoring.protocol import MODES
from assessment.scoring.uncertainty.comparison import interval, is_tied
from assessment.usecases.evaluations import resamples
from assessment.usecases.evaluations.inputs import as_scored, load_as_published, measure
from assessment.usecases.leaderboards.listing import listing_of


def resample_for_method(claim: Claim) -> None:
    """For a method's own page. Nothing is compared there, so no resamples are kept."""
    scores = list(_scores().filter(pk__in=claim.job.arguments["scores"], is_resampled=False))
    found = list(_resample(scores)) if scores and listing_of(scores[0].evaluation) else []
    with claim.finishing():
        for score, values in found:
            _store_interval(score, values)


def resample_for_board(claim: Claim) -> None:
    """One score's interval and, if a `leader` is named, whether it ties with that score.

    It does if the 95% interval of their paired margin holds 0.
    """
    score = _scores().filter(pk=claim.job.arguments["score"]).first()
    leader = _scores().filter(pk=claim.job.arguments["leader"]).first()
    verdict = {}
    if score and listing_of(score.evaluation):
        own = _kept_or_resampled(claim, score)
        if leader and listing_of(leader.evaluation):
            tied = is_tied(score.metric, _kept_or_resampled(claim, leader), own)
            verdict = {"compared_with": leader.evaluation_id, "is_tied": tied}
    with claim.finishing():
        if verdict:
            Score.objects.filter(pk=claim.job.arguments["score"]).update(**verdict)


def _kept_or_resampled(claim: Claim, score: Score) -> Floats:
    if (values := resamples.kept([score.pk]).get(score.pk)) is None:
        [(_, values)] = _resample([score])
        with claim.storing():
            _store_interval(score, values)
            resamples.keep(score, values)
    return values


def _resample(scores: Sequence[Score]) -> Iterator[tuple[Score, Floats]]:
    """Of one evaluation and board. One metric at a time, to hold less in memory."""
    evaluation, board = scores[0].evaluation, as_scored(scores[0].board)
    benchmark = load_as_published(evaluation.benchmark).benchmark
    measurement = measure(evaluation.submission, benchmark, benchmark.proteins_of(board))
    for metric in dict.fromkeys(score.metric for score in scores):
        own = {score.mode: score for score in scores if score.metric == metric}
        modes = [mode for mode in MODES if mode in own]
        found = measurement.resampled(
            board, modes, [metric], evaluation.resample_count, evaluation.seed
        )
        yield from ((own[mode], found[mode, metric]) for mode in modes)


def _store_interval(score: Score, values: Floats) -> None:
    """An interval that may have been cited is never written again."""
    low, high = interval(values) or (None, None)
    waiting = Score.objects.filter(pk=score.pk, is_resampled=False)
    waiting.update(low=low, high=high, is_resampled=True)


def _scores() -> QuerySet[Score]:
    related = ("board", "evaluation__benchmark__challenge", "evaluation__submission__method__team")
    return Score.objects.select_related(*related).defer("evaluation__submission__report")
