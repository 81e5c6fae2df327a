"""Where an organiser lands."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from assessment.models import Challenge
from assessment.usecases import access, jobs
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import rules
from assessment.usecases.desk import attention, participation
from assessment.usecases.desk.timeline import timeline_of
from assessment.views.desk.base import carry_out, number_in, organisers_only, pressed

FAILURES_SHOWN, EVENTS_SHOWN, DAYS_SHOWN = 20, 10, 120


@login_required
def desks(request: HttpRequest) -> HttpResponse:
    """With one challenge and nothing else to do, it leads straight there."""
    if not access.has_desk(user := request.user):
        raise PermissionDenied
    challenges, may_create = list(access.organised(user)), access.may_create_challenges(user)
    if len(challenges) == 1 and not may_create and not access.series(user):
        return redirect("desk", challenges[0].slug)
    context = {
        "cards": [(one, timeline_of(one), participation.totals(one)) for one in challenges],
        "builds": access.builds(user).filter(challenge=None, round=None),
        "every_series": access.series(user),
        "may_create": may_create,
    }
    return render(request, "desk/desks.html", context)


@organisers_only
def desk(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    if request.method == "POST":
        return _act(request, challenge) or redirect(request.path)
    failures = jobs.failures(request.user).filter(challenge=challenge)
    days = participation.uploads_per_day(challenge)[-DAYS_SHOWN:]
    context = {
        "challenge": challenge,
        "timeline": timeline_of(challenge),
        "attention": list(attention.needing_attention(request.user, challenge)),
        "failures": failures.select_related("submission__method__team")[:FAILURES_SHOWN],
        "totals": participation.totals(challenge),
        "days": days,
        "busiest": max((day.uploads for day in days), default=0),
        "events": challenge.events.all()[:EVENTS_SHOWN],
    }
    return render(request, "desk/desk.html", context)


def _act(request: HttpRequest, challenge: Challenge) -> HttpResponse | None:
    user, failures = signed_in(request), jobs.failures(request.user).filter(challenge=challenge)
    if (step := pressed(request, "step")) in ("open", "close"):
        done = f"The challenge is {'open' if step == 'open' else 'closed'}."
        take = rules.open_now if step == "open" else rules.close_now
        return carry_out(request, lambda: take(user, challenge), done)
    name = "retry" if pressed(request, "retry") else "dismiss"
    chosen = (
        failures
        if pressed(request, name) == "all"
        else failures.filter(pk=number_in(request, name))
    )
    if name == "retry":
        return carry_out(request, lambda: jobs.retry(user, chosen), "Queued again.")
    return carry_out(request, lambda: jobs.dismiss(user, chosen), "")
