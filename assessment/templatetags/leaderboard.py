"""A leaderboard's rows. Django's own engine would spend a third of the page's time on them."""

from collections.abc import Sequence
from typing import Any

import jinja2
from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from assessment.templatetags.assessment import figure, percent
from assessment.usecases.leaderboards.ranking import Entry
from assessment.usecases.leaderboards.selection import Selection

register = template.Library()


def environment(**options: Any) -> jinja2.Environment:
    found = jinja2.Environment(**options)
    found.filters |= {"figure": figure, "percent": percent}
    found.globals["url"] = reverse
    return found


@register.simple_tag
def leaderboard_rows(
    shown: Sequence[Entry], every: Sequence[Entry], selection: Selection, can_choose: bool = False
) -> SafeString:
    context = {
        "query": selection.query(submission=""),
        "chosen": selection.chosen,
        "can_choose": can_choose,
        "rows": zip(shown, _bars(shown, every), strict=True),
    }
    return mark_safe(render_to_string("challenge/leaderboard_rows.jinja", context, using="jinja2"))


def _bars(shown: Sequence[Entry], every: Sequence[Entry]) -> list[list[str]]:
    """As percentages of one axis, which all pages of a board share."""
    known = [point for entry in every for point in _low_value_high(entry)]
    start = min(known, default=0)
    span = max(known, default=0) - start or 1
    return [
        [f"{100 * (point - start) / span:.1f}" for point in _low_value_high(entry)]
        for entry in shown
    ]


def _low_value_high(entry: Entry) -> list[float]:
    if (value := (score := entry.score).value) is None:
        return []
    return [value if end is None else end for end in (score.low, value, score.high)]
