"""The job that looks inside an evaluation."""

from collections.abc import Iterator
from pathlib import Path

from assessment.jobs.runner import Claim
from assessment.models import Analysis, Challenge, Evaluation, Profile
from assessment.models.bulk import one_of
from assessment.scoring import breakdown, reliability
from assessment.scoring.benchmark import Board
from assessment.scoring.protocol import ALL
from assessment.scoring.terms.aspects import OVERALL
from assessment.usecases.challenges.drafts import stored_file
from assessment.usecases.evaluations import orders
from assessment.usecases.evaluations.inputs import ScoringInputs, load, load_as_published, measure
from assessment.usecases.leaderboards import listing


def analyse(claim: Claim) -> None:
    evaluation = Evaluation.objects.get(pk=claim.job.arguments["evaluation"])
    loaded = load_as_published(benchmark := evaluation.benchmark)
    is_made = evaluation.analyses.filter(terms__isnull=False).exists()
    is_wanted = listing.listing_of(evaluation) and not is_made
    found = list(_analyses(evaluation, loaded)) if is_wanted else []
    profile = None if Profile.objects.filter(benchmark=benchmark).exists() else loaded.profile
    with claim.finishing():
        benchmark.challenge.lock()
        if profile:
            Profile.objects.get_or_create(benchmark=benchmark, defaults={"sets": profile})
        # If identities have come meanwhile, it is ordered again.
        if found and load(benchmark).files.paths == loaded.files.paths:
            evaluation.analyses.all().delete()
            Analysis.objects.bulk_create(sorted(found, key=lambda one: one.board_id))


def _analyses(evaluation: Evaluation, loaded: ScoringInputs) -> Iterator[Analysis]:
    measurement = measure(evaluation.submission, loaded.benchmark)
    boards = evaluation.benchmark.boards.filter(species=ALL).exclude(aspect=OVERALL)
    for stored in boards.order_by("aspect"):  # so that each is propagated once
        measurement.pairs(stored.aspect)
        board = Board(stored.aspect, stored.knowledge)
        yield Analysis(
            evaluation=evaluation,
            board=stored,
            bins=breakdown.fmax_by_bin(measurement, board, loaded.background),
            extremes=breakdown.extremes(measurement, board),
            calibration=reliability.calibration(measurement, board),
            terms=reliability.term_scores(measurement, board),
        )


def add_identities(challenge: Challenge, path: Path) -> None:
    """Call this inside a transaction. The listed methods' analyses are then made anew."""
    data = stored_file("identities", path)
    data.challenge = challenge
    challenge.lock()
    data.save()
    for benchmark in challenge.benchmarks.all():
        Analysis.objects.filter(evaluation__in=one_of(listing.roster_of(benchmark).listed)).delete()
        orders.plan_default_boards(benchmark)
