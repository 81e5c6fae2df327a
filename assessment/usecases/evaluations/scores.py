"""The job that turns a stored upload into scores. `leaderboards.ranking` ranks them when asked."""

import numpy as np

from assessment import __version__
from assessment.jobs import job_queue
from assessment.jobs.runner import Claim
from assessment.models import (
    Benchmark,
    DataFile,
    Evaluation,
    Score,
    Submission,
    SubmissionState,
)
from assessment.models.bulk import insert_rows
from assessment.scoring.measurement import Measurement
from assessment.scoring.protocol import ALL, MODES
from assessment.scoring.uncertainty.comparison import RESAMPLES, SEED
from assessment.storage.curves import CurveFile
from assessment.usecases.evaluations import orders
from assessment.usecases.evaluations.inputs import as_scored, load_as_published, measure
from assessment.usecases.leaderboards import live
from assessment.usecases.submissions.reading import read_upload
from assessment.usecases.submissions.states import set_state

_SCORE_COLUMNS = ("board", "mode", "metric", "coverage", "value", "tau", "curve_row")
_ScoreRow = tuple[int, str, str, float, float | None, float | None, int | None]


def score_submission(claim: Claim) -> None:
    """A job that names no benchmark takes the newest, and leaves a job for each of the others."""
    job, submission, challenge = claim.job, claim.job.submission, claim.job.own_challenge
    assert submission
    named = job.arguments.get("benchmark")
    benchmark = challenge.benchmarks.get(pk=named) if named else challenge.benchmarks.first()

    # Read the file, unless an earlier job has.
    if submission.is_pending:  # nobody watches a rescoring, and each report is a commit
        with claim.storing(stage="Scoring" if submission.parsed else "Reading the file"):
            set_state(job, SubmissionState.SCORING)
    if not submission.parsed:
        read_upload(claim, submission)

    # Propagate and tally.
    scored = benchmark and _evaluate(submission, benchmark)

    # Store everything in one transaction, from whose end on the boards rank it.
    with claim.finishing():
        if scored:
            _store(*scored)
        challenge.lock()  # as late as can be, since every worker needs it
        if benchmark:
            orders.plan_default_boards(benchmark)
        set_state(job, SubmissionState.SCORED if scored else SubmissionState.ACCEPTED)
        for other in () if named else challenge.benchmarks.filter(is_superseded=False):
            if other != benchmark:
                job_queue.enqueue(
                    "score",
                    challenge=challenge,
                    submission=submission,
                    arguments={"benchmark": other.pk},
                )


def _evaluate(submission: Submission, benchmark: Benchmark) -> tuple[Evaluation, list[_ScoreRow]]:
    """Neither is saved yet."""
    loaded = load_as_published(benchmark)
    results = measure(submission, loaded.benchmark).results(
        loaded.benchmark.boards, MODES, benchmark.metrics
    )

    curves, scores = CurveFile(), list[_ScoreRow]()
    for board in benchmark.boards.all():
        for mode in MODES:
            result = results[as_scored(board), mode]
            for metric in benchmark.metrics:
                value = tau = curve_row = None
                if found := result.scores.get(metric):
                    value, tau = found.value, found.tau
                    curve_row = curves.add(np.array(found.curve)) if found.curve else None
                scores.append((board.pk, mode, metric, result.coverage, value, tau, curve_row))

    checksums = {data.name: data.sha256 for data in DataFile.of(benchmark).values()}
    evaluation = Evaluation(
        submission=submission,
        benchmark=benchmark,
        protocol_settings=benchmark.protocol_settings,
        scorer_version=__version__,
        seed=SEED,
        resample_count=RESAMPLES,
        checksums={"predictions": submission.sha256} | checksums,
    )
    curves.save(evaluation.curves)
    if benchmark.public_share:
        evaluation.live = _live_scores(measure(submission, loaded.public_benchmark))
    return evaluation, scores


def _live_scores(measurement: Measurement) -> dict[str, float]:
    groups, metric = measurement.benchmark.groups, measurement.benchmark.protocol.rank_by
    boards = measurement.benchmark.boards_of(ALL if ALL in groups else "+".join(groups), ALL)
    results = measurement.results(boards, ["full"], [metric])
    scores = {board.aspect: results[board, "full"].scores.get(metric) for board in boards}
    return {aspect: round(s.value, live.DECIMALS) for aspect, s in scores.items() if s}


def _store(evaluation: Evaluation, scores: list[_ScoreRow]) -> None:
    evaluation.save()
    insert_rows(Score, ("evaluation", *_SCORE_COLUMNS), ((evaluation.pk, *row) for row in scores))
