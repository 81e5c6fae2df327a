"""What the desk's pages share: who may open them, and how they ask before they act."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from assessment.models import Challenge
from assessment.models.challenge import PLAUSIBLE_TIME
from assessment.scoring.errors import InputError
from assessment.usecases import access
from assessment.usecases.challenges.consequences import Consequences, UnconfirmedError

Page = Callable[..., HttpResponse]


def organisers_only(page: Page) -> Page:
    """The page gets the challenge in place of its slug."""

    @login_required
    @wraps(page)
    def view(request: HttpRequest, slug: str, **parts: Any) -> HttpResponse:
        challenge = get_object_or_404(Challenge, slug=slug)
        if not access.organises(request.user, challenge):
            raise PermissionDenied
        return page(request, challenge, **parts)

    return view


def carry_out(
    request: HttpRequest,
    action: Callable[[], Consequences | object],
    done: str,
    form: forms.BaseForm | None = None,
    then: str = "",
) -> HttpResponse | None:
    """Ask first, if there are consequences. A refusal goes on `form`, and gives no response."""
    try:
        with transaction.atomic():
            if isinstance(consequences := action(), Consequences):
                consequences.require(request.POST.get("confirm"))
    except UnconfirmedError as question:
        found = question.consequences
        context = {"consequences": found, "fields": found.asked_again(request.POST)}
        return render(request, "desk/confirm.html", context)
    except InputError as error:
        if form:
            form.add_error(None, str(error))
            return None
        messages.error(request, str(error))
        return redirect(request.get_full_path())
    if done:
        messages.success(request, done)
    return redirect(then or request.get_full_path())


def pressed(request: HttpRequest, name: str) -> str:
    """The value of the button of that name, if it sent the form."""
    return request.POST.get(name, "")


def number_in(request: HttpRequest, name: str) -> int:
    typed = pressed(request, name)
    return int(typed) if typed.isdecimal() and len(typed) < 18 else 0


def day_and_time(**options: Any) -> forms.SplitDateTimeField:
    widget = forms.SplitDateTimeWidget(
        date_format="%Y-%m-%d",
        time_format="%H:%M:%S",
        date_attrs={"type": "date", "aria-label": f"{options['label']}: day"},
        time_attrs={"type": "time", "step": "1", "aria-label": f"{options['label']}: time"},
    )
    options.update(widget=widget, validators=PLAUSIBLE_TIME)
    return forms.SplitDateTimeField(**options)
