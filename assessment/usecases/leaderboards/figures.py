"""The data behind a leaderboard's other figures: keywords, and TALE's analyses."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models.fields.json import KeyTransform

from assessment.figures.boards import keyword_counts
from assessment.models import Analysis, Benchmark, Evaluation
from assessment.models.bulk import one_of
from assessment.scoring.terms.aspects import OVERALL
from assessment.usecases.challenges.methods import facts_by_submission
from assessment.usecases.evaluations import orders
from assessment.usecases.leaderboards.comparisons import in_figure
from assessment.usecases.leaderboards.listing import Listing, listing_of
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection

Row = dict[str, Any]


def on_page(selection: Selection, entries: Sequence[Entry], rows: Iterable[Entry]) -> list[Entry]:
    """A page's rows, and those of its figure."""
    return list({e.score.pk: e for e in (*rows, *in_figure(selection, entries))}.values())


def keywords(entries: Sequence[Entry]) -> list[tuple[str, int, int]]:
    ranked = [e.listing.submission for e in entries if e.rank and not e.listing.is_baseline]
    found = facts_by_submission(ranked)
    return keyword_counts([found[submission]["keywords"] for submission in ranked])


def analysed(
    selection: Selection, entries: Sequence[Entry], field: str | tuple[str, str]
) -> list[tuple[Entry, Any]]:
    """A field, or one key of it, of the analyses of the board's aspect and group."""
    board = selection.board
    found = Analysis.objects.filter(
        board__benchmark=board.benchmark_id,
        board__aspect=board.aspect,
        board__knowledge=board.knowledge,
        evaluation__in=one_of(entry.listing.evaluation for entry in entries),
    )
    wanted = field if isinstance(field, str) else KeyTransform(field[1], field[0])
    own = dict(found.values_list("evaluation", wanted))
    return [(e, own[e.listing.evaluation]) for e in entries if e.listing.evaluation in own]


def bins(selection: Selection, entries: Sequence[Entry]) -> list[Row]:
    return [
        named(entry) | {key: row[key] for key in ("analysis", "bin", "proteins", "fmax")}
        for entry, rows in analysed(selection, entries, "bins")
        for row in rows
    ]


def made_analyses(evaluations: Iterable[int]) -> set[int]:
    made = Analysis.objects.filter(evaluation__in=one_of(evaluations), terms__isnull=False)
    return set(made.values_list("evaluation", flat=True))


def ask_for_bins(selection: Selection, entries: Sequence[Entry], waits: bool) -> bool:
    """Gives whether some are still coming."""
    wanted = [entry.listing for entry in entries if selection.board.aspect != OVERALL]
    return _ask_for_analyses(selection.benchmark, wanted, waits)


def ask_for_extremes(evaluation: Evaluation, waits: bool) -> bool:
    """Gives whether they are still coming."""
    listed = listing_of(evaluation)
    return _ask_for_analyses(evaluation.benchmark, [listed] if listed else [], waits)


def _ask_for_analyses(benchmark: Benchmark, wanted: Sequence[Listing], waits: bool) -> bool:
    def lacking() -> list[orders.Order]:
        made = made_analyses(one.evaluation for one in wanted)
        absent = (one for one in wanted if one.evaluation not in made)
        return orders.analyses(benchmark, absent, orders.ASKED_ANALYSIS)

    return orders.is_coming(benchmark, lacking, waits)


def named(entry: Entry) -> Row:
    listing = entry.listing
    names = {"method": listing.label, "team": listing.team_name}
    return {"submission": listing.submission, **names, "baseline": listing.is_baseline}
