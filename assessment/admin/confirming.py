"""Admin pages that ask before what cannot be undone, and that undo no colleague's change."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone

from assessment.admin.base import Editable, RecordAdmin
from assessment.scoring.errors import InputError
from assessment.usecases.challenges.consequences import Consequences, UnconfirmedError
from assessment.usecases.challenges.forms import ChangesForm, zone_of_times

Arguments = ParamSpec("Arguments")
Admin = TypeVar("Admin", bound=admin.ModelAdmin[Any])
Handler = Callable[Concatenate[Admin, HttpRequest, Arguments], Any]


def require_confirmation(request: HttpRequest, consequences: Consequences) -> None:
    consequences.require(request.POST.get("confirm"))


def asks_first(handler: Handler[Admin, Arguments]) -> Handler[Admin, Arguments]:
    """For a POST that calls `require_confirmation`. Until the answer is yes, it is rolled back."""

    @wraps(handler)
    def handle(
        own: Admin, request: HttpRequest, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Any:
        try:
            with transaction.atomic():
                return handler(own, request, *args, **kwargs)
        except UnconfirmedError as question:
            return _ask(own, request, question.consequences)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path())

    return handle


class ChangesAdmin(Editable, RecordAdmin):
    """Its `save_model` may refuse, or ask first. Times are in the challenge's zone."""

    form = ChangesForm

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        return type(form.__name__, (form,), {"refusal": vars(request).get("refusal", "")})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        record = self.get_object(request, object_id)
        with timezone.override(zone := zone_of_times(request.POST, record)):
            context = {"subtitle": f"{record} (times are in {zone})"}
            try:
                response = super().change_view(request, object_id, form_url, context)
            except UnconfirmedError as question:
                return _ask(self, request, question.consequences)
            except InputError as error:  # once more, to show it above what was typed
                vars(request)["refusal"] = str(error)
                response = super().change_view(request, object_id, form_url, context)
            return response.render() if isinstance(response, TemplateResponse) else response


def _ask(own: admin.ModelAdmin[Any], request: HttpRequest, found: Consequences) -> HttpResponse:
    context = {
        "title": "Are you sure?",
        "consequences": found,
        "fields": found.asked_again(request.POST),
    }
    return render(request, "admin/confirm.html", own.admin_site.each_context(request) | context)
