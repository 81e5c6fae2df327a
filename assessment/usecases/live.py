"""The live board: rounded, pooled, full-mode scores on a benchmark's public share."""

from dataclasses import dataclass

from assessment.models import Benchmark, Evaluation, Submission
from assessment.scoring.aspects import OVERALL, aspect_label, find_aspect, in_customary_order
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import METRICS
from assessment.usecases import standing

DECIMALS = 3


@dataclass(frozen=True)
class LiveEntry:
    submission: Submission
    value: float
    rank: int | None
    unranked: str | None


@dataclass(frozen=True)
class LiveBoard:
    benchmark: Benchmark
    aspects: list[str]
    aspect: str
    results: list[LiveEntry]

    @property
    def metric(self) -> str:
        return self.benchmark.protocol.rank_by


def live_board(benchmark: Benchmark, spelling: str = "") -> LiveBoard:
    """Only rounded values are stored, so not even the order of ties says more than they do."""
    listed = standing.listed_evaluations(benchmark)
    found = Evaluation.objects.filter(pk__in=listed).select_related("submission__method__team")
    evaluations = list(found.defer("checksums", "protocol_settings", "submission__report"))
    aspects = in_customary_order(name for evaluation in evaluations for name in evaluation.live)
    usual = (
        OVERALL
        if benchmark.protocol.rank_overall and OVERALL in aspects
        else next(iter(aspects), "")
    )
    if (aspect := find_aspect(spelling, aspects) if spelling else usual) is None:
        choices = ", ".join(map(aspect_label, aspects))
        raise InputError(f"The live board has no aspect “{spelling[:80]}”. Use {choices}.")

    sign = 1 if METRICS[benchmark.protocol.rank_by].lower_is_better else -1
    scored = [evaluation for evaluation in evaluations if aspect in evaluation.live]
    scored.sort(key=lambda e: (sign * e.live[aspect], e.submission.received))
    ranked = {e.pk: e.live[aspect] for e in scored if not listed[e.pk]}
    values = list(ranked.values())
    ranks = {pk: values.index(value) + 1 for pk, value in ranked.items()}
    results = [
        LiveEntry(e.submission, e.live[aspect], ranks.get(e.pk), listed[e.pk]) for e in scored
    ]
    return LiveBoard(benchmark, aspects, aspect, results)
