"""What the buttons of a team's page do."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from assessment.models import Team
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import teams
from assessment.usecases.submissions import eligibility, pieces

Action = Callable[[User, Team, QueryDict], str]  # gives what to tell the user


def consent_in(data: QueryDict) -> teams.Consent:
    """From challenge/consent.html."""
    shown = data.get("agreement_version", "")
    return teams.Consent(data.get("accept") == "on", int(shown[:9]) if shown.isdecimal() else 0)


def team_action(action: Action) -> Callable[[HttpRequest, str], HttpResponse]:
    @login_required
    @require_POST
    @wraps(action)
    def view(request: HttpRequest, slug: str) -> HttpResponse:
        own = get_object_or_404(access.teams(request.user), challenge__slug=slug)
        try:
            messages.success(request, action(signed_in(request), own, request.POST))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("team", slug)

    return view


@team_action
def settings(user: User, team: Team, data: QueryDict) -> str:
    """A box that was left as the page showed it undoes no later change."""
    boxes = {box: data.get(box) == "on" for box in ("is_anonymous", "shares_predictions")}
    typed: dict[str, bool | str] = dict(boxes)
    if "affiliations" in data:
        typed["affiliations"] = data.get("affiliations", "")
    changed = {name: new for name, new in typed.items() if str(new) != data.get(f"shown_{name}")}
    teams.change_settings(user, team, **changed)
    return "The team's settings are saved."


@team_action
def own_choices(user: User, team: Team, data: QueryDict) -> str:
    membership = team.memberships.filter(user=user)
    if "agreement_version" in data:
        teams.accept_agreement(membership.get(), consent_in(data))
        return "You have accepted the agreement."
    membership.update(wants_mail=(wants := data.get("mail") == "on"))
    return f"You get {'' if wants else 'no '}announcements and reminders by mail."


@team_action
def finals(user: User, team: Team, data: QueryDict) -> str:
    shown = list(filter(None, data.getlist("shown"))) if "shown" in data else None
    eligibility.choose_finals(user, team, data.getlist("method"), shown)
    return "The final methods are saved."


@team_action
def unfinished(user: User, team: Team, data: QueryDict) -> str:
    for upload in pieces.half_sent(team).filter(user=user):
        if str(upload.pk) == data.get("finish"):
            return f"{pieces.finish(upload).file_name} is submitted."
        if str(upload.pk) == data.get("discard"):
            upload.delete()
            return f"The part of {upload} that had arrived is discarded."
    raise InputError("That upload has since been finished or discarded.")


@team_action
def members(user: User, team: Team, data: QueryDict) -> str:
    if captain := data.get("captain"):
        teams.make_captain(user, team, captain)
        return f"{captain} is now the captain."
    teams.remove_member(user, team, data.get("remove", ""))
    return f"{data['remove']} is no longer in the team."


@team_action
def invitation(user: User, team: Team, data: QueryDict) -> str:
    teams.renew_invitation(user, team)
    return "The earlier invitation no longer works."
