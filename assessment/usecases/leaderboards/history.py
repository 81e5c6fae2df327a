"""Follow each method's rank across a challenge's benchmarks."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from assessment.models import Benchmark
from assessment.usecases.leaderboards import ranking
from assessment.usecases.leaderboards.listing import Listing
from assessment.usecases.leaderboards.selection import Selection


@dataclass(frozen=True)
class MethodHistory:
    listing: Listing  # the method's latest
    entries: list[ranking.Entry | None]  # one for each benchmark

    @property
    def ranks(self) -> list[int | None]:
        return [entry.rank if entry else None for entry in self.entries]

    @property
    def values(self) -> list[float | None]:
        return [entry.score.value if entry else None for entry in self.entries]

    @property
    def places_gained(self) -> int | None:
        """Between the last two benchmarks."""
        *_, before, now = [None, *self.ranks]
        return before - now if before and now else None


def history(selection: Selection) -> tuple[list[Selection], list[MethodHistory]]:
    """The same board on each benchmark that has it, oldest first, and the methods, best first."""
    columns = list(filter(None, (_same_board(selection, b) for b in selection.benchmarks[::-1])))
    listed = selection.roster.listed.values()
    chosen = {one.method for one in listed if str(one.submission) in selection.chosen}
    found = across(columns, lambda listing: listing.method)
    return columns, [one for one in found if one.listing.method in chosen or not selection.chosen]


def across(
    columns: Sequence[Selection], identity: Callable[[Listing], Hashable]
) -> list[MethodHistory]:
    """`identity` says which entries of different boards are the same method."""
    boards = []
    for column in columns:
        # A method's ranked entry goes before its post hoc one.
        entries = sorted(
            ranking.ranked_entries(column), key=lambda entry: entry.listing.is_post_hoc
        )
        boards.append(by_method := dict[Hashable, ranking.Entry]())
        for entry in entries:
            by_method.setdefault(identity(entry.listing), entry)
    latest: dict[Hashable, Listing] = {}
    for board in boards[::-1]:
        for method, entry in board.items():
            latest.setdefault(method, entry.listing)
    return [
        MethodHistory(listing, [board.get(method) for board in boards])
        for method, listing in latest.items()
    ]


def _same_board(selection: Selection, benchmark: Benchmark) -> Selection | None:
    board = benchmark.boards.filter(**selection.board.key).first()
    if board and selection.metric in benchmark.metrics:
        return replace(selection, benchmark=benchmark, board=board)
    return None
