"""Intervals and ties are worked out for the rows that somebody looks at, and then stored."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from assessment.models import Evaluation, Score
from assessment.scoring.protocol import METRICS
from assessment.usecases.evaluations import orders
from assessment.usecases.evaluations.orders import Order
from assessment.usecases.leaderboards import listing
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection


def ask_for_rows(selected: Selection, entries: Sequence[Entry], shown: Sequence[Entry]) -> bool:
    """Order what some rows of a leaderboard lack. Gives whether any of it is coming."""
    wanted = [
        order._replace(priority=min(order.priority, orders.PER_READER - 1))
        for order in lacking(selected, entries, shown)
    ]
    coming = {order.submission for order in orders.place(selected.benchmark, wanted)}
    for entry in shown:
        entry.is_coming = entry.listing.submission in coming
    return bool(coming)


def ask_for_method(evaluation: Evaluation, scores: Sequence[Score]) -> bool:
    """Order what some of one evaluation's scores lack. Gives whether any of it is coming."""
    if not (listed := listing.listing_of(evaluation)):
        return False
    benchmark = evaluation.benchmark
    having = [s for s in scores if s.value is not None and METRICS[s.metric].has_interval]
    by_board = (list(same) for _, same in groupby(having, lambda score: score.board_id))
    wanted = [
        orders.order(benchmark, "method intervals", listed, place, scores=[s.pk for s in same])
        for place, same in enumerate(by_board)
        if not all(score.is_resampled for score in same)
    ]
    return bool(orders.place(benchmark, wanted))


def resampling(selected: Selection, entry: Entry, leader: Entry | None, place: int) -> Order:
    scores = {"score": entry.score.pk, "leader": leader and leader.score.pk}
    return orders.order(selected.benchmark, "board intervals", entry.listing, place, **scores)


def lacking(
    selected: Selection, entries: Sequence[Entry], shown: Sequence[Entry]
) -> Iterator[Order]:
    if not selected.metric_facts.has_interval:
        return
    leader = next((entry for entry in entries if entry.rank), None)
    for place, entry in enumerate(shown):
        against = leader if entry.is_comparable else None
        is_compared = not against or entry.score.compared_with == against.score.evaluation
        if entry.score.value is not None and not (entry.score.is_resampled and is_compared):
            yield resampling(selected, entry, against, place)
