"""Every leaderboard of a benchmark as one table."""

from collections.abc import Iterator
from itertools import product

from assessment.figures.tables import csv_text
from assessment.models import Benchmark
from assessment.scoring.protocol import ALL, MODES
from assessment.usecases.leaderboards.listing import roster_of
from assessment.usecases.leaderboards.ranking import ranked_entries
from assessment.usecases.leaderboards.selection import Selection


def csv_pieces(benchmark: Benchmark) -> Iterator[str]:
    """One leaderboard at a time. An interval that nobody has looked at yet is empty."""
    boards, roster, is_first = list(benchmark.boards.all()), roster_of(benchmark), True
    for board, mode, metric in product(boards, MODES, benchmark.metrics):
        selection = Selection([benchmark], benchmark, boards, board, mode, metric, ALL)
        vars(selection)["roster"] = roster  # the same methods throughout, read once
        about = selection.about | {"proteins": board.proteins}
        rows = [
            about
            | {"rank": e.rank, "method": e.listing.method_name, "team": e.listing.team_name}
            | {"baseline": e.listing.is_baseline, "submission": e.listing.submission}
            | {name: getattr(e.score, name) for name in ("value", "low", "high", "coverage", "tau")}
            | {"unranked": e.unranked}
            for e in ranked_entries(selection)
        ]
        if rows:
            yield csv_text(rows, has_heading=is_first)
            is_first = False
