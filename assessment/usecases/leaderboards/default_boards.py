"""The one piece of work that no reader has asked for yet."""

from assessment.jobs.runner import Claim
from assessment.models import Benchmark
from assessment.usecases.evaluations import orders
from assessment.usecases.leaderboards import figures, ranking, selection, uncertainty
from assessment.usecases.leaderboards.listing import Listing
from assessment.usecases.leaderboards.paging import PAGE_ROWS


def prepare(claim: Claim) -> None:
    """Order what the first page of each leaderboard that the protocol ranks by will show."""
    benchmark, placed = Benchmark.objects.get(pk=claim.job.arguments["benchmark"]), []
    unanalysed: dict[int, Listing] = {}
    for selected in selection.ranked_by_protocol(benchmark):
        entries = ranking.ranked_entries(selected)
        shown = figures.on_page(selected, entries, entries[:PAGE_ROWS])
        unanalysed |= {entry.listing.evaluation: entry.listing for entry in shown}
        placed += [
            order._replace(priority=orders.AHEAD_OF_TIME + order.priority)
            for order in uncertainty.lacking(selected, entries, shown)
        ]
    analysed = figures.made_analyses(unanalysed)
    for evaluation in analysed:
        del unanalysed[evaluation]
    placed += orders.analyses(benchmark, unanalysed.values(), orders.UNASKED_ANALYSIS)
    with claim.finishing():
        orders.place_ahead_of_time(benchmark, placed)
