from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from assessment.formats import limits
from assessment.models import Challenge, Submission, Team
from assessment.models.team import NAME_LENGTH
from assessment.scoring.errors import InputError
from assessment.usecases import submitting, teams


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=NAME_LENGTH)


class UploadForm(forms.Form):
    file = forms.FileField(label="Prediction file")
    method = forms.CharField(
        label="Method",
        max_length=NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"list": "methods", "placeholder": "The file's name"}),
        help_text="Each method has one row on the leaderboards. Its latest upload counts.",
    )


@login_required
def team(request: HttpRequest, slug: str) -> HttpResponse:
    """Form a team or, once in one, upload for it."""
    user, challenge = cast(User, request.user), get_object_or_404(Challenge, slug=slug)
    own = teams.team_of(user, challenge)
    data = request.POST if request.method == "POST" else None
    form = (UploadForm if own else TeamForm)(data, request.FILES or None, label_suffix="")
    if form.is_valid():
        try:
            if own:
                return redirect(submitting.submit(user, challenge, **form.cleaned_data))
            teams.create_team(user, challenge, form.cleaned_data["name"])
            return redirect("team", slug)
        except InputError as error:
            form.add_error(None, str(error))
    context = {
        "challenge": challenge,
        "is_late": (deadline := challenge.ranked_until) and deadline < timezone.now(),
        "team": own,
        "form": form,
        "upload_limit": limits.UPLOAD_BYTES // limits.GB,
        "submissions": Submission.readable_by(user).filter(method__team=own).defer("report"),
    }
    return render(request, "challenge/team.html", context)


@login_required
@require_POST
def share(request: HttpRequest, slug: str) -> HttpResponse:
    teams.share_predictions(_own_team(request, slug), "share" in request.POST)
    return redirect("team", slug)


@login_required
@require_POST
def renew_invitation(request: HttpRequest, slug: str) -> HttpResponse:
    teams.renew_invitation(_own_team(request, slug))
    messages.success(request, "The earlier invitation no longer works.")
    return redirect("team", slug)


@login_required
def join(request: HttpRequest, invitation: str) -> HttpResponse:
    inviting = get_object_or_404(Team, invitation=invitation)
    if request.method != "POST":
        context = {"team": inviting, "challenge": inviting.challenge}
        return render(request, "challenge/join.html", context)
    try:
        teams.join_team(cast(User, request.user), inviting)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("team", inviting.challenge.slug)


def _own_team(request: HttpRequest, slug: str) -> Team:
    if own := teams.team_of(request.user, get_object_or_404(Challenge, slug=slug)):
        return own
    raise Http404
