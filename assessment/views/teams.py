from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from assessment.formats.text import column_choice, limits
from assessment.models import Challenge, Team
from assessment.models.team import AFFILIATIONS_LENGTH, NAME_LENGTH
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import reopening, teams
from assessment.usecases.leaderboards import listing
from assessment.usecases.submissions import eligibility, intake, pieces, quotas
from assessment.usecases.submissions.outlook import Outlook
from assessment.views.refusals import refuse
from assessment.views.team_settings import consent_in

EVENTS_SHOWN = 30


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=NAME_LENGTH)
    is_anonymous = forms.BooleanField(
        label="Anonymous",
        required=False,
        help_text="Only organisers see the names of the team and its methods.",
    )
    shares_predictions = forms.BooleanField(
        label="Share predictions",
        required=False,
        help_text="After a reveal, anyone can inspect them and reproduce your scores.",
    )
    affiliations = forms.CharField(
        max_length=AFFILIATIONS_LENGTH,
        required=False,
        help_text="Shown with its methods, unless it is anonymous.",
    )


class UploadForm(forms.Form):
    file = forms.FileField(label="Prediction file")
    method = forms.CharField(
        label="Method",
        max_length=NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"list": "methods", "placeholder": "The file's name"}),
        help_text="Each method has one row on the leaderboards. Its latest upload counts.",
    )
    columns = forms.CharField(
        label="Columns",
        max_length=column_choice.MAX_LENGTH,
        required=False,
        widget=forms.TextInput({"placeholder": "Found from the file"}),
        help_text="Only if they cannot be told apart. By header or number: target=query,score=5",
    )


@login_required
def team(request: HttpRequest, slug: str) -> HttpResponse:
    """Form a team or, once in one, upload for it."""
    user, challenge = signed_in(request), get_object_or_404(Challenge, slug=slug)
    own = teams.team_of(user, challenge)
    data = request.POST if request.method == "POST" else None
    if data and ("name" in data) == bool(own):  # the page is from before they joined or left
        messages.error(
            request, "Nothing was sent, since your team changed after you opened the page."
        )
        return redirect("team", slug)
    form = (UploadForm if own else TeamForm)(data, request.FILES or None, label_suffix="")
    if form.is_valid():
        try:
            if own:
                return redirect(intake.submit(user, challenge, **form.cleaned_data))
            teams.create_team(
                user, challenge, consent=consent_in(request.POST), **form.cleaned_data
            )
            return redirect("team", slug)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"challenge": challenge, "team": own, "form": form}
    facts = _facts(user, own) if own else {"refusal": teams.bar_to_joining(user, challenge)}
    return render(request, "challenge/team.html", context | facts)


@login_required
def join(request: HttpRequest, invitation: str) -> HttpResponse:
    if not (inviting := Team.objects.filter(invitation=invitation).first()):
        message = (
            "This invitation has been replaced, or is incomplete. Ask the captain for the link."
        )
        return refuse(request, message, 404)
    if request.method != "POST":
        context = {"team": inviting, "challenge": inviting.challenge}
        return render(request, "challenge/join.html", context)
    try:
        teams.join_team(signed_in(request), inviting, consent_in(request.POST))
    except InputError as error:
        messages.error(request, str(error))
        if not teams.team_of(request.user, inviting.challenge):
            return redirect(request.path)
    return redirect("team", inviting.challenge.slug)


def _facts(user: User, own: Team) -> dict[str, Any]:
    now, outlook = timezone.now(), Outlook(own)
    uploads = access.submissions(user).filter(method__team=own, pk__in=outlook.standings)
    return {
        "refusal": intake.refusal(own, now),
        "outlook": outlook,
        "membership": own.memberships.get(user=user),
        "is_reopened": reopening.applies(own, now),
        "is_settled": eligibility.are_finals_settled(own),
        "is_captain": teams.is_captain(user, own),
        "uploads_used": len(quotas.uploads_used(own)),
        "stored_bytes": quotas.stored_bytes(own),
        "upload_limit": limits.UPLOAD_BYTES // limits.GB,
        "half_sent": pieces.half_sent(own).select_related("user"),
        "submissions": [(upload, outlook.standings[upload.pk]) for upload in uploads],
        "unscored": listing.failed_in_view(user, own.challenge),
        "methods": eligibility.eligible(own.methods.all()),
        "settings": TeamForm(initial=vars(own), label_suffix=""),
        "events": own.events.all()[:EVENTS_SHOWN],
    }
