"""Who takes part, and what an organiser can do about a team."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from assessment.models import Challenge, Membership, Team
from assessment.scoring.errors import InputError
from assessment.usecases import access, accounts
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import reopening, teams
from assessment.usecases.desk import participation
from assessment.usecases.leaderboards.paging import PAGE_ROWS
from assessment.usecases.submissions import eligibility
from assessment.usecases.submissions.outlook import Outlook
from assessment.views.desk.base import carry_out, day_and_time, organisers_only, pressed


class ReopeningForm(forms.Form):
    until = day_and_time(label="Until")
    reason = forms.CharField(max_length=300, help_text="Everyone sees it on the boards.")


@organisers_only
def every_team(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    search = request.GET.get("q", "")
    rows = [
        row
        for row in participation.team_rows(challenge)
        if search.casefold().strip()
        in " ".join([row.name, row.public_name, *row.members]).casefold()
    ]
    page = Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))
    return render(
        request, "desk/teams.html", {"challenge": challenge, "page": page, "search": search}
    )


@organisers_only
def one_team(request: HttpRequest, challenge: Challenge, pk: int) -> HttpResponse:
    user, team = signed_in(request), get_object_or_404(participation.real_teams(challenge), pk=pk)
    with timezone.override(challenge.time_zone):
        form = ReopeningForm(request.POST if "reason" in request.POST else None, label_suffix="")
        if form.is_valid():
            reopen = partial(reopening.reopen, user, team, **form.cleaned_data)
            if response := carry_out(request, reopen, "The team may upload again.", form):
                return response
    if request.method == "POST" and not form.is_bound:
        response = carry_out(request, *_action(request, team))
        is_gone = not Team.objects.filter(pk=pk).exists()  # with its last member
        if is_gone or not response:
            return redirect(reverse("desk-teams", args=[challenge.slug]))
        return response
    outlook = Outlook(team)
    uploads = access.submissions(user).filter(method__team=team, pk__in=outlook.standings)
    context = {
        "challenge": challenge,
        "team": team,
        "former": Membership.objects.filter(former_team=team, team=None),
        "submissions": [(one, outlook.standings[one.pk]) for one in uploads.defer("parsed")],
        "form": form,
        "obstacle": reopening.obstacle_to_reopening(challenge),
        "events": team.events.all()[:30],
    }
    return render(request, "desk/team.html", context)


def _action(request: HttpRequest, team: Team) -> tuple[Callable[[], object], str]:
    """What the button that was pressed does, and what to say afterwards."""
    user = signed_in(request)

    def member(name: str) -> Membership:
        found = Membership.objects.filter(challenge=team.challenge, user__username=name).first()
        if not found or team not in (found.team, found.former_team):
            raise InputError("That person is no longer in the team.")
        return found

    if name := pressed(request, "captain"):
        return lambda: teams.make_captain(user, team, name), f"{name} is now the captain."
    if name := pressed(request, "remove"):
        return lambda: teams.remove_member(user, team, name), f"{name} is no longer in the team."
    if name := pressed(request, "release"):
        return lambda: teams.release(user, member(name)), f"{name} may join another team."
    if name := pressed(request, "delete"):
        return lambda: accounts.delete_account(user, member(name).user), "The account is deleted."
    if "disqualification" in request.POST:
        reason = request.POST["disqualification"].strip()
        done = f"The team is {'disqualified' if reason else 'reinstated'}."
        return lambda: eligibility.disqualify(user, team, reason), done
    return lambda: reopening.close_again(user, team), "The team has the usual deadline."
