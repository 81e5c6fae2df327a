"""Follow each method across the rounds of a series."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress

from assessment.models import Series, Team
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.leaderboards import history
from assessment.usecases.leaderboards.history import MethodHistory
from assessment.usecases.leaderboards.listing import Listing
from assessment.usecases.leaderboards.selection import NothingRevealedError, Selection, select

_BOARD = ("aspect", "knowledge", "species", "mode", "metric")


def across_rounds(
    series: Series, user: access.Viewer, parameters: Mapping[str, object]
) -> tuple[list[Selection], list[MethodHistory]]:
    """The same board on the latest benchmark of each round that has it, oldest first."""
    columns = list(_columns(series, user, {name: parameters.get(name) for name in _BOARD}))[::-1]
    teams = Team.objects.filter(challenge__round__series=series)
    facts = teams.values_list("pk", "first", "is_anonymous", "invitation", "name")
    # A team's anonymous rounds are kept apart from its named ones, or the link would name it.
    lines = {pk: (first or pk, hidden) if own else name for pk, first, hidden, own, name in facts}
    names = dict(teams.exclude(methods=None).values_list("methods", "methods__name"))

    def identity(listing: Listing) -> Hashable:
        return lines[listing.team], names[listing.method].casefold()

    return columns, history.across(columns, identity)


def _columns(series: Series, user: access.Viewer, board: dict[str, object]) -> Iterator[Selection]:
    """The newest that has the board settles what is not given."""
    refusal: InputError | None = None
    is_found = False
    for one in series.rounds.exclude(challenge=None).select_related("challenge").reverse():
        assert one.challenge
        try:
            with suppress(NothingRevealedError):
                yield (found := select(one.challenge, user, board))
                board, is_found = (
                    {**found.board.key, "mode": found.mode, "metric": found.metric},
                    True,
                )
        except InputError as error:
            refusal = refusal or error
    if refusal and not is_found:
        raise refusal
