from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from assessment.models import Challenge
from assessment.usecases.challenges import teams
from assessment.usecases.leaderboards import paging


def paged(request: HttpRequest, challenge: Challenge, rows: Sequence[paging.Row]) -> dict[str, Any]:
    """What challenge/search.html and challenge/pages.html need."""
    own, given = teams.team_of(request.user, challenge), request.GET
    search, is_mine = given.get("q", ""), bool(own and given.get("mine"))
    found = paging.matching(rows, search, own.pk if own and is_mine else None)
    return {
        "page": Paginator(found, paging.PAGE_ROWS).get_page(given.get("page")),
        "search": search,
        "is_mine": is_mine,
        "has_team": bool(own),
        "is_searchable": len(rows) > 15 or search or is_mine,
        "kept": [
            (name, value)
            for name in given
            if name not in ("q", "mine", "page")
            for value in given.getlist(name)
        ],
    }
