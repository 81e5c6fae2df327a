"""Announcements and attachments."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from assessment.models import Announcement, Challenge
from assessment.scoring.errors import InputError, counted
from assessment.usecases.access import signed_in
from assessment.usecases.challenges import mailings, paperwork
from assessment.usecases.challenges.consequences import Consequences
from assessment.views.desk.base import carry_out, number_in, organisers_only, pressed


class AnnouncementForm(forms.ModelForm[Announcement]):
    class Meta:
        model = Announcement
        fields = ["title", "text"]


@organisers_only
def announcements(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    user = signed_in(request)
    form = AnnouncementForm(request.POST if "title" in request.POST else None, label_suffix="")

    def announce() -> Consequences:
        paperwork.announce(user, challenge, form.cleaned_data["title"], form.cleaned_data["text"])
        people = counted(mailings.recipients(challenge).count(), "participant")
        note = f"“{form.cleaned_data['title']}” is public at once."
        return Consequences([note], progress=[f"It is mailed to {people}."] * mailings.is_on())

    if form.is_valid() and not pressed(request, "preview"):
        if response := carry_out(request, announce, "It is announced.", form):
            return response
    elif request.method == "POST" and not form.is_bound:
        _change_files(request, challenge)
        return redirect(request.path)
    context = {"challenge": challenge, "form": form, "most_mb": paperwork.ATTACHMENT_MB}
    return render(request, "desk/announcements.html", context | {"is_previewed": form.is_valid()})


def _change_files(request: HttpRequest, challenge: Challenge) -> None:
    remove = partial(paperwork.remove, signed_in(request))
    for one in challenge.announcements.filter(pk=number_in(request, "announcement")):
        remove(one)
    for other in challenge.attachments.filter(pk=number_in(request, "attachment")):
        remove(other)
    for file in request.FILES.getlist("file"):
        try:
            messages.success(
                request, f"{paperwork.attach(signed_in(request), challenge, file)} is attached."
            )
        except InputError as error:
            messages.error(request, f"{file.name}: {error}")
