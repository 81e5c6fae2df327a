"""Look inside an evaluation: the job behind the analyses, and one protein's graph."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from assessment.formats.text.layout import excerpt
from assessment.jobs.runner import Claim
from assessment.models import Analysis, Challenge, Evaluation
from assessment.models.bulk import one_of
from assessment.scoring import breakdown
from assessment.scoring.benchmark import Board
from assessment.scoring.errors import InputError
from assessment.scoring.measurement import Measurement
from assessment.scoring.names import Names
from assessment.scoring.protocol import ALL
from assessment.scoring.terms.annotations import Annotations
from assessment.scoring.terms.aspects import OVERALL, aspect_label
from assessment.scoring.terms.subgraph import subgraph
from assessment.usecases.challenges.drafts import stored_file
from assessment.usecases.evaluations import orders
from assessment.usecases.evaluations.inputs import ScoringInputs, load, load_as_published, measure
from assessment.usecases.leaderboards import listing


def analyse(claim: Claim) -> None:
    evaluation = Evaluation.objects.get(pk=claim.job.arguments["evaluation"])
    loaded = load_as_published(benchmark := evaluation.benchmark)
    is_wanted = listing.listing_of(evaluation) and not evaluation.analyses.exists()
    found = list(_analyses(evaluation, loaded)) if is_wanted else []
    with claim.finishing():
        benchmark.challenge.lock()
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
        bins = breakdown.fmax_by_bin(measurement, board, loaded.background)
        extremes = breakdown.extremes(measurement, board)
        yield Analysis(evaluation=evaluation, board=stored, bins=bins, extremes=extremes)


def add_identities(challenge: Challenge, path: Path) -> None:
    """Call this inside a transaction. The listed methods' analyses are then made anew."""
    data = stored_file("identities", path)
    data.challenge = challenge
    challenge.lock()
    data.save()
    for benchmark in challenge.benchmarks.all():
        Analysis.objects.filter(evaluation__in=one_of(listing.roster_of(benchmark).listed)).delete()
        orders.plan_default_boards(benchmark)


def protein_graph(
    evaluation: Evaluation, target: str, spelling: str, with_predictions: bool
) -> dict[str, Any]:
    """The threshold is that of the method's Fmax in the protein's group."""
    loaded = load(evaluation.benchmark)
    benchmark, ontology = loaded.benchmark, loaded.benchmark.ontology
    having = [name for name, aspect in benchmark.aspects.items() if target in aspect.truth.proteins]
    if not having or benchmark.is_screen:
        raise InputError(f"The benchmark has no protein {excerpt(target)}.")
    if (aspect := ontology.aspect(spelling) if spelling else having[0]) not in having:
        raise InputError(f"{excerpt(target)} is not in the benchmark for {aspect_label(aspect)}.")
    truth = benchmark.aspects[aspect]
    place = truth.truth.proteins.positions([target])
    group = str(truth.knowledge[int(place[0])])
    scores = evaluation.scores.filter(
        board__aspect=aspect, board__species=ALL, mode="full", metric="fmax"
    )
    taus = (
        s.tau
        for s in scores.select_related("board")
        if s.board.knowledge == ALL or group in s.board.knowledge
    )
    tau = next(taus, None) or 0.5
    if with_predictions:
        measurement = measure(evaluation.submission, benchmark, Names([target]))
    else:
        no_rows = np.zeros(0, np.int32)
        measurement = Measurement(benchmark, Annotations.from_rows(Names([]), no_rows, no_rows))
    predicted = measurement.pairs(aspect).matches.predicted.take(place)
    terms = subgraph(ontology, truth.truth.take(place), predicted, tau)
    if not with_predictions:
        terms = [term | {"outcome": "true"} for term in terms]
    return {
        "target": target,
        "aspect": aspect,
        "aspects": having,
        "knowledge": group,
        "tau": tau,
        "results": terms,
    }
