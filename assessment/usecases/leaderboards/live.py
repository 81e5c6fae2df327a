"""The live board: rounded, pooled, full-mode scores on a benchmark's public share."""

from dataclasses import dataclass

from assessment.models import Benchmark, Evaluation
from assessment.models.bulk import one_of
from assessment.scoring.errors import InputError
from assessment.scoring.protocol import METRICS
from assessment.scoring.ranks import ranks
from assessment.scoring.terms.aspects import OVERALL, aspect_label, find_aspect, in_customary_order
from assessment.usecases.leaderboards.listing import Listing, Missing, roster_of

DECIMALS = 3


@dataclass(frozen=True)
class LiveEntry:
    listing: Listing
    value: float
    rank: int | None


@dataclass(frozen=True)
class LiveBoard:
    benchmark: Benchmark
    aspects: list[str]
    aspect: str
    results: list[LiveEntry]
    missing: list[Missing]

    @property
    def metric(self) -> str:
        return self.benchmark.protocol.rank_by


def live_board(benchmark: Benchmark, spelling: str = "") -> LiveBoard:
    """Only rounded values are stored, so not even the order of ties says more than they do."""
    listed = (roster := roster_of(benchmark)).listed
    figures = dict(Evaluation.objects.filter(pk__in=one_of(listed)).values_list("pk", "live"))
    aspects = in_customary_order(name for live in figures.values() for name in live)
    is_overall = benchmark.protocol.rank_overall and OVERALL in aspects
    usual = OVERALL if is_overall else next(iter(aspects), "")
    if (aspect := find_aspect(spelling, aspects) if spelling else usual) is None:
        choices = ", ".join(map(aspect_label, aspects))
        raise InputError(f"The live board has no aspect “{spelling[:80]}”. Use {choices}.")

    sign = 1 if METRICS[benchmark.protocol.rank_by].lower_is_better else -1
    scored = [(listed[pk], live[aspect]) for pk, live in figures.items() if aspect in live]
    scored.sort(key=lambda pair: (sign * pair[1], pair[0].received))
    places = ranks(value for listing, value in scored if not listing.unranked)
    results = [
        LiveEntry(listing, value, None if listing.unranked else next(places))
        for listing, value in scored
    ]
    return LiveBoard(benchmark, aspects, aspect, results, roster.missing)
